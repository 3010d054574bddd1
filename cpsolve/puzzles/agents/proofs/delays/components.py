"""Proves the least sum of costs by CP-SAT, with a form of independence detection.

Agents are taken to be independent until they keep conflicting, and then they are *linked*.
Conflicts are modelled only between linked agents, and each connected component of the links is
solved alone. Any choice of links gives a true bound, so what is decided here affects only the
speed.
"""

from collections import deque
from collections.abc import Generator, Iterator

from cpsolve.core.errors import LimitError
from cpsolve.core.words import count
from cpsolve.engine.checker import replay
from cpsolve.models import Pair
from cpsolve.puzzles.agents import checker
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.proofs.delays.bounding import Bounding
from cpsolve.puzzles.agents.proofs.delays.windows import where_may_conflict
from cpsolve.puzzles.agents.routing.negotiation import Negotiation
from cpsolve.puzzles.agents.routing.router import Costs
from cpsolve.puzzles.agents.routing.routes import Routes

WITHIN_DELAY = Costs(step=0, move=0, claim=1000, noise=15, greed=0)
"""Within the delay that CP-SAT has given an agent, all its paths are equally good."""
EFFORT_PER_CANDIDATE = 5e-6
"""Rerouting goes on with this effort for each candidate of the largest model so far, because the
slower the next model will be, the more it is worth avoiding."""
IDLE_ROUNDS = 6
"""Rerouting is given at least this many rounds without progress, since it works by chance."""
RECENT_ROUNDS = 12
"""The pairs that conflicted in this many of the last rounds get linked, and not just the latest."""
GOOD_PLAN = 1.5
"""A plan is a guide to the slacks once its total delay is at most this many times the bound's."""
EFFORT_PER_CUT_STEP = 2e-5
"""Finding a pair's cuts takes this effort for each step of a distance."""


def solve_by_components(search: Search) -> Turns:
    try:
        linking = Linking(search)
        for _ in linking.run():
            search.notes.cp_sat_bound = linking.bounding.value
            yield linking.routes.effort + linking.cutting_effort + search.sat.effort
    except LimitError as error:  # The map or a model is too large, but other methods may go on.
        search.notes.limit = str(error)


class Linking:
    """The links between agents, and the loop that adds to them until a plan meets the bound."""

    def __init__(self, search: Search) -> None:
        self.search, self.state = search, search.state
        self.bounding = Bounding(search.distances, search.sat)
        self.floor, memory = self.bounding.floor, search.settings.memory_limit
        self.links: list[set[int]] = [set() for _ in self.floor.agents]
        self.routes = Routes(search.distances, max(self.floor.distances), memory)
        """A path for each agent, which arrives within the delay of its latest solution."""
        self.cutting_effort = 0.0

    def run(self) -> Iterator[None]:
        """Search until the state is done, with a pause after each piece of work.

        Each round adds a link or a cut, or widens a slack.
        """
        while not self.state.is_done:
            if stubborn := (yield from self._negotiate()):
                changed = yield from self._tighten(stubborn)
                changed = changed or (yield from self._tighten_at_solution())
                yield from self._solve_components_of(changed)
            else:
                self.search.submit(self.routes.plan(), required=True)

    def _negotiate(self) -> Generator[None, None, set[Pair]]:
        """Reroute agents within their delays, and return the pairs that kept conflicting, if any.

        It gives up once it has long made no progress.
        """
        routes, negotiation = self.routes, self._negotiation()
        routes.forget_tolls()
        negotiation.place(self.floor.agents)
        patience = EFFORT_PER_CANDIDATE * self.bounding.most_candidates
        recent = deque[set[Pair]](maxlen=RECENT_ROUNDS)
        fewest, rounds, due = len(routes.paths) ** 2, 0, 0.0
        while conflicts := routes.conflicts():
            self.state.report(f"{count(len(conflicts), 'pair')} of agents in conflict")
            recent.append(conflicts)
            if len(conflicts) < fewest:
                fewest, rounds, due = len(conflicts), 0, routes.effort + patience
                best = conflicts
            elif (rounds := rounds + 1) >= IDLE_ROUNDS and routes.effort > due:
                return best.union(*recent)
            negotiation.negotiate(sorted({agent for pair in conflicts for agent in pair}))
            yield
        return set()

    def _negotiation(self) -> Negotiation:
        """A negotiation in which each agent must keep to the delay of its latest solution."""
        negotiation = Negotiation(self.routes, WITHIN_DELAY)
        pairs = zip(self.floor.distances, self.bounding.delays, strict=True)
        negotiation.deadlines = [distance + delay for distance, delay in pairs]
        if self.routes.horizon < max(negotiation.deadlines):
            self.routes.set_horizon(max(negotiation.deadlines))
        return negotiation

    def _tighten(self, conflicts: set[Pair]) -> Generator[None, None, set[int]]:
        """Model these conflicts, and return the agents whose latest solution may no longer hold."""
        bounding, changed, prune = self.bounding, set(), self.search.settings.prune
        planned = self._planned_delays()
        for one, other in sorted(conflicts):
            # A pair has no cuts if some plan has both on time, so its search would be wasted.
            is_worth_cutting = (prune is None or prune >= 2) and (planned[one] or planned[other])
            cut_off = is_worth_cutting and bounding.add_cuts(one, other)
            if cut_off or other not in self.links[one]:
                self.links[one].add(other)
                self.links[other].add(one)
                changed.add(one)
            self.cutting_effort += EFFORT_PER_CUT_STEP * self.floor.distances[one]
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
            self._widen_to_the_plan(component)
            present = self.bounding.presences(component)
            rivals = {agent: [present[other] for other in self.links[agent]] for agent in component}
            risks = {a: where_may_conflict(self.floor, present[a], rivals[a]) for a in component}
            while not self.bounding.solve(risks, self.search.allowance):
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

    def _component_of(self, agent: int) -> list[int]:
        component = [agent]
        for member in component:
            component += self.links[member].difference(component)
        return sorted(component)

    def _widen_to_the_plan(self, component: list[int]) -> None:
        """Model the delays of the best plan, if it is good. Such slacks are soon needed anyway."""
        slacks, planned = self.bounding.slacks, self._planned_delays()
        least_delay = self.state.bound.value - sum(self.floor.distances)
        if sum(planned) <= GOOD_PLAN * least_delay:
            for agent in component:
                slacks[agent] = max(slacks[agent], planned[agent])

    def _planned_delays(self) -> list[int]:
        """Each agent's delay in the best plan so far."""
        assert self.search.plan
        costs = checker.costs(self.floor.puzzle, self.search.plan)
        return [cost - distance for cost, distance in zip(costs, self.floor.distances, strict=True)]
