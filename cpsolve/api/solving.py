"""Runs a backend under the limits, and turns what it proved into a result."""

import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from cpsolve.api.results import STOPPED, BestSoFar, completed, result_of
from cpsolve.core.claim import Status
from cpsolve.core.errors import DisagreementError, InputError, LimitError, StopSearch
from cpsolve.core.grid import Plan
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Progress, Proof, Result
from cpsolve.core.variant import Objective
from cpsolve.core.words import listed
from cpsolve.engine import catalog
from cpsolve.engine.checker import as_plan
from cpsolve.engine.pruning import Bound, NoPlanError
from cpsolve.engine.running import Work, run_in_limits
from cpsolve.engine.sat import Sat
from cpsolve.engine.settings import MEMORY_LIMIT, TIME_LIMIT, Settings, as_gap
from cpsolve.engine.state import AT_A_PROOF, Attempt, SearchState, StopCondition
from cpsolve.engine.tidying import tidy
from cpsolve.puzzles import (
    TYPES,
    Puzzle,
    Rules,
    Rush,
    own,
    rule_files,
    strategy_for,
    type_of,
    varied,
    with_rules,
)
from cpsolve.runtime.python_file import PythonFile, PythonFunction

BYTES_PER_BFS_STATE, BYTES_PER_BFS_PIECE = 190, 8  # At the moment when its table doubles.
TIDYING_SHARE = 0.05  # Of the time limit: kept for a plan that the search has not proven by then.
# The budget of the BFS that checks a user's model unasked, in the cells of all its states.
CROSS_CHECK_CELLS = 2_000_000
CROSS_CHECK_STATES = 250_000
CROSS_CHECK_TIME_SHARE = 1 / 3
# The time that is kept for BFS where it runs only after CP-SAT has failed.
FALLBACK_SECONDS, FALLBACK_TIME_SHARE = 5, 1 / 3
WITHIN_THE_GAP = "that is within the gap"


def solve(
    puzzle: Puzzle,
    *,
    objective: Objective | None = None,
    no_following: bool | None = None,
    leave_at_goal: bool | None = None,
    any_goal: bool | None = None,
    rule: Rules = None,
    backend: str | None = None,
    prune: int | None = None,
    model: str | Path | Callable[..., Any] | None = None,
    cp_sat: str | None = None,
    gap: float | str | None = None,
    start_from: Iterable[Iterable[Iterable[Any]]] | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find a shortest plan, or prove that there is none. Every plan has been replayed.

    objective, no_following, leave_at_goal, any_goal: in place of these fields of `Agents`.
    rule:         a rule of your own, as a path or a function, or a list of such rules.
    backend:      "cp", "groups", "bfs" or "both"; None is "cp" unless its model is too large.
    prune:        the pruning strength K; None lets it rise when needed.
    model:        a built-in model's name, the path of a .py file, or a `build` function.
    cp_sat:       CP-SAT's parameters, as "num_workers:8". They override the model file's.
    gap:          as 0.05 or "5%". The search ends once cost <= (1 + gap) * lower bound.
    start_from:   a legal plan. The result's plan costs no more.
    time_limit:   in seconds. A limit gives the status "unknown" or "feasible", not an error.
    memory_limit: in bytes, for the whole process.
    on_progress:  called now and then, from another thread. It may raise `StopSearch`.
    """
    settings = Settings(
        backend=backend,
        prune=prune,
        model=_chosen(model),
        cp_sat=cp_sat,
        time_limit=time_limit,
        memory_limit=memory_limit,  # type: ignore[arg-type]  # Settings makes it whole.
    )
    puzzle = varied(
        puzzle,
        objective=objective,
        no_following=no_following,
        leave_at_goal=leave_at_goal,
        any_goal=any_goal,
    )
    puzzle = with_rules(puzzle, rule_files(rule))
    stop = AT_A_PROOF if gap is None else StopCondition(gap=as_gap(gap))
    best = BestSoFar(puzzle, settings, None if start_from is None else as_plan(start_from))
    try:
        return solve_with(
            puzzle, settings, on_progress, stop=stop, start=best.start, on_better=best.keep
        )
    except StopSearch:
        return best.result()


def _chosen(model: object) -> str | PythonFile | None:
    """What the keyword `model` stands for."""
    if callable(model):
        return PythonFunction.of(model, "build")
    if not isinstance(model, str | os.PathLike | None):
        raise ValueError(f"model must be a name, a path or a function, not {model!r}")
    return catalog.choose(os.fspath(model)) if model else None


def solve_with(
    puzzle: Puzzle,
    settings: Settings,
    on_progress: Callable[[Progress], None] | None = None,
    on_entry: Callable[[Bound | Attempt], None] | None = None,
    stop: StopCondition = AT_A_PROOF,
    start: Plan | None = None,
    on_better: Callable[[Result], None] | None = None,
) -> Result:
    """Like `solve`, but with checked settings.

    `on_entry` gets each new bound and solved model, and `on_better` each new bound and plan.
    """
    require_backend(puzzle, settings.backend)
    blank = SearchState(
        type_of(puzzle), puzzle, stop=stop, on_progress=on_progress, on_entry=on_entry
    )
    if start is not None:
        blank.submit_plan(start)  # No limit runs yet, so none can lose it.
    blank.kind.prepare(puzzle)
    began = time.perf_counter()
    if on_better:
        blank.on_better = lambda state: on_better(result_of(state, began))
    file = settings.model_file or blank.kind.file
    if settings.backend == "both":
        result = _both(blank, settings)
    elif file and not settings.backend and not blank.kind.own_rules(puzzle):
        result = _checked_by_bfs(blank, settings, on_better)
    elif isinstance(puzzle, Rush) and not settings.backend and settings.prune is None:
        result = _cp_or_else_bfs(blank, settings)
    else:
        result = _run(blank, settings)
    return completed(result, puzzle, settings)


def require_backend(puzzle: Puzzle, backend: str | None) -> None:
    """Raise `ValueError` if this backend is only for other kinds of puzzle."""
    kind = type_of(puzzle)
    owners = [each.name for each in TYPES if backend in each.backends]
    if backend and owners and backend not in kind.backends:
        raise ValueError(f"the {backend} backend solves {listed(owners)}, not {kind.name}")
    if backend in ("bfs", "both") and kind.own_rules(puzzle):
        raise ValueError(f"BFS cannot follow a rule of your own, so leave out --backend {backend}")


def backend_for(puzzle: Puzzle, settings: Settings) -> Work:
    """The search that these settings ask for."""
    return _search_breadth_first if settings.backend == "bfs" else strategy_for(puzzle)


def _run(blank: SearchState, settings: Settings, work: Work | None = None) -> Result:
    """Run one backend on a copy of a blank state, tidy its plan, and make the result."""
    state = replace(blank, backend=settings.backend or "cp")
    work = work or backend_for(state.puzzle, settings)
    if state.plan:
        work = partial(_from_given_plan, state.plan, work)
        if settings.model_file:
            state.plan = state.cost = None
    began = time.perf_counter()
    reason, no_plan = None, None
    try:
        run_in_limits(work, state, settings, spare=TIDYING_SHARE if state.kind.tidy else 0)
    except LimitError as error:
        reason = str(error)
    except NoPlanError as error:
        reason, no_plan = error.reason, error.proof

    state = replace(state)  # Work that is slow to stop must not change it while we read.
    state = tidy(state, settings, time.perf_counter() - began)
    state.require_consistent()
    result = result_of(state, began, reason or (WITHIN_THE_GAP if state.is_done else None))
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


def _search_breadth_first(state: SearchState, settings: Settings, most: int | None = None) -> None:
    """The `bfs` backend. It visits at most `most` states, or else as many as fit in memory."""

    def on_depth(depth: int) -> None:
        state.raise_bound(Bound(depth, Proof.BFS, "breadth-first search"))
        state.report("breadth-first search")
        if state.is_done:  # Only a plan that was given can be there so soon.
            raise LimitError(WITHIN_THE_GAP)

    kind, puzzle, sat = state.kind, state.puzzle, Sat(state, settings)
    each = BYTES_PER_BFS_STATE + BYTES_PER_BFS_PIECE * len(puzzle.names)
    states = most or settings.memory_limit // each
    outcome = kind.reference(puzzle, state_limit=states, on_depth=on_depth, poll=checkpoint)
    if outcome.status == "unsolvable":
        raise NoPlanError(kind.why_unsolvable(puzzle, outcome.stuck), Proof.BFS)
    if outcome.plan is None:
        raise LimitError("the search would not fit in the memory limit")
    sat.submit_plan(outcome.plan, required=True)


def _both(blank: SearchState, settings: Settings) -> Result:
    """The `both` backend. CP gets up to half of the time, and BFS the rest."""
    cp = _run(blank, replace(settings, backend=None, time_limit=settings.time_limit / 2))
    left = max(settings.time_limit - cp.seconds, settings.time_limit / 4)
    rest = replace(settings, backend="bfs", model=None, time_limit=left)
    if _is_settled(cp, blank.stop):
        # A plan within a gap is confirmed as soon as BFS reaches the same bound.
        enough = cp.bounds.least - 1 if cp.answer is None else blank.stop.bound
        chosen, bfs = cp, _cross_check(replace(blank, stop=StopCondition(bound=enough)), rest)
    else:
        bfs = _run(blank, rest)
        chosen = bfs if _is_settled(bfs, blank.stop) else cp
    return replace(_compared(chosen, cp, bfs, blank.stop), backend="both")


def _cross_check(blank: SearchState, settings: Settings, work: Work | None = None) -> Result:
    """Run a search that only checks another. It gets no plan, and nobody sees the one it finds."""
    alone = replace(blank, plan=None, cost=None, on_better=None)
    return _run(alone, replace(settings, answer_only=True), work)


def _is_settled(result: Result, stop: StopCondition) -> bool:
    return result.answer is not None or stop.accepts(result.cost, result.lower_bound)


def _cp_or_else_bfs(blank: SearchState, settings: Settings) -> Result:
    """Solve with CP-SAT, and keep a little time for BFS, which is quick on a small board."""
    kept = min(FALLBACK_SECONDS, settings.time_limit * FALLBACK_TIME_SHARE)
    cp = _run(blank, replace(settings, time_limit=settings.time_limit - kept))
    if _is_settled(cp, blank.stop):
        return cp
    bfs = _cross_check(
        replace(blank, on_entry=None), replace(settings, backend="bfs", time_limit=kept)
    )
    return _compared(
        cp if bfs.answer is None else _unconfirmed(bfs, cp.reason), cp, bfs, blank.stop
    )


def _unconfirmed(bfs: Result, why: str | None) -> Result:
    """BFS's answer, with the reason why the model did not get as far."""
    if bfs.status is Status.UNSOLVABLE:
        return bfs  # No horizon could have confirmed that.
    return replace(bfs, reason=f"BFS found it, and the model did not confirm it, as {why}")


def _checked_by_bfs(
    blank: SearchState, settings: Settings, on_better: Callable[[Result], None] | None
) -> Result:
    """Solve with a user's model, which may be too strict, and check it by a BFS on a budget.

    BFS comes first, as it alone can prove such a case unsolvable.
    """
    share = settings.time_limit * CROSS_CHECK_TIME_SHARE
    bfs = _bfs_on_a_budget(blank, replace(settings, backend="bfs", model=None, time_limit=share))
    rest = replace(settings, time_limit=max(settings.time_limit - bfs.seconds, share))
    if bfs.status is Status.UNSOLVABLE:
        _run(blank, rest, _load_model)
        return bfs

    may_stand_in = bool(bfs.plan) and (blank.kind.file or isinstance(blank.puzzle, Rush))
    if may_stand_in and on_better:
        on_better(_unconfirmed(bfs, STOPPED))  # Ctrl-C must not lose the answer.
    cp = _run(replace(blank, stop=replace(blank.stop, bound=bfs.bounds.most)), rest)
    if cp.status is not Status.UNSOLVABLE and cp.bounds.least > bfs.bounds.most:
        raise DisagreementError(
            f"the model forbids a legal plan: {cp.reason}, but bfs says {bfs.verdict};"
            " `cpsolve diff` shrinks such a case, and --backend cp trusts the model"
        )
    best = cp
    if may_stand_in and not _is_settled(cp, blank.stop):
        best = _unconfirmed(bfs, cp.reason)
    elif cp.status is Status.UNKNOWN and bfs.bounds.least > cp.bounds.least:
        best = replace(cp, lower_bound=bfs.lower_bound, proof=Proof.BFS)
    return _compared(best, cp, bfs, blank.stop)


def _bfs_on_a_budget(blank: SearchState, settings: Settings) -> Result:
    """The BFS that checks a user's file. It goes on past `max_steps`, so as to test that too."""
    puzzle, most = blank.puzzle, None
    if isinstance(puzzle, own.OwnPuzzle):
        puzzle, most = replace(puzzle, max_steps=None), puzzle.max_steps
    states = min(CROSS_CHECK_STATES, CROSS_CHECK_CELLS // len(puzzle.names))
    work = partial(_search_breadth_first, most=states)
    bfs = _cross_check(replace(blank, puzzle=puzzle, on_entry=None), settings, work)
    if most is None or bfs.bounds.least <= most or bfs.status is Status.UNSOLVABLE:
        return bfs
    if bfs.plan:
        raise DisagreementError(f"max_steps gives {most}, but bfs says {bfs.verdict}")
    reason = blank.kind.why_unsolvable(blank.puzzle, range(len(puzzle.names)))
    return replace(bfs, status=Status.UNSOLVABLE, lower_bound=None, reason=reason)


def _load_model(state: SearchState, settings: Settings) -> None:
    """Load the user's file, so that a fault in it is reported even if no model gets built."""
    _ = Sat(state, settings).model


def _compared(chosen: Result, cp: Result, bfs: Result, stop: StopCondition) -> Result:
    """The chosen one of two results, once they are known not to contradict each other."""
    if cp.bounds.contradicts(bfs.bounds):
        raise DisagreementError(
            f"{cp.backend} and bfs disagree: {cp.backend} says {cp.verdict}, bfs {bfs.verdict}"
        )
    return replace(
        chosen,
        solver_calls=cp.solver_calls,
        solver_conflicts=cp.solver_conflicts,
        seconds=cp.seconds + bfs.seconds,
        cross_checked=_is_settled(cp, stop) and bfs.bounds.least >= cp.bounds.least,
    )
