"""Boards on one line each, or drawn row by row. docs/formats.md describes them."""

from collections.abc import Sequence
from itertools import islice
from math import isqrt

from cpsolve.core.words import count
from cpsolve.formats import limits
from cpsolve.formats.format import Format, Generator
from cpsolve.formats.text import Line, Source, is_rule, quote
from cpsolve.puzzles.rush.generate import generate
from cpsolve.puzzles.rush.puzzle import LETTERS, SIDES, Rush, faults
from cpsolve.puzzles.rush.shrink import smaller

# A board with a mistake in it must be refused, and not skipped as a title.
_NO_TITLE = r"[a-z.]+$|.*(?-i:AA|\.\.|oo[A-Z])"


def parse(source: Source) -> dict[int, Rush]:
    source.skip_title(_NO_TITLE)
    filled = (each for each in source.filled() if not is_rule(each[1]))
    lines = list(islice(filled, SIDES[-1] * limits.CASES.most + 1))
    boards: dict[int, Rush] = {}
    index = 0
    while index < len(lines):
        first, text = lines[index]
        source.require_within(first, len(boards) + 1, limits.CASES)
        rows = _rows(source, lines[index : index + SIDES[-1]])
        for y, cause in faults([row for _, row in rows]):
            raise source.error(rows[y][0], cause)
        boards[first] = Rush(tuple(row for _, row in rows))
        index += len(rows) if len(rows) == len(text) else 1
    if not boards:
        raise source.error(source.first, "the file holds no board")
    return boards


def _rows(source: Source, lines: list[Line]) -> list[Line]:
    """The rows of the board that these lines begin with."""
    first, text = lines[0]
    width, side = len(text), isqrt(len(text))
    # Sixteen lines of 16 may be one board or many, but each board has car A in just one row.
    drawn_large = len(lines) == width and sum("A" in row for _, row in lines) <= 1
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


def write(cases: Sequence[Rush]) -> str:
    return "".join("".join(puzzle.rows) + "\n" for puzzle in cases)


RUSH_FORMAT = Format(
    name="rush",
    parse=parse,
    write=write,
    most_cases=limits.CASES.most,
    generator=Generator(generate=generate, sizes=SIDES, most_pieces=len(LETTERS)),
    smaller=smaller,
)
