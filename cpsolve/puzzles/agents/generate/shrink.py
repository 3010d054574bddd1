"""Ways to make a case of agents a little smaller, the largest reduction first."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from cpsolve.core.grid import Cell, closed_up, components, distances, neighbours, parts_of
from cpsolve.puzzles.agents.puzzle import Agents, floor_of, rows_of


def smaller(puzzle: Agents, border: int = 0) -> Iterator[Agents]:
    """Strictly smaller cases. The outermost `border` rows and columns are kept."""
    size = _size(puzzle)
    return (other for other in _changed(puzzle, border) if _size(other) < size)


def _size(puzzle: Agents) -> tuple[int, ...]:
    """A measure that every reduction must lower, so that shrinking ends."""
    trips = zip(puzzle.starts, puzzle.goals, strict=True)
    walks = sum(abs(x - u) + abs(y - v) for (x, y), (u, v) in trips)
    return len(puzzle.starts), len(floor_of(puzzle)), puzzle.width * puzzle.height, walks


def _changed(puzzle: Agents, border: int) -> Iterator[Agents]:
    """Changed cases, of which most are smaller. Each loop tries one kind of change."""
    yield from map(puzzle.subset, parts_of(len(puzzle.names)))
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
                    closed = closed_up(floor, axis, gap), closed_up(marks, axis, gap)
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
    """The floor within `reach` steps of one shortest walk of each agent."""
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
    """A shortest way from a cell to the source of these distances."""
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
        yield puzzle.redrawn(rows, marks[:count], marks[count:])
