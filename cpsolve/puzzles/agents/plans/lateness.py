"""Looks for a plan that meets the deadlines, starting from one that ignores them.

Large neighbourhood search drives down the *lateness*, which is the sum of the steps by which agents
miss their deadlines. If some is left in the end, the result says who was late. That attempt is
never shown as a plan.
"""

from dataclasses import replace

import numpy as np

from cpsolve.core.words import count, listed
from cpsolve.puzzles.agents.bounds.relaxed import SearchFor, search_for_any_plan
from cpsolve.puzzles.agents.graph.states import Ints
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.plans.sum_of_costs import lns_of
from cpsolve.puzzles.agents.puzzle import MOST_NAMED, Agents

FIRST_PENALTY, ROUND = 4, 0.05
"""A step of lateness first counts as so many of delay, and as one more after each round of this
effort in which the agent stays late."""


def by_lateness(search_for: SearchFor, search: Search) -> Turns:
    puzzle, effort = replace(search.puzzle, deadline=()), 0.0
    inner = search_for_any_plan(search_for, search, puzzle, "without the deadlines")
    for effort in inner.turns():
        yield effort
    if not inner.state.plan:
        return
    lns, least = lns_of(search, inner.state.plan), np.inf
    lns.penalties[:] = FIRST_PENALTY
    while (late := (lns.routes.arrivals - lns.routes.motion.deadlines).clip(min=0)).any():
        if late.sum() < least:
            least, search.notes.remark = late.sum(), _who_is_late(search.puzzle, late)
        search.state.report(f"{count(int(np.count_nonzero(late)), 'agent')} late")
        yield effort + lns.effort
        if lns.cost <= lns.least:  # Nobody is delayed, so only other goals could help.
            return
        lns.improve(ROUND, 0)
        lns.penalties += late > 0
    search.submit(lns.routes.plan())


def _who_is_late(puzzle: Agents, late: Ints) -> str:
    agents = np.argsort(-late, kind="stable")[: np.count_nonzero(late)].tolist()
    each = [f"{puzzle.names[agent]} by {count(late[agent], 'step')}" for agent in agents]
    more = [f"{len(each) - MOST_NAMED} more"] if each[MOST_NAMED:] else []
    who = listed([*each[:MOST_NAMED], *more])
    return f"the nearest attempt left {count(len(agents), 'agent')} late: {who}"
