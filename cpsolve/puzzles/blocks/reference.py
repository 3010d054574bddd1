"""Hands blocks to the reference search."""

from typing import Any

import bfs_reference
from cpsolve.puzzles.blocks.puzzle import Blocks


def search(puzzle: Blocks, state_limit: int, **listeners: Any) -> bfs_reference.Outcome:
    return bfs_reference.solve_blocks(puzzle.pieces, state_limit=state_limit, **listeners)
