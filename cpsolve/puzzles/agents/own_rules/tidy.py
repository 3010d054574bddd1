"""Tidies a plan under a user's rule. The router knows no such rule, so CP-SAT does the work."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

from cpsolve.core.errors import IllegalPlanError, InputError
from cpsolve.core.grid import Cell, Plan, heading_of, in_steps
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents.checker import cost_of
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.own_rules.candidates import Path, paths_of, pinned
from cpsolve.puzzles.agents.own_rules.puzzle import own_rules_of
from cpsolve.puzzles.agents.own_rules.subproblems import Subproblem, Subproblems, doubling
from cpsolve.puzzles.agents.puzzle import Agents

EFFORT_PER_MODEL = 0.3
EFFORT = 2.0  # For the whole plan. The untidiest agents come first.
ABOUT_FACES = ({"north", "south"}, {"east", "west"})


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
    if puzzle.heading:
        paths = [_with_fewest_turns(puzzle, agent, path) for agent, path in enumerate(paths)]
        yield in_steps(paths)

    def waste(agent: int, path: Path) -> int:
        """The steps by which a path is late, and its moves that lead no nearer to a goal."""
        delay = cost_of(puzzle, agent, path) - distances.distance(agent)
        if not (delay or puzzle.closed):
            return 0  # It had no step to spare, so any such moves were on the way to a stop.
        left = windows.left(agent)
        return delay + sum(u != v and left[v] >= left[u] for u, v in pairwise(path))

    for agent in sorted(subproblems.agents, key=lambda agent: -waste(agent, paths[agent])):
        if not waste(agent, paths[agent]) or subproblems.sat.effort > EFFORT:
            return
        arrival = cost_of(puzzle, agent, paths[agent])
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
        if not path or cost_of(puzzle, agent, path) > arrival:
            continue
        if waste(agent, path) < waste(agent, paths[agent]):
            paths[agent] = _with_fewest_turns(puzzle, agent, path)
            yield in_steps(paths)


def _with_fewest_turns(puzzle: Agents, agent: int, path: Path) -> Path:
    """The same cells, which are all that a rule sees, with only the turns that they need.

    On each cell the agent turns as soon as it may, to the heading with which it goes on or ends.
    """
    if not (puzzle.heading and puzzle.heading[agent]):
        return path
    release = puzzle.release[agent] if puzzle.release else 0
    stays, tidy = [list(positions) for _, positions in groupby(path)], list[Cell]()
    if not (puzzle.goal_heading and puzzle.goal_heading[agent]):
        stays[-1] = stays[-1][:1] * len(stays[-1])
    for stay in stays:
        first, last = stay[0], stay[-1]
        turns = [first] * (1 if tidy else 1 + release)
        if {heading_of(first), heading_of(last)} in ABOUT_FACES:
            # It keeps to the side that it took, since the other might make it leave at its goal.
            ends = heading_of(first), heading_of(last)
            turns.append(next(each for each in stay if heading_of(each) not in ends))
        tidy += (turns + [last] * len(stay))[: len(stay)]
    return tidy
