"""What a puzzle file's `draw` says about the board and the pieces."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from cpsolve.core.grid import Cell, State, as_cells, as_names, as_strings

Goal = Cell | frozenset[Cell] | None
"""A piece's own goal, or the goals that it shares with other pieces."""


class Look(NamedTuple):
    """What `draw` may return, by key."""

    names: tuple[str, ...]
    rows: tuple[str, ...]
    goals: tuple[Goal, ...]
    shapes: tuple[frozenset[Cell], ...]
    hidden: frozenset[Cell]


def as_look(start: State, drawn: Any) -> Look:
    """Check what `draw` returned, and fill in what it left out."""
    if not isinstance(drawn, Mapping) or drawn.keys() - Look._fields:
        raise ValueError(f"draw must return a dict whose keys are among {', '.join(Look._fields)}")
    goals, shapes = drawn.get("goals", [None] * len(start)), drawn.get("shapes")
    look = Look(
        as_names(drawn.get("names"), range(1, len(start) + 1)),
        as_strings(drawn.get("rows", ()), "rows"),
        tuple(map(_as_goal, goals)),
        tuple(frozenset(as_cells(cells, "shapes")) for cells in shapes or [[(0, 0)]] * len(start)),
        frozenset(as_cells(drawn.get("hidden", ()), "hidden cells")),
    )
    if not (len(start) == len(look.names) == len(look.goals) == len([*filter(None, look.shapes)])):
        raise ValueError("draw must give one name, goal or shape for each piece")
    return look


def _as_goal(goal: Any) -> Goal:
    if goal is None:
        return None
    parts = list(goal) if isinstance(goal, Iterable) else [goal]
    if all(isinstance(part, Iterable) for part in parts):
        return frozenset(as_cells(parts, "goals")) or None
    return as_cells([parts], "goals")[0]
