"""Boards in letters, each on one line or drawn row by row."""

import re
from collections.abc import Sequence
from itertools import islice
from math import isqrt

from cpsolve.core.words import count
from cpsolve.formats import limits
from cpsolve.formats.text import Line, Source, is_rule, is_title, quote
from cpsolve.puzzles.rush.puzzle import (
    SIDES,
    Rush,
    dotted,
    faults,
    is_plainly_for_another,
    red_car,
)

DATABASE = r"[0-9]+\s+([a-z.]{16,})(\s+[0-9]+)?$"
"""A line of Michael Fogleman's database: the fewest slides, the board, and its number of states."""

_COMMENT_AT_THE_END = re.compile(r"\s#(\s.*)?$")
_AS_LONG_AS_A_BOARD = re.compile(r"\S{16}")


def parse(source: Source) -> dict[int, Rush]:
    filled = ((line, _bare(text)) for line, text in source.filled() if not is_rule(text))
    data = (each for each in filled if not _is_comment(each[1]))
    lines = list(islice(data, (SIDES[-1] + limits.TITLE_LINES.most) * limits.CASES.most))
    boards: dict[int, Rush] = {}
    index = 0
    while index < len(lines):
        first, text = lines[index]
        if _is_title(lines, index):
            index += 1
            continue
        source.require_within(first, len(boards) + 1, limits.CASES)
        rows = _rows(source, lines[index : index + SIDES[-1]])
        boards[first] = _board(source, rows)
        index += len(rows) if len(rows) == len(text) else 1
    if not boards:
        raise source.error(source.first, "the file holds no board")
    return boards


def _bare(text: str) -> str:
    """A line without a comment at its end, and without the numbers of a database line."""
    text = _COMMENT_AT_THE_END.sub("", text).rstrip()
    entry = re.match(DATABASE, text, re.IGNORECASE)
    return entry[1] if entry else text


def _is_comment(text: str) -> bool:
    """Whether a line is a comment, and not a board or a row that has `#` for a wall."""
    if not text.startswith("#"):
        return False
    word = text.split()[0]
    is_a_board = len(word) in (side * side for side in SIDES)
    is_a_row = len(word) in SIDES and not _is_wordy(word, "", "")
    return set(word) == {"#"} or not (is_a_board or is_a_row)


def _is_title(lines: list[Line], index: int) -> bool:
    """Whether a line is words above a board.

    Anything that may be a board or a row is no title, so that a mistake in it is refused.
    """
    if index + 1 == len(lines):
        return False
    above, text, below = lines[index - 1][1] if index else "", lines[index][1], lines[index + 1][1]
    return is_title(text) and not _AS_LONG_AS_A_BOARD.search(text) and _is_wordy(text, above, below)


def _is_wordy(text: str, above: str, below: str) -> bool:
    """Whether most letters of a line stand alone. A car's letter always has its like beside it."""
    letters = [(x, letter) for x, letter in enumerate(text) if letter.isalpha()]
    lone = [
        x for x, c in letters if 2 * c not in text and c not in above[x : x + 1] + below[x : x + 1]
    ]
    return 2 * len(lone) > len(letters)


def _rows(source: Source, lines: list[Line]) -> list[Line]:
    """The rows of the board that these lines begin with."""
    first, text = lines[0]
    width, side, target = len(text), isqrt(len(text)), source.variant.get("target", "A")
    # Sixteen lines of 16 may be one board or many, but each board has the target in just one row.
    drawn_large = len(lines) == width and sum(target in row for _, row in lines) <= 1
    if side in SIDES and side * side == width and not drawn_large:
        return [(first, text[y * side : (y + 1) * side]) for y in range(side)]
    if width not in SIDES:
        raise source.error(
            first,
            f"{quote(text)} has {count(width, 'character')}, which is neither a row nor the whole"
            f" of a square board of side {SIDES[0]} to {SIDES[-1]}",
        )
    for line, row in lines[:width]:
        if len(row) != width:
            cause = f"row has {count(len(row), 'character')} but line {first} has {width}"
            raise source.error(line, cause)
    if len(lines) < width:
        cause = f"the board ends after {count(len(lines), 'row')}, but it is {width} wide"
        raise source.error(lines[-1][0], cause)
    return lines[:width]


def _board(source: Source, lines: list[Line]) -> Rush:
    """The board of these rows. Without `--target`, one that is meant for another car is refused."""
    named = source.variant.get("target")
    target = named or "A"
    rows = dotted([row for _, row in lines], target)
    red = None if named else red_car(rows)
    advice = f"give --target {red or 'LETTER'} to free {f'car {red}' if red else 'another car'}"
    for y, cause in faults(rows, target):
        is_about_a = not named and re.search(r"car A( must be horizontal|$)", cause)
        raise source.error(lines[y][0], f"{cause}; {advice}" if is_about_a else cause)
    exit_line = lines[(len(lines) - 1) // 2][0]
    if red and is_plainly_for_another(rows):
        cause = f"car {red} looks like the one to free; give --target {red}, or else --target A"
        raise source.error(exit_line, cause)
    if red:
        source.warn(exit_line, f"car A is freed; {advice}")
    if "".join(rows).islower() and target != "x" and _could_be_a_car(rows, "x"):
        cause = "x could be a wall or a car; give that car another letter, or use capitals for cars"
        raise source.error(lines[0][0], cause)
    return Rush(rows, target=target)


def _could_be_a_car(rows: Sequence[str], mark: str) -> bool:
    """Whether all the cells with this mark form one straight line of 2 or more."""
    cells, columns = "".join(rows).count(mark), map("".join, zip(*rows, strict=True))
    return cells > 1 and any(mark * cells in lane for lane in (*rows, *columns))


def write(cases: Sequence[Rush]) -> str:
    return "".join("".join(puzzle.rows) + "\n" for puzzle in cases)
