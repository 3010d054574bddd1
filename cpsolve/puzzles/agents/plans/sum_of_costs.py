"""The methods that look for a plan with a low sum of costs, with no regard to any bound."""

from functools import partial
from itertools import count

import numpy as np

from cpsolve.core.grid import Plan
from cpsolve.core.limits import alongside
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.plans.makespan import ON_TIME
from cpsolve.puzzles.agents.routing.lns import Lns
from cpsolve.puzzles.agents.routing.negotiation import PATIENCE, Negotiation
from cpsolve.puzzles.agents.routing.router import Costs
from cpsolve.puzzles.agents.routing.routes import Routes

SOON = Costs(step=125, move=1, claim=1000, noise=3, greed=30)
"""For a first plan, an agent would rather wait eight steps than have a conflict."""
FIRST_PLAN_EFFORT = 3.0
"""If negotiation has no first plan after this effort, it leaves that to the other methods."""

SHORTEST_ROUND = 0.2
"""A round of improvement takes this effort, or as much as any other method's longest turn."""
ROUND_PER_POSITION = 4e-6
"""A round is longer still for a large plan, which is replayed after each round."""
STALLED_SHARE = 0.2
"""After a stall only this much of a round is used, in case there is just one core."""

GENTLY = Costs(step=256, move=1, claim=100, noise=3, greed=30)
FIRST_TOLL, FIRST_GROWTH, LAST_SCALE = 20, 0.02, 100
"""A slow negotiation scales this toll and the cost of a claim up, by so much in each round."""
SLOW_BEAM, POLISHING = 256, 0.25
"""Its beam is at most so wide, and its plan is improved with this share of its effort."""


def first_plan(search: Search) -> Turns:
    """Negotiate with no deadline but a roomy horizon."""
    search.state.report("looking for a first plan")
    distances = search.distances
    routes = Routes(distances, distances.roomy_horizon(), search.settings.memory_limit)
    dues = search.notes.dues  # Under a schedule, agents in a hurry would take each other's turns.
    negotiation = Negotiation(routes, ON_TIME if dues else SOON, dues)
    negotiation.place(distances.longest_first())
    while conflicted := routes.conflicted():
        if negotiation.idle > PATIENCE or routes.effort > FIRST_PLAN_EFFORT:
            break
        negotiation.negotiate(conflicted)
    else:
        search.submit(routes.plan())
    yield routes.effort


def improve(search: Search) -> Turns:
    """Make the plan cheaper by large neighbourhood search, in a thread of its own.

    The thread hears of the other methods only between its rounds. So the result does not depend on
    which is the quicker, or on whether there is a second core.
    """
    assert search.plan
    lns, effort = lns_of(search, search.plan), 0.0
    while lns.cost > lns.least:
        length = max(SHORTEST_ROUND, search.longest_turn, ROUND_PER_POSITION * lns.best.size)
        used, before = length * (STALLED_SHARE if lns.has_stalled else 1), lns.cost
        effort += length
        search.state.report("improving the plan")
        with alongside(partial(lns.improve, used, search.state.target, search.notes.tolls)) as wait:
            yield effort
            wait()
        search.notes.has_plan_stalled = lns.has_stalled
        if lns.cost < before:
            search.submit(lns.plan())
        if search.state.plan and search.state.cost and search.state.cost < lns.cost:
            lns = lns_of(search, search.state.plan)


def lns_of(search: Search, plan: Plan) -> Lns:
    """A search that starts from this plan, and from the goals that the agents have in it."""
    distances, memory = search.distances, search.settings.memory_limit
    motion = search.pruning.motion
    if motion.has_choice:
        distances = Distances(motion.with_goals(motion.numbers(plan[-1])), memory // 4)
    return Lns(distances, plan, memory)


def negotiate_slowly(search: Search) -> Turns:
    """Negotiate afresh, with conflicts that are cheap at first and get a little dearer each round.

    As in annealing, the crowd then settles into lanes and an order that no neighbourhood is large
    enough to bring about. Each such negotiation is twice as slow as the one before.
    """
    distances, memory, effort = search.distances, search.settings.memory_limit, 0.0
    for slowness in count():
        routes, tolls = Routes(distances, distances.roomy_horizon(), memory), search.notes.tolls
        routes.add_tolls(tolls._replace(amounts=(np.asarray(tolls.amounts) // 2).data))
        negotiation, scale = Negotiation(routes, GENTLY, search.notes.dues), 1.0
        negotiation.widest_beam = SLOW_BEAM
        negotiation.place(distances.longest_first())
        while (conflicted := routes.conflicted()) and scale < LAST_SCALE:
            search.state.report(f"{len(conflicted)} agents in conflict, in a slow negotiation")
            negotiation.costs = GENTLY._replace(claim=int(scale * GENTLY.claim))
            negotiation.toll = int(scale * FIRST_TOLL)
            negotiation.negotiate(conflicted)
            scale *= 1 + FIRST_GROWTH / 2**slowness
            yield effort + routes.effort
        effort += routes.effort
        if not conflicted:
            lns = lns_of(search, routes.plan())
            lns.improve(POLISHING * routes.effort, 0, search.notes.tolls)
            search.submit(lns.plan())
            effort += lns.effort
        yield effort
