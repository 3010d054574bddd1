"""The ways in which CP-SAT and BFS both work on a case, and their results are compared."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from math import inf

from cpsolve.api.backends import never, run, search_breadth_first
from cpsolve.api.results import STOPPED
from cpsolve.core.errors import DisagreementError
from cpsolve.core.limits import POLL_SECONDS
from cpsolve.core.result import Proof, Result
from cpsolve.core.statement import Bounds, Status
from cpsolve.engine.running import Work
from cpsolve.engine.sat import Sat
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState, StopCondition

# The budget of the BFS that checks a user's model unasked, in the cells of all its states.
CROSS_CHECK_CELLS = 2_000_000
CROSS_CHECK_STATES = 250_000
# For a user's own puzzle BFS goes on beside the model, which starts this much later at most.
HEAD_START_SECONDS, HEAD_START_SHARE = 1, 0.1
BFS_MEMORY_SHARE = 0.9  # Where the two together come near the limit, BFS is the one to stop.
# The time that BFS gets where CP-SAT has had its turn, and its greatest share of the limit.
BFS_SECONDS, BFS_TIME_SHARE = 5, 1 / 3


def both(blank: SearchState, settings: Settings) -> Result:
    """The `both` backend. CP gets up to half of the time, and BFS the rest."""
    cp = run(blank, replace(settings, backend=None, time_limit=settings.time_limit / 2))
    left = max(settings.time_limit - cp.seconds, settings.time_limit / 4)
    rest = replace(settings, backend="bfs", model=None, time_limit=left)
    if _is_settled(cp, blank.stop):
        # A plan within a gap is confirmed as soon as BFS reaches the same bound.
        enough = cp.bounds.least - 1 if cp.answer is None else blank.stop.bound
        chosen, bfs = cp, _cross_check(replace(blank, stop=StopCondition(bound=enough)), rest)
    else:
        bfs = run(blank, rest)
        chosen = bfs if _is_settled(bfs, blank.stop) else cp
    return replace(_compared(chosen, cp, bfs, blank.stop), backend="both")


def _cross_check(
    blank: SearchState,
    settings: Settings,
    work: Work | None = None,
    is_needless: Callable[[SearchState], bool] = never,
) -> Result:
    """Run a search that only checks another. It gets no plan, and nobody sees the one it finds."""
    alone = replace(blank, plan=None, cost=None, on_better=None)
    return run(alone, replace(settings, answer_only=True), work, is_needless)


def _is_settled(result: Result, stop: StopCondition) -> bool:
    return result.answer is not None or stop.accepts(result.cost, result.lower_bound)


def _bfs_seconds(settings: Settings) -> float:
    return min(BFS_SECONDS, BFS_TIME_SHARE * settings.time_limit)


def cp_or_else_bfs(blank: SearchState, settings: Settings) -> Result:
    """Solve with CP-SAT, and keep a little time for BFS, which is quick on a small board."""
    kept = _bfs_seconds(settings)
    cp = run(blank, replace(settings, time_limit=settings.time_limit - kept))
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


def checked_by_bfs(
    blank: SearchState, settings: Settings, on_better: Callable[[Result], None] | None
) -> Result:
    """Solve with a user's model, which may be too strict, and check it by BFS.

    BFS begins first, as it alone can prove such a case unsolvable. On a built-in puzzle it has a
    small budget. On a user's own it may be the better method, so it goes on beside the model.
    """
    began, bfs_until, limit = time.monotonic(), inf, settings.time_limit

    def has_had_its_time(bfs: SearchState) -> bool:
        most = blank.puzzle.max_steps if blank.kind.file else None
        only_checks = most is not None and bfs.bound.value > most
        spent = time.monotonic() - began
        return spent > bfs_until or (only_checks and spent > _bfs_seconds(settings))

    def search() -> Result:
        bfs = _checking_bfs(blank, settings, has_had_its_time)
        if bfs.plan and blank.kind.bfs_stands_in and on_better:
            on_better(_unconfirmed(bfs, STOPPED))  # Ctrl-C must not lose the answer.
        return bfs

    def is_overtaken(model: SearchState) -> bool:
        """Whether BFS has shown that there is no plan, or one that the model has ruled out."""
        bounds = searching.result().bounds if searching.done() else Bounds(0, inf)
        return bounds.least == inf or model.bound.value > bounds.most

    with ThreadPoolExecutor(1) as thread:
        try:
            searching = thread.submit(search)
            head_start = min(HEAD_START_SECONDS, HEAD_START_SHARE * limit)
            _wait(searching, head_start if blank.kind.file else inf)
            waited = time.monotonic() - began
            rest = replace(settings, time_limit=max(limit - waited, BFS_TIME_SHARE * limit))
            if is_overtaken(blank):
                run(blank, rest, _load_model)
                return searching.result()
            cp = run(blank, rest, is_needless=is_overtaken)
            if _is_settled(cp, blank.stop):
                bfs_until = _bfs_seconds(settings)
            _wait(searching, inf)
        finally:
            bfs_until = 0
    best = _chosen(blank, cp, searching.result())
    return replace(best, seconds=time.monotonic() - began)


def _wait(search: Future[Result], seconds: float) -> None:
    """Wait at most so long. Each single wait is short, since on Windows Ctrl-C does not end one."""
    ends = time.monotonic() + seconds
    while not search.done() and time.monotonic() < ends:
        wait([search], POLL_SECONDS)


def _chosen(blank: SearchState, cp: Result, bfs: Result) -> Result:
    """The result of a user's model, unless BFS contradicts it or has got further."""
    if cp.status is not Status.UNSOLVABLE and cp.bounds.least > bfs.bounds.most:
        raise DisagreementError(
            f"the model forbids a legal plan: it has none that costs less than {cp.lower_bound},"
            f" but bfs says {bfs.verdict}; `cpsolve diff` shrinks such a case, and --backend cp"
            " trusts the model"
        )
    best = cp
    if bfs.status is Status.UNSOLVABLE:
        best = bfs  # Its proof does not rest on the model.
    elif not _is_settled(cp, blank.stop) and bfs.plan and blank.kind.bfs_stands_in:
        best = _unconfirmed(bfs, cp.reason)
    elif cp.status is Status.UNKNOWN and bfs.bounds.least > cp.bounds.least:
        best = replace(cp, lower_bound=bfs.lower_bound, proof=Proof.BFS)
    return _compared(best, cp, bfs, blank.stop)


def _checking_bfs(
    blank: SearchState, settings: Settings, is_needless: Callable[[SearchState], bool]
) -> Result:
    """The BFS that checks a user's file. It goes on past `max_steps`, so as to test that too."""
    puzzle, most, states = blank.puzzle, None, None
    if blank.kind.file:  # Such a file states its own `max_steps`.
        puzzle, most = replace(puzzle, max_steps=None), puzzle.max_steps
        settings = replace(settings, memory_limit=int(BFS_MEMORY_SHARE * settings.memory_limit))
    else:
        states = min(CROSS_CHECK_STATES, CROSS_CHECK_CELLS // len(puzzle.names))
        settings = replace(settings, time_limit=BFS_TIME_SHARE * settings.time_limit)
    silent = replace(blank, puzzle=puzzle, on_entry=None, on_progress=None)
    work = partial(search_breadth_first, most=states)
    bfs = _cross_check(silent, replace(settings, backend="bfs", model=None), work, is_needless)
    if most is None or bfs.bounds.least <= most or bfs.status is Status.UNSOLVABLE:
        return bfs
    if bfs.plan:
        raise DisagreementError(f"max_steps gives {most}, but bfs says {bfs.verdict}")
    reason = blank.kind.why_unsolvable(blank.puzzle, range(len(puzzle.names)))
    return replace(bfs, status=Status.UNSOLVABLE, lower_bound=None, reason=reason)


def _load_model(state: SearchState, settings: Settings) -> None:
    """Load the user's file, so that a fault in it is reported even if no model gets built."""
    Sat(state, settings).load_model()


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
