"""The least sum of costs, by one model of all the plans that cost little more than a bound.

The model holds every plan that costs at most some *excess* more than `LeastCosts` says. It is
small, because an agent can use up that excess only by being late or by taking a dear goal. Its
optimum is the answer if that is within the excess. If not, the bound rises past the excess, and
the next model gets a larger one.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from cpsolve.core.grid import Cell, in_steps
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Proof
from cpsolve.engine.pruning import Bound
from cpsolve.engine.state import Feasibility
from cpsolve.puzzles.agents.graph.candidates import Column, Reach, as_candidates, reach_of
from cpsolve.puzzles.agents.graph.states import FAR, Ints
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.own_rules.puzzle import own_rules_of
from cpsolve.puzzles.agents.own_rules.subproblems import Subproblem

BYTES_PER_CANDIDATE = 50  # Before any model is built.
CONSTRAINTS_PER_TEAM_CANDIDATE = 8
"""One candidate of a team takes as much time and memory as this many constraints."""


def within_an_excess(search: Search) -> Turns:
    """Solve one model in each turn: that of the teams or the user's, or else the Boolean one."""
    state, sat, puzzle = search.state, search.sat, search.puzzle
    first, waited = state.bound.value, 0.0
    priced = cache(partial(_to_a_priced_goal, search))
    by_teams = bool(search.settings.model or puzzle.suits_teams) and not own_rules_of(puzzle)
    solver = sat if by_teams else search.subproblems.sat
    while True:
        # Each model reaches twice as far past the first bound as the one before.
        limit = max(state.bound.value, 2 * state.bound.value - first - 1)
        limit = max(search.notes.least_costs.total, int(min(limit, state.last_to_rule_out)))
        scope, most = f"all plans that cost up to {limit}", sat.most_constraints(search.allowance)
        reaches = _reaches(search, limit, priced)
        horizon = max((reach.arrival for reach in reaches), default=0)
        if reaches and _fits(search, reaches, horizon, most, by_teams):
            solve = _solve_for_teams if by_teams else _solve_for_agents
            solve(search, [reach.column(horizon) for reach in reaches], limit, scope)
        elif reaches and most < sat.largest_model:
            for _ in range(math.ceil(search.allowance)):  # Waiting makes the allowance larger.
                waited += 1
                yield waited + solver.effort
        else:
            search.notes.limit = f"the model ({scope}) would not fit in the memory limit"
            return
        yield waited + solver.effort


def _reaches(
    search: Search, limit: int, priced: Callable[[frozenset[Cell]], Ints | None]
) -> list[Reach]:
    """Each agent's reach in the plans that cost up to the limit, unless those fill the memory."""
    least, reaches, left = search.notes.least_costs, [], search.settings.memory_limit
    for agent, goals in enumerate(search.puzzle.allowed_goals):
        arrival = least.paid[agent] + limit - least.total
        reaches.append(reach := reach_of(search.pruning.distances, agent, arrival, priced(goals)))
        if (left := left - BYTES_PER_CANDIDATE * reach.size(reach.arrival)) < 0:
            return []
    return reaches


def _to_a_priced_goal(search: Search, goals: frozenset[Cell]) -> Ints | None:
    """From each cell, the least sum of the moves to one of these goals and that goal's price."""
    motion, prices = search.pruning.motion, search.notes.least_costs.prices
    if prices is None:
        return None
    own, least = motion.numbers(sorted(goals)), np.full(motion.size, FAR, np.int64)
    for price in np.unique(prices[own]):
        moves = search.pruning.distances.from_nearest(own[prices[own] == price], motion.moves_back)
        least = np.minimum(least, moves + price)
    return least


def _fits(search: Search, reaches: list[Reach], horizon: int, most: float, by_teams: bool) -> bool:
    """Whether the model has so many constraints at most. A team's agents share their variables."""
    if not by_teams:
        size = sum(reach.size(horizon) for reach in reaches)
        return size * search.pruning.motion.constraints_per_candidate <= most
    left = most / CONSTRAINTS_PER_TEAM_CANDIDATE
    for team in search.puzzle.teams:
        visits: set[int] = set()
        for agent in team:
            checkpoint()
            visits.update(reaches[agent].visits(horizon).tolist())
            if len(visits) > left:
                return False
        left -= len(visits)
    return True


def _solve_for_teams(search: Search, columns: Sequence[Column], limit: int, scope: str) -> None:
    """Solve a model that minimises the sum of costs by itself, as that of the teams does."""
    state, candidates = search.state, as_candidates(search.pruning.motion, columns)
    attempt = search.sat.attempt(search.puzzle, candidates, scope, search.allowance)
    if attempt.plan:
        state.submit_plan(attempt.plan)
    if attempt.feasibility is not Feasibility.UNKNOWN:
        least = state.kind.cost(search.puzzle, attempt.plan) if attempt.plan else math.inf
        _raise_bound(search, limit, scope, least)


def _solve_for_agents(search: Search, columns: Sequence[Column], limit: int, scope: str) -> None:
    """Solve the Boolean model of the makespan, with the sum of costs added as its objective."""
    subproblems, agents = search.subproblems, search.pruning.agents
    subproblem = Subproblem(
        columns=dict(enumerate(columns)),
        scope=scope,
        waits=subproblems.waits,
        priced=agents,
        least_costs=search.notes.least_costs.groups,
        from_below=True,
        effort=search.allowance,
    )
    solution = subproblems.solve(subproblem, partial(_raise_bound, search, limit, scope))
    if solution.paths:
        search.submit(subproblems.plan_of(solution))
    elif solution.is_infeasible and not search.plan:
        # If the final waits alone are to blame, this finds a plan that shows the rule's fault.
        hurried = subproblems.solve(replace(subproblem, waits=0, priced=(), least_costs=()))
        if hurried.paths:
            search.submit(in_steps(list(hurried.paths.values())))
    _raise_bound(search, limit, scope, solution.least)


def _raise_bound(search: Search, limit: int, scope: str, least: float) -> None:
    """Record that no plan within the limit costs less than `least`, unless the best one does."""
    value = search.notes.cp_sat_bound = int(min(least, limit + 1, search.state.cost or math.inf))
    search.state.raise_bound(Bound(value, Proof.CP_SAT, scope))
