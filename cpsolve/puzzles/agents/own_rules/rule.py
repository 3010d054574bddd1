"""A user's rule: how it is added to a model, and how a plan is tested against it."""

import math
import os
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any

from cpsolve.core.errors import Fault, InputError
from cpsolve.core.grid import Cell, Plan
from cpsolve.core.limits import Limits
from cpsolve.core.variant import MAKESPAN
from cpsolve.core.words import count
from cpsolve.engine.parameters import FOR_A_HORIZON
from cpsolve.engine.sat import Sat
from cpsolve.puzzles.agents.checker import cost_of
from cpsolve.puzzles.agents.own_rules.literals import (
    At,
    FreeLiterals,
    LazyLiterals,
    Literals,
    Places,
    Steps,
    Usage,
)
from cpsolve.puzzles.agents.puzzle import Agents, floor_of
from cpsolve.runtime.isolation import within_limits
from cpsolve.runtime.python_file import PythonFile, PythonFunction

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

ADD = "add(model, puzzle, at)"

FINAL_WAITS = 32
"""Under the sum of costs, the most steps of waiting that a rule may ask for at the end of a plan.

Such waits cost nothing there, so every model has this many.
"""
WAITS_TO_TEST = 400  # For all the agents together. They follow each plan, to test a rule on them.
CELLS_TO_TEST = 1000  # About how many cells beside a plan's own a rule's loops are shown.

RuleSource = str | os.PathLike[str] | Callable[..., object]
Rules = RuleSource | Iterable[RuleSource] | None


def rule_files(rules: Rules, limits: Limits | None = None) -> tuple[PythonFile, ...]:
    """The rules as a caller gives them: a path or a function, several of them, or None."""
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        rules = [] if rules is None else [rules]
    files = []
    for rule in rules:
        if isinstance(rule, str | os.PathLike):
            files.append(PythonFile.read(os.fspath(rule), limits))
        elif callable(rule):
            files.append(PythonFunction.of(rule, "add"))
        else:
            raise ValueError(f"a rule must be a path or a function {ADD}, not {rule!r:.60}")
    return tuple(dict.fromkeys(files))


@dataclass(frozen=True, eq=False)
class Rule:
    """A function that adds constraints to a model, and the puzzle that it is given.

    A rule names agents by their numbers, so it always sees all of them. In a puzzle of only the
    `present` ones, the others' literals are free. That can only make the rule easier to keep.
    """

    file: PythonFile
    puzzle: Agents
    present: tuple[int, ...]
    usage: Usage = field(default_factory=Usage)

    @property
    def name(self) -> str:
        return self.file.name

    @cached_property
    def floor(self) -> set[Cell]:
        return set(floor_of(self.puzzle))

    @property
    def long_wait(self) -> int:
        """A number of final waits that is large, but with which the rule is still quick to run."""
        return max(FINAL_WAITS, WAITS_TO_TEST // len(self.puzzle.names), self.usage.latest_start)

    def load(self) -> None:
        """Try the rule on agents that never move, and raise `InputError` if that shows a fault."""
        starts = tuple(self.puzzle.starts[agent] for agent in self.present)
        _holds_however_pruned(self, (starts,) * FINAL_WAITS)

    def why_idle(self, has_plan: bool) -> str | None:
        """The words for a rule that has so far added no constraint, or read no floor cell."""
        if not self.usage.has_constrained:
            return f"{self.name} forbade nothing, as it added no constraint"
        if self.usage.has_read_the_floor:
            return None
        if not (stray := self.usage.stray):
            return f"{self.name} looked up no floor cell"
        effect = "forbade nothing, as it " if has_plan else ""
        return f"{self.name} {effect}looked up no floor cell: (x, y) = {stray} is not floor"

    def among(self, agents: tuple[int, ...]) -> "Rule":
        """The rule for a puzzle of only these agents."""
        return replace(self, present=tuple(self.present[agent] for agent in agents))

    def add(self, model: "CpModel", at: At) -> None:
        """Add the rule's constraints, given the literals of the agents that are present."""
        shown = partial(Literals, floor=self.floor, false=model.new_constant(0), usage=self.usage)
        steps = Steps(([*map(shown, now)] for now in self._with_the_absent(model, at)), self.usage)
        function = self.file.function(ADD)
        had_objective, before = model.has_objective(), len(model.proto.constraints)
        with self.file.running(function):
            returned = function(model, self.puzzle, steps)
        self.usage.has_constrained |= len(model.proto.constraints) > before
        if isinstance(returned, bool | Generator):
            cause = f"returns a {type(returned).__name__}, but must add constraints to `model`"
            raise InputError(self.name, None, cause)
        if model.has_objective() and not had_objective:
            raise InputError(self.name, None, "sets an objective, but may only add constraints")

    def _with_the_absent(self, model: "CpModel", at: At) -> At:
        """The literals of all the puzzle's agents, in their order."""
        agents = range(len(self.puzzle.names))
        if self.present == tuple(agents):
            return at
        free, floor = FreeLiterals(model), floor_of(self.puzzle)
        steps = [dict(zip(self.present, now, strict=True)) for now in at]
        return [
            [now[a] if a in now else free.places(t, a, floor, self.puzzle.is_free) for a in agents]
            for t, now in enumerate(steps)
        ]

    def fault(self, plan: Plan) -> tuple[int, Fault] | None:
        """The step at which an otherwise legal plan breaks the rule and how, or None."""
        return within_limits(self.file, _fault, self, plan)


@lru_cache(maxsize=4)  # The search state replays a plan, and then asks again where it may end.
def _fault(rule: Rule, plan: Plan) -> tuple[int, Fault] | None:
    """Test a plan, and make sure of what the proofs assume about final waits."""
    costs = map(partial(cost_of, rule.puzzle), rule.present, zip(*plan, strict=True))
    holds, moving = _holds_however_pruned(rule, plan), plan[: max(costs) + 1]
    waits = len(plan) - len(moving)
    longer = moving + plan[-1:] * max(waits, rule.long_wait)
    if holds and not _holds(rule, longer):
        cause = (
            f"holds on a plan of {count(len(plan) - 1, 'step')}, but no longer when everyone"
            " waits at its end; a rule must allow those waits, and read a late step as at[t]"
        )
        raise InputError(rule.name, None, cause)
    may_need_more = rule.puzzle.objective != MAKESPAN and (not holds or waits > FINAL_WAITS)
    if (
        may_need_more
        and _holds(rule, longer)
        and not _holds(rule, moving + plan[-1:] * FINAL_WAITS)
    ):
        cause = f"needs everyone to wait for more than {FINAL_WAITS} steps at the end of a plan"
        raise InputError(rule.name, None, f"{cause}, which only --objective makespan allows")
    return None if holds else _blamed(rule, plan)


def _holds_however_pruned(rule: Rule, plan: Plan) -> bool:
    """Whether a plan keeps the rule. One that loops over cells is asked again with more of them."""
    before = rule.usage.loops
    holds = _holds.__wrapped__(rule, plan)
    stride = math.ceil((rule.usage.loops - before) * len(rule.floor) / CELLS_TO_TEST)
    if stride and _holds(rule, plan, stride) != holds:
        cause = (
            "gives two verdicts on one plan, as it depends on which cells at[t][agent] lists;"
            " state that condition on the literals, as with only_enforce_if"
        )
        raise InputError(rule.name, None, cause)
    return holds


@lru_cache(maxsize=4)
def _holds(rule: Rule, plan: Plan, stride: int = 0) -> bool:
    model, free = _model_of(rule, plan, stride)
    return _core(rule, model, list(free.owners)) is None


def _model_of(rule: Rule, plan: Plan, stride: int = 0) -> tuple["CpModel", FreeLiterals]:
    """The rule's constraints on literals for a plan's cells. All the other cells are false.

    With a stride, one in so many floor cells is listed too, and each step lists different ones.
    """
    from ortools.sat.python.cp_model import CpModel

    model = CpModel()
    free, floor = FreeLiterals(model), sorted(rule.floor) if stride else []

    def places(t: int, agent: int, cell: Cell) -> Places:
        listed = {cell, *floor[(t + agent * len(plan)) % stride :: stride]} if stride else {cell}
        return LazyLiterals(
            partial(sorted, listed), {cell}.__contains__, partial(free.make, t, agent)
        )

    rule.add(model, [[places(t, *each) for each in enumerate(now)] for t, now in enumerate(plan)])
    return model, free


def _blamed(rule: Rule, plan: Plan) -> tuple[int, Fault] | None:
    """The first step to blame. To find it, CP-SAT assumes the literals of ever fewer steps."""
    model, free = _model_of(rule, plan)
    blamed, before = None, len(plan)
    while True:
        assumed = [index for index, (t, _) in free.owners.items() if t < before]
        core = _core(rule, model, assumed)
        if core is None:
            return blamed
        if not core:  # The rule asks for a cell that the plan lacks.
            return len(plan) - 1, Fault(f"the plan ends, but does not keep the rule {rule.name}")
        before, agent = max(free.owners[index] for index in core)
        cell, name = plan[before][agent], rule.puzzle.names[rule.present[agent]]
        cause = f"agent {name} on {cell} breaks the rule {rule.name}"
        blamed = before, Fault(cause, (agent,), cell)


def _core(rule: Rule, model: "CpModel", assumed: list[int]) -> Any:
    """Some of these literals that cannot all be true, or None if they all can."""
    model.clear_assumptions()
    model.proto.assumptions.extend(assumed)
    with Sat.call(model, rule.name, [FOR_A_HORIZON]) as (solver, status):
        is_broken = status == "INFEASIBLE"
    return solver.sufficient_assumptions_for_infeasibility() if is_broken else None
