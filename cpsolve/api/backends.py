"""Runs one backend under the limits, and turns what it proved into a result."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cpsolve.api.results import result_of
from cpsolve.core.errors import DisagreementError, InputError, LimitError
from cpsolve.core.evidence import Evidence
from cpsolve.core.grid import Plan
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Proof, Result
from cpsolve.core.statement import Status
from cpsolve.engine.pruning import Bound, NoPlanError
from cpsolve.engine.running import Work, run_in_limits
from cpsolve.engine.sat import Sat
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.engine.tidying import tidy
from cpsolve.puzzles import Puzzle, type_of

BYTES_PER_BFS_STATE, BYTES_PER_BFS_PIECE = 190, 8  # At the moment when its table doubles.
TIDYING_SHARE = 0.05  # Of the time limit: kept for a plan that the search has not proven by then.
WITHIN_THE_GAP = "that is within the gap"


def backend_for(puzzle: Puzzle, settings: Settings) -> Work:
    """The search that these settings ask for."""
    return search_breadth_first if settings.backend == "bfs" else type_of(puzzle).solve


def never(state: SearchState) -> bool:
    return False


def run(
    blank: SearchState,
    settings: Settings,
    work: Work | None = None,
    is_needless: Callable[[SearchState], bool] = never,
) -> Result:
    """Run one backend on a copy of a blank state, tidy its plan, and make the result.

    The search ends as at a time limit once it `is_needless`, which is asked at short intervals.
    """

    def seconds() -> float:
        share = 1 - TIDYING_SHARE if state.plan and state.kind.tidy else 1
        return 0 if is_needless(state) else share * settings.time_limit

    state = replace(blank, backend=settings.backend or "cp")
    work = work or backend_for(state.puzzle, settings)
    if state.plan:
        work = partial(_from_given_plan, state.plan, work)
        if settings.model_file:
            state.plan = state.cost = None
    began = time.perf_counter()
    reason, no_plan = None, None
    try:
        run_in_limits(work, state, settings, seconds)
    except LimitError as error:
        reason = str(error)
    except NoPlanError as error:
        reason, no_plan = error.reason, error.proof
        state.keep_evidence(error.evidence, math.inf)

    state = replace(state)  # Work that is slow to stop must not change it while we read.
    state = tidy(state, settings, time.perf_counter() - began)
    state.require_consistent()
    if state.is_done and not reason:
        reason = state.bound.source if state.is_past_its_bound else WITHIN_THE_GAP
    result = result_of(state, began, reason)
    if no_plan and state.plan:
        raise DisagreementError(f"{no_plan} says that {reason}, but there is a legal plan")
    if no_plan:
        return replace(result, status=Status.UNSOLVABLE, lower_bound=None, proof=no_plan)
    return result


def _from_given_plan(plan: Plan, work: Work, state: SearchState, settings: Settings) -> None:
    """Do the work with the given plan in the state. A user's model must allow that plan first."""
    if settings.model_file:
        Sat(state, settings).submit_plan(plan, required=False)
        if not state.plan:
            raise InputError(settings.model_file.name, None, "forbids the plan to start from")
    state.announce()
    work(state, settings)


class _EnoughError(Exception):
    """Ends the reference's search, since the stop condition is met."""


def search_breadth_first(state: SearchState, settings: Settings, most: int | None = None) -> None:
    """The `bfs` backend. It visits at most `most` states, or else as many as fit in memory."""

    def on_depth(depth: int) -> None:
        state.raise_bound(Bound(depth, Proof.BFS, "breadth-first search", Evidence(puzzle.names)))
        state.report("breadth-first search")
        if state.is_done:
            raise _EnoughError

    kind, puzzle, sat = state.kind, state.puzzle, Sat(state, settings)
    each = BYTES_PER_BFS_STATE + BYTES_PER_BFS_PIECE * len(puzzle.names)
    states = most or settings.memory_limit // each
    try:
        outcome = kind.reference(puzzle, state_limit=states, on_depth=on_depth, poll=checkpoint)
    except _EnoughError:
        return
    if outcome.status == "unsolvable":
        stuck = Evidence([puzzle.names[piece] for piece in outcome.stuck] or puzzle.names)
        raise NoPlanError(kind.why_unsolvable(puzzle, outcome.stuck), Proof.BFS, stuck)
    if outcome.plan is None:
        raise LimitError("the search would not fit in the memory limit")
    sat.submit_plan(outcome.plan, required=True)
