"""Replays a plan by the rules in a puzzle's own `checker.py`.

Those read only the puzzle's raw fields, never the helpers that the models and the pruning use,
so that a mistake there cannot excuse itself here.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from numbers import Real
from typing import Any, TypeVar

from cpsolve.core.errors import Fault, IllegalPlanError
from cpsolve.core.grid import Plan, State
from cpsolve.core.limits import checkpoint
from cpsolve.core.statement import ILLEGAL, Statement, Status
from cpsolve.engine.puzzle_type import PuzzleType
from cpsolve.formats.format import P

S = TypeVar("S", bound=Statement)


def replay(kind: PuzzleType[P], puzzle: P, plan: Plan) -> None:
    """Raise `IllegalPlanError` at the first step that breaks a rule, or if the goal is missed."""
    if error := first_fault(kind, puzzle, plan):
        raise error


def first_fault(kind: PuzzleType[P], puzzle: P, plan: Plan) -> IllegalPlanError | None:
    """The error that `replay` would raise, or None for a legal plan."""
    for step, fault in _faults(kind, puzzle, plan):
        error = IllegalPlanError(step, fault.cause)
        error.puzzle, error.plan, error.pieces, error.cell = puzzle, plan, fault.pieces, fault.cell
        return error
    return None


def _faults(kind: PuzzleType[P], puzzle: P, plan: Plan) -> Iterator[tuple[int, Fault]]:
    """The faults of a plan with their steps. Only the first may be asked for."""
    if not plan:
        yield 0, Fault("the plan is empty; it must at least hold the start")
    for step, now in enumerate(plan):
        checkpoint()
        if len(now) != len(puzzle.names):
            yield step, Fault(f"{len(now)} positions, not {len(puzzle.names)}")
        if step:
            faults = kind.step_faults(puzzle, plan[step - 1], now)
        else:
            faults = _start_faults(kind, puzzle, now)
        for fault in chain(faults, kind.history_faults(puzzle, plan, step)):
            yield step, fault
    for fault in kind.ending_faults(puzzle, plan[-1], len(plan) - 1):
        yield len(plan) - 1, fault._replace(cause=f"the plan ends, but {fault.cause}")
    yield from filter(None, (rule.fault(plan) for rule in kind.own_rules(puzzle)))


def _start_faults(kind: PuzzleType[P], puzzle: P, now: State) -> Iterator[Fault]:
    for piece, (cell, start) in enumerate(zip(now, kind.start(puzzle), strict=True)):
        if cell != start:
            yield Fault(
                f"{kind.piece} {puzzle.names[piece]} starts at {start}, not {cell}", (piece,)
            )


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


def judge(kind: PuzzleType[P], puzzle: P, statement: S) -> S:
    """Replay a statement's plan, and return the statement with the plan's true costs.

    Its status becomes "illegal" if the plan breaks a rule, or if it says something false about the
    plan. Otherwise "optimal" stands, as no replay can test it, and any other becomes "feasible".
    """
    if (plan := statement.plan) is None:
        return statement
    if fault := first_fault(kind, puzzle, plan):
        reason = f"illegal at {fault}"
        return replace(statement, status=ILLEGAL, steps=None, sum_of_costs=None, reason=reason)
    total = kind.sum_of_costs(puzzle, plan)
    true = replace(
        statement, steps=len(plan) - 1, sum_of_costs=total, objective=kind.objective(puzzle)
    )
    for falsehood in _falsehoods(statement, true):
        return replace(true, status=ILLEGAL, reason=falsehood)
    return true if statement.status == Status.OPTIMAL else replace(true, status=Status.FEASIBLE)


def _falsehoods(statement: Statement, true: Statement) -> Iterator[str]:
    """What a statement says about its legal plan that is not so."""
    if statement.steps not in (None, true.steps):
        yield f"claims {statement.steps} steps, but the plan takes {true.steps}"
    if true.sum_of_costs is not None and statement.sum_of_costs not in (None, true.sum_of_costs):
        said, total = statement.sum_of_costs, true.sum_of_costs
        yield f"claims a sum of costs of {said}, but the plan's is {total}"
    if statement.status == Status.UNSOLVABLE:
        yield "claims to be unsolvable, but its plan is legal"
