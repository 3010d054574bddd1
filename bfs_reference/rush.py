"""Rush Hour.

In a step one car slides any distance along its row or column, through empty cells. The goal is
that the target car touches the right edge.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bfs_reference.search import Cell, Outcome, Tally, solve_whole

State = tuple[Cell, ...]
"""Each car's top or left cell. The target is first, and the others follow by their letters."""


def solve_rush(rows: Sequence[str], *, target: str = "A", **limits: Any) -> Outcome:
    """A shortest plan on a square of `.` for empty, `x` for wall and a letter for each car.

    If `x` is the target's letter, there are no walls. The other keywords are those of `Tally`.
    """
    return solve_whole(*rush_rules(rows, target), tuple, Tally(**limits))


def rush_rules(
    rows: Sequence[str], target: str
) -> tuple[State, Callable[[State], Iterator[State]], Callable[[State], bool]]:
    """The start, the successors of a state, and the test of a goal."""
    board = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    floor = {cell for cell in board if board[cell] != "x" or target == "x"}
    letters = [target, *sorted(set(board.values()) - {".", "x", target})]
    cars = [sorted(cell for cell in board if board[cell] == letter) for letter in letters]
    shapes = [[(x - car[0][0], y - car[0][1]) for x, y in car] for car in cars]

    def successors(state: State) -> Iterator[State]:
        placed = list(zip(state, shapes, strict=True))
        empty = floor - {(x + dx, y + dy) for (x, y), shape in placed for dx, dy in shape}
        for car, ((x, y), shape) in enumerate(placed):
            (dx, dy), (end_x, end_y) = shape[1], shape[-1]
            for way, (lead_x, lead_y) in ((1, (x + end_x, y + end_y)), (-1, (x, y))):
                by = way
                while (lead_x + by * dx, lead_y + by * dy) in empty:
                    yield (*state[:car], (x + by * dx, y + by * dy), *state[car + 1 :])
                    by += way

    def is_goal(state: State) -> bool:
        return state[0][0] + len(cars[0]) == len(rows)

    return tuple(car[0] for car in cars), successors, is_goal
