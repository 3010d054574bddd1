"""The lower bound on the sum of costs.

It is the sum of the distances, plus the least total delay of each component of agents when it is
solved alone. This is sound, because a legal plan is also legal for any part of the agents, and
because the components are disjoint, so that no delay is counted twice.

Each component's model is a relaxation. An agent's paths are modelled only for delays up to its
*slack*. With a longer delay it *drops out*: it needs no path, and pays just that delay. So the
model allows the delays of every legal plan, and its optimum is a lower bound.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random

from cpsolve.core.errors import IllegalPlanError, LimitError
from cpsolve.core.result import Proof
from cpsolve.core.words import count
from cpsolve.engine.pruning import Bound
from cpsolve.engine.sat import Sat
from cpsolve.models.relaxation import Cut, Journey, Relaxation
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.states import Ints
from cpsolve.puzzles.agents.proofs.delays.bitboards import members
from cpsolve.puzzles.agents.proofs.delays.cuts import PairCuts
from cpsolve.puzzles.agents.proofs.delays.floor import Floor, Layers
from cpsolve.puzzles.agents.proofs.delays.windows import presence, window

MDDS_AT_ONCE = 16
"""The search for a pair's cuts takes less memory than this many MDDs."""


class Bounding:
    """The slacks and cuts that are modelled so far, and the delays of the latest solutions."""

    def __init__(self, distances: Distances, sat: Sat) -> None:
        """This raises `LimitError` if the map is too large."""
        memory = sat.settings.memory_limit
        floor = Floor(distances, memory // 4)
        if MDDS_AT_ONCE * floor.mdd_bytes > memory:
            raise LimitError("the search on so large a map would not fit in the memory limit")
        self.floor, self.sat = floor, sat
        self.value = sum(floor.distances)
        """The highest bound that CP-SAT has proved."""
        self.slacks = [1 for _ in floor.agents]
        self.delays = [0 for _ in floor.agents]
        self.most_candidates = 0  # In any model so far.
        self._allowed: dict[int, Layers] = {}
        self._pair_cuts = PairCuts(floor)
        self._partners: dict[int, set[int]] = defaultdict(set)

    def dropped_out(self, agent: int) -> bool:
        """Whether the latest solution delays the agent past its slack, and so gives it no path."""
        return self.delays[agent] > self.slacks[agent]

    def widen(self, agent: int) -> None:
        """About double the agent's slack for later models."""
        self.slacks[agent] += max(2, self.slacks[agent])

    def path(self, agent: int, random: Random) -> Ints:
        """A random one of the paths that the latest solution gives an agent that it models."""
        floor, layers = self.floor, self._allowed[agent]
        path = [next(members(layers[-1]))]
        for layer in reversed(layers[:-1]):
            sources = floor.planes[agent].before(path[-1])
            path.append(random.choice([state for state in sources if layer >> state & 1]))
        return floor.path(path[::-1])

    def has_path(self, agent: int) -> bool:
        """Whether some solution has given the agent its paths."""
        return agent in self._allowed

    def add_cuts(self, one: int, other: int) -> bool:
        """Give later models the cuts of this pair, and say whether the delays break one."""
        self.sat.state.use_strength(2)
        self._partners[one].add(other)
        self._partners[other].add(one)
        return any(
            self.delays[cut.first] < cut.first_delay and self.delays[cut.second] < cut.second_delay
            for cut in (*self._cuts(one, other), *self._cuts(other, one))
        )

    def presences(self, component: Sequence[int]) -> dict[int, Layers]:
        """Where each agent may be within its slack, until a step after the last can arrive."""
        steps = 1 + max(self.floor.distances[agent] + self.slacks[agent] for agent in component)
        return {
            agent: presence(self.floor, agent, self.slacks[agent], steps) for agent in component
        }

    def solve(self, may_conflict: Mapping[int, Layers], effort: float = math.inf) -> bool:
        """Minimise the delays of one component, given the cells on which each agent may conflict.

        If that takes more than this effort, the delays stay as they were and the result is False.
        The component must hold the whole of each earlier one that it touches, and both agents of
        each cut. Otherwise a delay would be counted twice.
        """
        component, floor, state = list(may_conflict), self.floor, self.sat.state
        may_conflict = {a: list(map(floor.planes[a].on, may_conflict[a])) for a in component}
        rest = sum(floor.distances) + sum(self.delays) - sum(self.delays[a] for a in component)

        agents = count(len(component), "agent")

        def on_bound(delay: int) -> None:
            self.value = max(self.value, rest + delay)
            if rest + delay > state.bound.value:
                source = f"the delays of {agents} add up to at least {delay}"
                state.raise_bound(Bound(rest + delay, Proof.CP_SAT, source))

        relaxation = self._relaxation(may_conflict)
        size = sum(len(cells) for each in relaxation.windows for cells in each.candidates)
        self.most_candidates = max(self.most_candidates, size)
        scope = f"{agents}, {count(len(relaxation.cuts), 'cut')}"
        puzzle = floor.puzzle.subset(component)
        if not (journeys := self.sat.minimise(puzzle, relaxation, scope, on_bound, effort)):
            return False
        for agent, journey in zip(component, journeys, strict=True):
            self.delays[agent] = journey.delay
            self._allowed.pop(agent, None)
            if not self.dropped_out(agent):
                self._allowed[agent] = self._reachable(agent, journey, may_conflict[agent])
        return True

    def _cuts(self, first: int, second: int) -> list[Cut]:
        return self._pair_cuts.between(first, second, self.slacks[first])

    def _relaxation(self, may_conflict: Mapping[int, Layers]) -> Relaxation:
        """The windows and cuts of a component, with its agents numbered from 0 as a model wants."""
        index = {agent: number for number, agent in enumerate(may_conflict)}
        cuts = [
            cut._replace(first=index[first], second=index[second])
            for first in may_conflict
            for second in sorted(self._partners[first])
            for cut in self._cuts(first, second)
        ]
        # With this delay an agent is past the end of its window, and satisfies every cut.
        longest = max([*map(len, may_conflict.values()), *(cut.second_delay for cut in cuts)])
        windows = [
            window(self.floor, a, self.slacks[a], may_conflict[a], longest) for a in may_conflict
        ]
        return Relaxation(windows, cuts)

    def _reachable(self, agent: int, journey: Journey, may_conflict: Layers) -> Layers:
        """The agent's MDD for its delay, without the contested places that it was not given."""
        floor, layers = self.floor, self.floor.mdd(agent, journey.delay)
        planes, forbidden = floor.planes[agent], list(may_conflict)
        for t, stance in journey.visits:
            forbidden[t] &= ~(1 << planes.number(stance))
        reachable = [layers[0]]
        for t in range(1, len(layers)):
            reachable.append(planes.spread(reachable[-1]) & layers[t] & ~forbidden[t])
            if not reachable[-1]:
                name = floor.puzzle.names[agent]
                raise IllegalPlanError(t, f"the model gives agent {name} no way on to its goal")
        return reachable
