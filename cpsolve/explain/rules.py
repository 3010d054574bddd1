"""The rules of a model without which a horizon would be feasible."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cpsolve.core.errors import DisagreementError, IllegalPlanError, InputError
from cpsolve.engine.checker import as_error, first_fault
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
    faults: Sequence[IllegalPlanError] = ()
    """Those of the plan that it then finds, unless that is a plan which nobody could follow."""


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
        yield Dropped(rule, attempt.feasibility, _faults(puzzle, attempt, rule))


def _faults(puzzle: Puzzle, attempt: Attempt, rule: str) -> list[IllegalPlanError]:
    """The faults of the plan found without a rule, with only the first for each set of pieces.

    There are none if the plan is too long, starts or ends elsewhere, or jumps, since that shows
    nothing about the puzzle. If the plan is legal, the rule is too strict.
    """
    kind, plan = type_of(puzzle), attempt.plan
    if not plan or len(plan) > attempt.horizon + 1:
        return []
    if not (first := first_fault(kind, puzzle, plan)):
        raise DisagreementError(f"{rule} forbids a legal plan of {len(plan) - 1} steps")
    if plan[0] != kind.start(puzzle) or {len(state) for state in plan} != {len(puzzle.names)}:
        return []
    replay = kind.replay(puzzle, plan)
    faults = [(step, fault) for step in range(len(plan)) for fault in replay.faults_at(step)]
    if any(replay.ending_faults(len(plan) - 1)) or any(fault.is_jump for _, fault in faults):
        return []
    errors: dict[frozenset[int], IllegalPlanError] = {}
    for step, fault in faults:
        errors.setdefault(frozenset(fault.pieces), as_error(puzzle, plan, step, fault))
    return list(errors.values()) or [first]  # A user's rule judges only the whole plan.
