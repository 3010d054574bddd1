"""Each agent's multi-valued decision diagram (MDD).

An agent's MDD for a delay holds, for each step, the states that lie on some path which arrives with
at most that delay. It is exact: a state is in it just when the agent can get there by that step,
and can reach the goal in the steps that remain. An agent's deadline is left to the model.

The cuts and the shortcuts rest on that exactness. So they cannot use `graph/candidates.py`, whose
candidates hold every path, but also cells that closures put out of reach.
"""

from bisect import bisect
from functools import cache, lru_cache, partial

import numpy as np

from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.states import Ints
from cpsolve.puzzles.agents.proofs.delays.bitboards import Bitboard, Planes

Layers = list[Bitboard]
"""A set of states or of cells for each step, from step 0. An agent's MDD is such a list."""


class Floor:
    """A puzzle's map and agents, in bitboards. Each agent must have a way, and have no stops."""

    def __init__(self, distances: Distances, most_bytes: int) -> None:
        self.motion = motion = distances.motion
        self.puzzle, self.agents = motion.puzzle, motion.agents
        shared = cache(partial(Planes, motion))
        self.plane = shared(False)
        """It serves for sets of cells."""
        self.planes = [shared(states.turns) for states in motion.states]
        self.starts = [self._number(motion.start(agent)) for agent in self.agents]
        self.goals = [self.plane.number(goal) for goal in self.puzzle.goals]
        self.finals = list(map(self._finals, self.agents))
        """For each agent, the states in which it may end, all of which are on its goal."""
        self._floor = self.plane.board(np.arange(motion.size))
        self._changes = np.union1d(motion.closures[:, 1], motion.closures[:, 2] + 1).tolist()
        self._open = lru_cache(self._open_after)
        self.distances = [distances.distance(agent) for agent in self.agents]
        bits = self.plane.size * (4 if self.puzzle.heading else 1)
        sizes = [(32 + bits // 7) * (distance + 16) for distance in self.distances]
        self.mdd_bytes = max(sizes)
        """About the most bytes that one agent's MDD takes."""
        self.mdd = lru_cache(maxsize=most_bytes * len(sizes) // sum(sizes))(self._mdd)
        """Like `_mdd`, but it keeps about as many results as fit in `most_bytes`."""

    def allowed(self, agent: int, step: int) -> Bitboard:
        """The states that closures and its release let the agent be in at this step."""
        states = self._open(self.planes[agent], bisect(self._changes, step))
        return states & 1 << self.starts[agent] if step <= self.motion.releases[agent] else states

    def path(self, numbers: list[int]) -> Ints:
        """These states of an agent, with the motion's numbers. A plane is a layer there."""
        planes, cells = np.divmod(numbers, self.plane.size)
        own = self.motion.numbers(self.plane.stance(cell)[:2] for cell in cells.tolist())
        path: Ints = (planes << self.motion.graph.cell_bits | own).astype(np.int32)
        return path

    def _mdd(self, agent: int, delay: int) -> Layers:
        """The agent's multi-valued decision diagram for this delay."""
        planes, finals = self.planes[agent], self.finals[agent]
        near_goal, earlier = [], finals
        for step in range(self.distances[agent] + delay, 0, -1):
            checkpoint()
            near_goal.append(earlier & self.allowed(agent, step))
            earlier = planes.spread_back(near_goal[-1])
            if self.motion.leaves:  # It need not be able to stay there.
                earlier |= finals
        layers = [1 << self.starts[agent]]
        while near_goal:
            layers.append(planes.spread(layers[-1]) & near_goal.pop())
        return layers

    def _number(self, state: int) -> int:
        """The number in a bitboard of a state that has the motion's number."""
        layer, cell = divmod(state, 1 << self.motion.graph.cell_bits)
        return layer * self.plane.size + self.plane.number(self.motion.cells(np.array([cell]))[0])

    def _finals(self, agent: int) -> Bitboard:
        states = self.motion.states[agent].final(self.motion.choices[agent])
        return sum(1 << self._number(state) for state in states[0].tolist())

    def _open_after(self, planes: Planes, changes: int) -> Bitboard:
        """The states whose cells are open once closures have begun or ended so many times."""
        cells, first, last = self.motion.closures.T
        step = self._changes[changes - 1] if changes else -1
        return planes.on(self._floor & ~planes.board(cells[(first <= step) & (step <= last)]))
