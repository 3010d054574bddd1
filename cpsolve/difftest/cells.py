"""Groups of cells. They are kept in lists and dicts, so that no seed depends on hash order."""

from collections.abc import Collection, Container, Iterable, Iterator

from cpsolve.puzzles import DIRECTIONS, Agents, Cell


def neighbours(cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in DIRECTIONS]


def rectangle(width: int, height: int, margin: int = 0) -> list[Cell]:
    """The cells of a rectangle, row by row, without those within `margin` of its edge."""
    return [(x, y) for y in range(margin, height - margin) for x in range(margin, width - margin)]


def distances(start: Cell, cells: Container[Cell]) -> dict[Cell, int]:
    """The steps from `start` to each of the cells that it reaches, nearest first."""
    steps, queue = {start: 0}, [start]
    for cell in queue:
        for onward in neighbours(cell):
            if onward in cells and onward not in steps:
                steps[onward] = steps[cell] + 1
                queue.append(onward)
    return steps


def components(cells: Iterable[Cell]) -> Iterator[list[Cell]]:
    """The connected parts, in the order of their first cells."""
    left = set(cells)
    for cell in sorted(left):
        if cell in left:
            part = list(distances(cell, left))
            left.difference_update(part)
            yield part


def largest_part(cells: Iterable[Cell]) -> list[Cell]:
    return max(components(cells), key=len, default=[])


def is_connected(cells: Collection[Cell]) -> bool:
    return len(list(components(cells))) <= 1


def floor_of(puzzle: Agents) -> list[Cell]:
    return list(filter(puzzle.is_free, rectangle(puzzle.width, puzzle.height)))


def rows_of(floor: Iterable[Cell], width: int, height: int) -> tuple[str, ...]:
    free = set(floor)
    return tuple("".join("#."[(x, y) in free] for x in range(width)) for y in range(height))
