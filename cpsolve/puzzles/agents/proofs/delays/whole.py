"""Minimises the delays of all the agents in one model."""

from itertools import combinations
from random import Random

import numpy as np

from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.proofs.delays.bounding import Bounding


def solve_as_one(search: Search) -> Turns:
    """Solve the model with ever wider slacks, until nobody drops out and the solution is a plan."""
    bounding = Bounding(search.distances, search.sat)
    floor, random = bounding.floor, Random(0)
    if (search.settings.prune or 1) >= 2:
        for pair in combinations(floor.agents, 2):
            bounding.add_cuts(*pair)
    while True:
        bounding.solve(bounding.presences(floor.agents))
        if not (dropped := list(filter(bounding.dropped_out, floor.agents))):
            break
        for agent in dropped:
            bounding.widen(agent)
        yield search.sat.effort
    paths = [bounding.path(agent, random) for agent in floor.agents]
    steps = max(map(len, paths))
    padded = np.array([np.pad(path, (0, steps - len(path)), "edge") for path in paths])
    search.submit(floor.motion.plan(padded), required=True)
