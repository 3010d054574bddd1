"""Agents as discs on their map."""

from cpsolve.grid import Plan
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.scene import Figure, Scene


def lay_out(puzzle: Agents, plan: Plan) -> Scene:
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
