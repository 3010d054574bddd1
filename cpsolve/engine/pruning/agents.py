"""Bounds and candidates for agents."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice, pairwise
from math import comb, perm

import numpy as np

from cpsolve.engine.graph import Bools, Graph, Ints
from cpsolve.engine.pruning.joint_agents import Group, Space
from cpsolve.ledger import Bound, NoPlanError
from cpsolve.models import AgentCandidates
from cpsolve.puzzles import Agents
from cpsolve.puzzles.grid import listed
from cpsolve.result import Proof

BYTES_PER_STATE = 40  # Two searches' tables and layers, and room left for the model.
EFFORT_PER_STATE = 0.3e-6
EFFORT_PER_GROUP = 0.005
MOST_GROUPS = 2000


class AgentPruning:
    def __init__(self, puzzle: Agents, memory_limit: int, graph: Graph | None = None) -> None:
        self.puzzle = puzzle
        self.graph = graph or Graph(puzzle.rows)
        self.starts = self.graph.numbers(puzzle.starts)
        self.goals = self.graph.numbers(puzzle.goals)
        self.state_budget = memory_limit // BYTES_PER_STATE
        self.strength = 0
        self.exact = False
        self.bound = Bound(0, Proof.DISTANCE, "no pruning")
        self._groups: dict[tuple[int, ...], Group] = {}
        self._latest: tuple[int, list[Bools]] | None = None

    @cached_property
    def from_start(self) -> Ints:
        return self.graph.distances(self.starts)

    @cached_property
    def to_goal(self) -> Ints:
        return self.graph.distances(self.goals)

    def strengthen(self, strength: int) -> None:
        agents = len(self.starts)
        if strength and not self.strength:
            for agent in range(agents):
                self._learn((agent,), self._distance((agent,)))
            self.strength = 1
        strength = min(strength, agents)
        while strength > 1 and self.graph.size**strength > self.state_budget:
            strength -= 1
        if strength > self.strength:
            space = Space(self.graph, strength)
            # If not every group fits, those of the agents with the longest walks come first.
            order = sorted(
                range(agents), key=lambda agent: -self.to_goal[agent, self.starts[agent]]
            )
            fitting = min(MOST_GROUPS, self.state_budget // space.size)
            self._groups = {}
            for members in islice(_earliest_first(order, strength), fitting):
                self._groups[members] = self._group(space, members)
                self._learn(members, self._groups[members].distance())
            self.strength = strength
        self.exact = self.strength == agents
        self._latest = None

    def next_rung(self) -> tuple[int, float] | None:
        agents, cells = len(self.starts), self.graph.size
        if not self.strength:
            return 1, 0.0
        efforts = {
            k: comb(agents, k)
            * (EFFORT_PER_GROUP + perm(cells, k) * EFFORT_PER_STATE * 2 ** (k - 3))
            for k in range(self.strength + 1, min(agents, 30) + 1)
            if comb(agents, k) <= min(MOST_GROUPS, self.state_budget // cells**k)
        }
        if not efforts:
            return None
        # After pairs, go straight to the whole puzzle where that is hardly dearer.
        k = min(efforts)
        if k > 2 and agents in efforts and efforts[agents] < 2 * efforts[k] + 1:
            k = agents
        return k, efforts[k]

    def size(self, horizon: int) -> int:
        if not self.strength:
            return self.puzzle.positions(horizon) * (horizon + 1)
        if self._groups:
            return sum(int(np.count_nonzero(visits)) for visits in self.visits(horizon))
        detours = (
            self.from_start[a].astype(int) + self.to_goal[a] for a in range(len(self.starts))
        )
        limit = min(horizon, self.graph.far - 1)
        return sum(int((horizon + 1 - detour[detour <= limit]).sum()) for detour in detours)

    def candidates(self, horizon: int) -> AgentCandidates:
        return listed_candidates(self.graph, self.visits(horizon), self.puzzle)

    def visits(self, horizon: int) -> list[Bools]:
        """For each agent, `[t, v]` says whether cell v is a candidate at step t."""
        if not self.strength:
            return [np.ones((horizon + 1, self.graph.size), bool)] * len(self.starts)
        if not self._latest or self._latest[0] != horizon:
            t = np.arange(horizon + 1)[:, None]
            visits = [
                (self.from_start[agent] <= t) & (self.to_goal[agent] <= horizon - t)
                for agent in range(len(self.starts))
            ]
            for members, group in self._groups.items():
                for agent, allowed in zip(members, group.visits(horizon), strict=True):
                    visits[agent] &= allowed
            self._latest = horizon, visits
        return self._latest[1]

    def _group(self, space: Space, members: Sequence[int]) -> Group:
        return Group(space, self.starts[list(members)], self.goals[list(members)])

    def _distance(self, members: Sequence[int]) -> int | None:
        if len(members) > 1:
            return self._group(Space(self.graph, len(members)), members).distance()
        distance = int(self.to_goal[members[0], self.starts[members[0]]])
        return None if distance == self.graph.far else distance

    def _learn(self, members: tuple[int, ...], distance: int | None) -> None:
        proof = Proof.DISTANCE if len(members) == 1 else Proof.JOINT_SEARCH
        if distance is None:
            for agent in members:  # Name no agent that the proof does not need.
                others = tuple(member for member in members if member != agent)
                if len(others) > 1 and self._distance(others) is None:
                    members = others
            raise NoPlanError(self.puzzle, members, proof)
        if distance > self.bound.steps:
            who = listed(self.puzzle.names[agent] for agent in members)
            source = f"{who} alone on the map" if len(members) == 1 else f"{who} searched jointly"
            self.bound = Bound(distance, proof, f"agent{'s' * (len(members) > 1)} {source}")


def listed_candidates(graph: Graph, visits: Sequence[Bools], puzzle: Agents) -> AgentCandidates:
    """The form that models read. Where nothing is left the start stands in: extras are harmless."""
    columns = []
    for allowed, start in zip(visits, puzzle.starts, strict=True):
        steps, numbers = np.nonzero(allowed)
        cells = graph.cells(numbers)
        cuts = np.searchsorted(steps, np.arange(len(allowed) + 1)).tolist()
        columns.append([cells[first:last] or [start] for first, last in pairwise(cuts)])
    return list(zip(*columns, strict=True))


def _earliest_first(order: Sequence[int], size: int) -> Iterator[tuple[int, ...]]:
    """Every group of this size, with all groups of the first few agents before any others."""
    for last, agent in enumerate(order):
        for others in combinations(order[:last], size - 1):
            yield tuple(sorted((*others, agent)))
