"""The `cp` backend for the sum of costs, in which one model holds all the agents."""

from itertools import combinations
from random import Random

from cpsolve.puzzles.agents.sum_of_costs.bounding import Bounding
from cpsolve.puzzles.agents.sum_of_costs.repair import place
from cpsolve.puzzles.agents.sum_of_costs.reservations import Reservations


def solve_whole_relaxation(bounding: Bounding, rng: Random) -> None:
    """Solve the model with ever wider slacks, until nobody drops out and the solution is a plan."""
    floor = bounding.floor
    if (bounding.sat.settings.prune or 1) >= 2:
        for pair in combinations(floor.agents, 2):
            bounding.add_cuts(*pair)
    while True:
        bounding.solve(bounding.presences(floor.agents))
        if not (dropped := list(filter(bounding.dropped_out, floor.agents))):
            break
        for agent in dropped:
            bounding.widen(agent)
    table = Reservations(floor)
    place(table, {agent: bounding.allowed(agent) for agent in floor.agents}, rng)
    bounding.sat.submit_plan(table.plan(floor.agents), required=True)
