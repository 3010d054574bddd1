"""The `cp` backend for the sum of costs, in which one model holds all the agents."""

from itertools import combinations
from random import Random

from cpsolve.core.grid import in_steps
from cpsolve.puzzles.agents.sum_of_costs.bounding import Bounding


def solve_whole_relaxation(bounding: Bounding) -> None:
    """Solve the model with ever wider slacks, until nobody drops out and the solution is a plan."""
    floor, random = bounding.floor, Random(0)
    if (bounding.sat.settings.prune or 1) >= 2:
        for pair in combinations(floor.agents, 2):
            bounding.add_cuts(*pair)
    while True:
        bounding.solve(bounding.presences(floor.agents))
        if not (dropped := list(filter(bounding.dropped_out, floor.agents))):
            break
        for agent in dropped:
            bounding.widen(agent)
    paths = [floor.motion.cells(bounding.path(agent, random)) for agent in floor.agents]
    bounding.sat.submit_plan(in_steps(paths), required=True)
