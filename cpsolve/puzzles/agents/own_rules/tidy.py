"""Tidies a plan under a user's rule. The router knows no such rule, so CP-SAT does the work."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from cpsolve.core.errors import IllegalPlanError, InputError
from cpsolve.core.grid import Plan, arrival_of, in_steps
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.own_rules.candidates import Path, paths_of, pinned
from cpsolve.puzzles.agents.own_rules.puzzle import own_rules_of
from cpsolve.puzzles.agents.own_rules.subproblems import Subproblem, Subproblems, doubling
from cpsolve.puzzles.agents.puzzle import Agents

EFFORT_PER_MODEL = 0.3
EFFORT = 2.0  # For the whole plan. The untidiest agents come first.


def tidied(puzzle: Agents, plan: Plan, memory_limit: int) -> Iterator[Plan]:
    """Ever tidier plans. A fault in a rule only ends them, as the answer needs no tidying."""
    judge = SearchState(replace(AGENTS, own_rules=own_rules_of), puzzle)
    with suppress(InputError, IllegalPlanError):
        for tidier in _tidier(puzzle, plan, memory_limit):
            yield judge.check_plan(tidier)[0]


def _tidier(puzzle: Agents, plan: Plan, memory_limit: int) -> Iterator[Plan]:
    """Give one agent after another its earliest and straightest path, while the others stay."""
    settings = Settings(model="boolean", memory_limit=memory_limit)
    distances = Distances(Motion(puzzle), memory_limit // 4)
    subproblems = Subproblems(SearchState(AGENTS, puzzle), settings, distances)
    windows, horizon, paths = subproblems.windows, len(plan) - 1, paths_of(plan)

    def waste(agent: int, path: Path) -> int:
        """The steps by which a path is late, and its moves that lead no nearer to a goal."""
        left = windows.left(agent)
        detours = sum(u != v and left[v] >= left[u] for u, v in pairwise(path))
        return arrival_of(path) - distances.distance(agent) + detours

    for agent in sorted(subproblems.agents, key=lambda agent: -waste(agent, paths[agent])):
        if not waste(agent, paths[agent]) or subproblems.sat.effort > EFFORT:
            return
        arrival = arrival_of(paths[agent])
        within_reach = windows.steps(agent, arrival).keys()
        near = [other for other in subproblems.agents if not within_reach.isdisjoint(paths[other])]
        subproblem = Subproblem(
            columns={other: pinned(paths[other], horizon) for other in near},
            scope="tidying",
            others=paths,
            tidy=True,
            effort=EFFORT_PER_MODEL,
        )
        slacks = doubling(arrival - distances.distance(agent))
        path = subproblems.cheapest((agent,), subproblem, slacks).paths.get(agent)
        if path and arrival_of(path) <= arrival and waste(agent, path) < waste(agent, paths[agent]):
            paths[agent] = path
            yield in_steps(paths)
