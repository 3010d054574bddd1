"""Proves that a tight crowd has no plan, by listing the few states that it can reach.

A joint search needs a table of cells ** agents states, however few of them occur. This search
keeps only those that do, and gives up when its budget is spent.

Only what can be reached matters here, not how soon. So a step is taken apart: into moves of one
agent to an empty cell, and rotations of agents that fill a cycle.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import comb

import numpy as np

from cpsolve.core.evidence import lead
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Proof
from cpsolve.engine.pruning import NoPlanError
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import FAR, NOWHERE, Ints
from cpsolve.puzzles.agents.loop import Search, Turns

BUDGET = 200_000  # Each unit takes about a microsecond.
CELLS_PER_UNIT = 50  # A long state takes longer to make and to look up.
FEW = 3  # For no more agents than this the joint search's table is small too.
EMPTY = -1

Occupancy = tuple[int, ...]
"""The agent on each cell, or EMPTY."""


class _BudgetError(Exception):
    """The search has not ended in time, so it shows nothing."""


def prove_stuck(search: Search) -> Turns:
    """Raise `NoPlanError` for a stuck crowd, unless `--prune` allows no search of so many."""
    agents, most = stuck(search.distances), search.settings.prune
    if agents and (most is None or len(agents) <= most):
        search.state.use_strength(len(agents))
        evidence = lead(search.puzzle.names, agents)
        raise NoPlanError(search.puzzle.why_unsolvable(agents), Proof.JOINT_SEARCH, evidence)
    yield 0


def stuck(distances: Distances) -> Sequence[int]:
    """Some agents that have no plan, or none. Each agent must be able to reach its goal."""
    motion = distances.motion
    search, left = _RoomSearch(motion), set(motion.agents)
    while len(left) > FEW:
        room = distances.from_nearest(motion.choices[min(left)], motion.moves_back) < FAR
        agents, cells = np.flatnonzero(room[motion.starts]).tolist(), np.flatnonzero(room)
        left.difference_update(agents)
        # Agents that stay can come to fill any set of the cells, so there are this many states.
        least = comb(len(cells), len(agents)) * (1 + len(cells) // CELLS_PER_UNIT)
        tight = len(agents) > FEW and least <= BUDGET
        if tight and (culprits := search.culprits(cells.tolist(), agents)):
            return culprits
    return ()


class _RoomSearch:
    """Searches one room after another, on one budget."""

    def __init__(self, motion: Motion) -> None:
        self.motion, self.left = motion, BUDGET

    def culprits(self, room: Sequence[int], agents: list[int]) -> list[int]:
        """Some of a room's agents that are proved to have no plan, or else an empty list."""
        motion, culprits = self.motion, list[int]()
        self.numbers = {cell: number for number, cell in enumerate(room)}
        self.near = [
            [self.numbers[cell] for cell in moves if cell != NOWHERE]
            for moves in motion.moves[room].tolist()
        ]
        self.goals = {agent: self.numbers[int(motion.goals[agent])] for agent in agents}
        self.on_cycles = set() if motion.lingers else self._core(set(range(len(room))))
        with suppress(_BudgetError):
            if not self._has_plan(agents):
                culprits = agents
            for agent in culprits:  # Name no agent that the proof does not need.
                others = [other for other in culprits if other != agent]
                if not self._has_plan(others):
                    culprits = others
        return culprits

    def _has_plan(self, agents: Sequence[int]) -> bool:
        """Whether these agents alone can reach their goals, by a breadth-first search."""
        start, goal = (
            self._state(cells, agents) for cells in (self.motion.starts, self.motion.goals)
        )
        seen, queue = {start}, [start]
        for state in queue:
            if state == goal:
                return True
            for cells in self._cycles(state):
                successor = list(state)
                for here, there in zip(cells, [*cells[1:], cells[0]], strict=True):
                    successor[there] = self._arriving(state[here], there)
                self._spend(len(cells) + len(state) // CELLS_PER_UNIT)
                if (found := tuple(successor)) not in seen:
                    seen.add(found)
                    queue.append(found)
        return False

    def _state(self, cells: Ints, agents: Sequence[int]) -> Occupancy:
        state = [EMPTY] * len(self.near)
        for agent in agents:
            there = self.numbers[int(cells[agent])]
            state[there] = self._arriving(agent, there)
        return tuple(state)

    def _arriving(self, agent: int, cell: int) -> int:
        """What a cell holds once the agent has come to it."""
        return EMPTY if self.motion.leaves and self.goals.get(agent) == cell else agent

    def _cycles(self, state: Occupancy) -> Iterator[list[int]]:
        """Cells whose contents may each go on to the next: an agent and a gap, or a full cycle."""
        gap = -1
        for _ in range(state.count(EMPTY)):
            gap = state.index(EMPTY, gap + 1)
            yield from ([cell, gap] for cell in self.near[gap] if state[cell] != EMPTY)
        self._spend(1 + len(self.on_cycles))
        full = self._core({cell for cell in self.on_cycles if state[cell] != EMPTY})
        paths = [[cell] for cell in sorted(full)]
        while paths:  # Each cycle is found from its lowest cell, once in each direction.
            path = paths.pop()
            self._spend(2 + len(path) // CELLS_PER_UNIT)
            for cell in full.intersection(self.near[path[-1]]):
                if cell == path[0] and len(path) > 2:
                    yield path
                elif cell > path[0] and cell not in path:
                    paths.append([*path, cell])

    def _core(self, cells: set[int]) -> set[int]:
        """The cells without their dead ends, which no cycle passes through."""
        doubtful = list(cells)
        for cell in doubtful:
            if cell in cells and len(around := cells.intersection(self.near[cell])) < 2:
                cells.remove(cell)
                doubtful += around
        return cells

    def _spend(self, units: int) -> None:
        """Count some work, and raise `_BudgetError` once the budget is spent."""
        checkpoint()
        self.left -= units
        if self.left < 0:
            raise _BudgetError
