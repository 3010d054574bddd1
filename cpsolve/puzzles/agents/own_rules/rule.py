"""A user's rule: how it is added to a model, and how a plan is tested against it."""

import math
import os
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from cpsolve.core.errors import Fault, InputError, LimitError
from cpsolve.core.grid import Plan
from cpsolve.core.limits import Limits, stoppable
from cpsolve.core.words import count
from cpsolve.engine.parameters import FOR_A_HORIZON, solver_with
from cpsolve.puzzles.agents.own_rules.literals import At, FreeLiterals, Literals, Steps
from cpsolve.puzzles.agents.puzzle import Agents, floor_of
from cpsolve.runtime.isolation import within_limits
from cpsolve.runtime.python_file import PythonFile, PythonFunction

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

ADD = "add(model, puzzle, at)"

FINAL_WAITS = 32
"""The most steps for which a rule may need everyone to wait at the end of a plan.

Such waits add nothing to the sum of costs and miss no deadline, so proofs need a limit on them.
"""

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


@dataclass(frozen=True)
class Rule:
    """A function that adds constraints to a model, and the puzzle that it is given.

    A rule names agents by their numbers, so it always sees all of them. In a puzzle of only the
    `present` ones, the others' literals are free. That can only make the rule easier to keep.
    """

    file: PythonFile
    puzzle: Agents
    present: tuple[int, ...]

    @property
    def name(self) -> str:
        return self.file.name

    def load(self) -> None:
        """Run the file's top level, and raise `InputError` if it does not define the function."""
        self.file.function(ADD)

    def among(self, agents: tuple[int, ...]) -> "Rule":
        """The rule for a puzzle of only these agents."""
        return replace(self, present=tuple(self.present[agent] for agent in agents))

    def add(self, model: "CpModel", at: At) -> None:
        """Add the rule's constraints, given the literals of the agents that are present."""
        false = model.new_constant(0)
        steps = Steps(
            [Literals(places, false) if isinstance(places, dict) else places for places in now]
            for now in self._with_the_absent(model, at)
        )
        function = self.file.function(ADD)
        had_objective = model.has_objective()
        with self.file.running(function):
            returned = function(model, self.puzzle, steps)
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
    """Test a plan. If it keeps the rule, make sure of what the proofs assume about final waits."""
    if fault := _test(rule, plan):
        return fault
    end = len(plan)
    while end > 1 and plan[end - 2] == plan[-1]:
        end -= 1
    waits = len(plan) - end
    if _test(rule, plan[:end] + plan[-1:] * FINAL_WAITS):
        if waits > FINAL_WAITS:
            cause = f"needs everyone to wait for more than {FINAL_WAITS} steps at the end of a plan"
        else:
            cause = (
                f"holds on a plan of {count(len(plan) - 1, 'step')}, but no longer when everyone"
                " waits at its end; a rule must allow those waits"
            )
        raise InputError(rule.name, None, cause)
    return None


def _test(rule: Rule, plan: Plan) -> tuple[int, Fault] | None:
    """Give the rule only the plan's cells, and ask CP-SAT whether all their literals can be true.

    If not, the literals of ever fewer steps are assumed, to find the first step that is to blame.
    """
    from ortools.sat.python.cp_model import CpModel

    model = CpModel()
    free = FreeLiterals(model)
    at = [
        [free.places(t, agent, [cell], {cell}.__contains__) for agent, cell in enumerate(now)]
        for t, now in enumerate(plan)
    ]
    rule.add(model, at)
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
    solver = solver_with(FOR_A_HORIZON, (), math.inf)
    with stoppable(solver.stop_search):
        status = solver.status_name(solver.solve(model))
    if status == "MODEL_INVALID":
        raise InputError(rule.name, None, f"CP-SAT rejects it: {model.validate()}".splitlines()[0])
    if status == "UNKNOWN":
        raise LimitError(f"CP-SAT gave up on testing the rule {rule.name}")
    return solver.sufficient_assumptions_for_infeasibility() if status == "INFEASIBLE" else None
