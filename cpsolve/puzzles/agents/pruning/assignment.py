"""Assigns a goal to each agent, as if no agent were in another's way.

An *assignment* gives each agent one of its goals, and no goal to two agents unless they leave
there. Every plan ends in one, and no agent arrives sooner than it could alone. So the best
assignment is a lower bound, and where there is none there is no plan.
"""

from typing import NamedTuple

import numpy as np

from cpsolve.core.errors import LimitError
from cpsolve.core.evidence import Evidence
from cpsolve.core.result import Proof
from cpsolve.core.words import count
from cpsolve.engine.pruning import NoPlanError
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.evidence import as_pairs, priced
from cpsolve.puzzles.agents.graph.states import FAR, Bools, Ints
from cpsolve.puzzles.agents.pruning.hungarian import FORBIDDEN, Matching

BYTES_PER_CHOICE = 50
"""An assignment holds several tables at once, each with a number for every agent and goal."""


class Assignment(NamedTuple):
    """An assignment of least cost, with the prices at which each agent's goal is its cheapest.

    In any other, the amounts by which the agents pay more add up to at most its further cost.
    """

    chosen: Ints  # For each agent, the index of its goal.
    prices: Ints  # For each goal.
    paid: Ints  # For each agent, the cost of its goal plus that goal's price.


class Assignments:
    """The steps from each agent to each goal, and the best assignments by those steps."""

    def __init__(self, distances: Distances, memory_limit: int) -> None:
        """Each agent must have a way to some goal. This may raise `NoPlanError`."""
        self.motion = motion = distances.motion
        self.memory_limit = memory_limit
        self.goals = np.unique(np.concatenate(motion.choices))
        if len(motion.agents) * len(self.goals) * BYTES_PER_CHOICE > memory_limit:
            raise LimitError("the table of agents and goals would not fit in the memory limit")
        self.steps: Ints = np.full((len(motion.agents), len(self.goals)), FAR, np.int64)
        """`steps[agent, index]` is a lower bound on that arrival, or FAR if there can be none.

        It is exact unless closures are in the way, which is looked into once a pair is chosen.
        """
        for agent, own in enumerate(motion.choices):
            states = motion.states[agent]
            steps = distances.first_steps(agent)[states.slots(states.final(own))].min(axis=1)
            self._record(agent, own, np.maximum(steps, motion.settles_from[own]))
        self._exact: set[tuple[int, int]] = set()
        self.evidence: Evidence | None = None
        """Some agents, and a price of 1 on each of the too few goals that they reach sooner."""
        self.least_makespan = self._soonest_end()

    def within(self, horizon: int) -> Distances:
        """The distances to goals that are reached within the horizon, or else as soon as can be.

        The sum of their squares is least. That makes long walks rare, and so leaves time to spare.
        """
        while True:
            allowed = self.steps <= max(horizon, self.least_makespan)
            if distances := self._confirmed(self._cheapest(self.steps**2, allowed).chosen):
                return distances

    def with_least_sum(self) -> tuple[Distances, Assignment]:
        """The distances to the goals for which their sum is least, and that sum's prices.

        Ties go to the most even walks. Otherwise one agent may settle on the way to another's goal.
        """
        while True:
            least = self._cheapest(self.steps, self.steps < FAR)
            # The least sums are made of these pairs, and take every goal that has a price.
            tight = self.steps + least.prices == least.paid[:, None]
            bonus = len(self.steps) * int(self.steps[tight].max()) ** 2 + 1
            even = self._cheapest(self.steps**2 - bonus * (least.prices > 0), tight)
            if distances := self._confirmed(even.chosen):
                return distances, least._replace(chosen=even.chosen)

    def _record(self, agent: int, goals: Ints, steps: Ints) -> None:
        in_time = steps <= self.motion.deadlines[agent]
        self.steps[agent, np.searchsorted(self.goals, goals)] = np.where(in_time, steps, FAR)

    def _confirmed(self, chosen: Ints) -> Distances | None:
        """The distances to these goals, or None if closures make some longer than was known."""
        goals, known = self.goals[chosen], self.steps[self.motion.agents, chosen]
        distances = Distances(self.motion.with_goals(goals), self.memory_limit // 4)
        for agent, index in set(enumerate(chosen.tolist())) - self._exact:
            self._exact.add((agent, index))
            self._record(agent, goals[[agent]], np.array([distances.distance(agent)]))
        if np.array_equal(known, self.steps[self.motion.agents, chosen]):
            return distances
        self.least_makespan = self._soonest_end()
        return None

    def _cheapest(self, costs: Ints, allowed: Bools) -> Assignment:
        """An allowed assignment of least cost. There must be one."""
        costs = np.where(allowed, costs, FORBIDDEN)
        if self.motion.leaves:
            return Assignment(costs.argmin(axis=1), np.zeros_like(costs[0]), costs.min(axis=1))
        matching = Matching(self.motion.run, *costs.shape)
        for agent in self.motion.agents:
            matching.add(agent, costs)
        return Assignment(matching.chosen(), matching.prices, matching.paid)

    def _soonest_end(self) -> int:
        """The least step by which all the agents can have goals."""
        end, self.evidence = int(self.steps.min(axis=1).max()), None
        matching = Matching(self.motion.run, *self.steps.shape)
        costs = np.where(self.steps <= end, 0, FORBIDDEN)
        for agent in () if self.motion.leaves else self.motion.agents:
            while not matching.add(agent, costs):
                # These agents are one more than the goals that they can reach so soon.
                taken = matching.reached > 0
                crowd = sorted([agent, *matching.owners[taken].tolist()])
                end = int(self.steps[crowd][:, ~taken].min(initial=FAR))
                goals = as_pairs(self.motion, self.goals), matching.reached
                horizon = None if end == FAR else end - 1
                self.evidence = priced(self.motion, crowd, 0, horizon, goals=goals)
                if end == FAR:
                    raise NoPlanError(self._too_few_goals(crowd), Proof.ASSIGNMENT, self.evidence)
                costs = np.where(self.steps <= end, 0, FORBIDDEN)
        return end

    def _too_few_goals(self, agents: list[int]) -> str:
        puzzle, goals = self.motion.puzzle, count(len(agents) - 1, "goal")
        reason = f"agents {puzzle.named(agents)} can reach only {goals}{puzzle.given(agents)}"
        advice = "; an agent with no task is written `potentialGoals: []`"
        return reason + (advice if puzzle.potential_goals else "")
