"""Bounds the sum of costs under a user's rule, by solving alone each group that the rule ties.

Only plans that cost no more than the best one matter, which limits the candidates. Among those the
groups are independent. So a group may be searched while the rule sees all the other agents on their
paths in the best plan.
"""

from collections.abc import Sequence

from cpsolve.core.result import Proof
from cpsolve.engine.pruning import Bound
from cpsolve.puzzles.agents.checker import cost_of
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.own_rules.candidates import Path, paths_of
from cpsolve.puzzles.agents.own_rules.literals import TooManyLiterals
from cpsolve.puzzles.agents.own_rules.subproblems import LARGEST_GROUP, Subproblem
from cpsolve.puzzles.agents.own_rules.ties import Group

EFFORT = 10.0  # For one group.


def raise_by_groups(search: Search) -> Turns:
    state, distances, agents = search.state, search.distances, search.pruning.agents
    assert state.plan
    assert state.cost is not None
    spare, best = state.cost - distances.total(), paths_of(state.plan)
    arrivals = [distances.distance(agent) + spare for agent in agents]
    try:
        groups = search.subproblems.groups(arrivals)
    except TooManyLiterals:
        return
    for group in groups:
        if len(group) <= LARGEST_GROUP:
            add_group(search, group, _least_cost(search, group, best, max(arrivals)))
            yield search.subproblems.sat.effort
    unread = sorted(set(agents).difference(*groups))
    if len(unread) > 1 and search.notes.least_costs.groups:
        search.notes.unread = unread


def add_group(search: Search, agents: Sequence[int], cost: int) -> None:
    """Raise the bound, now that these agents cost this much in any plan that beats the best."""
    least = search.notes.least_costs = search.notes.least_costs.with_group(agents, cost)
    total = int(min(least.total, search.state.upper_bound))
    search.state.raise_bound(Bound(total, Proof.CP_SAT, "the sum of the groups' costs alone"))


def _least_cost(search: Search, group: Group, best: list[Path], horizon: int) -> int:
    """A bound on what a group costs alone, which is found by asking for less than it costs now."""
    subproblems, distance = search.subproblems, search.distances.distance
    cost = sum(cost_of(search.puzzle, agent, best[agent]) for agent in group)
    slack = cost - 1 - sum(map(distance, group))
    arrivals = {agent: distance(agent) + slack for agent in group}
    most = search.sat.largest_model
    if slack < 0 or not (columns := subproblems.windows.columns(arrivals, horizon, most)):
        return 0
    subproblem = Subproblem(
        columns=columns,
        scope=f"{subproblems.who(group)} alone",
        others=best,
        waits=subproblems.waits,
        priced=group,
        from_below=True,
        effort=EFFORT,
    )
    return int(min(cost, subproblems.solve(subproblem).least))
