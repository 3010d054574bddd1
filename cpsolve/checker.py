"""Replays a plan by the rules in a puzzle's own `checker.py`.

Those read only the puzzle's raw fields, never the helpers that the models and the pruning use,
so that a mistake there cannot excuse itself here.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from numbers import Real
from typing import Any

from cpsolve.errors import IllegalPlanError
from cpsolve.grid import Plan, State
from cpsolve.limits import checkpoint
from cpsolve.puzzle_type import P, PuzzleType
from cpsolve.variant import MAKESPAN

GOAL_MISSED = "the plan ends, but"


def replay(kind: PuzzleType[P], puzzle: P, plan: Plan) -> None:
    """Raise `IllegalPlanError` at the first step that breaks a rule, or if the goal is missed."""
    if not plan:
        raise IllegalPlanError(0, "the plan is empty; it must at least hold the start")
    for step, now in enumerate(plan):
        checkpoint()
        if len(now) != len(puzzle.names):
            raise IllegalPlanError(step, f"{len(now)} positions, not {len(puzzle.names)}")
        if step:
            last = kind.step_faults(puzzle, plan[step - 1], now)
            faults: Iterable[str] = chain(last, kind.history_faults(puzzle, plan, step))
        else:
            faults = _start_faults(kind, puzzle, now)
        for cause in faults:
            raise IllegalPlanError(step, cause)
    for cause in kind.goal_faults(puzzle, plan[-1]):
        raise IllegalPlanError(len(plan) - 1, f"{GOAL_MISSED} {cause}")


def _start_faults(kind: PuzzleType[P], puzzle: P, now: State) -> Iterator[str]:
    for name, cell, start in zip(puzzle.names, now, kind.start(puzzle), strict=True):
        if cell != start:
            yield f"{kind.piece} {name} starts at {start}, not {cell}"


def as_plan(states: Iterable[Iterable[Iterable[Any]]]) -> Plan:
    """A plan in Python's own tuples and integers, from lists or arrays of any whole numbers."""
    try:
        plan = [[tuple(cell) for cell in state] for state in states]
    except TypeError:
        raise ValueError("a plan must be a list of steps, each a list of (x, y) cells") from None
    for step, state in enumerate(plan):
        numbers = [number for cell in state for number in cell if type(number) is not int]
        if not all(isinstance(number, Real) for number in numbers):
            raise ValueError(f"step {step} of the plan has a position that is not numbers")
        if any(len(cell) != 2 for cell in state) or any(number % 1 for number in numbers):
            raise IllegalPlanError(step, "a position is not a pair of whole numbers")
    return tuple(tuple((int(x), int(y)) for x, y in state) for state in plan)


def false_claim(
    kind: PuzzleType[P],
    puzzle: P,
    plan: Plan,
    steps: int | None,
    status: str | None,
    sum_of_costs: int | None = None,
) -> str | None:
    """What is wrong with a solver's plan, or with what the solver says of it."""
    try:
        replay(kind, puzzle, plan)
    except IllegalPlanError as error:
        return f"illegal at {error}"
    if steps not in (None, len(plan) - 1):
        return f"claims {steps} steps, but the plan takes {len(plan) - 1}"
    cost = kind.cost(puzzle, plan)
    if kind.objective(puzzle) != MAKESPAN and sum_of_costs not in (None, cost):
        return f"claims a sum of costs of {sum_of_costs}, but the plan's is {cost}"
    return "claims to be unsolvable, but its plan is legal" if status == "unsolvable" else None
