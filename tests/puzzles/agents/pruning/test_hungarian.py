"""The Hungarian method, against every assignment."""

from itertools import permutations

import numpy as np

from cpsolve.puzzles.agents.pruning.hungarian import FORBIDDEN, Matching
from cpsolve.runtime.kernels import Runner


def test_the_hungarian_method_finds_the_least_cost_and_its_prices():
    rng = np.random.default_rng(0)
    for _ in range(60):
        costs = np.where(rng.random((4, 5)) < 0.4, FORBIDDEN, rng.integers(-3, 9, (4, 5)))
        least = min(sum(costs[range(4), goals].tolist()) for goals in permutations(range(5), 4))
        matching = Matching(Runner(plain_seconds=1e9), 4, 5)
        assert all(matching.add(agent, costs) for agent in range(4)) == (least < FORBIDDEN / 2)
        if least < FORBIDDEN / 2:
            assert costs[range(4), matching.chosen()].sum() == least
            assert matching.paid.sum() - matching.prices.sum() == least
            assert (costs + matching.prices >= matching.paid[:, None]).all()
            assert matching.prices.min() == 0
