"""Hands a board to the reference search."""

from typing import Any

import bfs_reference
from cpsolve.puzzles.rush.puzzle import Rush


def search(puzzle: Rush, state_limit: int, **listeners: Any) -> bfs_reference.Outcome:
    return bfs_reference.solve_rush(puzzle.rows, state_limit=state_limit, **listeners)
