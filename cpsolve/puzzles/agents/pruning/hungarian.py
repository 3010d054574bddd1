"""The Hungarian method, which gives each agent a goal of its own at the least total cost.

Agents are added one at a time. Each takes a goal, whose owner takes another, and so on to a free
goal, by the cheapest such chain. Goals that are in demand get *prices*, at which every agent has
the goal that is cheapest for it.

OR-Tools has solvers for this problem, but a time limit cannot stop them, and they give no prices.
"""

import numpy as np

from cpsolve.puzzles.agents.graph.states import NOWHERE, Ints
from cpsolve.runtime.kernels import Runner, kernel

FORBIDDEN = 1 << 61


class Matching:
    """The goals of the agents that have been added so far. Goals are numbered from 0."""

    def __init__(self, run: Runner, agents: int, goals: int) -> None:
        self.run, self.owners = run, np.full(goals, NOWHERE, np.int64)
        self.paid = np.zeros(agents, np.int64)
        """For each agent, the cost of its goal plus that goal's price."""
        self.prices, self._via, self._extra = np.zeros((3, goals), np.int64)
        self.reached = np.zeros(goals, np.int64)
        """1 for each goal that the latest search reached. If that failed, all have owners."""

    def add(self, agent: int, costs: Ints) -> bool:
        """Give one more agent a goal at `costs[agent, goal]`, and say whether that was possible."""
        arrays = self.paid, self.prices, self.owners, self._via, self._extra, self.reached
        return self.run(_add, agent, costs.ravel().data, *(each.data for each in arrays))

    def chosen(self) -> Ints:
        """Each agent's goal, once all have one."""
        return np.argsort(self.owners)[-len(self.paid) :]


@kernel
def _add(
    agent: int,
    costs: memoryview,
    paid: memoryview,
    prices: memoryview,
    owners: memoryview,
    via: memoryview,
    extra: memoryview,
    reached: memoryview,
) -> bool:
    """Find the cheapest chain by Dijkstra's algorithm, then update the prices and the owners.

    `extra` is what the cheapest chain to each goal adds, and `via` is the goal before it there.
    """
    goals = len(owners)
    for goal in range(goals):
        extra[goal], reached[goal] = FORBIDDEN, 0
    mover, last, total = agent, NOWHERE, 0
    while mover != NOWHERE:
        best, best_rank = NOWHERE, 2 * FORBIDDEN
        for goal in range(goals):
            if not reached[goal]:
                cost = costs[mover * goals + goal]
                if cost < FORBIDDEN and total + cost + prices[goal] - paid[mover] < extra[goal]:
                    extra[goal], via[goal] = total + cost + prices[goal] - paid[mover], last
                rank = 2 * extra[goal] + (owners[goal] != NOWHERE)  # A free goal wins a tie.
                if rank < best_rank:
                    best, best_rank = goal, rank
        if best == NOWHERE:
            return False
        reached[best], mover, last, total = 1, owners[best], best, extra[best]

    paid[agent] += total
    for goal in range(goals):
        if reached[goal] and goal != last:
            prices[goal] += total - extra[goal]
            paid[owners[goal]] += total - extra[goal]
    while last != NOWHERE:
        owners[last] = agent if via[last] == NOWHERE else owners[via[last]]
        last = via[last]
    return True
