"""Agents as discs on their map."""

from cpsolve.grid import Plan
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.scene import Figure, Scene


def lay_out(puzzle: Agents, plan: Plan) -> Scene:
    agents = zip(puzzle.names, zip(*plan, strict=True), puzzle.goals, strict=True)
    return Scene(
        width=puzzle.width,
        height=puzzle.height,
        figures=tuple(Figure(name, path, goal=goal) for name, path, goal in agents),
        legend="Discs are agents and squares their goals. Click one to follow it.",
        rows=puzzle.rows,
        discs=True,
    )
