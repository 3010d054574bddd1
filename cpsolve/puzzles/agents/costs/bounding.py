"""The lower bound: the distances, plus the least delays of disjoint groups, each solved alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from cpsolve.engine.sat import Sat
from cpsolve.errors import IllegalPlanError
from cpsolve.models.relaxation import Cut, Journey, Relaxation
from cpsolve.pruning import Bound
from cpsolve.puzzles.agents.costs.cuts import PairCuts
from cpsolve.puzzles.agents.costs.floor import Floor, Layers
from cpsolve.puzzles.agents.costs.windows import presence, window
from cpsolve.result import Proof
from cpsolve.words import count


class Bounding:
    """An agent's paths are modelled for delays up to its slack. With more it drops out."""

    def __init__(self, floor: Floor, sat: Sat) -> None:
        self.floor, self.sat = floor, sat
        self.slacks = [1 for _ in floor.agents]
        self.delays = [0 for _ in floor.agents]
        self.most_candidates = 0  # In any model so far.
        self._allowed: dict[int, Layers] = {}
        self._pair_cuts = PairCuts(floor)
        self._partners: dict[int, set[int]] = defaultdict(set)

    def dropped_out(self, agent: int) -> bool:
        return self.delays[agent] > self.slacks[agent]

    def widen(self, agent: int) -> None:
        self.slacks[agent] += max(2, self.slacks[agent])

    def allowed(self, agent: int) -> Layers:
        """Where the last solution lets the agent be. Any path through these layers will do."""
        return self._allowed.get(agent) or self.floor.layers(agent, self.delays[agent])

    def add_cuts(self, one: int, other: int) -> bool:
        """Give later models the cuts of this pair, and say whether the delays break one."""
        self.sat.ledger.use_strength(2)
        self._partners[one].add(other)
        self._partners[other].add(one)
        return any(
            self.delays[cut.first] < cut.first_delay and self.delays[cut.second] < cut.second_delay
            for cut in (*self._cuts(one, other), *self._cuts(other, one))
        )

    def presences(self, group: Sequence[int]) -> dict[int, Layers]:
        """Where each may be within its slack, until a step after the last of them can arrive."""
        steps = 1 + max(self.floor.distances[agent] + self.slacks[agent] for agent in group)
        return {agent: presence(self.floor, agent, self.slacks[agent], steps) for agent in group}

    def solve(self, exposed: Mapping[int, Layers]) -> None:
        """Minimise the delays of a group, whose agents can conflict only where they are exposed.

        It must hold the whole of each earlier group that it touches, and both agents of a cut.
        """
        group, floor, ledger = list(exposed), self.floor, self.sat.ledger
        rest = sum(floor.distances) + sum(self.delays) - sum(self.delays[a] for a in group)

        def on_bound(delay: int) -> None:
            if rest + delay > ledger.bound.value:
                source = f"a group of {count(len(group), 'agent')} is delayed by at least {delay}"
                ledger.raise_bound(Bound(rest + delay, Proof.CP_SAT, source))

        relaxation = self._relaxation(exposed)
        size = sum(len(cells) for each in relaxation.windows for cells in each.candidates)
        self.most_candidates = max(self.most_candidates, size)
        journeys = self.sat.minimise(floor.puzzle.subset(group), relaxation, on_bound)
        for agent, journey in zip(group, journeys, strict=True):
            self.delays[agent] = journey.delay
            self._allowed.pop(agent, None)
            if not self.dropped_out(agent):
                self._allowed[agent] = self._reachable(agent, journey, exposed[agent])

    def _cuts(self, first: int, second: int) -> list[Cut]:
        return self._pair_cuts.between(first, second, self.slacks[first])

    def _relaxation(self, exposed: Mapping[int, Layers]) -> Relaxation:
        index = {agent: number for number, agent in enumerate(exposed)}
        cuts = [
            cut._replace(first=index[first], second=index[second])
            for first in exposed
            for second in sorted(self._partners[first])
            for cut in self._cuts(first, second)
        ]
        # With this delay an agent is past the end of its window, and satisfies every cut.
        longest = max([*map(len, exposed.values()), *(cut.second_delay for cut in cuts)])
        windows = [window(self.floor, a, self.slacks[a], exposed[a], longest) for a in exposed]
        return Relaxation(windows, cuts)

    def _reachable(self, agent: int, journey: Journey, exposed: Layers) -> Layers:
        floor, layers = self.floor, self.floor.layers(agent, journey.delay)
        forbidden = list(exposed)
        for t, cell in journey.visits:
            forbidden[t] &= ~(1 << floor.number(cell))
        reachable = [layers[0]]
        for t in range(1, len(layers)):
            reachable.append(floor.spread(reachable[-1]) & layers[t] & ~forbidden[t])
            if not reachable[-1]:
                name = floor.puzzle.names[agent]
                raise IllegalPlanError(t, f"the model gives agent {name} no way on to its goal")
        return reachable
