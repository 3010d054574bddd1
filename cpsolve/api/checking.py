"""Checks a plan that a program passes in."""

from collections.abc import Callable, Iterable, Sequence
from inspect import Parameter, signature
from typing import Any, TypeVar

from cpsolve.core.grid import with_headings
from cpsolve.engine.checker import as_plan, replay
from cpsolve.puzzles import DEFAULTS, Puzzle, Rules, rule_files, type_of, varied, with_rules

F = TypeVar("F", bound=Callable[..., Any])


def lists_its_variant(function: F) -> F:
    """Name the objective and each rule in place of `**variant`, for `help` and for completion."""
    given = signature(function)
    *parameters, _ = given.parameters.values()
    parameters += [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in DEFAULTS]
    vars(function)["__signature__"] = given.replace(parameters=parameters)
    return function


@lists_its_variant
def check(
    puzzle: Puzzle,
    plan: Iterable[Iterable[Iterable[Any]]],
    *,
    headings: Sequence[Sequence[str | None]] | None = None,
    rule: Rules = None,
    **variant: Any,
) -> None:
    """Raise `IllegalPlanError` at the first step that breaks a rule, or if the goal is missed.

    `headings[t][i]` is for agents that turn, as in the JSON. A result's plan holds its own.
    The other keywords are those of `solve`.
    """
    puzzle = with_rules(varied(puzzle, **variant), rule_files(rule))
    replay(type_of(puzzle), puzzle, with_headings(as_plan(plan), headings))
