"""The rules of Rush Hour, cell by cell."""

from collections.abc import Iterator

from cpsolve.core.errors import Fault
from cpsolve.core.grid import Cell, State
from cpsolve.puzzles.rush.puzzle import Rush


def start(puzzle: Rush) -> State:
    return tuple(_drawn(puzzle, car)[0] for car in range(len(puzzle.names)))


def step_faults(puzzle: Rush, before: State, now: State) -> Iterator[Fault]:
    moved = tuple(car for car in range(len(now)) if before[car] != now[car])
    if len(moved) != 1:
        yield Fault(f"{len(moved)} cars slide, but a step slides exactly one", moved)
        return
    (car,) = moved
    name, old, new = puzzle.names[car], before[car], now[car]
    first, second, *_ = _drawn(puzzle, car)
    if any(old[axis] != new[axis] and first[axis] == second[axis] for axis in (0, 1)):
        yield Fault(f"car {name} leaves its lane, from {old} to {new}", moved)
        return
    others = {
        cell: other
        for other, at in enumerate(before)
        if other != car
        for cell in _placed(puzzle, other, at)
    }
    ends = _placed(puzzle, car, old) + _placed(puzzle, car, new)
    (left, top), (right, bottom) = min(ends), max(ends)
    if min(left, top) < 0 or max(right, bottom) >= len(puzzle.rows):
        yield Fault(f"car {name} leaves the board at {new}", moved)
        return
    for y in range(top, bottom + 1):
        for x in range(left, right + 1):
            if puzzle.rows[y][x] == "x" and puzzle.target != "x":
                yield Fault(f"car {name} hits the wall at {(x, y)}", moved, (x, y))
            elif (other := others.get((x, y))) is not None:
                cause = f"car {name} hits car {puzzle.names[other]} at {(x, y)}"
                yield Fault(cause, (car, other), (x, y))


def goal_faults(puzzle: Rush, now: State) -> Iterator[Fault]:
    if _placed(puzzle, 0, now[0])[-1][0] != len(puzzle.rows) - 1:
        yield Fault(f"car {puzzle.names[0]} is not at the right edge", (0,))


def _drawn(puzzle: Rush, car: int) -> list[Cell]:
    """The cells on which the board draws this car."""
    letter = puzzle.letters[car]
    return [(x, y) for y, row in enumerate(puzzle.rows) for x, c in enumerate(row) if c == letter]


def _placed(puzzle: Rush, car: int, at: Cell) -> list[Cell]:
    """The cells that a car covers when its top or left cell is `at`."""
    cells = _drawn(puzzle, car)
    return [(x - cells[0][0] + at[0], y - cells[0][1] + at[1]) for x, y in cells]
