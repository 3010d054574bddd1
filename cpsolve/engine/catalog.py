"""Finds a model file, built in or the user's own, and runs it."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, wraps
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any

from cpsolve.core.errors import InputError
from cpsolve.core.grid import Plan, as_position
from cpsolve.core.limits import Limits
from cpsolve.core.rules import optional_rules, rules_in
from cpsolve.core.variant import MAKESPAN, Objective, flag
from cpsolve.engine.parameters import require_parameters
from cpsolve.engine.puzzle_type import PuzzleType
from cpsolve.models import FOLDER, AgentLiterals, Encoding, positions
from cpsolve.models.relaxation import CostEncoding, Journey, Stance
from cpsolve.runtime.python_file import PythonFile

NAMES = tuple(sorted(path.stem for path in FOLDER.glob("[a-z]*_*.py")))
"""Each is a puzzle's name and then a formulation's, which alone will do as a shorthand."""
PUZZLES, _, SHORTHANDS = zip(*(name.partition("_") for name in NAMES), strict=True)
STATIONS = "stations"
"""The model that only gives a bound, and that `--model` therefore cannot choose."""

Rules = dict[str, list[range]]
"""For each of a file's rules, the indices of the constraints that it added."""

_rules: ContextVar[Rules | None] = ContextVar("rules", default=None)


def choose(model: str, limits: Limits | None = None) -> str | PythonFile:
    """What `--model` names: a built-in model, or the user's file."""
    if model in NAMES or model in SHORTHANDS:
        return model
    if model.endswith(".py"):
        return PythonFile.read(model, limits)
    if model == STATIONS:
        raise InputError(model, None, "gives only a bound, and runs by itself; leave out --model")
    raise _no_such(model)


def source(model: str) -> str:
    """The text of a built-in model, or of a file whose name ends in .py."""
    if model == STATIONS:
        return PythonFile.read(FOLDER / f"{STATIONS}.py").text
    chosen = choose(model)
    return (_built_in(chosen) if isinstance(chosen, str) else chosen).text


def _built_in(name: str) -> PythonFile:
    if name not in NAMES:
        raise _no_such(name)
    return PythonFile.read(FOLDER / f"{name}.py")


def _no_such(model: str) -> InputError:
    return InputError(model, None, f"no such model; give a .py file or one of {', '.join(NAMES)}")


class Model:
    """A loaded model file that suits the puzzle and the objective. Loading imports OR-Tools."""

    def __init__(
        self, model: str | PythonFile | None, kind: PuzzleType[Any], objective: Objective = MAKESPAN
    ) -> None:
        model = model or kind.file or ("boolean" if objective == MAKESPAN else "sum_of_costs")
        if isinstance(model, str):
            model = _built_in(f"{kind.name}_{model}" if model in SHORTHANDS else model)
        self.file, self.kind = model, kind
        self._build = model.function(f"build(puzzle, {'horizon' if kind.file else 'candidates'})")
        model.refuse_near_misses("SUPPORTS", "PARAMETERS", "OBJECTIVE")
        _count_rules(model.module())
        wanted = _first_annotation(self._build).lower()
        if wanted in PUZZLES and wanted != kind.name and model != kind.file:
            cause = f"is a model of {wanted}, but the puzzle is {kind.name}"
            raise InputError(model.name, None, cause)
        if (own := vars(model.module()).get("OBJECTIVE", MAKESPAN)) not in (objective, "either"):
            cause = f"is a model for --objective {own}, but the objective is {objective}"
            raise InputError(model.name, None, cause)
        self.takes_candidates = own in (MAKESPAN, "either")
        """Whether `build` is given candidates or a horizon, and not a relaxation."""
        self._returns = Encoding if self.takes_candidates else CostEncoding
        try:
            self.parameters = require_parameters(vars(model.module()).get("PARAMETERS", ""))
        except ValueError as error:
            raise InputError(model.name, None, f"PARAMETERS {error}") from None

    def require_support(self, puzzle: object) -> None:
        """Raise `InputError` unless the file lists the puzzle's built-in rules in `SUPPORTS`.

        A model that has never heard of a rule would give wrong answers under it. A puzzle file's
        own value declares no rules, and a user's rule needs only `at`.
        """
        declared = vars(self.file.module()).get("SUPPORTS")
        given = puzzle if self.kind.file else self.kind.for_model(puzzle)
        for rule in rules_in(given):
            if not (isinstance(declared, set | frozenset | list | tuple) and rule in declared):
                name = flag(rule) if rule in optional_rules(puzzle) else f"the input's rule {rule}"
                cause = f"does not say that it supports {name}"
                advice = f'once it heeds puzzle.{rule}, add SUPPORTS = {{"{rule}"}}'
                if Path(self.file.name).parent == FOLDER:  # A built-in model is not theirs to edit.
                    advice = "leave out --model"
                raise InputError(self.file.name, None, f"{cause}; {advice}")

    def build(self, puzzle: object, candidates: object) -> tuple[Any, dict[str, int]]:
        """The encoding, and how many constraints each of the file's functions added."""
        self.rules: Rules = defaultdict(list)
        given = self.kind.for_model(puzzle)
        _rules.set(self.rules)
        with self.file.running(self._build):
            encoding = self._build(given, candidates)
            if not isinstance(encoding, self._returns):
                raise TypeError(f"build must return {self._returns.__name__}(model, decode)")
            constraints = encoding.model.proto.constraints
        for own in self.kind.own_rules(puzzle):
            before = len(constraints)
            own.add(encoding.model, self.literals(encoding))
            self.rules[own.file.name].append(range(before, len(constraints)))
        added = {rule: sum(map(len, runs)) for rule, runs in self.rules.items()}
        added["build"] = len(constraints) - sum(added.values())
        return encoding, {rule: number for rule, number in added.items() if number > 0}

    def literals(self, encoding: Any) -> AgentLiterals:
        """The literals on which a user's rule is stated. A model without them is refused."""
        at: AgentLiterals | None = encoding.at
        if at is None:
            cause = "gives --rule no literals to work on; return Encoding(model, decode, at)"
            raise InputError(self.file.name, None, f"{cause}, or leave out --model")
        return at

    def drop(self, encoding: Encoding, rule: str) -> None:
        """Empty the constraints that this rule added to the latest encoding."""
        constraints = encoding.model.proto.constraints
        for index in chain.from_iterable(self.rules[rule]):
            constraints[index].copy_from(type(constraints[index])())

    def decode(self, encoding: Encoding, solver: Any) -> Plan:
        """Read the plan from a solver that has solved the encoding."""
        with self.file.running(self._build):
            states = encoding.decode(solver)
            return tuple(tuple(map(as_position, state)) for state in states)

    def decode_journeys(self, encoding: CostEncoding, solver: Any) -> list[Journey]:
        """Read each piece's journey from a solver that has solved the encoding."""
        with self.file.running(self._build):
            return [
                Journey(int(delay), [(int(t), _as_stance(*each)) for t, each in visits])
                for delay, visits in encoding.decode(solver)
            ]


def _as_stance(x: int, y: int, heading: str | None = None) -> Stance:
    return (int(x), int(y), heading) if heading else (int(x), int(y))


def _first_annotation(function: Callable[..., Any]) -> str:
    """The name of the first type in a function's annotations, or "" if that cannot be told."""
    try:
        first = next(iter(getattr(function, "__annotations__", {}).values()), "")
    except Exception:  # From Python 3.14 on they are evaluated only now, and a name may be missing.
        return ""
    return str(getattr(first, "__name__", first))


def _first_parameter(function: Callable[..., Any]) -> str | None:
    """The name of a function's first parameter. `inspect.signature` would evaluate annotations."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code.co_varnames[0] if code and code.co_argcount + code.co_kwonlyargcount else None


@cache
def _count_rules(module: ModuleType) -> None:
    """Wrap each rule of a model file, so that the constraints that it adds are counted.

    A rule is a function of the file whose first parameter is called `model`, or one that it has
    imported from the vocabulary.
    """
    for name, value in list(vars(module).items()):
        own = inspect.isfunction(value) and value.__module__ in (
            module.__name__,
            positions.__name__,
        )
        if own and _first_parameter(value) == "model":
            setattr(module, name, _counted(value))


def _counted(rule: Callable[..., Any]) -> Callable[..., Any]:
    """Credit a rule with the constraints that it adds, its own helpers' included."""

    @wraps(rule)
    def counting(*args: Any, **kwargs: Any) -> Any:
        rules, model = _rules.get(), args[0] if args else kwargs.get("model")
        if rules is None or (proto := getattr(model, "proto", None)) is None:
            return rule(*args, **kwargs)
        before = len(proto.constraints)
        _rules.set(None)
        try:
            return rule(*args, **kwargs)
        finally:
            _rules.set(rules)
            rules[rule.__name__].append(range(before, len(proto.constraints)))

    return counting
