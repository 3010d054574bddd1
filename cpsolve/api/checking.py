"""Checks a plan that a program passes in."""

from collections.abc import Iterable
from typing import Any

from cpsolve.core.variant import Objective
from cpsolve.engine.checker import as_plan, replay
from cpsolve.puzzles import Puzzle, Rules, rule_files, type_of, varied, with_rules


def check(
    puzzle: Puzzle,
    plan: Iterable[Iterable[Iterable[Any]]],
    *,
    objective: Objective | None = None,
    no_following: bool | None = None,
    leave_at_goal: bool | None = None,
    any_goal: bool | None = None,
    rule: Rules = None,
) -> None:
    """Raise `IllegalPlanError` at the first step that breaks a rule, or if the goal is missed.

    The keywords are those of `solve`.
    """
    puzzle = varied(
        puzzle,
        objective=objective,
        no_following=no_following,
        leave_at_goal=leave_at_goal,
        any_goal=any_goal,
    )
    puzzle = with_rules(puzzle, rule_files(rule))
    replay(type_of(puzzle), puzzle, as_plan(plan))
