"""Whether a text may be a board, even one that cannot be read. Such a text is never blocks."""

import re
from collections.abc import Sequence
from itertools import groupby

from cpsolve.puzzles.rush.puzzle import SIDES, cells_by_letter, is_car

_BETWEEN_CELLS = re.compile(r"""[\s,;|"']""")
_EMPTY_OR_WALL = re.compile("[^A-Za-z]|[ox]")


def may_hold_a_board(lines: Sequence[str]) -> bool:
    """Whether some lines of equal length look like one board, or like several."""
    bare = (_BETWEEN_CELLS.sub("", line) for line in lines if len(line) <= 4 * SIDES[-1] ** 2)
    for width, run in groupby((_EMPTY_OR_WALL.sub(".", line) for line in bare if line), key=len):
        rows = list(run)
        squares = [rows[top : top + width] for top in range(0, len(rows), width)]
        if _is_board_like(rows) or all(map(_is_board_like, squares)):
            return True
        if 2 * sum(map(_folds_into_a_board, rows)) > len(rows):
            return True
    return False


def _folds_into_a_board(line: str) -> bool:
    sides = (side for side in SIDES if len(line) % side == 0 and len(line) >= side * SIDES[0])
    folds = ([line[left : left + side] for left in range(0, len(line), side)] for side in sides)
    return any(map(_is_board_like, folds))


def _is_board_like(rows: Sequence[str]) -> bool:
    """Whether a drawing has about the size of a board, and over two thirds of it are cars."""
    if not all(SIDES[0] - 1 <= side <= 2 * SIDES[-1] for side in (len(rows), len(rows[0]))):
        return False
    pieces = cells_by_letter(rows, "A").values()
    return 3 * sum(map(is_car, pieces)) > 2 * len(pieces)
