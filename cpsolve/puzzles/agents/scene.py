"""Agents as discs on their map."""

from cpsolve.core.grid import Plan
from cpsolve.core.scene import Figure, Scene
from cpsolve.puzzles.agents.puzzle import Agents


def lay_out(puzzle: Agents, plan: Plan) -> Scene:
    """The scene of a plan, with the step at which each agent leaves if it does."""
    figures = []
    for name, path, goal in zip(puzzle.names, zip(*plan, strict=True), puzzle.goals, strict=True):
        leaves = path.index(goal) if puzzle.leave_at_goal and goal in path else None
        figures.append(Figure(name, path, goal=goal, leaves=leaves))
    return Scene(
        width=puzzle.width,
        height=puzzle.height,
        figures=tuple(figures),
        legend="Discs are agents and squares their goals. Click one to follow it.",
        rows=puzzle.rows,
        discs=True,
    )
