"""The rules of Rush Hour, cell by cell."""

from collections.abc import Iterator

from cpsolve.core.grid import Cell, State
from cpsolve.puzzles.rush.puzzle import Rush


def start(puzzle: Rush) -> State:
    return tuple(_drawn(puzzle, name)[0] for name in puzzle.names)


def step_faults(puzzle: Rush, before: State, now: State) -> Iterator[str]:
    moved = [car for car in range(len(now)) if before[car] != now[car]]
    if len(moved) != 1:
        yield f"{len(moved)} cars slide, but a step slides exactly one"
        return
    name, old, new = puzzle.names[moved[0]], before[moved[0]], now[moved[0]]
    first, second, *_ = _drawn(puzzle, name)
    if any(old[axis] != new[axis] and first[axis] == second[axis] for axis in (0, 1)):
        yield f"car {name} leaves its lane, from {old} to {new}"
        return
    others = {
        cell: other
        for other, at in zip(puzzle.names, before, strict=True)
        if other != name
        for cell in _placed(puzzle, other, at)
    }
    ends = _placed(puzzle, name, old) + _placed(puzzle, name, new)
    (left, top), (right, bottom) = min(ends), max(ends)
    if min(left, top) < 0 or max(right, bottom) >= len(puzzle.rows):
        yield f"car {name} leaves the board at {new}"
        return
    for y in range(top, bottom + 1):
        for x in range(left, right + 1):
            if puzzle.rows[y][x] == "x":
                yield f"car {name} hits the wall at {(x, y)}"
            elif (x, y) in others:
                yield f"car {name} hits car {others[x, y]} at {(x, y)}"


def goal_faults(puzzle: Rush, now: State) -> Iterator[str]:
    if _placed(puzzle, "A", now[0])[-1][0] != len(puzzle.rows) - 1:
        yield "car A is not at the right edge"


def _drawn(puzzle: Rush, name: str) -> list[Cell]:
    """The cells on which the board draws this car."""
    return [(x, y) for y, row in enumerate(puzzle.rows) for x, c in enumerate(row) if c == name]


def _placed(puzzle: Rush, name: str, at: Cell) -> list[Cell]:
    """The cells that a car covers when its top or left cell is `at`."""
    cells = _drawn(puzzle, name)
    return [(x - cells[0][0] + at[0], y - cells[0][1] + at[1]) for x, y in cells]
