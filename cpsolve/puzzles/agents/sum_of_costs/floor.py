"""Sets of cells as bitboards, and each agent's multi-valued decision diagram (MDD).

An agent's MDD for a delay holds, for each step, the cells that lie on some path which arrives with
at most that delay. It is exact: a cell is in it just when the start is near enough to get there by
that step, and the goal is near enough for the steps that remain.
"""

from collections.abc import Iterator
from functools import lru_cache

from cpsolve.core.grid import Cell
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.motion import Trait
from cpsolve.puzzles.agents.paths.distances import Distances

HONOURS = Trait.LINGERING | Trait.LEAVING  # A shift takes every move both ways.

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
        self.motion = distances.motion
        self.puzzle = puzzle = self.motion.puzzle
        self.stride = puzzle.width + 1
        self.moves = (0, 1, -1, self.stride, -self.stride)
        drawn = "#" * self.stride + "#".join(puzzle.rows)
        self.free: Bitboard = int(drawn[::-1].replace("#", "0").replace(".", "1"), 2)
        self.starts = [self.number(cell) for cell in puzzle.starts]
        self.goals = [self.number(cell) for cell in puzzle.goals]
        self.agents = range(len(self.starts))
        self.distances = [distances.distance(agent) for agent in self.agents]
        self.mdd_bytes = (32 + len(drawn) // 7) * (max(self.distances) + 16)
        """About the most bytes that one agent's MDD takes."""
        self.mdd = lru_cache(maxsize=most_bytes // self.mdd_bytes)(self._mdd)
        """Like `_mdd`, but it keeps as many results as fit in `most_bytes`."""

    def number(self, cell: Cell) -> int:
        return (cell[1] + 1) * self.stride + cell[0]

    def cell(self, number: int) -> Cell:
        return number % self.stride, number // self.stride - 1

    def spread(self, board: Bitboard) -> Bitboard:
        """The cells within one step of these."""
        stride = self.stride
        return (board | board << 1 | board >> 1 | board << stride | board >> stride) & self.free

    def _mdd(self, agent: int, delay: int) -> Layers:
        """The agent's multi-valued decision diagram for this delay."""
        near_goal = [1 << self.goals[agent]]
        for _ in range(self.distances[agent] + delay):
            checkpoint()
            near_goal.append(self.spread(near_goal[-1]))
        near_goal.pop()
        layers = [1 << self.starts[agent]]
        while near_goal:
            layers.append(self.spread(layers[-1]) & near_goal.pop())
        return layers
