"""Whether a text may be a board, even one that cannot be read. Such a text is never blocks."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import mode

from cpsolve.core.grid import neighbours, spread
from cpsolve.puzzles.rush.puzzle import LETTERS, SIDES, cells_by_letter, is_car

_BETWEEN_CELLS = re.compile(r"""[\s,;|"']""")
_EMPTY_OR_WALL = re.compile("[^A-Za-z1-9]|[ox]")


def may_hold_a_board(lines: Sequence[str]) -> bool:
    """Whether some lines of equal length look like one board, or like several."""
    bare = (_BETWEEN_CELLS.sub("", line) for line in lines if len(line) <= 4 * SIDES[-1] ** 2)
    for width, run in groupby(filter(None, bare), key=len):
        drawing = list(run)
        rows = _with_dots(drawing)
        squares = [rows[top : top + width] for top in range(0, len(rows), width)]
        if _is_board_like(rows) or all(map(_is_board_like, squares)):
            return True
        if 2 * sum(map(_folds_into_a_board, rows)) > len(rows):
            return True
        if 2 * sum(map(_is_a_board_with_a_slip, rows)) > len(rows) and not _is_solid(drawing):
            return True
    return False


def _with_dots(drawing: Sequence[str]) -> list[str]:
    """The rows with `.` for all but cars. A letter out of turn that fills most cells is no car."""
    rows = [_EMPTY_OR_WALL.sub(".", row) for row in drawing]
    if "." not in "".join(drawing):  # Digits may be cars among dots, and are numbers elsewhere.
        rows = [re.sub("[1-9]", ".", row) for row in rows]
    text = "".join(rows)
    mark = mode(text)
    is_empty = 2 * text.count(mark) > len(text) and mark.upper() not in LETTERS[: len(set(text))]
    return [row.replace(mark, ".") for row in rows] if is_empty else rows


def _is_a_board_with_a_slip(line: str) -> bool:
    """Whether most letters of a line recur as cars do: side by side, or about a row apart."""
    pieces, side = cells_by_letter([line], "A").values(), round(len(line) ** 0.5)
    gaps = [[b - a for (a, _), (b, _) in pairwise(cells)] for cells in pieces]
    cars = [each for each in gaps if each and all(g == 1 or abs(g - side) <= 2 for g in each)]
    return side >= SIDES[0] and 3 * len(cars) > 2 * len(pieces)


def _is_solid(drawing: Sequence[str]) -> bool:
    """Whether a drawing has several rows, and each letter's cells are connected, as blocks are."""
    marks = {(x, y): c for y, row in enumerate(drawing) for x, c in enumerate(row) if c.isalpha()}
    one_of_each = {letter: cell for cell, letter in marks.items()}.values()
    joined = spread(
        one_of_each, lambda cell, _: (n for n in neighbours(cell) if marks.get(n) == marks[cell])
    )
    return len(drawing) > 1 and len(joined) == len(marks)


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
