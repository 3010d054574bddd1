"""Negotiated-congestion routing, as in PathFinder (McMurchie and Ebeling, 1995).

Every agent has a path, and paths may conflict. In each round the agents in conflict take their
cheapest path again. A place that others claim is dear, and each conflict adds a toll to its place
for good. So an agent that has a good alternative sooner or later gives way.

No way round helps an agent whose goal is the trouble, as when it must settle early in a busy aisle.
So one that keeps conflicting tries to exchange goals with another of its team.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from cpsolve.puzzles.agents.graph.states import NOWHERE, Ints
from cpsolve.puzzles.agents.routing.router import NO_LIMIT, Costs
from cpsolve.puzzles.agents.routing.routes import Routes

TOLL = 200
"""Each conflict adds this toll to its place."""
FIRST_STEP = 20
"""A first path pays this for a step, so that it does not dawdle and leave work for tidying."""
FIRST_BEAM, BEAM, WIDEST_BEAM = 4, 16, 1024
"""Most first paths stay, so their beam is narrow. It widens by `BEAM` at each retry."""
DETOUR = 16
"""On a map too large to keep distances for, each try looks this much further for a way round."""
RETRIES_BEFORE_EXCHANGE, EXCHANGE_BEAM = 3, 64
"""From so many retries on an agent tries one exchange at each, and judges it with this beam."""
PATIENCE = 8
"""A negotiation has stalled after this many idle rounds."""


class Negotiation:
    """Removes the conflicts from some routes, while each agent arrives by its deadline."""

    def __init__(self, routes: Routes, costs: Costs, dues: Sequence[int] = ()) -> None:
        self.routes, self.costs, self.dues = routes, costs, dues
        """If there is a schedule, `dues` says when each agent should expect to arrive."""
        self.toll, self.widest_beam = TOLL, WIDEST_BEAM
        self.assigned = routes.distances
        self.deadlines: Sequence[int] | None = None
        """Each agent's own deadline. Without these, the horizon is everyone's."""
        self.retries = np.zeros(len(routes.paths), int)
        """How often each agent has been rerouted."""
        self.forget_progress()

    def forget_progress(self) -> None:
        self.fewest = len(self.retries) + 1
        """The fewest agents that any round has found in conflict."""
        self.idle = 0.0
        """The rounds since then. One with few agents is cheap, so it counts for less."""

    def set_horizon(self, horizon: int) -> None:
        """Start again at another horizon, from the paths that arrive within it."""
        routes = self.routes
        if max(map(routes.distances.distance, routes.motion.agents)) > horizon:
            for agent in np.flatnonzero(routes.motion.goals != self.assigned.motion.goals).tolist():
                routes.lift(agent)  # The exchanges must be undone, since one has led too far.
            routes.distances = self.assigned
        routes.set_horizon(horizon)
        self.retries //= 2
        self.forget_progress()

    def place(self, agents: Iterable[int]) -> None:
        """Route each of these agents that has no path, in this order or else in the schedule's."""
        for agent in sorted(agents, key=self.dues.__getitem__) if self.dues else agents:
            if self.routes.arrivals[agent] == NOWHERE:
                self._route(agent)

    def negotiate(self, agents: Sequence[int]) -> None:
        """One round: reroute each of these agents that is still in conflict at its turn."""
        if len(agents) < self.fewest:
            self.fewest, self.idle = len(agents), 0.0
        self.idle += min(1, len(agents) / (4 + len(self.retries) / 8))
        for agent in self.routes.random.sample(agents, len(agents)):
            if self.routes.raise_tolls(agent, self.toll):
                self.retries[agent] += 1
                self.routes.lift(agent)
                if self.retries[agent] >= RETRIES_BEFORE_EXCHANGE:
                    self._try_an_exchange(agent)
                self._route(agent)

    def _try_an_exchange(self, agent: int) -> None:
        """Give a lifted agent the goal of a random teammate, if their two paths then cost less."""
        routes, team = self.routes, self.routes.motion.teams[agent]
        if len(team) == 1 or (other := routes.random.choice(team)) == agent:
            return
        if routes.arrivals[other] == NOWHERE:
            return
        before, after = routes.distances, routes.distances.exchanged(agent, other)
        latest = [min(routes.horizon, routes.motion.deadlines[each]) for each in (agent, other)]
        if after.distance(agent) > latest[0] or after.distance(other) > latest[1]:
            return
        path = routes.paths[other].copy()
        routes.lift(other)
        paid = sum(self._cheapest(each, NO_LIMIT)[1] for each in (agent, other))
        routes.distances = after
        new, _ = self._cheapest(other, min(paid - self._cheapest(agent, NO_LIMIT)[1], NO_LIMIT))
        if new is None:
            routes.distances = before
        routes.put(other, path if new is None else new)

    def _cheapest(self, agent: int, limit: int) -> tuple[Ints | None, int]:
        routes, costs = self.routes, self.costs
        return routes.route(agent, costs, deadline=routes.horizon, width=EXCHANGE_BEAM, limit=limit)

    def _route(self, agent: int) -> None:
        """Give an agent a cheap path. The more often it was in conflict, the wider it looks."""
        routes, retries, costs = self.routes, int(self.retries[agent]), self.costs
        if not retries:
            costs = costs._replace(step=max(costs.step, FIRST_STEP))
        path, _ = routes.route(
            agent,
            costs,
            deadline=self.deadlines[agent] if self.deadlines else routes.horizon,
            width=min(FIRST_BEAM + BEAM * retries, self.widest_beam),
            due=self.dues[agent] if self.dues else 0,
            detour=DETOUR * (1 + retries),
        )
        if path is None:  # No claim is forbidden, but closures can cut off the whole beam.
            path = routes.distances.earliest_path(agent)
        assert path is not None
        routes.put(agent, path)
