"""Words that both puzzles use."""

from collections.abc import Iterable

Cell = tuple[int, int]
"""A position or a displacement, as (x, y)."""

Plan = tuple[tuple[Cell, ...], ...]
"""`plan[t][i]` after t steps: the cell of agent i, or how far piece i is from its start."""

DIRECTIONS: tuple[Cell, ...] = ((1, 0), (-1, 0), (0, 1), (0, -1))


def listed(names: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
