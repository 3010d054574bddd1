"""Two negotiations that look for a plan with a short makespan.

With many agents the shortest plan nearly always takes as long as the longest single distance. So
most of the work is to find a plan at the lower bound, and CP-SAT is often not called at all.
"""

import numpy as np

from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.routing.negotiation import PATIENCE, Negotiation
from cpsolve.puzzles.agents.routing.router import Costs
from cpsolve.puzzles.agents.routing.routes import Routes

ON_TIME = Costs(step=0, move=5, claim=1000, noise=7, greed=200)
"""Under the makespan, waiting is free. A move is not, since a wanderer is in more agents' way."""
ONCOMING = 100
"""The toll for going against another agent's move. It keeps doorways from jamming."""
TIGHTEST_AGENTS = 12
"""This many agents with the longest distances settle first, since they have the least slack."""
PATIENCE_GROWTH, MOST_GROWTHS = 1.3, 20
"""Each of the first so many stalls lengthens the wait for the next, as each leads to more work."""
SHORTENING = 4
"""A horizon below the best plan moves by one part in so many of its distance from the bound."""
LONGEST_FACTOR, LONGEST_EXTRA = 8, 50
"""With no plan, that horizon is at most so many times the bound, and so many steps more. Otherwise
it would grow for ever in an unsolvable case."""


def at_the_bound(search: Search) -> Turns:
    """Negotiate with the lower bound as the horizon. A stall suggests that the bound is too low."""
    state, notes, order = search.state, search.notes, search.distances.longest_first()
    negotiation = _negotiation(search, state.proof_target)
    routes = negotiation.routes
    while not _settles(search, negotiation, order[:TIGHTEST_AGENTS]):
        notes.suspects = order
        yield routes.effort
        if routes.horizon == state.proof_target:
            break
        negotiation.set_horizon(state.proof_target)
    negotiation.forget_progress()

    while True:
        # Once there is a plan to fall back on, the horizon includes any gap that the user allows.
        horizon = state.target if state.plan else state.proof_target
        if routes.horizon < horizon:
            negotiation.set_horizon(horizon)
        if not _round(search, negotiation, order):
            search.submit(routes.plan(), required=True)
        elif _has_stalled(search, negotiation):
            negotiation.forget_progress()
            notes.suspects = np.argsort(-negotiation.retries, kind="stable").tolist()
            notes.stalls += 1
        notes.in_conflict = negotiation.fewest / len(order)
        yield routes.effort


def below_the_best_plan(search: Search) -> Turns:
    """Negotiate at a long horizon, and shorten that each time that there is a plan.

    Starting afresh like this is far quicker than mending a plan of LaCAM's.
    """
    state, order = search.state, search.distances.longest_first()

    def within_reach(horizon: int) -> int:
        """The nearest horizon that would beat the best plan, and that the bound allows."""
        longest = state.steps - 1 if state.steps else LONGEST_FACTOR * state.target + LONGEST_EXTRA
        longest = min(longest, search.puzzle.last_deadline() or longest)
        return max(state.target, min(horizon, longest))

    negotiation = _negotiation(search, within_reach(2 * state.target))
    routes = negotiation.routes
    while True:
        if not _round(search, negotiation, order):
            search.submit(routes.plan(), required=True)
            assert state.steps is not None
            shorter = state.steps - (state.steps - state.target) // SHORTENING
            negotiation.set_horizon(within_reach(shorter))
        elif _has_stalled(search, negotiation):
            longer = routes.horizon + max(1, (routes.horizon - state.target) // SHORTENING)
            if state.plan or within_reach(longer) != routes.horizon:
                negotiation.set_horizon(within_reach(longer))
        yield routes.effort


def _negotiation(search: Search, horizon: int) -> Negotiation:
    routes = Routes(search.distances, horizon, search.settings.memory_limit, ONCOMING)
    return Negotiation(routes, ON_TIME, search.notes.dues)


def _settles(search: Search, negotiation: Negotiation, agents: list[int]) -> bool:
    """Negotiate among these agents, and say whether that ends without a stall."""
    while _round(search, negotiation, agents):
        if _has_stalled(search, negotiation):
            return False
    return True


def _round(search: Search, negotiation: Negotiation, agents: list[int]) -> bool:
    """Give these agents paths and run one round. Say whether it had any conflict to work on."""
    negotiation.place(agents)
    conflicted = negotiation.routes.conflicted()
    search.state.report(f"{len(conflicted)} agents in conflict", negotiation.routes.horizon)
    negotiation.negotiate(conflicted)
    return bool(conflicted)


def _has_stalled(search: Search, negotiation: Negotiation) -> bool:
    return negotiation.idle > PATIENCE * PATIENCE_GROWTH ** min(search.notes.stalls, MOST_GROWTHS)
