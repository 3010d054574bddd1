"""The pruning for agents. `engine/pruning.py` says what its methods mean, and why it is sound.

Strength 1 uses each agent's distances. A strength K above that searches subsets of K agents
jointly, starting with those that have the longest distances. Before all the agents are searched
jointly, a beam search looks for a plan at the bound so far, led by the smaller subsets' distances.
If it finds one, the beam's states are the candidates. Under a site's rules a joint search gives
only a bound (`forward.py`).
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, combinations, islice, product, takewhile
from math import comb, perm

from cpsolve.core.grid import Cell, Plan
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Proof
from cpsolve.core.variant import MAKESPAN
from cpsolve.core.words import listed
from cpsolve.engine.pruning import NO_BOUND, Bound, Candidates, NoPlanError
from cpsolve.models import AgentCandidates
from cpsolve.models.relaxation import Relaxation, Window
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.bounds import crowd, forward, joint
from cpsolve.puzzles.agents.bounds.assignment import Assignments
from cpsolve.puzzles.agents.bounds.joint import JointSpace
from cpsolve.puzzles.agents.bounds.subset import JointSubset
from cpsolve.puzzles.agents.bounds.visits import as_candidates, visits_between
from cpsolve.puzzles.agents.motion import Ints, Motion, Trait
from cpsolve.puzzles.agents.paths.distances import Distances
from cpsolve.puzzles.agents.puzzle import Agents


class AgentPruning:
    """The distances and joint searches of one puzzle, at the strength reached so far."""

    def __init__(self, puzzle: Agents, memory_limit: int) -> None:
        self.puzzle, self.memory_limit = puzzle, memory_limit
        self.agents = range(len(puzzle.starts))
        self.motion = Motion(puzzle)
        self.distances = Distances(self.motion, memory_limit // 4)
        self.state_budget = memory_limit // params.BYTES_PER_JOINT_STATE
        if not self.motion.suits(forward.HONOURS):
            self.state_budget = 0  # So the strength stays at 1.
        self.places = self.motion.size + self.motion.leaves
        self.constraints_per_candidate = 7 if self.motion.lingers else 4
        self.strength = 0
        self.exact = False
        self.bound = NO_BOUND
        self._subsets: dict[tuple[int, ...], JointSubset] = {}
        self._latest: tuple[int, list[Ints]] | None = None

    def strengthen(self, strength: int) -> None:
        if strength and not self.strength:
            self.strength = 1
            self._search_agents()
        if strength and Trait.CHOICE in self.motion.traits:
            self._search_assignments()
        strength = min(strength, len(self.agents))
        if strength > 1 and 0 < len(self.stuck) <= strength:
            self.strength = len(self.stuck)
            raise NoPlanError(self.puzzle.why_unsolvable(self.stuck), Proof.JOINT_SEARCH)
        while strength > 1 and self.places**strength > self.state_budget:
            strength -= 1
        if strength > self.strength:
            self.strength = strength
            self._search_subsets()
        self.exact = self.strength == len(self.agents) and self.motion.suits(forward.HONOURS)
        self._latest = None

    def next_strength(self) -> tuple[int, float] | None:
        if self.strength and self.stuck:
            return len(self.stuck), 0
        agents, cells = len(self.agents), self.places
        efforts, periods = {}, len(forward.periods(self.motion, self.agents))
        for k in range(self.strength + 1, min(agents, self.state_budget.bit_length()) + 1):
            if comb(agents, k) <= min(params.MOST_SUBSETS, self.state_budget // cells**k):
                each = params.EFFORT_PER_SUBSET + perm(
                    cells, k
                ) * params.EFFORT_PER_JOINT_STATE * 2.0 ** (k - 3)
                efforts[k] = comb(agents, k) * each * periods
        if not efforts:
            return None
        # After pairs, go straight to the whole puzzle where that is hardly dearer.
        k = min(efforts)
        if k > 2 and agents in efforts and efforts[agents] < 2 * efforts[k] + 5:
            k = agents
        return k, max(efforts[k], params.LEAST_EFFORT_AT_K1 if k == 2 else params.LEAST_EFFORT)

    @cached_property
    def stuck(self) -> Sequence[int]:
        """The agents, if any, that a small search shows to have no plan. It needs strength 1."""
        return crowd.stuck(self.distances)

    @cached_property
    def assignments(self) -> Assignments:
        """Who can take which goal. It needs strength 1."""
        return Assignments(self.distances, self.memory_limit)

    def fits(self, horizon: int, most: float) -> bool:
        if not self.strength:
            return self.unpruned(horizon) * self.constraints_per_candidate <= most
        if self._subsets:
            return sum(map(len, self._visits(horizon))) * self.constraints_per_candidate <= most
        return len(self.fitting(self.agents, horizon, most)) == len(self.agents)

    def fitting(self, agents: Sequence[int], horizon: int, most: float) -> Sequence[int]:
        """As many of the first of these agents as fit in a model at K = 1."""
        most /= self.constraints_per_candidate
        windows = (self._window(agent, horizon) for agent in agents)
        sizes = (int((last + 1 - first).clip(0).sum()) for first, last in windows)
        return agents[: len(list(takewhile(lambda total: total <= most, accumulate(sizes))))]

    def candidates(self, horizon: int) -> Candidates:
        return self._counted(self._cells(horizon))

    def unpruned(self, horizon: int) -> int:
        return self.puzzle.positions(horizon) * (horizon + 1)

    def along(self, plan: Plan) -> Candidates:
        if self.puzzle.objective == MAKESPAN:
            return self._counted([[[cell] for cell in state] for state in plan])
        windows = [_window_along(path) for path in zip(*plan, strict=True)]
        return Candidates(len(plan) - 1, Relaxation(windows, cuts=()))

    def _counted(self, cells: AgentCandidates) -> Candidates:
        horizon, kept = len(cells) - 1, sum(len(each) for step in cells for each in step)
        return Candidates(horizon, cells, kept, self.unpruned(horizon))

    def _cells(self, horizon: int) -> AgentCandidates:
        """The cells that each agent may stand on at each step of this horizon."""
        if not self.strength:
            everywhere = product(range(self.puzzle.width), range(self.puzzle.height))
            floor = list(filter(self.puzzle.is_free, everywhere))
            return [[floor] * len(self.agents)] * (horizon + 1)
        return as_candidates(self.motion, self._visits(horizon), horizon)

    def _visits(self, horizon: int) -> list[Ints]:
        """Each agent's candidates, as visits in order."""
        if not self._latest or self._latest[0] != horizon:
            visits = [visits_between(*self._window(agent, horizon)) for agent in self.agents]
            # At an exact bound there is nothing to refute, and some of the plans will do.
            beam_only = self.exact and horizon == self.bound.value
            for members, subset in self._subsets.items():
                for agent, allowed in zip(members, subset.visits(horizon, beam_only), strict=True):
                    visits[agent] = visits[agent][allowed[visits[agent]]]
            self._latest = horizon, visits
        return self._latest[1]

    def _window(self, agent: int, horizon: int) -> tuple[Ints, Ints]:
        """For each cell, the first and the last step at which the agent has time to be there."""
        checkpoint()
        arrival = min(horizon, self.motion.deadlines[agent])
        detour = self.distances.detour(agent, arrival)
        first = self.distances.first_steps(agent, detour)
        last = arrival - self.distances.to_goal(agent, detour)
        last[(last == arrival) & (first <= arrival)] = horizon  # It may stay on a goal.
        return first, last

    def _search_agents(self) -> None:
        """Find each agent's distance, and make the longest the bound."""
        for agent in self.agents:
            if (distance := self.distances.distance(agent)) > self.motion.deadlines[agent]:
                raise NoPlanError(self.puzzle.why_unsolvable((agent,)), Proof.DISTANCE)
            if distance > self.bound.value:
                source = f"agent {self.puzzle.names[agent]} alone on the map"
                self.bound = Bound(distance, Proof.DISTANCE, source)

    def _search_assignments(self) -> None:
        if (steps := self.assignments.least_makespan) > self.bound.value:
            self.bound = Bound(steps, Proof.ASSIGNMENT, "the assignment that ends soonest")

    def _search_subsets(self) -> None:
        """Search the subsets of this strength that fit in memory, and raise the bound by them."""
        parts, self._subsets = self._subsets, {}
        space = JointSpace(self.motion, self.strength) if self.motion.suits(joint.HONOURS) else None
        if parts and self.strength == len(self.agents):
            whole = self._subset(self.agents, space)
            if whole.beam_search(self.bound.value, parts):
                self._subsets = {tuple(self.agents): whole}
                return
        del parts  # Their tables make room for the new ones.
        fitting = min(params.MOST_SUBSETS, self.state_budget // self.places**self.strength)
        for members in islice(
            _earliest_first(self.distances.longest_first(), self.strength), fitting
        ):
            if space:
                self._subsets[members] = self._subset(members, space)
            steps = self._fewest_steps(members)
            if steps is None:
                raise NoPlanError(
                    self.puzzle.why_unsolvable(self._culprits(members)), Proof.JOINT_SEARCH
                )
            if steps > self.bound.value:
                who = listed(self.puzzle.names[agent] for agent in members)
                self.bound = Bound(steps, Proof.JOINT_SEARCH, f"agents {who} searched jointly")

    def _subset(self, members: Sequence[int], space: JointSpace | None = None) -> JointSubset:
        space = space or JointSpace(self.motion, len(members))
        starts, goals = self.motion.starts[list(members)], self.motion.goals[list(members)]
        return JointSubset(space, starts, goals)

    def _fewest_steps(self, members: tuple[int, ...]) -> int | None:
        if not self.motion.suits(joint.HONOURS):
            return forward.fewest_steps(self.motion, members)
        return (self._subsets.get(members) or self._subset(members)).distance()

    def _culprits(self, members: tuple[int, ...]) -> tuple[int, ...]:
        """Shrink a subset that has no plan, until the proof needs each of its agents."""
        for agent in members:
            others = tuple(member for member in members if member != agent)
            if len(others) > 1 and self._fewest_steps(others) is None:
                members = others
        return members


def _window_along(path: Sequence[Cell]) -> Window:
    """A window that holds just this path, and counts the delay from the path's own arrival.

    So the agent can have no delay only if the model lets it follow the whole path.
    """
    arrival = max((t + 1 for t, cell in enumerate(path) if cell != path[-1]), default=0)
    return Window(arrival, len(path), [[cell] for cell in path], shortcuts={})


def _earliest_first(order: Sequence[int], size: int) -> Iterator[tuple[int, ...]]:
    """Every subset of this size, with all subsets of the first few agents before any others."""
    for last, agent in enumerate(order):
        for others in combinations(order[:last], size - 1):
            yield tuple(sorted((*others, agent)))
