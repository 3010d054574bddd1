"""Cars that slide along their lanes, one at a time, until car A is at the right edge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_letters
from typing import Any, NamedTuple

import bfs_reference
from cpsolve.core.grid import Cell, as_strings
from cpsolve.core.words import listed

SIDES = range(4, 17)
LETTERS = "".join(sorted(set(ascii_letters) - {"o", "x"}))
"""The names that cars can have, in their order."""


class Car(NamedTuple):
    """One car, and where it starts."""

    lane: tuple[Cell, ...]  # Its whole row or column, from the left or the top.
    place: int  # Where in the lane its first cell is.
    length: int

    @property
    def cells(self) -> tuple[Cell, ...]:
        return self.lane[self.place : self.place + self.length]


@dataclass(frozen=True)
class Rush:
    """A square board. x is the column and y the row, from the top left.

    `rows` draws it with `.` or `o` for an empty cell, `x` for a wall and a letter for each car.
    """

    rows: tuple[str, ...]

    def __post_init__(self) -> None:
        rows = tuple(row.replace("o", ".") for row in as_strings(self.rows, "rows"))
        object.__setattr__(self, "rows", rows)
        for _, cause in faults(rows):
            raise ValueError(cause)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(_cars(self.rows)))

    @cached_property
    def cars(self) -> tuple[Car, ...]:
        cars = []
        for _, cells in sorted(_cars(self.rows).items()):
            (x, y), across = cells[0], cells[0][1] == cells[1][1]
            lane = tuple((k, y) if across else (x, k) for k in range(len(self.rows)))
            cars.append(Car(lane, x if across else y, len(cells)))
        return tuple(cars)

    @cached_property
    def walls(self) -> frozenset[Cell]:
        return frozenset(
            (x, y) for y, row in enumerate(self.rows) for x, mark in enumerate(row) if mark == "x"
        )

    def subset(self, cars: Sequence[int]) -> "Rush | None":
        """The same board with only these cars; None if A is not among them."""
        gone = {ord(name): "." for car, name in enumerate(self.names) if car not in cars}
        return Rush(tuple(row.translate(gone) for row in self.rows)) if 0 in cars else None

    def why_unsolvable(self, stuck: Sequence[int]) -> str:
        """The reason, in words, when A and these cars alone have no plan."""
        others = [self.names[car] for car in stuck if car]
        if not others or len(stuck) == len(self.names):
            return "car A cannot reach the right edge"
        return f"car A cannot get past {listed(others)}, even with the other cars gone"


def drawn(side: int, cars: Sequence[Sequence[Cell]], walls: Iterable[Cell]) -> Rush:
    """The board with these cars, of which the first is A."""
    marks = dict.fromkeys(walls, "x")
    marks |= {cell: name for name, cells in zip(LETTERS, cars, strict=False) for cell in cells}
    return Rush(tuple("".join(marks.get((x, y), ".") for x in range(side)) for y in range(side)))


def faults(rows: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each row at which the drawing is no board, and why."""
    if len(rows) not in SIDES or any(len(row) != len(rows) for row in rows):
        yield 0, f"a board must be a square of side {SIDES[0]} to {SIDES[-1]}"
    cars = _cars(rows)
    for name, cells in cars.items():
        (x, y), length = cells[0], len(cells)
        across, down = [(x + k, y) for k in range(length)], [(x, y + k) for k in range(length)]
        if name not in LETTERS:
            yield y, f"{name!r} is not a car's letter, '.' or 'o' for empty, or 'x' for a wall"
        elif length < 2 or cells not in (across, down):
            yield y, f"car {name} must be one straight line of 2 or more cells"
        elif name == "A" and cells != across:
            yield y, "car A must be horizontal, as it leaves to the right"
    if "A" not in cars:
        yield 0, "the board must have a car A"


def _cars(rows: Sequence[str]) -> dict[str, list[Cell]]:
    """The cells of each mark that is neither empty nor wall, in reading order."""
    cells = defaultdict(list)
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            if mark not in ".ox":
                cells[mark].append((x, y))
    return cells


def reference_search(puzzle: Rush, state_limit: int, **listeners: Any) -> bfs_reference.Outcome:
    """Hand the puzzle to the plain BFS, which checks the solver and helps to generate cases."""
    return bfs_reference.solve_rush(puzzle.rows, state_limit=state_limit, **listeners)
