"""Sets of cells as bitboards, and each agent's multi-valued decision diagram (MDD).

An agent's MDD for a delay holds, for each step, the cells that lie on some path which arrives with
at most that delay. It is exact: a cell is in it just when the agent can get there by that step, and
can reach the goal in the steps that remain. An agent's deadline is left to the model.

The cuts and the shortcuts rest on that exactness. So they cannot use `graph/candidates.py`, whose
candidates hold every path, but also cells that closures put out of reach.
"""

from bisect import bisect
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from cpsolve.core.grid import DIRECTIONS, Cell
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.states import NOWHERE, Ints

Bitboard = int
"""A set of cells: bit n stands for the cell numbered n. One shift moves all of them at once."""

Layers = list[Bitboard]
"""A set of cells for each step, from step 0. An agent's MDD is such a list."""


def members(board: Bitboard) -> Iterator[int]:
    """The numbers of the cells in a bitboard, from the highest down."""
    while board:
        number = board.bit_length() - 1
        board ^= 1 << number
        yield number


class Floor:
    """A puzzle's map as a grid of bits, so that a move is a shift of a bitboard.

    A row of walls above the map and a column beside it keep shifts from wrapping round. Each agent
    must have a way to its goal.
    """

    def __init__(self, distances: Distances, most_bytes: int) -> None:
        self.motion = motion = distances.motion
        self.puzzle = motion.puzzle
        self.stride = self.puzzle.width + 1
        self._numbers = (motion.ys + 1) * self.stride + motion.xs
        self.starts: list[int] = self._numbers[motion.starts].tolist()
        self.goals: list[int] = self._numbers[motion.goals].tolist()
        self._forwards, self._backwards = map(self._leaving, (motion.moves, motion.moves_back))
        self._floor = self._board(np.arange(motion.size))
        self._changes = np.union1d(motion.closures[:, 1], motion.closures[:, 2] + 1).tolist()
        self._open = lru_cache(self._open_after)
        self.after = cache(lambda cell: self._within_one_step(cell, self._forwards))
        """The cell itself, and those that a move from it leads to."""
        self.before = cache(lambda cell: self._within_one_step(cell, self._backwards))
        """The cell itself, and those from which a move leads to it."""
        self.agents = range(len(self.starts))
        self.distances = [distances.distance(agent) for agent in self.agents]
        self.mdd_bytes = (32 + self._floor.bit_length() // 7) * (max(self.distances) + 16)
        """About the most bytes that one agent's MDD takes."""
        self.mdd = lru_cache(maxsize=most_bytes // self.mdd_bytes)(self._mdd)
        """Like `_mdd`, but it keeps as many results as fit in `most_bytes`."""

    def number(self, cell: Cell) -> int:
        return (cell[1] + 1) * self.stride + cell[0]

    def cell(self, number: int) -> Cell:
        return number % self.stride, number // self.stride - 1

    def spread(self, board: Bitboard) -> Bitboard:
        """The cells that are within one step from these."""
        return self._spread(board, self._forwards)

    def spread_back(self, board: Bitboard) -> Bitboard:
        """The cells from which these are within one step."""
        return self._spread(board, self._backwards)

    def allowed(self, agent: int, step: int) -> Bitboard:
        """The cells that closures and its release let the agent stand on at this step."""
        cells = self._open(bisect(self._changes, step))
        return cells & 1 << self.starts[agent] if step <= self.motion.releases[agent] else cells

    def _mdd(self, agent: int, delay: int) -> Layers:
        """The agent's multi-valued decision diagram for this delay."""
        goal, last = 1 << self.goals[agent], self.distances[agent] + delay
        near_goal, earlier = [], goal
        for step in range(last, 0, -1):
            checkpoint()
            near_goal.append(earlier & self.allowed(agent, step))
            earlier = self.spread_back(near_goal[-1])
            if self.motion.leaves:  # It need not be able to stay there.
                earlier |= goal
        layers = [1 << self.starts[agent]]
        while near_goal:
            layers.append(self.spread(layers[-1]) & near_goal.pop())
        return layers

    def _spread(self, board: Bitboard, leaving: list[Bitboard]) -> Bitboard:
        right, left, down, up = leaving
        sideways = (board & right) << 1 | (board & left) >> 1
        return board | sideways | (board & down) << self.stride | (board & up) >> self.stride

    def _within_one_step(self, cell: int, leaving: list[Bitboard]) -> list[int]:
        moves = zip((1, -1, self.stride, -self.stride), leaving, strict=True)
        return [cell, *(cell + move for move, cells in moves if cells >> cell & 1)]

    def _leaving(self, moves: Ints) -> list[Bitboard]:
        """The cells that have one of these moves to the right, to the left, down and up."""
        columns = map(DIRECTIONS.index, ((1, 0), (-1, 0), (0, 1), (0, -1)))
        return [self._board(np.flatnonzero(moves[:, column] != NOWHERE)) for column in columns]

    def _open_after(self, changes: int) -> Bitboard:
        """The cells that are open once closures have begun or ended so many times."""
        cells, first, last = self.motion.closures.T
        step = self._changes[changes - 1] if changes else -1
        return self._floor & ~self._board(cells[(first <= step) & (step <= last)])

    def _board(self, cells: Ints) -> Bitboard:
        """The bitboard of these cells, which have the motion's numbers."""
        bits = np.zeros(self._numbers[-1] + 1, bool)
        bits[self._numbers[cells]] = True
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
