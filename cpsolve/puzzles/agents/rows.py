"""Reads the map that a caller gives to `Agents`, as strings or as an array."""

from collections.abc import Iterable
from typing import Any

from cpsolve.core.grid import as_strings

MARKS = {0: ".", 1: "#", ".": ".", "#": "#"}
"""What each value of an array stands for. False and 0.0 equal 0, and True and 1.0 equal 1."""


def as_rows(given: Any) -> tuple[str, ...]:
    """The rows of a map as strings. In an array, `given[y][x]` is 1 for a wall and 0 for floor."""
    if hasattr(given, "tolist"):
        given = given.tolist()  # NumPy's own numbers are slow to look at one by one.
    if isinstance(given, Iterable) and not isinstance(given, str):
        given = [row if isinstance(row, str) else _as_row(row, y) for y, row in enumerate(given)]
    return as_strings(given, "rows")


def _as_row(values: Any, y: int) -> str:
    if not isinstance(values, Iterable) or isinstance(values, set | dict):
        raise ValueError("rows must be a list of strings, or an array with two dimensions")
    marks = []
    for x, value in enumerate(values):
        try:
            marks.append(MARKS[value])
        except (KeyError, TypeError):
            raise ValueError(
                f"a map's values must be 1 or True for a wall, and 0 or False for floor, but"
                f" [{y}, {x}] is {value!r:.40}; say which are walls, as in `grid > 0`"
            ) from None
    return "".join(marks)
