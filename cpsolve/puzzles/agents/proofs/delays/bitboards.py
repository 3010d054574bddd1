"""Sets of states as bitboards, so that one shift moves all of them at once.

The map is a grid of bits, which is called a *plane*. A row of walls above and below it and a column
beside it keep shifts from wrapping round. The states of an agent that turns take four planes, one
for each heading.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from cpsolve.core.grid import HEADINGS
from cpsolve.models.relaxation import Stance
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import NOWHERE, Ints

Bitboard = int
"""A set of states, in which bit n stands for the state numbered n."""


def members(board: Bitboard) -> Iterator[int]:
    """The numbers of the states in a bitboard, from the highest down."""
    while board:
        number = board.bit_length() - 1
        board ^= 1 << number
        yield number


def _around(state: int, board: Bitboard) -> list[int]:
    """The members of a bitboard, from the nearest to this state on."""
    return sorted(members(board), key=lambda member: abs(member - state))


class Planes:
    """The states and steps of the agents that turn, or of those that do not."""

    def __init__(self, motion: Motion, turns: bool) -> None:
        self.turns, self.stride = turns, motion.puzzle.width + 1
        self.size = self.stride * (motion.puzzle.height + 2)
        """The bits in one plane. A state's number modulo this is the number of its cell."""
        self._numbers = (motion.ys + 1) * self.stride + motion.xs
        # These hold the states that have a move to the right, to the left, down and up.
        self._forwards = [self._leaving(motion.moves, way, way) for way in range(4)]
        self._backwards = [self._leaving(motion.moves_back, way, way ^ 1) for way in range(4)]
        self.after = cache(lambda state: _around(state, self.spread(1 << state)))
        """The state itself, and those that a step from it leads to."""
        self.before = cache(lambda state: _around(state, self.spread_back(1 << state)))
        """The state itself, and those from which a step leads to it."""

    def number(self, stance: Stance) -> int:
        plane = list(HEADINGS).index(stance[2]) if len(stance) == 3 else 0
        return plane * self.size + (stance[1] + 1) * self.stride + stance[0]

    def stance(self, number: int) -> Stance:
        plane, cell = divmod(number, self.size)
        x, y = cell % self.stride, cell // self.stride - 1
        return (x, y, list(HEADINGS)[plane]) if self.turns else (x, y)

    def board(self, cells: Ints) -> Bitboard:
        """One plane with these cells, which have the motion's numbers."""
        bits = np.zeros(self.size, bool)
        bits[self._numbers[cells]] = True
        return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")

    def on(self, cells: Bitboard) -> Bitboard:
        """All the states on the cells of one plane."""
        return self._twice(self._twice(cells, 1), 2) if self.turns else cells

    def cells(self, board: Bitboard) -> Bitboard:
        """One plane with the cells of these states."""
        return self._either(board, 0) | self._either(board, 2) if self.turns else board

    def spread(self, board: Bitboard) -> Bitboard:
        """The states that are within one step from these."""
        return self._spread(board, self._forwards)

    def spread_back(self, board: Bitboard) -> Bitboard:
        """The states from which these are within one step."""
        return self._spread(board, self._backwards)

    def only_from(self, board: Bitboard, source: int, cell: int) -> Bitboard:
        """The states on a cell that a step from `board` reaches only by way of the `source` cell.

        The two cells are neighbours, and `board` has no state on the second.
        """
        stride = self.stride
        if self.turns:
            return 1 << (1, -1, stride, -stride).index(cell - source) * self.size + cell
        # `cross` is a cell with its four neighbours, shifted so that the one above it is bit 0.
        cross = 1 | (0b111 << (stride - 1)) | (1 << (2 * stride))
        around = (board >> (cell - stride)) & cross
        return 1 << cell if around == 1 << (source - cell + stride) else 0

    def _spread(self, board: Bitboard, leaving: list[Bitboard]) -> Bitboard:
        right, left, down, up = leaving
        sideways = (board & right) << 1 | (board & left) >> 1
        moved = board | sideways | (board & down) << self.stride | (board & up) >> self.stride
        if not self.turns:
            return moved
        # A turn leads from either of the first two planes to both of the last two, and back.
        return moved | self._twice(
            self._either(board, 0) << 2 * self.size | self._either(board, 2), 1
        )

    def _leaving(self, moves: Ints, way: int, heading: int) -> Bitboard:
        cells = self.board(np.flatnonzero(moves[:, way] != NOWHERE))
        return cells << heading * self.size if self.turns else cells

    def _twice(self, board: Bitboard, planes: int) -> Bitboard:
        """A board together with its copy so many planes higher."""
        return board | board << planes * self.size

    def _either(self, board: Bitboard, plane: int) -> Bitboard:
        """The cells that are in this plane of a board, or in the next."""
        board >>= plane * self.size
        return (board | board >> self.size) & (1 << self.size) - 1
