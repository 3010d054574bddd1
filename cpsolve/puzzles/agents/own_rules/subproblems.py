"""Subproblems, each of which is the Boolean model for some of the agents, its *members*.

Any rule of the user's is added, and the members' sum of costs may be minimised. A rule also needs
literals for the other agents, and a subproblem says where those come from.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from cpsolve.core.errors import InputError
from cpsolve.core.grid import Cell, Plan, in_steps
from cpsolve.core.variant import MAKESPAN
from cpsolve.core.words import listed
from cpsolve.engine.parameters import FOR_A_HORIZON, FOR_THE_LEAST_DELAY
from cpsolve.engine.sat import EFFORT_PER_CONSTRAINT, Export, Sat
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import Attempt, Feasibility, SearchState
from cpsolve.puzzles.agents.graph.candidates import Column, as_candidates
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.own_rules.candidates import Path, Windows, paths_of
from cpsolve.puzzles.agents.own_rules.costs import late_steps, limit_delays, needless_moves
from cpsolve.puzzles.agents.own_rules.literals import (
    At,
    FreeLiterals,
    LazyLiterals,
    Places,
    TooManyLiterals,
)
from cpsolve.puzzles.agents.own_rules.puzzle import own_rules_of, plain_of
from cpsolve.puzzles.agents.own_rules.rule import FINAL_WAITS
from cpsolve.puzzles.agents.own_rules.ties import Group, Ties

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

# A rule that reads every literal adds about this many constraints for each.
CONSTRAINTS_PER_FREE_LITERAL = 4
STEPS_PER_COLLISION = 4  # What it is worth to keep off another agent's path.
LARGEST_GROUP = 6  # More agents than this are hardly easier alone than the whole puzzle is.
SHARE_OF_THE_MEMORY = 0.25  # For the cheapest paths. An impossible rule widens them up to here.


@dataclass(frozen=True, kw_only=True)
class Subproblem:
    """Whether the members have paths among their candidates that keep the rule."""

    columns: Mapping[int, Column]
    """Each member's candidates."""
    scope: str
    """The words for it in the log."""
    others: Sequence[Path] | None = None
    """The paths on which the rule sees the other agents. By default their literals are free."""
    only_their_part: bool = False
    """Whether to drop the rule's constraints on the other agents, whose paths may break them."""
    waits: int = 0
    """The steps of waiting that the rule sees after the horizon."""
    priced: Sequence[int] = ()
    """The members whose sum of costs is to be minimised."""
    excess: int | None = None
    """If given, that sum is not minimised, but may pass their distances by at most this."""
    avoided: Sequence[Path] = ()
    """Paths that those should keep off where they cheaply can."""
    tidy: bool = False
    """Whether to minimise the moves that lead those no nearer to a goal, too."""
    least_costs: Sequence[tuple[Sequence[int], int]] = ()
    """Known bounds on the sums of costs of some groups of them."""
    from_below: bool = False
    """Whether to raise the bound until it is met, as suits a proof, or to improve on solutions."""
    effort: float = math.inf


@dataclass(frozen=True)
class Solution:
    """What CP-SAT found. With neither paths nor an infinite `least`, it ran out of effort."""

    paths: dict[int, Path]
    least: float = 0
    """A bound on what was minimised, among the candidates. It is infinite if they hold no paths."""

    @property
    def is_infeasible(self) -> bool:
        return math.isinf(self.least)


class Subproblems:
    """Builds and solves those models. They are of the makespan, whatever the objective is."""

    def __init__(self, state: SearchState, settings: Settings, distances: Distances) -> None:
        self.puzzle, self.rules = plain_of(state.puzzle), own_rules_of(state.puzzle)
        self.distances, self.agents = distances, distances.motion.agents
        self.windows = Windows(distances)
        is_makespan = self.puzzle.objective == MAKESPAN
        model = settings.model if is_makespan else "boolean"
        self.sat = Sat(state, replace(settings, model=model), objective=MAKESPAN)
        self.waits = FINAL_WAITS if self.rules and not is_makespan else 0
        """The steps of waiting that may end a plan at no cost."""

    def solve(
        self, subproblem: Subproblem, on_bound: Callable[[float], None] | None = None
    ) -> Solution:
        """Solve one model, unless it is too large. `on_bound` is told `least` even at a limit."""
        members = sorted(subproblem.columns)
        candidates = as_candidates(self.distances.motion, [subproblem.columns[a] for a in members])
        everyone = len(members) == len(self.puzzle.names)
        puzzle = self.puzzle if everyone else self.puzzle.subset(members)
        encoding, attempt = self.sat.build(puzzle, candidates, subproblem.scope)
        model, began = encoding.model, time.perf_counter()
        at = [
            dict(zip(members, now, strict=True)) for now in self.sat.load_model().literals(encoding)
        ]
        try:
            added = self._add_rules(model, at, subproblem)
        except TooManyLiterals:
            return Solution({})
        ready = dict(zip(members, zip(*encoding.ready or (), strict=True), strict=False))
        added["costs"] = self._add_objective(model, at, ready, subproblem)
        attempt = _grown(attempt, model, added, time.perf_counter() - began)

        parameters = FOR_THE_LEAST_DELAY if subproblem.from_below else FOR_A_HORIZON
        solver, attempt = self.sat.solve(model, attempt, parameters, subproblem.effort, on_bound)
        least = solver.best_objective_bound if subproblem.priced else 0
        solution = Solution(
            {}, math.inf if attempt.feasibility is Feasibility.INFEASIBLE else least
        )
        if attempt.feasibility is Feasibility.FEASIBLE:
            plan = self.sat.load_model().decode(encoding, solver)
            solution = Solution(dict(zip(members, paths_of(plan), strict=True)), least)
        self.sat.finish(model, attempt)
        return solution

    def cheapest(self, agents: Group, subproblem: Subproblem, slacks: Iterable[int]) -> Solution:
        """The agents' cheapest paths within the first of these slacks that allows any.

        The subproblem's other members keep their candidates.
        """
        for slack in slacks:
            arrivals = {agent: self.distances.distance(agent) + slack for agent in agents}
            horizon = max(len(subproblem.columns[agents[0]]) - 1, *arrivals.values())
            most = self.sat.largest_model * SHARE_OF_THE_MEMORY - horizon * len(self.agents)
            if not (columns := self.windows.columns(arrivals, horizon, most)):
                break
            columns = {**subproblem.columns, **columns}
            solution = self.solve(replace(subproblem, columns=columns, priced=agents))
            if not solution.is_infeasible:
                return solution
        return Solution({})

    def plan_of(self, solution: Solution) -> Plan:
        """The plan of all the agents' paths, with the final waits that the rule has seen."""
        plan = in_steps(list(solution.paths.values()))
        return plan + plan[-1:] * self.waits

    def who(self, agents: Sequence[int]) -> str:
        """These agents, for the log."""
        names = [self.puzzle.names[agent] for agent in agents]
        return f"agent {names[0]}" if len(names) == 1 else f"agents {listed(names)}"

    def runs_on_no_cells(self, horizon: int) -> bool:
        """Whether the rules run without an error if no agent has any candidate."""
        from ortools.sat.python.cp_model import CpModel

        try:
            for rule in self.rules:
                rule.add(CpModel(), [[{}] * len(self.puzzle.names)] * (horizon + 1))
        except InputError:
            return False
        return True

    def likely_groups(self, paths: Sequence[Path]) -> list[Group]:
        """The groups that the rule seems to make, if it is shown little more than these paths."""
        is_free = self.puzzle.is_free
        return self._groups(
            len(paths[0]) - 1, lambda free, t, a: free.places(t, a, [_on(paths[a], t)], is_free)
        )

    def groups(self, arrivals: Sequence[int]) -> list[Group]:
        """The groups that the rule makes, among all plans in which the agents arrive in time."""
        return self._groups(max(arrivals), lambda free, t, a: self._within(free, t, a, arrivals[a]))

    def _groups(
        self, horizon: int, places: Callable[[FreeLiterals, int, int], Places]
    ) -> list[Group]:
        """The groups of the agents whose literals the rule reads. It may read too many."""
        from ortools.sat.python.cp_model import CpModel

        self.sat.state.report("reading the rule")
        model = CpModel()
        free = self._free_literals(model)
        at = [[places(free, t, a) for a in self.agents] for t in range(horizon + 1)]
        for rule in self.rules:
            rule.add(model, at + at[-1:] * self.waits)
        return Ties(model, {index: agent for index, (_, agent) in free.owners.items()}).groups()

    def _free_literals(self, model: "CpModel") -> FreeLiterals:
        return FreeLiterals(model, self.sat.largest_model / CONSTRAINTS_PER_FREE_LITERAL)

    def _within(self, free: FreeLiterals, t: int, agent: int, arrival: int) -> Places:
        """Free literals for the agent's window at one step."""
        steps = self.windows.steps(agent, arrival)
        return free.places(t, agent, steps, lambda cell: t in steps.get(cell, ()))

    def _add_rules(
        self, model: "CpModel", at: list[dict[int, Places]], subproblem: Subproblem
    ) -> dict[str, int]:
        """Add each rule, and count its constraints."""
        first, horizon = len(model.proto.constraints), len(at) - 1
        free, true = self._free_literals(model), model.new_constant(1)
        owners: dict[int, int] = {}
        if subproblem.only_their_part:
            at = self._owning_every_cell(model, at, owners)

        def outsider(t: int, agent: int) -> Places:
            if subproblem.others:
                path = subproblem.others[agent]
                return {_on(path, t): true} if path else {}
            return self._within(free, t, agent, horizon)

        steps: At = [
            [now[agent] if agent in now else outsider(t, agent) for agent in self.agents]
            for t, now in enumerate(at)
        ]
        added = dict.fromkeys((rule.name for rule in self.rules), 0)
        for rule in self.rules:
            before = len(model.proto.constraints)
            rule.add(model, [*steps, *[steps[-1]] * subproblem.waits])
            added[rule.name] += len(model.proto.constraints) - before
        if subproblem.only_their_part:
            Ties(model, owners, first).keep_only(subproblem.columns)
        if added and (error := model.validate()):
            raise InputError(listed(added), None, f"CP-SAT rejects it: {error}".splitlines()[0])
        return added

    def _owning_every_cell(
        self, model: "CpModel", at: list[dict[int, Places]], owners: dict[int, int]
    ) -> list[dict[int, Places]]:
        """Give each member a false literal of its own for the cells that are no candidates.

        A constraint that asks for such a cell is then known to be that member's. This fills in
        `owners`.
        """
        nowhere = {agent: model.new_int_var(0, 0, "") for agent in at[0]}
        owners.update({literal.index: agent for agent, literal in nowhere.items()})

        def owned(agent: int, places: Places) -> Places:
            owners.update({literal.index: agent for literal in places.values()})
            literal = partial(_literal_or, places, nowhere[agent])
            return LazyLiterals(places.keys, self.puzzle.is_free, literal)

        return [{agent: owned(agent, places) for agent, places in now.items()} for now in at]

    def _add_objective(
        self,
        model: "CpModel",
        at: list[dict[int, Places]],
        ready: Mapping[int, Sequence[Sequence["IntVar"]]],
        subproblem: Subproblem,
    ) -> int:
        """Minimise the priced members' costs. Return how many constraints that took."""
        before, lates, penalties = len(model.proto.constraints), {}, list[Any]()
        # A cell that another has just left counts too, since entering it may be a swap.
        steps = ((max(t - 1, 0), t) for t in range(len(at)))
        taken = [{_on(path, t) for path in subproblem.avoided for t in both} for both in steps]
        for agent in subproblem.priced:
            walk, left = [now[agent] for now in at], self.windows.left(agent)
            distance = self.distances.distance(agent)
            goals, conditions = self.puzzle.allowed_goals[agent], ready.get(agent, [()] * len(at))
            lates[agent] = late_steps(model, walk[distance:], conditions[distance:], goals)
            penalties += needless_moves(model, walk, left) if subproblem.tidy else []
            for t, now in enumerate(walk):
                penalties += [STEPS_PER_COLLISION * now[c] for c in now if c in taken[t]]
        costs = {a: self.distances.distance(a) + sum(late) for a, late in lates.items()}
        for group, least in subproblem.least_costs:
            model.add(sum(costs[agent] for agent in group) >= least)
        if subproblem.excess is not None:
            model.name = f"This states that some plan has a {subproblem.scope}."
            limit_delays(model, list(lates.values()), subproblem.excess)
        elif costs:
            model.minimize(sum(costs.values()) + sum(penalties))
        return len(model.proto.constraints) - before


def attempt_below(cost: int, export: Export | None, state: SearchState, settings: Settings) -> None:
    """Give CP-SAT the model of all the plans that cost less than this, if it fits in memory."""
    distances = Distances(Motion(state.puzzle), settings.memory_limit // 4)
    own, excess = Subproblems(state, settings, distances), cost - 1 - distances.total()
    own.sat.export = export
    # No agent arrives before its distance, so none can be later than that by more than the excess.
    arrivals = {agent: max(0, distances.distance(agent) + excess) for agent in own.agents}
    horizon, scope = max(arrivals.values()), f"sum of costs below {cost}"
    most = own.sat.largest_model - len(arrivals) * horizon * max(1, excess)  # For the counter.
    if most > 0 and (columns := own.windows.columns(arrivals, horizon, most)):
        whole = Subproblem(columns=columns, scope=scope, waits=own.waits, priced=own.agents)
        own.solve(replace(whole, excess=excess))


def doubling(most: float) -> Iterator[int]:
    """0, 1, 2, 4, 8 and so on, and lastly `most`."""
    number = 0
    while number < most:
        yield number
        number = max(1, 2 * number)
    yield int(most)


def _grown(attempt: Attempt, model: "CpModel", added: dict[str, int], seconds: float) -> Attempt:
    """The attempt, with the size of the model after these additions."""
    return replace(
        attempt,
        variables=len(model.proto.variables),
        constraints=attempt.constraints | {name: n for name, n in added.items() if n},
        build_seconds=attempt.build_seconds + seconds,
        effort=len(model.proto.constraints) * EFFORT_PER_CONSTRAINT,
    )


def _literal_or(places: Places, default: "IntVar", cell: Cell) -> "IntVar":
    return places.get(cell, default)


def _on(path: Path, t: int) -> Cell:
    return path[min(t, len(path) - 1)]
