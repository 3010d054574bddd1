"""Words that both puzzles use."""

Cell = tuple[int, int]
"""A position or a displacement, as (x, y)."""

Plan = tuple[tuple[Cell, ...], ...]
"""`plan[t][i]` after t steps: the cell of agent i, or how far piece i is from its start."""

DIRECTIONS: tuple[Cell, ...] = ((1, 0), (-1, 0), (0, 1), (0, -1))
