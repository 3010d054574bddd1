"""The rules of a model without which a horizon would be feasible."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from cpsolve.core.errors import DisagreementError, IllegalPlanError, InputError
from cpsolve.core.grid import Plan
from cpsolve.engine.checker import first_fault
from cpsolve.engine.probe import probe
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import Attempt, Feasibility
from cpsolve.puzzles import Puzzle, type_of

# Pruning by distance does the work of some rules, which would then seem not to be needed.
MOST_UNPRUNED = 5000


@dataclass(frozen=True)
class Dropped:
    """What the model says about the horizon without one rule."""

    rule: str
    feasibility: Feasibility
    plan: Plan | None = None  # None too where no plan can be read from the solution.
    fault: IllegalPlanError | None = None


def weakest_pruning(puzzle: Puzzle, horizon: int, settings: Settings) -> int:
    """The strength at which to drop rules: 0 if that model is small, and otherwise 1."""
    unpruned = type_of(puzzle).pruning(puzzle, settings.memory_limit).unpruned(horizon)
    if unpruned and settings.prune is not None:
        return settings.prune
    return 0 if unpruned <= MOST_UNPRUNED else 1


def drop_each_rule(puzzle: Puzzle, refutation: Attempt, settings: Settings) -> Iterator[Dropped]:
    """Solve the refuted horizon again without each rule in turn. They share the time limit."""
    kind, deadline = type_of(puzzle), time.monotonic() + settings.time_limit
    rules = [rule for rule in refutation.constraints if rule != "build"]
    for done, rule in enumerate(rules):
        seconds = (deadline - time.monotonic()) / min(2, len(rules) - done)
        if seconds <= 0:
            yield Dropped(rule, Feasibility.UNKNOWN)
            continue
        try:
            limited = replace(settings, time_limit=seconds)
            attempt, _ = probe(kind, puzzle, refutation.horizon, limited, without=rule)
        except InputError:  # It was built before, so this is `decode`, which relied on the rule.
            yield Dropped(rule, Feasibility.FEASIBLE)
            continue
        yield Dropped(rule, attempt.feasibility, attempt.plan, _fault(puzzle, attempt, rule))


def _fault(puzzle: Puzzle, attempt: Attempt, rule: str) -> IllegalPlanError | None:
    """Why the plan found without a rule is illegal. If it is legal, that rule is too strict."""
    if attempt.plan is None:
        return None
    if fault := first_fault(type_of(puzzle), puzzle, attempt.plan):
        return fault
    if len(attempt.plan) > attempt.horizon + 1:
        fault = IllegalPlanError(attempt.horizon + 1, "the plan goes on past the horizon")
        fault.puzzle, fault.plan = puzzle, attempt.plan
        return fault
    raise DisagreementError(f"{rule} forbids a legal plan of {len(attempt.plan) - 1} steps")


def most_telling(puzzle: Puzzle, dropped: list[Dropped]) -> Dropped | None:
    """The plan that is nearest to a legal one: from start to goal, in the smallest steps."""
    kind = type_of(puzzle)

    def distance(each: Dropped) -> tuple[bool, int, int]:
        assert each.plan
        steps = list(pairwise(each.plan))
        moves = (zip(before, now, strict=True) for before, now in steps)
        lengths = [sum(abs(x - u) + abs(y - v) for (x, y), (u, v) in step) for step in moves]
        replay = kind.replay(puzzle, each.plan)
        illegal = sum(any(replay.faults_at(step)) for step in range(len(each.plan)))
        return any(replay.ending_faults(len(steps))), max(lengths, default=0), illegal

    def can_be_drawn(each: Dropped) -> bool:
        whole = {len(state) for state in each.plan or ()} == {len(puzzle.names)}
        return whole and each.plan is not None and each.plan[0] == kind.start(puzzle)

    return min(filter(can_be_drawn, reversed(dropped)), key=distance, default=None)
