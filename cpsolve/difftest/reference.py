"""The right answers that cases are judged by."""

from typing import NamedTuple

from cpsolve.generating import QUICK_STATES
from cpsolve.grid import Plan
from cpsolve.puzzles import Puzzle, check, type_of
from cpsolve.settings import Settings
from cpsolve.solving import solve_with


class Truth(NamedTuple):
    answer: int | None  # -1 if unsolvable; None if a limit was reached.
    plan: Plan | None
    large: bool = False  # Whether it is beyond a small BFS.


def truth(puzzle: Puzzle, settings: Settings | None = None) -> Truth:
    """The answer and a replayed plan: from a small BFS if that is enough, else by the settings."""
    outcome = type_of(puzzle).reference(puzzle, state_limit=QUICK_STATES)
    if outcome.status == "unknown":
        result = solve_with(puzzle, settings or Settings())
        unchecked = result.plan and result.reason  # It rests on a user's model alone.
        return Truth(None if unchecked else result.answer, result.plan, large=True)
    if outcome.plan is None:
        return Truth(-1, None)
    check(puzzle, outcome.plan)
    return Truth(outcome.lower_bound, outcome.plan)
