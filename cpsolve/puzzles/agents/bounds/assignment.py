"""Assigns a goal to each agent, as if no agent were in another's way.

An *assignment* gives each agent one of its goals, and no goal to two agents unless they leave
there. Every plan ends in one, and no agent arrives sooner than it could alone. So the best
assignment is a lower bound, and where there is none there is no plan.
"""

import numpy as np
from ortools.graph.python.max_flow import SimpleMaxFlow  # type: ignore[import-untyped]
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow  # type: ignore[import-untyped]

from cpsolve.core.errors import LimitError
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Proof
from cpsolve.core.words import count
from cpsolve.engine.pruning import NoPlanError
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.motion import FAR, Bools, Ints
from cpsolve.puzzles.agents.paths.distances import Distances


class Assignments:
    """The steps from each agent to each goal, and the best assignments by those steps."""

    def __init__(self, distances: Distances, memory_limit: int) -> None:
        self.motion = motion = distances.motion
        self.memory_limit = memory_limit
        self.goals = np.unique(np.concatenate(motion.choices))
        if len(motion.agents) * len(self.goals) * params.BYTES_PER_CHOICE > memory_limit:
            raise LimitError("the table of agents and goals would not fit in the memory limit")
        self.steps: Ints = np.full((len(motion.agents), len(self.goals)), FAR, np.int64)
        """`steps[agent, goal]` is a lower bound on that arrival, or FAR if there can be none."""
        for agent, own in enumerate(motion.choices):
            steps = distances.first_steps(agent)[own]
            self._record(agent, own, np.maximum(steps, motion.settles_from[own]))
        self._exact: set[tuple[int, int]] = set()
        self._capacity = len(motion.agents) if motion.leaves else 1

    def least_makespan(self) -> int:
        """The least step by which all agents can have a goal. This may raise `NoPlanError`."""
        values = np.unique(self.steps[self.steps < FAR])
        low, high = int(np.searchsorted(values, self.steps.min(axis=1).max())), len(values)
        stride = 1  # The answer is mostly low, and then the matchings are small.
        while low < high:
            middle = min(low + stride - 1, (low + high) // 2)
            if self._crowded(self.steps <= values[middle]):
                low, stride = middle + 1, 2 * stride
            else:
                high = middle
        if low == len(values):
            agents = self._crowded(self.steps < FAR)
            goals = count(int((self.steps[agents] < FAR).any(axis=0).sum()), "goal")
            puzzle = self.motion.puzzle
            reason = f"agents {puzzle.named(agents)} can reach only {goals} between them"
            raise NoPlanError(reason + puzzle.given(agents), Proof.ASSIGNMENT)
        return int(values[low])

    def within(self, horizon: int) -> Distances:
        """The distances to goals that are reached within the horizon, or else as soon as can be.

        The sum of their squares is least. That makes long walks rare, and so leaves time to spare.
        """
        while True:
            allowed = self.steps <= max(horizon, self.least_makespan())
            if distances := self._confirmed(self._cheapest(self.steps**2, allowed)):
                return distances

    def with_least_sum(self) -> Distances:
        """The distances to the goals for which their sum is least.

        Ties go to the most even walks. Otherwise one agent may settle on the way to another's goal.
        """
        while True:
            self.least_makespan()
            prices, limits = self.prices(self._cheapest(self.steps, self.steps < FAR))
            # These pairs, with a goal taken wherever it has a price, make up the least sums.
            tight = self.steps + prices == limits[:, None]
            bonus = len(self.steps) * int(self.steps[tight].max()) ** 2 + 1
            costs = self.steps**2 - bonus * (prices > 0)
            if distances := self._confirmed(self._cheapest(costs, tight)):
                return distances

    def prices(self, chosen: Ints) -> tuple[Ints, Ints]:
        """Prices for the goals, at which each agent's goal in this least sum is its cheapest.

        The second result is what each agent then pays, in steps and for its goal. In any plan, the
        amounts by which the agents pay more add up to at most the plan's excess over the least sum.
        """
        agents, prices = np.arange(len(chosen)), np.zeros(len(self.goals), np.int64)
        while True:  # This is the Bellman-Ford algorithm, on the dual of the assignment problem.
            checkpoint()
            paid = self.steps[agents, chosen] + prices[chosen]
            raised = np.maximum(prices, (paid[:, None] - self.steps).max(axis=0))
            if np.array_equal(raised, prices):
                return prices, paid
            prices = raised

    def _record(self, agent: int, goals: Ints, steps: Ints) -> None:
        in_time = steps <= self.motion.deadlines[agent]
        self.steps[agent, np.searchsorted(self.goals, goals)] = np.where(in_time, steps, FAR)

    def _confirmed(self, chosen: Ints) -> Distances | None:
        """The distances to these goals, or None if closures make some longer than was known."""
        goals, before = self.goals[chosen], self.steps.copy()
        distances = Distances(self.motion.with_goals(goals), self.memory_limit // 4)
        for agent, goal in set(enumerate(chosen.tolist())) - self._exact:
            self._exact.add((agent, goal))
            self._record(agent, goals[[agent]], np.array([distances.distance(agent)]))
        return distances if np.array_equal(before, self.steps) else None

    def _crowded(self, allowed: Bools) -> list[int]:
        """Some agents that have too few allowed goals between them, if there are any."""
        checkpoint()
        tails, heads, capacities = self._network(allowed)
        agents, sink = len(allowed), sum(allowed.shape)
        source, flow = sink + 1, SimpleMaxFlow()
        flow.add_arcs_with_capacity(tails, heads, capacities)
        flow.add_arcs_with_capacity(np.full(agents, source), np.arange(agents), np.ones(agents))
        flow.solve(source, sink)
        return sorted(node for node in flow.get_source_side_min_cut() if node < agents)

    def _cheapest(self, costs: Ints, allowed: Bools) -> Ints:
        """Each agent's goal in an allowed assignment of least cost. There must be one."""
        checkpoint()
        tails, heads, capacities = self._network(allowed)
        (agents, goals), flow = allowed.shape, SimpleMinCostFlow()
        unit_costs = np.concatenate([costs[allowed], np.zeros(goals, np.int64)])
        arcs = flow.add_arcs_with_capacity_and_unit_cost(tails, heads, capacities, unit_costs)
        supplies = np.array([*[1] * agents, *[0] * goals, -agents])
        flow.set_nodes_supplies(np.arange(len(supplies)), supplies)
        if flow.solve() != flow.OPTIMAL:
            raise LimitError("the walks are too long to assign the goals")
        chosen: Ints = heads[(flow.flows(arcs) > 0) & (tails < agents)] - agents
        return chosen

    def _network(self, allowed: Bools) -> tuple[Ints, Ints, Ints]:
        """The tails, heads and capacities of arcs from the agents through the goals to a sink."""
        (agents, goals), (tails, heads) = allowed.shape, np.nonzero(allowed)
        return (
            np.concatenate([tails, agents + np.arange(goals)]),
            np.concatenate([agents + heads, np.full(goals, agents + goals)]),
            np.repeat([agents, self._capacity], [len(tails), goals]),
        )
