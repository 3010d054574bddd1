"""Agents as discs on their map."""

from collections.abc import Iterator

from cpsolve.core.grid import Plan
from cpsolve.core.scene import Figure, Scene
from cpsolve.puzzles.agents.puzzle import Agents


def lay_out(puzzle: Agents, plan: Plan) -> Scene:
    """The scene of a plan. Agents that have the same choice of goals are drawn as one team."""
    floor = "".join(puzzle.rows).count(".")  # An agent that may end anywhere has no goal to draw.
    choices = dict.fromkeys(goals for goals in puzzle.allowed_goals if 1 < len(goals) < floor)
    teams = {goals: team for team, goals in enumerate(choices)}
    figures = []
    for agent, path in enumerate(zip(*plan, strict=True)):
        goals = puzzle.allowed_goals[agent]
        on_a_goal = (step for step, cell in enumerate(path) if cell in goals)
        figure = Figure(
            puzzle.names[agent],
            path,
            goal=None if len(goals) > 1 else min(goals),
            leaves=next(on_a_goal, None) if puzzle.leave_at_goal else None,
            team=teams.get(goals),
            remark="; ".join(_remarks(puzzle, agent, floor)),
        )
        figures.append(figure)
    legend = [
        "Discs are agents and squares their goals.",
        "A diamond is a goal for any agent of a team." if teams else "",
        "Arrows are one-way." if puzzle.one_way else "",
        "A cell with a dark corner closes, and is then hatched." if puzzle.closed else "",
        "Click a disc or a goal to follow it.",
    ]
    return Scene(
        width=puzzle.width,
        height=puzzle.height,
        figures=tuple(figures),
        legend=" ".join(filter(None, legend)),
        rows=puzzle.rows,
        discs=True,
        shared_goals=tuple(teams),
        one_way=tuple(sorted(puzzle.one_way)),
        closed=puzzle.closed,
    )


def _remarks(puzzle: Agents, agent: int, floor: int) -> Iterator[str]:
    if (goals := len(puzzle.allowed_goals[agent])) > 1:
        yield f"it may take any of {goals} goals" if goals < floor else "it may end anywhere"
    if puzzle.release and puzzle.release[agent]:
        yield f"it waits until step {puzzle.release[agent]} is over"
    if puzzle.deadline and puzzle.deadline[agent] is not None:
        yield f"its deadline is step {puzzle.deadline[agent]}"
