"""The search under a user's rule. The rule only removes plans, and the rest follows from that.

1. The puzzle is solved without the rule. Its bounds and its proofs that there is no plan still
   hold, and its plan is a hint.
2. `planning.py` looks for a plan near that hint.
3. The agents that the rule links are searched alone, which gives a bound for each group.
4. If a gap is left, CP-SAT gets all the agents, with candidates that hold every cheaper plan.

`--backend cp` leaves out steps 2 and 3, as does the default on a small puzzle.
"""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from cpsolve.core.errors import InputError, LimitError
from cpsolve.core.grid import Plan, in_steps
from cpsolve.core.result import Proof
from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.horizon import solve_whole
from cpsolve.engine.pruning import Bound, NoPlanError
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import AT_A_PROOF, AT_ANY_PLAN, Attempt, SearchState, StopCondition
from cpsolve.puzzles.agents import AGENTS, strategy
from cpsolve.puzzles.agents.own_rules.candidates import Path, arrival_of, paths_of
from cpsolve.puzzles.agents.own_rules.links import Group
from cpsolve.puzzles.agents.own_rules.literals import TooManyLiterals
from cpsolve.puzzles.agents.own_rules.planning import (
    EFFORT,
    LARGEST_GROUP,
    Planner,
    doubling,
    plan_of,
    who,
)
from cpsolve.puzzles.agents.own_rules.puzzle import RuledAgents
from cpsolve.puzzles.agents.own_rules.questions import Question, Questions

SMALL_PUZZLE_POSITIONS = 200  # Agents times cells. Up to here the whole model is built at once.
# A proof without the rule may never come, so a plan that is nearly as good serves as a hint first.
NEARLY_PROVEN = StopCondition(gap=Fraction(5, 100))


def solve(state: SearchState, settings: Settings) -> None:
    """Search until the state is done. This may raise `NoPlanError` or `LimitError`."""
    puzzle: RuledAgents = state.puzzle
    if settings.model and puzzle.objective != MAKESPAN:
        cause = (
            "cannot be chosen under --objective sum-of-costs with --rule, which has its own model"
        )
        raise InputError(str(settings.model), None, cause)
    is_small = puzzle.positions(0) <= SMALL_PUZZLE_POSITIONS
    state.backend = settings.backend or ("cp" if is_small else "groups")
    try:
        with suppress(_Done):
            _RuleSearch(state, settings).run()
    finally:
        _remark_on_idle_rules(state)


def _remark_on_idle_rules(state: SearchState) -> None:
    """Have the result name each rule that has done nothing so far, which is most likely a slip."""
    remarks = (rule.why_idle(bool(state.plan)) for rule in state.puzzle.own_rules)
    state.remark = "; ".join(filter(None, remarks)) or None


class _Done(Exception):
    """The state is done, which ends the search from within any of its steps."""


class _RuleSearch:
    """One run of the steps above."""

    def __init__(self, state: SearchState, settings: Settings) -> None:
        self.state, self.settings = state, settings
        self.puzzle: RuledAgents = state.puzzle
        self.questions = Questions(state, settings)
        self.windows = self.questions.windows
        self.plain = SearchState(AGENTS, self.puzzle.plain, on_better=self._take_plain_bound)
        self.planner: Planner | None = None
        self.least_costs: dict[Group, int] = {}
        """Bounds on the costs of disjoint groups. They hold in every plan that beats the best."""

    def run(self) -> None:
        state = self.state
        state.use_strength(0 if self.settings.prune == 0 else 1)
        for rule in self.puzzle.own_rules:
            rule.load()  # A fault in a file is reported even if the puzzle has no plan anyway.
        if state.backend == "cp":
            self._solve_plain(self.plain, AT_A_PROOF)
            assert self.plain.plan
            self._keeps_the_rules(self.plain.plan)  # This may show a fault in a rule.
        elif self.puzzle.objective == MAKESPAN:
            self._plan_near_plain(AT_ANY_PLAN)
            self._plan_near_plain(AT_A_PROOF)
        else:
            self._plan_near_plain(AT_ANY_PLAN)
            self._plan_near_plain(NEARLY_PROVEN)
            unread = self._bound_the_groups()
            self._plan_near_plain(AT_A_PROOF)
            self._bound_the_unread(unread)
        if self.puzzle.objective == MAKESPAN:
            self._minimise_makespan()
        else:
            self._minimise_sum_of_costs()

    def _keeps_the_rules(self, plan: Plan) -> bool:
        faults = [rule.fault(plan) for rule in self.puzzle.own_rules]
        _remark_on_idle_rules(self.state)
        return not any(faults)

    def _minimise_makespan(self) -> None:
        """Grow the horizon. Once it passes every deadline, try to prove that there is no plan."""
        state, stop, deadline = self.state, self.state.stop, self.puzzle.last_deadline()
        if deadline is not None and deadline < stop.bound and not state.plan:
            state.stop = replace(stop, bound=deadline)
            try:
                return solve_whole(state, self.settings)
            except LimitError:
                if not deadline < state.bound.value <= stop.bound:
                    raise
            finally:
                state.stop = stop
            self._refute_by_the_deadlines(deadline)
        solve_whole(state, self.settings)

    def _refute_by_the_deadlines(self, last: int) -> None:
        """Raise `NoPlanError` if no paths that end by this step keep the rule after any wait."""
        columns = {agent: self.windows.window(agent, last, last) for agent in self.windows.agents}
        question = Question(columns=columns, scope="with any final waits", however_long=True)
        if self.questions.ask(question).is_infeasible:
            raise NoPlanError(self.puzzle.why_too_late(self.windows.agents), Proof.CP_SAT)

    def _raise_bound(self, value: float, proof: Proof, source: str) -> None:
        """Record a bound that holds for the plans that cost less than the best one."""
        state = self.state
        value = value if state.cost is None else min(value, state.cost)
        if value > state.bound.value:
            state.raise_bound(Bound(int(value), proof, source))
        self._stop_if_done()

    def _stop_if_done(self) -> None:
        if self.state.is_done:
            raise _Done

    def _take_plain_bound(self, plain: SearchState) -> None:
        source = f"{plain.bound.source}, without the rule"
        if plain.bound.value > self.state.bound.value:
            self.state.raise_bound(replace(plain.bound, source=source))
        self._stop_if_done()

    def _solve_plain(self, plain: SearchState, stop: StopCondition) -> None:
        """Go on with a search that ignores the rule."""

        def log(entry: Bound | Attempt) -> None:
            if isinstance(entry, Attempt):
                self.state.count_work(1, entry.conflicts)
                self.state.log(replace(entry, scope=f"{entry.scope}, without the rule"))

        plain.stop, plain.on_entry = stop, log
        plain.on_progress = lambda now: self.state.report(f"{now.activity}, without the rule")
        if not plain.is_done:
            backend = "cp" if self.settings.backend == "cp" else None
            strategy.solve(plain, replace(self.settings, model=None, backend=backend))

    def _plan_near_plain(self, stop: StopCondition) -> None:
        """Get a plan without the rule that meets this condition, and look for one near it."""
        state, plain, before = self.state, self.plain, self.plain.cost
        if self.puzzle.objective == MAKESPAN and before is not None and before <= state.bound.value:
            return  # A shorter plan would neither raise the bound nor be a better hint.
        self._solve_plain(plain, stop)
        assert plain.plan
        if plain.cost == before:
            return
        # Tidy paths leave more room, and tidying under the rule is far slower.
        assert AGENTS.tidy
        *_, plan = plain.plan, *AGENTS.tidy(plain.puzzle, plain.plan, self.settings.memory_limit)
        for each in (plan, plain.plan):
            if self._keeps_the_rules(each):
                self.questions.submit_plan(each, required=False)
                return self._stop_if_done()

        hint = paths_of(plan)
        self.planner = self.planner or Planner(self.questions, self._likely_groups(hint))
        guide = self.planner.guide(hint)
        self.planner.follow(guide, hint)
        self._stop_if_done()
        if self.puzzle.objective == MAKESPAN:
            quicker = list(guide)
            self._bound_the_makespan(self.planner, quicker)
            if quicker != guide:
                self.planner.follow(quicker, hint)
                self._stop_if_done()

    def _likely_groups(self, hint: list[Path]) -> list[Group]:
        try:
            return self.questions.likely_groups(hint)
        except TooManyLiterals:
            return [tuple(self.windows.agents)]

    def _bound_the_makespan(self, planner: Planner, guide: list[Path]) -> None:
        """Show that the slowest group of a guide cannot be quicker, or give it quicker paths.

        The other agents' literals are free, so this holds even if the rule links them after all.
        """
        while groups := [group for group, paths in planner.rerouted.items() if paths]:
            steps, group = max((max(arrival_of(guide[a]) for a in g), g) for g in groups)
            if steps <= self.state.target:
                return
            scope = f"{who(self.questions, group)} alone"
            columns = {agent: self.windows.window(agent, steps - 1, steps - 1) for agent in group}
            answer = self.questions.ask(Question(columns=columns, scope=scope, effort=5 * EFFORT))
            if answer.is_infeasible:
                source = f"horizon {steps - 1} is infeasible ({scope})"
                self._raise_bound(steps, Proof.CP_SAT, source)
            if not answer.paths:
                return
            planner.rerouted[group] = answer.paths
            for agent, path in answer.paths.items():
                guide[agent] = path

    def _bound_the_groups(self) -> Group:
        """Bound each small group's costs, and return the agents that the rule does not read.

        Only plans that cost no more than the best one matter, which limits the windows. Among
        those the groups are independent. So a group may be searched while the rule sees all the
        other agents on their paths in the best plan.
        """
        state, windows = self.state, self.windows
        if state.plan is None or state.cost is None:
            return ()
        spare = state.cost - sum(map(windows.distance, windows.agents))
        arrivals = [windows.distance(agent) + spare for agent in windows.agents]
        try:
            groups = self.questions.groups(arrivals)
        except TooManyLiterals:
            return ()
        best = paths_of(state.plan)
        for group in groups:
            if len(group) <= LARGEST_GROUP:
                self._bound_a_group(group, best, max(arrivals))
        return tuple(sorted(set(windows.agents).difference(*groups)))

    def _bound_a_group(self, group: Group, best: list[Path], horizon: int) -> None:
        """Find the least that a group can cost alone, by asking for less than it costs now."""
        windows, scope = self.windows, f"{who(self.questions, group)} alone"
        cost = sum(arrival_of(best[agent]) for agent in group)
        slack = cost - 1 - sum(map(windows.distance, group))
        arrivals = {agent: windows.distance(agent) + slack for agent in group}
        size = sum(windows.size(agent, arrival, horizon) for agent, arrival in arrivals.items())
        if slack < 0 or size > self.questions.largest_model:
            return
        question = Question(
            columns={a: windows.window(a, arrival, horizon) for a, arrival in arrivals.items()},
            scope=scope,
            others=best,
            waits=self.questions.waits,
            priced=group,
            from_below=True,
            effort=5 * EFFORT,
        )
        self._record(group, int(min(cost, self.questions.ask(question).least)), Proof.CP_SAT)

    def _bound_the_unread(self, agents: Group) -> None:
        """Bound the costs of the agents that the rule does not read, by solving them without it."""
        if len(agents) > 1 and self.least_costs:
            alone = SearchState(AGENTS, self.puzzle.plain.subset(agents))
            self._solve_plain(alone, AT_A_PROOF)
            self._record(agents, alone.bound.value, Proof.CP_SAT)

    def _record(self, group: Group, least: int, proof: Proof) -> None:
        if least > sum(map(self.windows.distance, group)):
            self.least_costs[group] = least
            self._raise_bound(self._least_total(), proof, "the sum of the groups' costs alone")

    def _delay_of(self, group: Group) -> int:
        """The delay that a group is known to have."""
        return self.least_costs[group] - sum(map(self.windows.distance, group))

    def _least_total(self) -> int:
        distances = sum(map(self.windows.distance, self.windows.agents))
        return distances + sum(map(self._delay_of, self.least_costs))

    def _minimise_sum_of_costs(self) -> None:
        """Minimise over all the agents, with ever wider windows.

        If a plan costs at most `slack` more than the groups' bounds add up to, then no agent is
        later than its group's known delay plus that slack. So the windows hold all such plans.
        """
        state, windows, least = self.state, self.windows, self._least_total()
        known = {agent: self._delay_of(group) for group in self.least_costs for agent in group}
        for extra in doubling():
            self._stop_if_done()
            slack = int(min(max(state.bound.value, least) + extra, state.last_to_rule_out)) - least
            slack = max(slack, 0)
            arrivals = [windows.distance(a) + known.get(a, 0) + slack for a in windows.agents]
            horizon, scope = max(arrivals), f"all plans that cost up to {least + slack}"
            size = sum(windows.size(a, arrival, horizon) for a, arrival in enumerate(arrivals))
            if size > self.questions.largest_model:
                raise LimitError(f"the model ({scope}) would not fit in the memory limit")

            def on_bound(value: float, scope: str = scope, beyond: int = least + slack + 1) -> None:
                self._raise_bound(min(value, beyond), Proof.CP_SAT, scope)

            question = Question(
                columns={a: windows.window(a, last, horizon) for a, last in enumerate(arrivals)},
                scope=scope,
                waits=self.questions.waits,
                priced=windows.agents,
                least_costs=self.least_costs,
                from_below=True,
            )
            answer = self.questions.ask(question, on_bound)
            if answer.paths:
                state.submit_plan(plan_of(self.questions, list(answer.paths.values())))
            elif not state.plan and answer.is_infeasible:
                self._blame_the_waits(question, arrivals)
            on_bound(answer.least)

    def _blame_the_waits(self, question: Question, arrivals: list[int]) -> None:
        """A model has no plan. Make sure that its fixed number of final waits is not the cause."""
        if paths := self.questions.ask(replace(question, waits=0, priced=(), least_costs={})).paths:
            self.state.submit_plan(in_steps(list(paths.values())))  # This refuses the rule.
        if all(self.windows.reach(a).deadline <= last for a, last in enumerate(arrivals)):
            self._refute_by_the_deadlines(max(arrivals))
            raise LimitError(
                f"no plan keeps the deadlines and the rule with {self.questions.waits} final waits,"
                " and more waits might"
            )
