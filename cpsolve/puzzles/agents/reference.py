"""Hands agents to the reference search."""

from typing import Any

import bfs_reference
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.variant import SUM_OF_COSTS


def search(puzzle: Agents, state_limit: int, **listeners: Any) -> bfs_reference.Outcome:
    return bfs_reference.solve_agents(
        puzzle.rows,
        puzzle.starts,
        puzzle.goals,
        no_following=puzzle.no_following,
        leave_at_goal=puzzle.leave_at_goal,
        sum_of_costs=puzzle.objective == SUM_OF_COSTS,
        state_limit=state_limit,
        **listeners,
    )
