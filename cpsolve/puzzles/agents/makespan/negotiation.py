"""Negotiated-congestion routing, as in PathFinder (McMurchie and Ebeling, 1995).

Every agent has a path for one horizon, and paths may conflict. An agent in conflict is rerouted
along its cheapest path, where a place costs more if others use it. Each conflict also raises the
price of its place for good, so agents that have a choice learn to leave it to those that have none.
"""

from collections.abc import Iterable, Sequence
from copy import copy

import numpy as np

from cpsolve.core.grid import Plan
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.makespan.layout import Layout
from cpsolve.puzzles.agents.makespan.routers import SeekRouter, SweepRouter
from cpsolve.puzzles.agents.paths.graph import Bools, Ints

BYTES_PER_SWEPT_SPOT = 80
MOST_SWEPT_SPOTS = 4_000_000  # Spots times steps: about 25 ms for each path.


class NegotiatedPaths:
    """Every agent's path for one horizon, with the router that holds the prices."""

    def __init__(self, layout: Layout, horizon: int, memory_limit: int) -> None:
        self.layout, self.puzzle = layout, layout.pruning.puzzle
        self.most_swept = min(MOST_SWEPT_SPOTS, memory_limit // 3 // BYTES_PER_SWEPT_SPOT)
        self.random = np.random.default_rng(0)
        agents = len(layout.starts)
        self.paths: Ints = -1 - np.arange(agents, dtype=np.int32)[:, None]
        """`paths[agent, t]` is a spot. An agent not yet placed has a negative one to itself."""
        self.retries = np.zeros(agents, int)
        """How often each agent has been rerouted."""
        self.retarget(horizon)

    @property
    def horizon(self) -> int:
        return int(self.paths.shape[1]) - 1

    @property
    def fills(self) -> Ints:
        """The spot that each agent fills at each step. One that has left has its negative spot."""
        return self._fills if self.puzzle.leave_at_goal else self.paths

    def retarget(self, horizon: int) -> None:
        """Keep the paths that fit the new horizon, reroute the others, and forget the history."""
        goals = self.paths[:, -1]
        self.paths = self.paths[:, np.minimum(np.arange(horizon + 1), self.horizon)].copy()
        self._fills = np.repeat(-1 - np.arange(len(goals))[:, None], horizon + 1, axis=1)
        sweep = self.layout.spot_count * (horizon + 1) <= self.most_swept
        self.router = (SweepRouter if sweep else SeekRouter)(self.layout, horizon, self.random)
        late = self.paths[:, -1] != goals
        for agent in np.flatnonzero(goals >= 0).tolist():
            self._book(agent, 1)
        for agent in np.flatnonzero(late).tolist():
            self.reroute(agent)

    def stretched(self, horizon: int) -> "NegotiatedPaths":
        """A copy of these paths for another horizon."""
        other = copy(self)
        other.retarget(horizon)
        return other

    def place(self, agents: Iterable[int]) -> None:
        """Give each of these agents that has no path yet its cheapest one, in this order."""
        for agent in agents:
            if self.paths[agent, 0] < 0:
                self.paths[agent] = self.router.route(agent, 0)
                self._book(agent, 1)

    def reroute(self, agent: int) -> None:
        """Give an agent its cheapest path at the present prices."""
        self._book(agent, -1)
        self.paths[agent] = self.router.route(agent, int(self.retries[agent]))
        self._book(agent, 1)

    def conflicted(self) -> list[int]:
        """The agents that share a cell or swap with another, or follow where they may not."""
        paths = self.fills.astype(np.int64)
        if self.puzzle.no_following:  # In a step an agent needs its old cell and its new one.
            nowhere = -1 - len(paths) - np.arange(len(paths))[:, None]
            entered = np.where(paths[:, 1:] != paths[:, :-1], paths[:, 1:], nowhere)
            found = _repeated(np.vstack([paths[:, :-1], entered])).reshape(2, -1).any(axis=0)
        else:  # Two agents that use one edge in one step either swap or share a cell.
            low = np.minimum(paths[:, :-1], paths[:, 1:])
            high = np.maximum(paths[:, :-1], paths[:, 1:])
            found = _repeated(paths) | _repeated(3 * low + np.minimum(high - low, 2))
        agents: list[int] = np.flatnonzero(found).tolist()
        return agents

    def conflicts(self, agent: int) -> tuple[Ints, Ints]:
        """The steps at which an agent may not be on its cell, and those in which it swaps."""
        paths, own = self.fills, self.fills[agent]
        shares = np.count_nonzero(paths == own, axis=0) > 1
        if self.puzzle.no_following:
            moves = own[1:] != own[:-1]
            shares[1:] |= moves & (paths[:, :-1] == own[1:]).any(axis=0)
            shares[:-1] |= moves & (paths[:, 1:] == own[:-1]).any(axis=0)
        swaps = ((paths[:, :-1] == own[1:]) & (paths[:, 1:] == own[:-1])).any(axis=0)
        return np.flatnonzero(shares), np.flatnonzero(swaps & (own[1:] != own[:-1])) + 1

    def negotiate(self, agents: Sequence[int]) -> None:
        """One round: reroute each of these agents that is still in conflict at its turn."""
        for agent in self.random.permutation(agents).tolist():
            shares, swaps = self.conflicts(agent)
            if len(shares) or len(swaps):
                path, keys = self.paths[agent], self.layout.keys
                self.router.remember(keys(shares, path[shares], path[shares]))
                self.router.remember(keys(swaps, path[swaps - 1], path[swaps]))
                self.router.remember(keys(swaps, path[swaps], path[swaps - 1]))
                self.retries[agent] += 1
                self.reroute(agent)

    def plan(self) -> Plan:
        return tuple(tuple(self.layout.cells(state)) for state in self.paths.T)

    def _book(self, agent: int, change: int) -> None:
        """Add an agent's path to the router's prices (change 1), or take it out (change -1).

        A path takes up its cells, and the way back along each of its moves, which would be a swap.
        """
        checkpoint()
        path = self.paths[agent]
        if self.puzzle.leave_at_goal:
            path = self._until_gone(agent)
        moves = np.flatnonzero(path[1:] != path[:-1]) + 1
        stands = self.layout.keys(np.arange(len(path)), path, path)
        if self.puzzle.no_following:  # It needs each cell a step earlier and later too.
            step = 5 * self.layout.spot_count
            stands = np.unique([stands - step, stands, stands + step])
            stands = stands[(stands >= 0) & (stands < step * (self.horizon + 1))]
        self.router.use(stands, self.layout.keys(moves, path[moves], path[moves - 1]), change)

    def _until_gone(self, agent: int) -> Ints:
        """End the agent's path where it first meets its goal, and return it up to there."""
        path: Ints = self.paths[agent]
        goal = self.layout.goals[agent]
        end = 1 + [*path.tolist(), goal].index(goal)
        path[end:] = goal
        self._fills[agent, :end], self._fills[agent, end:] = path[:end], -1 - agent
        return path[:end]


def _repeated(table: Ints) -> Bools:
    """For each row, whether it has the same value as another row in some column."""
    rows = len(table)
    ordered = np.sort(table.T * rows + np.arange(rows), axis=1)
    values = ordered // rows
    equal = values[:, 1:] == values[:, :-1]
    found = np.zeros(rows, bool)
    found[ordered[:, 1:][equal] % rows] = found[ordered[:, :-1][equal] % rows] = True
    return found
