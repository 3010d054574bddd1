"""The first bounds, for which no agent is in another's way: distances, and assignments of goals."""

import numpy as np

from cpsolve.core.result import Proof
from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.horizon import strengthen
from cpsolve.engine.pruning import Bound
from cpsolve.puzzles.agents.graph.evidence import as_pairs, priced
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.notes import LeastCosts


def raise_by_distances(search: Search) -> Turns:
    """No agent arrives sooner than it could alone. This also shows that each has a way."""
    if search.puzzle.objective == MAKESPAN:
        strengthen(search.state, search.pruning, 1)
    else:
        search.state.use_strength(1)
        search.pruning.strengthen(1)
        motion = search.pruning.motion
        each = list(map(search.distances.distance, motion.agents))
        search.notes.least_costs = LeastCosts(sum(each), each)
        source, evidence = "the sum of the distances", priced(motion, motion.agents, step=1)
        search.state.raise_bound(Bound(sum(each), Proof.DISTANCE, source, evidence))
    yield 0


def assign_goals(search: Search) -> Turns:
    """Give each agent the goal that plans will head for, and raise the bound to the best choice."""
    state, assignments = search.state, search.pruning.assignments
    if search.puzzle.objective == MAKESPAN:
        search.distances = assignments.within(state.proof_target)
        strengthen(state, search.pruning, 1)  # Closures may have made that assignment end later.
    else:
        search.distances, cheapest = assignments.with_least_sum()
        total, prices = search.distances.total(), np.zeros(assignments.motion.size, np.int64)
        prices[assignments.goals] = cheapest.prices
        search.notes.least_costs = LeastCosts(total, cheapest.paid.tolist(), prices)
        goals = as_pairs(assignments.motion, assignments.goals), cheapest.prices
        evidence = priced(assignments.motion, search.pruning.agents, step=1, goals=goals)
        state.raise_bound(Bound(total, Proof.ASSIGNMENT, "the cheapest assignment", evidence))
    yield 0
