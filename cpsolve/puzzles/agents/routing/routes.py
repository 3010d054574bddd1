"""The paths of all the agents, booked in one price table."""

from collections.abc import Iterable
from random import Random

import numpy as np

from cpsolve.core.grid import Plan
from cpsolve.models import Pair
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import FOR_GOOD, Motion
from cpsolve.puzzles.agents.graph.states import NOWHERE, Ints
from cpsolve.puzzles.agents.routing import prices, router
from cpsolve.puzzles.agents.routing.router import NO_LIMIT, Costs

MOST_DENSE_BYTES = 256 << 20
"""A larger price table is hashed. That is half as fast, but has no cost for unused records."""
EFFORT_PER_CALL = 6e-5
"""The effort of calling the router from Python."""


class Routes:
    """A path for each agent up to one horizon. The paths may conflict, and some may be missing."""

    def __init__(
        self, distances: Distances, horizon: int, memory_limit: int, oncoming: int = 0
    ) -> None:
        self.distances = distances
        """They are to the agents' present goals, which a negotiation may exchange."""
        self.memory_limit, self.oncoming = memory_limit, oncoming
        agents = len(self.motion.agents)
        self.paths: Ints = np.zeros((agents, 1), np.int32)
        """`paths[agent, step]` is a state. A path stays on its goal from its arrival on."""
        self.arrivals: Ints = np.full(agents, NOWHERE, np.int32)
        """Each agent's last arrival at its goal, or NOWHERE if it has no path."""
        self.effort = 0.0
        self.random = Random(0)
        self.set_horizon(horizon)

    @property
    def motion(self) -> Motion:
        return self.distances.motion

    def set_horizon(self, horizon: int) -> None:
        """Drop the paths that would arrive after this horizon, and forget all tolls."""
        self.horizon = horizon
        steps = np.minimum(np.arange(horizon + 1), self.paths.shape[1] - 1)
        self.paths = self.paths.take(steps, axis=1)
        self.arrivals[self.arrivals > horizon] = NOWHERE
        self._widest = router.widest(horizon, self.memory_limit)
        self._workspace = router.new_workspace(self._widest, self.motion.most_slots, horizon)
        self.forget_tolls()

    def forget_tolls(self) -> None:
        """Book the paths in a new table."""
        vars(self).pop("prices", None)  # The old table makes room first.
        most = min(MOST_DENSE_BYTES, self.memory_limit // 8)
        claimed = len(self.paths) * (2 if self.motion.lingers else 1)
        cells, steps = self.motion.size, self.horizon + 1
        self.prices = prices.empty_prices(cells, steps, claimed, most, self.memory_limit)
        for agent in np.flatnonzero(self.arrivals != NOWHERE).tolist():
            self._book(agent, 1)

    def add_tolls(self, tolls: prices.Tolls) -> None:
        """Add as many of these tolls as a hash table would have room for."""
        self.motion.run(prices.add_tolls, self.prices, tolls, self.paths.size // 2)

    def put(self, agent: int, path: Ints) -> None:
        """Give an agent this path in place of any other. It must arrive within the horizon."""
        self.lift(agent)
        self.paths[agent, : len(path)] = path[: self.horizon + 1]
        self.paths[agent, len(path) :] = path[-1]
        self.arrivals[agent] = arrival_of(path)
        self._book(agent, 1)
        if prices.is_full(self.prices):
            self.forget_tolls()

    def put_all(self, paths: Ints) -> None:
        for agent, path in enumerate(paths):
            self.put(agent, path)

    def lift(self, agent: int) -> None:
        """Take away any path that the agent has."""
        if self.arrivals[agent] != NOWHERE:
            self._book(agent, -1)
            self.arrivals[agent] = NOWHERE

    def route(
        self,
        agent: int,
        costs: Costs,
        *,
        deadline: int,
        width: int,
        detour: int = FOR_GOOD,
        limit: int = NO_LIMIT,
        due: int = 0,
    ) -> tuple[Ints | None, int]:
        """Look for a lifted agent's cheapest path that meets the deadline and is under the limit.

        The search is a beam of this width, and may miss a path with over `detour` needless moves.
        Return the path with its cost, or else None with the limit.
        """
        motion, path = self.motion, np.empty(self.horizon + 1, np.int32)
        deadline = min(deadline, motion.deadlines[agent])
        slack = self.distances.detour(agent, deadline)
        query = router.PathQuery(
            start=motion.start(agent),
            goal=int(motion.goals[agent]),
            layers=motion.states[agent].layers,
            release=motion.releases[agent],
            deadline=deadline,
            due=min(due, deadline),
            to_goal=self.distances.to_goal(agent, min(detour, slack)).data,
            limit=limit,
            width=min(width, self._widest),
            seed=self.random.getrandbits(20),
        )
        arrival, paid, nodes, _ = motion.run(
            router.route, motion.graph, self.prices, query, costs, self._workspace, path.data
        )
        self.effort += EFFORT_PER_CALL + (nodes + self.horizon) / motion.nodes_per_effort
        return None if arrival == router.NO_PATH else path, paid

    def raise_tolls(self, agent: int, toll: int) -> int:
        """Give the place of each of the agent's conflicts this toll, and return their number."""
        motion, path, arrival = self.motion, self.paths[agent].data, int(self.arrivals[agent])
        return motion.run(prices.raise_tolls, self.prices, motion.graph, path, arrival, toll)

    def conflicted(self) -> list[int]:
        """The agents whose paths conflict with another's."""
        motion, marks = self.motion, np.zeros(len(self.paths), np.int32)
        paths, arrivals = self.paths.ravel().data, self.arrivals.data
        motion.run(prices.mark_conflicted, self.prices, motion.graph, paths, arrivals, marks.data)
        self.effort += self.paths.size / 4 / motion.nodes_per_effort
        agents: list[int] = np.flatnonzero(marks).tolist()
        return agents

    def conflicts(self) -> set[Pair]:
        """The pairs of agents whose paths conflict, each with the lower number first."""
        motion, pairs = self.motion, set[Pair]()
        paths, arrivals = self.paths.ravel().data, self.arrivals.data
        for agent in self.conflicted():
            marks = np.zeros(len(self.paths), np.int32)
            motion.run(
                prices.mark_rivals, self.prices, motion.graph, paths, arrivals, agent, marks.data
            )
            pairs.update(
                (agent, other) for other in np.flatnonzero(marks).tolist() if agent < other
            )
        return pairs

    def earliest(self, agent: int) -> int:
        """A step before which the agent cannot arrive while the others keep their paths.

        No path may have a conflict.
        """
        motion, distance = self.motion, self.distances.distance(agent)
        if motion.leaves:
            return distance
        path, arrival = self.paths[agent].data, int(self.arrivals[agent])
        last = motion.run(prices.last_passing, self.prices, motion.graph, path, arrival)
        return max(distance, last + 1)

    def plan(self, agents: Iterable[int] | None = None) -> Plan:
        """The plan of these agents or of all, up to the last arrival."""
        chosen = list(self.motion.agents if agents is None else agents)
        return self.motion.plan(self.paths[:, : self.arrivals[chosen].max() + 1], chosen)

    def _book(self, agent: int, users: int) -> None:
        motion, path, arrival = self.motion, self.paths[agent].data, int(self.arrivals[agent])
        oncoming = 0 if len(self.prices.keys) else self.oncoming  # It would fill a hash table.
        motion.run(prices.book, self.prices, motion.graph, path, arrival, users, oncoming)
        self.effort += self.horizon / motion.nodes_per_effort


def arrival_of(path: Ints) -> int:
    """The step from which a path stays in its last state."""
    away = np.flatnonzero(path != path[-1])
    return int(away[-1]) + 1 if len(away) else 0
