"""Breadth-first search over the joint positions of a few agents, a whole layer at a time.

A state is one integer whose digits, in base `motion.size`, are the agents' cells. Where agents
leave at their goals there is one more digit, for an agent that is gone.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import NOWHERE, Bools, Ints

TABULATED_STATES = 1 << 16
SUCCESSORS_AT_ONCE = 1 << 21
WIDE_LAYER = 200
DEEPEST = (1 << 16) - 1  # Only long services go deeper, and their search reads no depths.


class JointSpace:
    """The joint states and moves of some number of agents on one map.

    The space serves any agents, unless each has its `own_moves`, as when they leave at their goals.
    An agent's digits may then be other than cells, and `own_cells` gives the cell of each.
    """

    def __init__(
        self,
        motion: Motion,
        agents: int,
        own_moves: Sequence[Ints] = (),
        own_cells: Sequence[Ints] = (),
    ) -> None:
        self.motion, self.own_moves, self.own_cells = motion, own_moves, own_cells
        self.base = len(own_moves[0]) if own_moves else motion.size
        self.size: int = self.base**agents
        self.weights = [self.base**i for i in range(agents)]
        self.table: Ints | None = None
        if agents == 2 and self.size <= TABULATED_STATES and not own_moves:
            # Every pair searches the same small space, in many thin layers.
            rows, reached = self._legal_moves(np.arange(self.size))
            column = np.arange(len(rows)) - np.searchsorted(rows, np.arange(self.size))[rows]
            self.table = np.repeat(np.arange(self.size)[:, None], column.max() + 1, axis=1)
            self.table[rows, column] = reached

    def state(self, cells: Ints) -> int:
        """The state in which the agents stand on these cells."""
        return int(cells @ self.weights)

    def cells(self, states: Ints, agent: int) -> Ints:
        """One agent's cell in each of these states."""
        higher = states // self.weights[agent]
        cells: Ints = higher - higher // self.base * self.base
        return cells

    @cached_property
    def jumps(self) -> Ints:
        """`jumps[agent, direction, cell]` is what that move adds to a state."""
        moves = self.motion.moves.T
        changes = np.where(moves == NOWHERE, 0, moves - np.arange(self.base))
        jumps: Ints = np.multiply.outer(self.weights, changes.copy(order="C"))
        return jumps

    @cached_property
    def touching(self) -> Bools:
        """For each state, whether two agents are neighbours."""
        adjacent = np.zeros((self.base, self.base), bool)
        cells, directions = np.nonzero(self.motion.moves != NOWHERE)
        adjacent[cells, self.motion.moves[cells, directions]] = True
        return self.where_any_two(adjacent)

    def where_any_two(self, related: Bools) -> Bools:
        """For each state, whether this symmetric relation holds between two agents' cells."""
        table, with_next = np.zeros(self.base, bool), related
        for agent in range(1, len(self.weights)):
            checkpoint()
            if agent > 1:
                with_next = (related[:, :, None] | with_next[:, None]).reshape(self.base, -1)
            table = (with_next | table).ravel()
        return table

    def successors(self, states: Ints) -> Iterator[Ints]:
        """Batches of the states one legal step away, with repeats."""
        if self.table is not None:
            yield self.table.take(states, axis=0).ravel()
            return
        batch = max(1, SUCCESSORS_AT_ONCE // 4 ** len(self.weights))
        for first in range(0, len(states), batch):
            yield self._legal_moves(states[first : first + batch])[1]

    def _legal_moves(self, states: Ints) -> tuple[Ints, Ints]:
        """Each joint move, as the index of its state and the state that it reaches."""
        digits = [self.cells(states, agent) for agent in range(len(self.weights))]
        old = [self._stood_on(agent, each) for agent, each in enumerate(digits)]
        rows, reached = np.arange(len(states)), np.zeros(len(states), np.int64)
        new: list[Ints] = []
        for agent, weight in enumerate(self.weights):
            checkpoint()
            moves = self.own_moves[agent] if self.own_moves else self.motion.neighbours
            onward = moves.take(digits[agent][rows], axis=0)
            here, there, legal = old[agent][rows], self._stood_on(agent, onward), onward >= 0
            for other in range(agent):
                swap = np.where(new[other] == here, old[other][rows], -1)
                legal &= (there != new[other][:, None]) & (there != swap[:, None])
            for other in range(len(old)) if self.motion.lingers else ():
                if other != agent:
                    legal &= there != old[other][rows][:, None]
            if self.own_moves:  # There is room for all off the map.
                legal |= (there == self.motion.size) & (onward >= 0)
            chosen = np.flatnonzero(legal)
            kept = chosen // there.shape[1]
            rows, reached = rows[kept], reached[kept] + weight * onward.ravel()[chosen]
            new = [*(cells[kept] for cells in new), there.ravel()[chosen]]
        return rows, reached

    def _stood_on(self, agent: int, digits: Ints) -> Ints:
        return self.own_cells[agent][digits] if self.own_cells else digits


class JointSearch:
    """A breadth-first search from one joint state, which goes only as far as it is asked to."""

    def __init__(self, space: JointSpace, source: int) -> None:
        self.space = space
        # Depth + 1, so that zero means unseen and untouched pages take no memory.
        self.marks = np.zeros(space.size, np.uint16)
        self.marks[source] = 1
        self.frontier: Ints = np.array([source])
        self.depth = 0
        self._halfway: list[Bools] = []

    def advance(self) -> None:
        """Replace the frontier by the states that are one step further away."""
        checkpoint()
        self.depth += 1
        space, jointly, found = self.space, self.frontier, []
        if len(jointly) >= WIDE_LAYER and space.table is None and not space.own_moves:
            touching = space.touching.take(jointly)
            found.append(self._move_in_turn(jointly.compress(~touching)))
            jointly = jointly.compress(touching)
        for reached in space.successors(jointly):
            found.append(_distinct(reached.compress(self.marks.take(reached) == 0)))
            self.marks[found[-1]] = min(self.depth + 1, DEEPEST)
        self.frontier = np.concatenate(found) if found else jointly

    def _move_in_turn(self, states: Ints) -> Ints:
        """Take one step by operator decomposition, which moves one agent at a time.

        Each intermediate state is expanded only once in the whole search, which costs 5k moves for
        a state of k agents, in place of 5^k. It is right only for states in which no two agents are
        neighbours, since those agents can neither swap nor follow.
        """
        space = self.space
        if not self._halfway:
            self._halfway = [np.zeros(space.size, bool) for _ in space.weights[1:]]
            self._halfway.append(space.where_any_two(np.eye(space.base, dtype=bool)))
        for agent, seen in enumerate(self._halfway):
            here, found = space.cells(states, agent), []
            for reached in (states, *(states + jump.take(here) for jump in space.jumps[agent])):
                checkpoint()
                found.append(reached.compress(~seen.take(reached)))
                seen[found[-1]] = True
            states = np.concatenate(found)
        fresh: Ints = states.compress(self.marks.take(states) == 0)
        self.marks[fresh] = self.depth + 1
        return fresh


def _distinct(states: Ints) -> Ints:
    """The states without repeats. On small arrays this is quicker than `np.unique`."""
    if len(states) < 2:
        return states
    states.sort()
    keep = np.empty(len(states), bool)
    keep[0] = True
    np.not_equal(states[1:], states[:-1], out=keep[1:])
    return states[keep]
