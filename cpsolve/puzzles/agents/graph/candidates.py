"""The cells and steps at which an agent needs a variable, by its distances alone.

An agent can stand on a cell only once it has had time to get there, and only while it has time to
go on to a goal. So these candidates hold every plan, whatever rules may remove some.
A *visit* is a cell at a step, as the number `step * motion.size + cell`.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cpsolve.core.grid import Cell
from cpsolve.core.limits import checkpoint
from cpsolve.engine.pruning import Candidates
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import FAR, Ints

Column = Sequence[Sequence[Cell]]
"""One agent's candidates at each step."""


class Reach(NamedTuple):
    """For each state that one agent can use: its cell, and the first and last step for that."""

    motion: Motion
    start: Cell
    cells: Ints
    first: Ints
    last: Ints  # It is FAR for a goal, where the agent may stay.
    arrival: int  # The last step at which it may arrive.
    has_layers: bool  # Whether several of the states may have one cell.

    def size(self, horizon: int) -> int:
        if self.has_layers:
            return len(self.visits(horizon))
        return int(self._lengths(horizon).sum())

    def visits(self, horizon: int) -> Ints:
        """Its visits up to this horizon, in order."""
        lengths = self._lengths(horizon)
        steps = np.arange(lengths.sum()) + np.repeat(
            self.first + lengths - lengths.cumsum(), lengths
        )
        visits = np.sort(steps * self.motion.size + np.repeat(self.cells, lengths))
        return visits[np.diff(visits, prepend=-1) > 0]

    def column(self, horizon: int, visits: Ints | None = None) -> Column:
        """These of its visits, or all of them, as the cells of each step."""
        checkpoint()
        motion, visits = self.motion, self.visits(horizon) if visits is None else visits
        cells = motion.cells(visits % motion.size)
        cuts = np.searchsorted(visits, np.arange(horizon + 2) * motion.size).tolist()
        # Where nothing is left the start stands in, since a model needs some candidate.
        return [cells[first:last] or [self.start] for first, last in pairwise(cuts)]

    def _lengths(self, horizon: int) -> Ints:
        lengths: Ints = np.minimum(self.last, horizon) + 1 - self.first
        return lengths.clip(min=0)


def reach_of(distances: Distances, agent: int, arrival: int, priced: Ints | None = None) -> Reach:
    """Where the agent can be if it is to arrive by this step.

    If goals have prices, it must arrive that much sooner. `priced` then gives for each cell the
    least sum of a goal's price and the moves to that goal.
    """
    checkpoint()
    motion, deadline = distances.motion, min(arrival, distances.motion.deadlines[agent])
    detour = distances.detour(agent, deadline)
    first, left = distances.first_steps(agent, detour), distances.to_goal(agent, detour)
    states = motion.states[agent]
    cells = states.cells_of(states.by_slot())
    last = (
        deadline - left if priced is None else np.minimum(deadline - left, arrival - priced[cells])
    )
    used = np.flatnonzero(first <= last)
    return Reach(
        motion=motion,
        start=motion.puzzle.starts[agent],
        cells=cells[used],
        first=first[used],
        last=np.where(left[used] == 0, FAR, last[used]),
        arrival=int(last[used].max(initial=0)),
        has_layers=not states.is_plain,
    )


def as_candidates(motion: Motion, columns: Sequence[Column]) -> Candidates:
    """Some agents' columns in the form that a model is given, with their counts."""
    steps, kept = len(columns[0]), sum(sum(map(len, column)) for column in columns)
    unpruned = motion.puzzle.positions(steps - 1) // len(motion.agents) * len(columns) * steps
    return Candidates(steps - 1, list(zip(*columns, strict=True)), kept, unpruned)
