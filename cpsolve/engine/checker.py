"""Replays a plan by the rules in a puzzle's own `checker.py`.

Those read only the puzzle's raw fields, never the helpers that the models and the pruning use,
so that a mistake there cannot excuse itself here.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from numbers import Real
from typing import Any, TypeVar

from cpsolve.core.errors import Fault, IllegalPlanError
from cpsolve.core.grid import Plan, Pose, State, as_position, facing, heading_of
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
    return next((as_error(puzzle, plan, *each) for each in _faults(kind, puzzle, plan)), None)


def as_error(puzzle: object, plan: Plan, step: int, fault: Fault) -> IllegalPlanError:
    """The error for one fault of a plan, with all that is needed to draw it."""
    error = IllegalPlanError(step, fault.cause)
    error.puzzle, error.plan, error.pieces, error.cell = puzzle, plan, fault.pieces, fault.cell
    return error


def _faults(kind: PuzzleType[P], puzzle: P, plan: Plan) -> Iterator[tuple[int, Fault]]:
    """The faults of a plan with their steps. Only the first may be asked for."""
    if not plan:
        yield 0, Fault("the plan is empty; it must at least hold the start")
    # The steps are judged up to the first that has too few or too many positions.
    whole = tuple(takewhile(lambda now: len(now) == len(puzzle.names), plan))
    if whole:
        yield from ((0, fault) for fault in _start_faults(kind, puzzle, plan[0]))
    rules = kind.replay(puzzle, whole)
    for step in range(len(whole)):
        checkpoint()
        yield from ((step, fault) for fault in rules.faults_at(step))
    if len(whole) < len(plan):
        yield len(whole), Fault(f"{len(plan[len(whole)])} positions, not {len(puzzle.names)}")
    for fault in rules.ending_faults(len(plan) - 1):
        yield len(plan) - 1, fault._replace(cause=f"the plan ends, but {fault.cause}")
    yield from filter(None, (rule.fault(plan) for rule in kind.own_rules(puzzle)))


def _start_faults(kind: PuzzleType[P], puzzle: P, now: State) -> Iterator[Fault]:
    for piece, (cell, start) in enumerate(zip(now, kind.start(puzzle), strict=True)):
        if cell != start:
            yield Fault(
                f"{kind.piece} {puzzle.names[piece]} starts at {start}, not {cell}", (piece,)
            )


def as_plan(states: Iterable[Iterable[Iterable[Any]]]) -> Plan:
    """A plan in Python's own tuples and integers, from lists or arrays of any whole numbers.

    A position that is a `Pose` keeps its heading.
    """
    try:
        plan = [[c if isinstance(c, Pose) else tuple(c) for c in state] for state in states]
    except TypeError:
        raise ValueError("a plan must be a list of steps, each a list of (x, y) cells") from None
    for step, state in enumerate(plan):
        numbers = [number for cell in state for number in cell if type(number) is not int]
        if not all(isinstance(number, Real) for number in numbers):
            raise ValueError(f"step {step} of the plan has a position that is not numbers")
        if any(len(cell) != 2 for cell in state) or any(number % 1 for number in numbers):
            raise IllegalPlanError(step, "a position is not a pair of whole numbers")
    return tuple(tuple(map(as_position, state)) for state in plan)


def without_spare_headings(kind: PuzzleType[P], puzzle: P, plan: Plan) -> Plan:
    """The plan without the headings of the pieces that do not turn, which no rule reads."""
    turning = {piece for piece, start in enumerate(kind.start(puzzle)) if heading_of(start)}
    return tuple(
        tuple(cell if piece in turning else facing(cell, None) for piece, cell in enumerate(state))
        if any(map(heading_of, state))
        else state
        for state in plan
    )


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
