"""Unlocking Blocks (USACO): a line with one cell count per piece, then `x y` lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice, takewhile

from cpsolve.core.grid import Cell
from cpsolve.core.words import count
from cpsolve.formats import limits
from cpsolve.formats.text import NUMBERS, Line, Source, quote
from cpsolve.puzzles.blocks.puzzle import Blocks

_NUMBER = re.compile("[0-9]+")
_LINES_TO_TELL = 20


def recognise(source: Source) -> bool:
    """Whether the text is counts and then cells. Many other programs' files open with numbers."""
    if not source.opens_with(NUMBERS):
        return False
    counts, *below = (_NUMBER.findall(text) for _, text in islice(source.filled(), _LINES_TO_TELL))
    if 2 * sum(len(numbers) == 2 for numbers in below) >= len(below):
        return True
    # Cells that are not one to a line are taken for cells only if the counts come out right.
    numbers = sum(len(_NUMBER.findall(text)) for _, text in islice(source.filled(), 1, None))
    return numbers == 2 * sum(int(number[:20]) for number in counts)


def parse(source: Source) -> dict[int, Blocks]:
    lines = source.filled()
    header, text = next(lines)
    counts = source.numbers(header, text, "one cell count for each piece")
    cells: Iterator[tuple[int, Cell]]
    if second := next(lines, None):
        cells = _cells(source, chain([second], lines))
    else:
        pieces = _pieces_on_one_line(source, header, counts)
        counts, rest = counts[:pieces], counts[pieces:]
        cells = ((header, cell) for cell in zip(rest[::2], rest[1::2], strict=True))
    if min(counts) < 1:
        raise source.error(
            header, f"expected a cell count of 1 or more for each piece, found {quote(text)}"
        )
    total = sum(counts)
    source.require_within(header, len(counts), limits.PIECES)
    source.require_within(header, total, limits.PIECE_CELLS)
    found = list(islice(cells, total + 1))
    if len(found) != total:
        raise source.error(
            found[-1][0],
            f"the counts on line {header} add up to {count(total, 'cell')}, but "
            + ("more follow" if len(found) > total else f"the file ends after {len(found)}"),
        )
    return {header: _puzzle(source, counts, iter(found))}


def _cells(source: Source, lines: Iterable[Line]) -> Iterator[tuple[int, Cell]]:
    """Each cell on these lines, with its line."""
    expected = "a cell's `x y` in whole numbers"
    for line, text in lines:
        numbers = source.numbers(line, text, expected)
        if len(numbers) % 2:
            raise source.error(line, f"expected {expected}, found {quote(text)}")
        for cell in zip(numbers[::2], numbers[1::2], strict=True):
            yield line, cell


def _pieces_on_one_line(source: Source, line: int, numbers: list[int]) -> int:
    """How many of the numbers are counts. Each piece uses more of them, so one answer fits."""
    counts = list(takewhile(lambda number: number > 0, numbers))
    used = list(accumulate(1 + 2 * cells for cells in counts))
    if len(numbers) not in used:
        raise source.error(
            line,
            f"the file ends after {count(len(numbers), 'number')}, "
            "which are not cell counts followed by that many `x y` pairs; was it cut short?",
        )
    pieces = used.index(len(numbers)) + 1
    if pieces < 3 <= len(counts):
        raise source.error(
            line,
            f"this could be {count(pieces, 'piece')}, or 3 pieces cut short; "
            "put the cell counts on a line of their own",
        )
    return pieces


def _puzzle(source: Source, counts: list[int], cells: Iterator[tuple[int, Cell]]) -> Blocks:
    """Deal the cells out to the pieces, or name the line of one that is repeated."""
    owners: dict[Cell, tuple[int, int]] = {}
    pieces = []
    for piece, size in enumerate(counts, 1):
        own = list(islice(cells, size))
        for line, cell in own:
            if cell in owners:
                other, earlier = owners[cell]
                fault = "repeats its cell" if other == piece else f"overlaps piece {other} at"
                raise source.error(line, f"piece {piece} {fault} {cell}, given on line {earlier}")
            owners[cell] = piece, line
        pieces.append(frozenset(cell for _, cell in own))
        for axis in zip(*pieces[-1], strict=True):
            source.require_within(own[0][0], max(axis) - min(axis) + 1, limits.PIECE_SIDE)
    return Blocks(tuple(pieces))


def write(cases: Sequence[Blocks]) -> str:
    """The judge's text, with each piece's cells in order."""
    (puzzle,) = cases
    counts = " ".join(str(len(piece)) for piece in puzzle.pieces)
    cells = (f"{x} {y}" for piece in puzzle.pieces for x, y in sorted(piece))
    return "\n".join([counts, *cells, ""])
