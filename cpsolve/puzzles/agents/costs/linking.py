"""The `groups` backend for the sum of costs: only agents that keep conflicting share a model.

Conflicts are modelled between *linked* agents, and each connected group of them is solved alone.
Any choice of links gives a true bound, so what is decided here affects only the speed.
"""

from functools import cache, partial
from itertools import combinations
from random import Random

from cpsolve.checker import replay
from cpsolve.limits import checkpoint
from cpsolve.models import Pair
from cpsolve.puzzles.agents.costs.bounding import Bounding
from cpsolve.puzzles.agents.costs.floor import Floor
from cpsolve.puzzles.agents.costs.repair import offer_repaired, place, reduce_conflicts
from cpsolve.puzzles.agents.costs.reservations import Reservations
from cpsolve.puzzles.agents.costs.windows import exposure, presence
from cpsolve.words import count

LIKELY_MEETINGS = 0.1  # Two of a group that meet this often by chance are linked in advance.
STEPS_PER_CANDIDATE = 0.3  # The dearer the next model, the longer rerouting is worth trying.


class Linking:
    def __init__(self, bounding: Bounding, table: Reservations, rng: Random) -> None:
        self.bounding, self.table, self.rng = bounding, table, rng
        self.floor, self.ledger = bounding.floor, bounding.sat.ledger
        self.links: list[set[int]] = [set() for _ in self.floor.agents]
        self._meetings = cache(partial(_meetings, self.floor))

    def run(self) -> None:
        """Close the ledger. Each round adds a link or a cut, or widens a slack."""
        ledger, table = self.ledger, self.table
        while not ledger.closed:
            ledger.report(f"{count(len(table.conflicts()), 'pair')} of agents in conflict")
            patience = STEPS_PER_CANDIDATE * self.bounding.most_candidates
            stubborn = reduce_conflicts(table, self.bounding.delays, patience, self.rng)
            offer_repaired(ledger, table, self.rng)
            if not ledger.closed:
                self._solve_groups_of(self._tighten(stubborn) or self._tighten_at_solution())

    def _tighten(self, conflicts: set[Pair]) -> set[int]:
        """Model these conflicts. Returns agents whose last solution may no longer hold."""
        bounding, changed, prune = self.bounding, set(), self.bounding.sat.settings.prune
        for one, other in sorted(conflicts):
            cut_off = (prune is None or prune >= 2) and bounding.add_cuts(one, other)
            if cut_off or other not in self.links[one]:
                self._link(one, other)
                changed.add(one)
        dropped = {agent for pair in conflicts for agent in pair if bounding.dropped_out(agent)}
        for agent in dropped:
            bounding.widen(agent)
        return changed | dropped

    def _tighten_at_solution(self) -> set[int]:
        """Rerouting has left only conflicts that are modelled, so go back to CP-SAT's paths."""
        self._place(list(self.floor.agents))
        return self._tighten(self.table.conflicts())

    def _solve_groups_of(self, agents: set[int]) -> None:
        while agents and not self.ledger.closed:
            group = self._group_of(min(agents))
            agents = agents.difference(group)
            self._link_likely_rivals(group)
            present = self.bounding.presences(group)
            rivals = {agent: [present[other] for other in self.links[agent]] for agent in group}
            self.bounding.solve({a: exposure(self.floor, present[a], rivals[a]) for a in group})
            self._place(group)

    def _place(self, agents: list[int]) -> None:
        bounding, puzzle = self.bounding, self.floor.puzzle
        modelled = {agent for agent in agents if not bounding.dropped_out(agent)}
        order = sorted(agents, key=lambda agent: agent not in modelled)
        place(self.table, {agent: bounding.allowed(agent) for agent in order}, self.rng)
        for pair in sorted(self.table.conflicts()):
            if pair[1] in self.links[pair[0]] and modelled.issuperset(pair):
                # The model lacks a rule, and the checker says which.
                replay(self.ledger.kind, puzzle.subset(pair), self.table.plan(pair))

    def _link(self, one: int, other: int) -> None:
        self.links[one].add(other)
        self.links[other].add(one)

    def _group_of(self, agent: int) -> list[int]:
        group = [agent]
        for member in group:
            group += self.links[member].difference(group)
        return sorted(group)

    def _link_likely_rivals(self, group: list[int]) -> None:
        """This saves rounds, each of which solves the group afresh."""
        delays = self.bounding.delays
        for one, other in combinations(group, 2):
            if self._meetings(one, delays[one], other, delays[other]) > LIKELY_MEETINGS:
                self._link(one, other)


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
