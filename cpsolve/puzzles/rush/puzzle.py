"""Cars that slide along their lanes, one at a time, until the target car is at the right edge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from string import ascii_letters
from typing import Any, NamedTuple

import bfs_reference
from cpsolve.core.grid import Cell, as_strings
from cpsolve.core.words import listed

SIDES = range(4, 17)
LETTERS = "".join(sorted(set(ascii_letters) - {"o", "x"}))
"""The letters that cars get, in this order, when cpsolve draws a board."""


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
    `target` is the letter of the car to free. That car comes first, and the others follow in the
    order of their letters. `labels` names the cars in that order, if their letters do not.
    """

    rows: tuple[str, ...]
    _: KW_ONLY
    target: str = "A"
    labels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        require_letter(self.target)
        rows = dotted(as_strings(self.rows, "rows"), self.target)
        object.__setattr__(self, "rows", rows)
        object.__setattr__(self, "labels", as_strings(self.labels, "labels"))
        for _, cause in faults(rows, self.target):
            raise ValueError(cause)
        if len(self.names) != len(self.letters):
            raise ValueError("give one label for each car, or none")

    @cached_property
    def letters(self) -> tuple[str, ...]:
        """The letter that draws each car."""
        return (
            self.target,
            *sorted(cells_by_letter(self.rows, self.target).keys() - {self.target}),
        )

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels or self.letters

    @cached_property
    def cars(self) -> tuple[Car, ...]:
        cars = []
        for cells in map(cells_by_letter(self.rows, self.target).__getitem__, self.letters):
            (x, y), across = cells[0], cells[0][1] == cells[1][1]
            lane = tuple((k, y) if across else (x, k) for k in range(len(self.rows)))
            cars.append(Car(lane, x if across else y, len(cells)))
        return tuple(cars)

    @cached_property
    def walls(self) -> frozenset[Cell]:
        marks = (((x, y), mark) for y, row in enumerate(self.rows) for x, mark in enumerate(row))
        return frozenset(cell for cell, mark in marks if mark == "x" and self.target != "x")

    def subset(self, cars: Sequence[int]) -> "Rush | None":
        """The same board with only these cars, or None if the target is not among them."""
        if 0 not in cars:
            return None
        gone = {ord(letter): "." for car, letter in enumerate(self.letters) if car not in cars}
        labels = tuple(label for car, label in enumerate(self.labels) if car in cars)
        return replace(self, rows=tuple(row.translate(gone) for row in self.rows), labels=labels)

    def statement(self) -> dict[str, Any]:
        return {"rows": self.rows, "target": self.target}

    def why_unsolvable(self, stuck: Sequence[int]) -> str:
        """The reason, in words, when the target and these cars alone have no plan."""
        target, others = self.names[0], [self.names[car] for car in stuck if car]
        if not others or len(stuck) == len(self.names):
            return f"car {target} cannot reach the right edge"
        return f"car {target} cannot get past {listed(others)}, even with the other cars gone"


def require_letter(target: object) -> None:
    """Raise `ValueError` unless this can be the letter of a car."""
    if target not in tuple(ascii_letters):
        raise ValueError(f"the target must be one letter, not {target!r:.40}")


def dotted(rows: Sequence[str], target: str) -> tuple[str, ...]:
    """The rows with `.` for every empty cell.

    An `o` is empty too, except among cars with small letters on a board that already has dots.
    """
    is_a_car = target == "o" or (target.islower() and any("." in row for row in rows))
    return tuple(row if is_a_car else row.replace("o", ".") for row in rows)


def drawn(
    side: int, cars: Sequence[Sequence[Cell]], walls: Iterable[Cell], target: str = "A"
) -> Rush:
    """The board with these cars, of which the first is the target. The others keep their order."""
    letters = target + LETTERS.replace(target, "")
    marks = dict.fromkeys(walls, "x")
    marks |= {cell: letter for letter, cells in zip(letters, cars, strict=False) for cell in cells}
    rows = tuple("".join(marks.get((x, y), ".") for x in range(side)) for y in range(side))
    return Rush(rows, target=target)


def faults(rows: Sequence[str], target: str) -> Iterator[tuple[int, str]]:
    """Each row at which a dotted drawing is no board, and why."""
    if len(rows) not in SIDES or any(len(row) != len(rows) for row in rows):
        yield 0, f"a board must be a square of side {SIDES[0]} to {SIDES[-1]}"
    cars = cells_by_letter(rows, target)
    for name, cells in cars.items():
        y = cells[0][1]
        if name not in ascii_letters:
            yield y, f"{name!r} is not a car's letter, '.' or 'o' for empty, or 'x' for a wall"
        elif not is_car(cells):
            yield y, f"car {name} must be one straight line of 2 or more cells"
        elif name == target and cells[1][1] != y:
            yield y, f"car {target} must be horizontal, as it leaves to the right"
    if target not in cars:
        yield 0, f"the board must have a car {target}"
    if len(cars) > len(LETTERS):
        yield 0, f"a board may have at most {len(LETTERS)} cars"


def cells_by_letter(rows: Sequence[str], target: str) -> dict[str, list[Cell]]:
    """The cells of each mark in a dotted drawing that is neither empty nor wall."""
    cells = defaultdict(list)
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            if mark == target or mark not in ".x":
                cells[mark].append((x, y))
    return dict(cells)


def is_car(cells: Sequence[Cell]) -> bool:
    """Whether cells in reading order form one straight line of 2 or more."""
    (left, top), (right, bottom) = cells[0], cells[-1]
    in_line = all(x == left for x, _ in cells) or top == bottom
    return in_line and len(cells) == right - left + bottom - top + 1 > 1


def reference_search(puzzle: Rush, state_limit: int, **listeners: Any) -> bfs_reference.Outcome:
    """Hand the puzzle to the plain BFS, which checks the solver and helps to generate cases."""
    return bfs_reference.solve_rush(
        puzzle.rows, target=puzzle.target, state_limit=state_limit, **listeners
    )
