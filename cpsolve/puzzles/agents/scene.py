"""Agents as discs on their map."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from cpsolve.core.grid import NEVER, Plan, heading_of
from cpsolve.core.scene import Figure, Scene, Service
from cpsolve.core.words import at_steps, listed
from cpsolve.puzzles.agents.checker import Replay, costs
from cpsolve.puzzles.agents.cost_split import waits
from cpsolve.puzzles.agents.puzzle import Agents


def lay_out(puzzle: Agents, plan: Plan) -> Scene:
    """The scene of a plan. Agents that have the same choice of goals are drawn as one team."""
    floor = "".join(puzzle.rows).count(".")  # An agent that may end anywhere has no goal to draw.
    choices = dict.fromkeys(goals for goals in puzzle.allowed_goals if 1 < len(goals) < floor)
    teams = {goals: team for team, goals in enumerate(choices)}
    replay, figures = Replay(puzzle, plan), []
    for agent, cost in enumerate(costs(puzzle, plan)):
        path, goals = tuple(now[agent] for now in plan), puzzle.allowed_goals[agent]
        on_a_goal = (step for step, cell in enumerate(path) if cell in goals)
        done = (step for step in on_a_goal if not replay.unfinished(agent, step))
        heading = puzzle.heading[agent] if puzzle.heading else None
        stops = zip_longest(puzzle.stops[agent] if puzzle.stops else (), replay.served[agent])
        services = tuple(
            Service(cell, NEVER, NEVER) if end is None else Service(cell, end - dwell, end)
            for (cell, dwell), end in stops
        )
        remarks = list(_remarks(puzzle, agent, floor, services))
        if (heading or services) and not replay.unfinished(agent, len(plan) - 1):
            remarks.append(f"it is done at step {cost}")  # That need not be its last move.
        figure = Figure(
            puzzle.names[agent],
            path,
            goal=None if len(goals) > 1 else min(goals),
            leaves=next(done, None) if puzzle.leave_at_goal else None,
            team=teams.get(goals),
            remark="; ".join(remarks),
            headings=tuple(heading_of(cell) or heading for cell in path) if heading else (),
            goal_heading=puzzle.goal_heading[agent] if puzzle.goal_heading else None,
            services=services,
        )
        figures.append(figure)
    legend = [
        "Discs are agents and squares their goals.",
        "A diamond is a goal for any agent of a team." if teams else "",
        "A tip on a disc or a goal is a heading." if puzzle.heading else "",
        "A ring is a stop to be served, and a framed disc is serving." if puzzle.stops else "",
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
        waits=tuple(Counter(waits(puzzle, plan)).most_common()),
    )


def _remarks(puzzle: Agents, agent: int, floor: int, services: Sequence[Service]) -> Iterator[str]:
    if (goals := len(puzzle.allowed_goals[agent])) > 1:
        yield f"it may take any of {goals} goals" if goals < floor else "it may end anywhere"
    if puzzle.release and puzzle.release[agent]:
        yield f"it waits until step {puzzle.release[agent]} is over"
    if puzzle.deadline and puzzle.deadline[agent] is not None:
        yield f"its deadline is step {puzzle.deadline[agent]}"
    if puzzle.goal_heading and puzzle.goal_heading[agent]:
        yield f"it must end facing {puzzle.goal_heading[agent]}"
    if met := [f"{cell} {at_steps(first, last)}" for cell, first, last in services if last < NEVER]:
        yield f"it serves {listed(met)}"
    if unmet := services[len(met) :]:
        yield f"it has yet to serve {listed(str(service.cell) for service in unmet)}"
