"""Ways to make a case of blocks a little smaller, the largest reduction first."""

from collections.abc import Iterator
from contextlib import suppress

from cpsolve.core.grid import DIRECTIONS, Cell, closed_up, is_connected, largest_part, parts_of
from cpsolve.puzzles.blocks.puzzle import Blocks


def smaller(puzzle: Blocks) -> Iterator[Blocks]:
    size = _size(puzzle)
    return (other for other in _changed(puzzle) if _size(other) < size)


def at_origin(puzzle: Blocks) -> Blocks:
    """The puzzle, shifted so that its least x and y are 0."""
    left, low = min(box.min_x for box in puzzle.boxes), min(box.min_y for box in puzzle.boxes)
    pieces = tuple(_moved(piece, -left, -low) for piece in puzzle.pieces)
    return Blocks(pieces, puzzle.names, puzzle.y_up)


def _size(puzzle: Blocks) -> tuple[int, ...]:
    """A measure that every reduction must lower, so that shrinking ends."""
    cells = [cell for piece in puzzle.pieces for cell in piece]
    return len(puzzle.pieces), len(cells), sum(abs(x) + abs(y) for x, y in cells)


def _changed(puzzle: Blocks) -> Iterator[Blocks]:
    """Changed cases, of which most are smaller."""
    yield from map(puzzle.subset, parts_of(len(puzzle.names)))
    yield at_origin(puzzle)
    for pieces in _cut_pieces(list(puzzle.pieces)):
        with suppress(ValueError):
            yield Blocks(tuple(pieces), puzzle.names, puzzle.y_up)


def _cut_pieces(pieces: list[frozenset[Cell]]) -> Iterator[list[frozenset[Cell]]]:
    """The pieces with a row or column taken out, or with one of them cut down or shifted."""
    for axis in (0, 1):
        taken = {cell[axis] for piece in pieces for cell in piece}
        for line in sorted(taken | {line + 1 for line in taken}):
            yield [frozenset(closed_up(piece, axis, range(line, line + 1))) for piece in pieces]
    for index, piece in enumerate(pieces):
        cells, whole = sorted(piece), is_connected(piece)
        rests = [
            piece.difference(cells[first : first + length])
            for length in sorted({len(cells) // part or 1 for part in (2, 4, 8, len(cells))})[::-1]
            for first in range(0, len(cells), length)
        ]
        if whole:
            rests = [frozenset(largest_part(rest)) for rest in rests]
        for rest in rests + [_moved(piece, dx, dy) for dx, dy in DIRECTIONS]:
            yield [*pieces[:index], rest, *pieces[index + 1 :]]


def _moved(piece: frozenset[Cell], dx: int, dy: int) -> frozenset[Cell]:
    return frozenset((x + dx, y + dy) for x, y in piece)
