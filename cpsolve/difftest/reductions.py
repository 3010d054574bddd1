"""Ways to make an input a little smaller, the boldest first."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from cpsolve.difftest.cells import (
    components,
    distances,
    floor_of,
    is_connected,
    largest_part,
    neighbours,
    rows_of,
)
from cpsolve.difftest.inputs import Input
from cpsolve.puzzles import DIRECTIONS, Agents, Blocks, Cell, Puzzle


def smaller(given: Input) -> Iterator[Input]:
    """Inputs that are strictly smaller. They may break guarantees that `given` keeps."""
    cases = given.puzzles
    if len(cases) > 1:
        yield from (Input(given.format, (case,)) for case in cases)
        yield from (Input(given.format, cases[:i] + cases[i + 1 :]) for i in range(len(cases)))
    for index, case in enumerate(cases):
        size, border = _size(case), int(given.format == "halloween")
        for other in _of_agents(case, border) if isinstance(case, Agents) else _of_blocks(case):
            if _size(other) < size:
                yield Input(given.format, (*cases[:index], other, *cases[index + 1 :]))


def at_origin(puzzle: Blocks) -> Blocks:
    left, low = min(box.min_x for box in puzzle.boxes), min(box.min_y for box in puzzle.boxes)
    pieces = tuple(_moved(piece, -left, -low) for piece in puzzle.pieces)
    return Blocks(pieces, puzzle.names, puzzle.y_up)


def _size(puzzle: Puzzle) -> tuple[int, ...]:
    if isinstance(puzzle, Agents):
        trips = zip(puzzle.starts, puzzle.goals, strict=True)
        walks = sum(abs(x - u) + abs(y - v) for (x, y), (u, v) in trips)
        return len(puzzle.starts), len(floor_of(puzzle)), puzzle.width * puzzle.height, walks
    cells = [cell for piece in puzzle.pieces for cell in piece]
    return len(puzzle.pieces), len(cells), sum(abs(x) + abs(y) for x, y in cells)


def _without_one(puzzle: Puzzle) -> Iterator[Puzzle]:
    everyone = range(len(puzzle.names))
    if len(everyone) > 3:
        half = len(everyone) // 2
        yield from (puzzle.subset(everyone[:half]), puzzle.subset(everyone[half:]))
    for gone in everyone if len(everyone) > 1 else ():
        yield puzzle.subset([kept for kept in everyone if kept != gone])


def _of_blocks(puzzle: Blocks) -> Iterator[Puzzle]:
    yield from _without_one(puzzle)
    yield at_origin(puzzle)
    for pieces in _cut_pieces(list(puzzle.pieces)):
        with suppress(ValueError):
            yield Blocks(tuple(pieces), puzzle.names, puzzle.y_up)


def _cut_pieces(pieces: list[frozenset[Cell]]) -> Iterator[list[frozenset[Cell]]]:
    for axis in (0, 1):
        taken = {cell[axis] for piece in pieces for cell in piece}
        for line in sorted(taken | {line + 1 for line in taken}):
            yield [frozenset(_closed_up(piece, axis, range(line, line + 1))) for piece in pieces]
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


def _closed_up(cells: Iterable[Cell], axis: int, gap: range) -> list[Cell]:
    """The cells after some columns (axis 0) or rows (axis 1) are taken out."""
    dx, dy = (0, len(gap)) if axis else (len(gap), 0)
    return [
        (x, y) if (x, y)[axis] < gap.start else (x - dx, y - dy)
        for x, y in cells
        if (x, y)[axis] not in gap
    ]


def _of_agents(puzzle: Agents, border: int) -> Iterator[Puzzle]:
    yield from _without_one(puzzle)
    floor, marks = floor_of(puzzle), [*puzzle.starts, *puzzle.goals]
    free = set(floor)
    for reach in (0, 1, 2, 4, 8):  # Only what is near the agents' shortest walks.
        yield from _redrawn(puzzle, _near_walks(puzzle, free, reach), marks)
    for axis, side in enumerate((puzzle.width, puzzle.height)):
        for length in sorted({side // 2 or 1, side // 4 or 1, 1}, reverse=True):
            for first in range(border, side - border - length + 1):
                gap = range(first, first + length)
                if not any(mark[axis] in gap for mark in marks):
                    size = [puzzle.width, puzzle.height]
                    size[axis] -= length
                    closed = _closed_up(floor, axis, gap), _closed_up(marks, axis, gap)
                    yield from _redrawn(puzzle, *closed, *size)
    for index in range(len(marks)):  # A start next to its goal, or a goal next to its start.
        other = marks[index - len(puzzle.starts)]
        for cell in [other, *[c for c in distances(other, free) if c not in marks][:2]]:
            yield from _redrawn(puzzle, floor, [*marks[:index], cell, *marks[index + 1 :]])
    for cell in floor:
        pushed = _push(cell, free, marks)
        moved = [pushed.get(mark, mark) for mark in marks]
        parts = [part for part in components(free - {cell}) if not set(moved).isdisjoint(part)]
        yield from _redrawn(puzzle, [kept for part in parts for kept in part], moved)


def _near_walks(puzzle: Agents, free: set[Cell], reach: int) -> set[Cell]:
    near = set()
    for start, goal in zip(puzzle.starts, puzzle.goals, strict=True):
        near |= {start, *_way_back(goal, distances(start, free))}
    for _ in range(reach):
        near |= free.intersection(onward for cell in near for onward in neighbours(cell))
    return near


def _push(cell: Cell, free: set[Cell], marks: list[Cell]) -> dict[Cell, Cell]:
    """How starts and goals shuffle along, in their order, to leave this cell empty."""
    if cell not in marks:
        return {}
    steps = distances(cell, free)
    way = _way_back(next((other for other in steps if other not in marks), cell), steps)
    return dict(zip(way[1:], way, strict=False))


def _way_back(cell: Cell, steps: Mapping[Cell, int]) -> list[Cell]:
    way = [cell]
    while steps.get(way[-1]):
        way.append(min(filter(steps.__contains__, neighbours(way[-1])), key=steps.__getitem__))
    return way


def _redrawn(
    puzzle: Agents, floor: Iterable[Cell], marks: list[Cell], width: int = 0, height: int = 0
) -> Iterator[Agents]:
    """The puzzle with this floor and these starts and goals, if they make one."""
    rows = rows_of(floor, width or puzzle.width, height or puzzle.height)
    count = len(puzzle.starts)
    with suppress(ValueError):
        yield Agents(rows, tuple(marks[:count]), tuple(marks[count:]))
