"""Proves the least sum of costs by CP-SAT, with a form of independence detection.

Agents are taken to be independent until they keep conflicting, and then they are *linked*.
Conflicts are modelled only between linked agents, and each connected component of the links is
solved alone. Any choice of links gives a true bound, so what is decided here affects only the
speed.
"""

from collections import deque
from collections.abc import Generator, Iterator
from functools import cache, partial
from itertools import combinations

from cpsolve.core.grid import Plan
from cpsolve.core.limits import checkpoint
from cpsolve.core.words import count
from cpsolve.engine.checker import replay
from cpsolve.models import Pair
from cpsolve.puzzles.agents import checker, params
from cpsolve.puzzles.agents.paths.distances import Distances
from cpsolve.puzzles.agents.paths.negotiation import Negotiation
from cpsolve.puzzles.agents.paths.routes import Routes
from cpsolve.puzzles.agents.sum_of_costs.bounding import Bounding
from cpsolve.puzzles.agents.sum_of_costs.floor import Floor
from cpsolve.puzzles.agents.sum_of_costs.planning import mended
from cpsolve.puzzles.agents.sum_of_costs.windows import presence, where_may_conflict


class Linking:
    """The links between agents, and the loop that adds to them until a plan meets the bound."""

    def __init__(self, bounding: Bounding, distances: Distances, first_plan: Plan) -> None:
        self.bounding, self.sat, self.first_plan = bounding, bounding.sat, first_plan
        self.floor, self.state = bounding.floor, bounding.sat.state
        self.links: list[set[int]] = [set() for _ in self.floor.agents]
        self.routes = Routes(distances, max(self.floor.distances), self.sat.settings.memory_limit)
        """A path for each agent, which arrives within the delay of its latest solution."""
        self._other_work = self._work_at_mending = 0.0
        self._meetings = cache(partial(_meetings, self.floor))

    @property
    def work(self) -> float:
        """The work so far, with CP-SAT's effort counted in the same unit."""
        return self.routes.work + self._other_work + params.WORK_PER_EFFORT * self.sat.effort

    def run(self) -> Iterator[None]:
        """Search until the state is done, with a pause after each piece of work.

        Each round adds a link or a cut, or widens a slack.
        """
        while not self.state.is_done:
            if stubborn := (yield from self._negotiate()):
                self._mend()
                changed = yield from self._tighten(stubborn)
                changed = changed or (yield from self._tighten_at_solution())
                yield from self._solve_components_of(changed)
            else:
                self.sat.submit_plan(self.routes.plan(), required=True)

    def _negotiate(self) -> Generator[None, None, set[Pair]]:
        """Reroute agents within their delays, and return the pairs that kept conflicting, if any.

        It gives up once it has long made no progress.
        """
        routes, negotiation = self.routes, self._negotiation()
        routes.forget_tolls()
        negotiation.place(self.floor.agents)
        patience = params.WORK_PER_CANDIDATE * self.bounding.most_candidates
        recent = deque[set[Pair]](maxlen=params.RECENT_ROUNDS)
        fewest, rounds, due = len(routes.paths) ** 2, 0, 0
        while conflicts := routes.conflicts():
            self.state.report(f"{count(len(conflicts), 'pair')} of agents in conflict")
            recent.append(conflicts)
            if len(conflicts) < fewest:
                fewest, rounds, due = len(conflicts), 0, routes.work + patience
                best = conflicts
            elif (rounds := rounds + 1) >= params.IDLE_ROUNDS and routes.work > due:
                return best.union(*recent)
            negotiation.negotiate(sorted({agent for pair in conflicts for agent in pair}))
            yield
        return set()

    def _mend(self) -> None:
        """Now and then, make a plan of paths that still have some conflicts.

        Their delays are nearly the best, so it is often cheaper than any other search has found.
        """
        routes = self.routes
        if self.work > self._work_at_mending + params.WORK_BETWEEN_MENDINGS:
            self._work_at_mending = self.work
            work = routes.motion.pace * params.MENDING_WORK
            if plan := mended(routes.distances, routes.paths, work, routes.memory_limit):
                self.sat.submit_plan(plan, required=False)

    def _negotiation(self) -> Negotiation:
        """A negotiation in which each agent must keep to the delay of its latest solution."""
        negotiation = Negotiation(self.routes, params.WITHIN_DELAY)
        pairs = zip(self.floor.distances, self.bounding.delays, strict=True)
        negotiation.deadlines = [distance + delay for distance, delay in pairs]
        if self.routes.horizon < max(negotiation.deadlines):
            self.routes.set_horizon(max(negotiation.deadlines))
        return negotiation

    def _tighten(self, conflicts: set[Pair]) -> Generator[None, None, set[int]]:
        """Model these conflicts, and return the agents whose latest solution may no longer hold."""
        bounding, changed, prune = self.bounding, set(), self.bounding.sat.settings.prune
        planned = self._planned_delays()
        for one, other in sorted(conflicts):
            # A pair has no cuts if some plan has both on time, so its search would be wasted.
            is_worth_cutting = (prune is None or prune >= 2) and (planned[one] or planned[other])
            cut_off = is_worth_cutting and bounding.add_cuts(one, other)
            if cut_off or other not in self.links[one]:
                self._link(one, other)
                changed.add(one)
            self._other_work += params.WORK_PER_PAIR * self.floor.distances[one]
            yield
        dropped = {agent for pair in conflicts for agent in pair if bounding.dropped_out(agent)}
        for agent in dropped:
            bounding.widen(agent)
        return changed | dropped

    def _tighten_at_solution(self) -> Generator[None, None, set[int]]:
        """Go back to CP-SAT's own paths, and model their conflicts.

        This is needed when rerouting has left only conflicts that are modelled already.
        """
        self._place(list(self.floor.agents))
        return self._tighten(self.routes.conflicts())

    def _solve_components_of(self, agents: set[int]) -> Iterator[None]:
        """Solve each component that holds one of these agents, and give its agents new paths."""
        while agents and not self.state.is_done:
            component = self._component_of(min(agents))
            agents = agents.difference(component)
            self._link_likely_rivals(component)
            self._widen_to_the_plan(component)
            present = self.bounding.presences(component)
            rivals = {agent: [present[other] for other in self.links[agent]] for agent in component}
            risks = {a: where_may_conflict(self.floor, present[a], rivals[a]) for a in component}
            while not self.bounding.solve(risks, params.FIRST_EFFORT + 2 * self.sat.effort):
                yield
            self._place(component)
            yield

    def _place(self, agents: list[int]) -> None:
        """Give these agents the paths of their latest solution. The others find their own."""
        routes, negotiation = self.routes, self._negotiation()
        modelled = set(filter(self.bounding.has_path, agents))
        for agent in agents:
            if agent in modelled:
                routes.put(agent, self.bounding.path(agent, routes.random))
            elif self.bounding.dropped_out(agent):
                routes.lift(agent)
        negotiation.place(agents)
        for pair in sorted(routes.conflicts()):
            if pair[1] in self.links[pair[0]] and modelled.issuperset(pair):
                # The model lacks a rule, and the checker says which.
                replay(self.state.kind, self.floor.puzzle.subset(pair), routes.plan(pair))

    def _link(self, one: int, other: int) -> None:
        self.links[one].add(other)
        self.links[other].add(one)

    def _component_of(self, agent: int) -> list[int]:
        component = [agent]
        for member in component:
            component += self.links[member].difference(component)
        return sorted(component)

    def _link_likely_rivals(self, component: list[int]) -> None:
        """Link the pairs that are likely to conflict. It saves rounds, which each solve afresh."""
        delays = self.bounding.delays
        for one, other in combinations(component, 2):
            if self._meetings(one, delays[one], other, delays[other]) > params.LIKELY_MEETINGS:
                self._link(one, other)

    def _widen_to_the_plan(self, component: list[int]) -> None:
        """Model the delays of the best plan, if it is good. Such slacks are soon needed anyway."""
        slacks, planned = self.bounding.slacks, self._planned_delays()
        least_delay = self.state.bound.value - sum(self.floor.distances)
        if sum(planned) <= params.GOOD_PLAN * least_delay:
            for agent in component:
                slacks[agent] = max(slacks[agent], planned[agent])

    def _planned_delays(self) -> list[int]:
        """Each agent's delay in the best plan so far.

        The state has no plan if a user's model has forbidden them all, and then the first serves.
        """
        costs = checker.costs(self.floor.puzzle, self.state.plan or self.first_plan)
        return [cost - distance for cost, distance in zip(costs, self.floor.distances, strict=True)]


def _meetings(floor: Floor, one: int, delay: int, other: int, other_delay: int) -> float:
    """About how often two agents would share a cell on random paths with these delays."""
    checkpoint()
    steps = max(floor.distances[one] + delay, floor.distances[other] + other_delay)
    both = zip(
        presence(floor, one, delay, steps), presence(floor, other, other_delay, steps), strict=True
    )
    return sum(
        shared.bit_count() / (mine.bit_count() * theirs.bit_count())
        for mine, theirs in both
        if (shared := mine & theirs)
    )
