"""A plain breadth-first search for each puzzle: a second opinion on CP-SAT's answers.

It uses the standard library alone and shares no code with the solver that it checks.
"""

from bfs_reference.agents import solve_agents
from bfs_reference.blocks import solve_blocks
from bfs_reference.rush import solve_rush
from bfs_reference.search import Outcome

__all__ = ["Outcome", "solve_agents", "solve_blocks", "solve_rush"]
