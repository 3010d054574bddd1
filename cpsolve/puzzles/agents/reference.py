"""Hands agents to the reference search."""

from typing import Any

import bfs_reference
from cpsolve.puzzles.agents.puzzle import Agents


def search(puzzle: Agents, state_limit: int, **listeners: Any) -> bfs_reference.Outcome:
    return bfs_reference.solve_agents(
        puzzle.rows, puzzle.starts, puzzle.goals, state_limit=state_limit, **listeners
    )
