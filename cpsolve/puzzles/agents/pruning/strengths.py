"""The pruning for agents. `engine/pruning.py` says what its methods mean, and why it is sound.

Strength 1 uses each agent's distances. A strength K above that searches subsets of K agents
jointly, starting with those that have the longest distances. Before all the agents are searched
jointly, a beam search looks for a plan at the bound so far, led by the smaller subsets' distances.
If it finds one, the beam's states are the candidates. All that is the search in `backward.py`. The
one in `forward.py` keeps more rules, but gives only a bound.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, combinations, islice, takewhile
from math import comb, perm

from cpsolve.core.evidence import lead
from cpsolve.core.grid import Plan
from cpsolve.core.result import Proof
from cpsolve.core.words import listed
from cpsolve.engine.pruning import NO_BOUND, Bound, Candidates, NoPlanError
from cpsolve.puzzles.agents.graph.candidates import Reach, as_candidates, reach_of
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.evidence import priced
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import Ints
from cpsolve.puzzles.agents.pruning import forward
from cpsolve.puzzles.agents.pruning.assignment import Assignments
from cpsolve.puzzles.agents.pruning.backward import JointSubset
from cpsolve.puzzles.agents.pruning.joint import JointSpace
from cpsolve.puzzles.agents.puzzle import Agents, floor_of

BYTES_PER_JOINT_STATE = 40
"""This covers the tables and layers of two searches, and leaves room for the model."""
EFFORT_PER_SUBSET = 0.005
"""The effort of setting up one joint search."""
EFFORT_PER_JOINT_STATE = 0.12e-6
"""The effort of searching one state of three agents. It doubles with each further agent."""
LEAST_EFFORT_AT_K1, LEAST_EFFORT = 0.05, 0.15
"""However cheap the next strength is, CP-SAT gets enough to prove an easy case by itself."""
MOST_SUBSETS = 2000
"""More joint searches than this would take ten seconds merely to set up."""


class Direction(Enum):
    """The way in which a joint search goes."""

    BACKWARD = auto()
    FORWARD = auto()


class AgentPruning:
    """The distances and joint searches of one puzzle, at the strength reached so far."""

    def __init__(
        self, puzzle: Agents, memory_limit: int, direction: Direction | None, keeps_all: bool
    ) -> None:
        """With no direction there is no joint search, and the strength stays at 1.

        A search that does not keep all the rules still gives bounds, but none of them is exact.
        """
        self.puzzle, self.memory_limit, self.direction = puzzle, memory_limit, direction
        self.keeps_all = keeps_all
        self.agents = range(len(puzzle.starts))
        self.motion = Motion(puzzle)
        self.distances = Distances(self.motion, memory_limit // 4)
        self.state_budget = memory_limit // BYTES_PER_JOINT_STATE if direction else 0
        self.places = self.motion.most_slots + self.motion.leaves
        self.strength = 0
        self.exact = False
        self.bound = NO_BOUND
        self._subsets: dict[tuple[int, ...], JointSubset] = {}
        self._latest: tuple[int, list[tuple[Reach, Ints]]] | None = None

    def strengthen(self, strength: int) -> None:
        if strength and not self.strength:
            self.strength = 1
            self._search_agents()
        if strength and self.motion.has_choice:
            self._search_assignments()
        strength = min(strength, len(self.agents))
        while strength > 1 and self.places**strength > self.state_budget:
            strength -= 1
        if strength > self.strength:
            self.strength = strength
            self._search_subsets()
        self.exact = self.strength == len(self.agents) and self.keeps_all
        self._latest = None

    def next_strength(self) -> tuple[int, float] | None:
        agents, cells = len(self.agents), self.places
        efforts, periods = {}, len(forward.periods(self.motion, self.agents))
        for k in range(self.strength + 1, min(agents, self.state_budget.bit_length()) + 1):
            if comb(agents, k) <= min(MOST_SUBSETS, self.state_budget // cells**k):
                searching = perm(cells, k) * EFFORT_PER_JOINT_STATE * 2.0 ** (k - 3)
                efforts[k] = comb(agents, k) * (EFFORT_PER_SUBSET + searching) * periods
        if not efforts:
            return None
        # After pairs, go straight to the whole puzzle where that is hardly dearer.
        k = min(efforts)
        if k > 2 and agents in efforts and efforts[agents] < 2 * efforts[k] + 5:
            k = agents
        return k, max(efforts[k], LEAST_EFFORT_AT_K1 if k == 2 else LEAST_EFFORT)

    @cached_property
    def assignments(self) -> Assignments:
        """Who can take which goal. It needs strength 1."""
        return Assignments(self.distances, self.memory_limit)

    def fits(self, horizon: int, most: float) -> bool:
        if not self.strength:
            return self.unpruned(horizon) * self.motion.constraints_per_candidate <= most
        if self._subsets:
            size = sum(len(visits) for _, visits in self._visits(horizon))
            return size * self.motion.constraints_per_candidate <= most
        return len(self.fitting(self.agents, horizon, most)) == len(self.agents)

    def fitting(self, agents: Sequence[int], horizon: int, most: float) -> Sequence[int]:
        """As many of the first of these agents as fit in a model at K = 1."""
        most /= self.motion.constraints_per_candidate
        sizes = (reach_of(self.distances, agent, horizon).size(horizon) for agent in agents)
        return agents[: len(list(takewhile(lambda total: total <= most, accumulate(sizes))))]

    def candidates(self, horizon: int) -> Candidates:
        if self.strength:
            columns = [reach.column(horizon, visits) for reach, visits in self._visits(horizon)]
        else:
            columns = [[floor_of(self.puzzle)] * (horizon + 1)] * len(self.agents)
        return as_candidates(self.motion, columns)

    def unpruned(self, horizon: int) -> int:
        return self.puzzle.positions(horizon) * (horizon + 1)

    def along(self, plan: Plan) -> Candidates:
        paths = zip(*plan, strict=True)
        return as_candidates(self.motion, [[[cell] for cell in path] for path in paths])

    def _visits(self, horizon: int) -> list[tuple[Reach, Ints]]:
        """Each agent's reach, and those of its visits that the joint searches allow."""
        if not self._latest or self._latest[0] != horizon:
            reaches = [reach_of(self.distances, agent, horizon) for agent in self.agents]
            visits = [reach.visits(horizon) for reach in reaches]
            # At an exact bound there is nothing to refute, and some of the plans will do.
            beam_only = self.exact and horizon == self.bound.value
            for members, subset in self._subsets.items():
                for agent, allowed in zip(members, subset.visits(horizon, beam_only), strict=True):
                    visits[agent] = visits[agent][allowed[visits[agent]]]
            self._latest = horizon, list(zip(reaches, visits, strict=True))
        return self._latest[1]

    def _search_agents(self) -> None:
        """Find each agent's distance, and make the longest the bound."""
        for agent in self.agents:
            if (distance := self.distances.distance(agent)) > self.motion.deadlines[agent]:
                evidence = priced(self.motion, [agent], 0)
                raise NoPlanError(self.puzzle.why_unsolvable((agent,)), Proof.DISTANCE, evidence)
            if distance > self.bound.value:
                source = f"agent {self.puzzle.names[agent]} alone on the map"
                evidence = priced(self.motion, [agent], 0, horizon=distance - 1)
                self.bound = Bound(distance, Proof.DISTANCE, source, evidence)

    def _search_assignments(self) -> None:
        if (steps := self.assignments.least_makespan) > self.bound.value:
            source = "the assignment that ends soonest"
            self.bound = Bound(steps, Proof.ASSIGNMENT, source, self.assignments.evidence)

    def _search_subsets(self) -> None:
        """Search the subsets of this strength that fit in memory, and raise the bound by them."""
        parts, self._subsets = self._subsets, {}
        is_backward = self.direction is Direction.BACKWARD
        space = JointSpace(self.motion, self.strength) if is_backward else None
        if parts and self.strength == len(self.agents):
            whole = self._subset(self.agents, space)
            if whole.beam_search(self.bound.value, parts):
                self._subsets = {tuple(self.agents): whole}
                return
        del parts  # Their tables make room for the new ones.
        fitting = min(MOST_SUBSETS, self.state_budget // self.places**self.strength)
        for members in islice(
            _earliest_first(self.distances.longest_first(), self.strength), fitting
        ):
            if space:
                self._subsets[members] = self._subset(members, space)
            steps = self._fewest_steps(members)
            if steps is None:
                stuck = self._culprits(members)
                evidence = lead(self.puzzle.names, stuck)
                raise NoPlanError(self.puzzle.why_unsolvable(stuck), Proof.JOINT_SEARCH, evidence)
            if steps > self.bound.value:
                evidence = lead(self.puzzle.names, members)
                source = f"agents {listed(evidence.pieces)} searched jointly"
                self.bound = Bound(steps, Proof.JOINT_SEARCH, source, evidence)

    def _subset(self, members: Sequence[int], space: JointSpace | None = None) -> JointSubset:
        space = space or JointSpace(self.motion, len(members))
        starts, goals = self.motion.starts[list(members)], self.motion.goals[list(members)]
        return JointSubset(space, starts, goals)

    def _fewest_steps(self, members: tuple[int, ...]) -> int | None:
        if self.direction is Direction.FORWARD:
            return forward.fewest_steps(self.motion, members)
        return (self._subsets.get(members) or self._subset(members)).distance()

    def _culprits(self, members: tuple[int, ...]) -> tuple[int, ...]:
        """Shrink a subset that has no plan, until the proof needs each of its agents."""
        for agent in members:
            others = tuple(member for member in members if member != agent)
            if len(others) > 1 and self._fewest_steps(others) is None:
                members = others
        return members


def _earliest_first(order: Sequence[int], size: int) -> Iterator[tuple[int, ...]]:
    """Every subset of this size, with all subsets of the first few agents before any others."""
    for last, agent in enumerate(order):
        for others in combinations(order[:last], size - 1):
            yield tuple(sorted((*others, agent)))
