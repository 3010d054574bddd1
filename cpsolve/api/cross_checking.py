"""The ways in which CP-SAT and BFS both work on a case, and their results are compared."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from cpsolve.api.backends import run, search_breadth_first
from cpsolve.api.results import STOPPED
from cpsolve.core.errors import DisagreementError
from cpsolve.core.result import Proof, Result
from cpsolve.core.statement import Status
from cpsolve.engine.running import Work
from cpsolve.engine.sat import Sat
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState, StopCondition

# The budget of the BFS that checks a user's model unasked, in the cells of all its states.
CROSS_CHECK_CELLS = 2_000_000
CROSS_CHECK_STATES = 250_000
CROSS_CHECK_TIME_SHARE = 1 / 3
# The time that is kept for BFS where it runs only after CP-SAT has failed.
FALLBACK_SECONDS, FALLBACK_TIME_SHARE = 5, 1 / 3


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


def _cross_check(blank: SearchState, settings: Settings, work: Work | None = None) -> Result:
    """Run a search that only checks another. It gets no plan, and nobody sees the one it finds."""
    alone = replace(blank, plan=None, cost=None, on_better=None)
    return run(alone, replace(settings, answer_only=True), work)


def _is_settled(result: Result, stop: StopCondition) -> bool:
    return result.answer is not None or stop.accepts(result.cost, result.lower_bound)


def cp_or_else_bfs(blank: SearchState, settings: Settings) -> Result:
    """Solve with CP-SAT, and keep a little time for BFS, which is quick on a small board."""
    kept = min(FALLBACK_SECONDS, settings.time_limit * FALLBACK_TIME_SHARE)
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
    """Solve with a user's model, which may be too strict, and check it by a BFS on a budget.

    BFS comes first, as it alone can prove such a case unsolvable.
    """
    share = settings.time_limit * CROSS_CHECK_TIME_SHARE
    bfs = _bfs_on_a_budget(blank, replace(settings, backend="bfs", model=None, time_limit=share))
    rest = replace(settings, time_limit=max(settings.time_limit - bfs.seconds, share))
    if bfs.status is Status.UNSOLVABLE:
        run(blank, rest, _load_model)
        return bfs

    may_stand_in = bool(bfs.plan) and blank.kind.bfs_stands_in
    if may_stand_in and on_better:
        on_better(_unconfirmed(bfs, STOPPED))  # Ctrl-C must not lose the answer.
    cp = run(replace(blank, stop=replace(blank.stop, bound=bfs.bounds.most)), rest)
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
    if blank.kind.file:  # Such a file states its own `max_steps`.
        puzzle, most = replace(puzzle, max_steps=None), puzzle.max_steps
    states = min(CROSS_CHECK_STATES, CROSS_CHECK_CELLS // len(puzzle.names))
    work = partial(search_breadth_first, most=states)
    bfs = _cross_check(replace(blank, puzzle=puzzle, on_entry=None), settings, work)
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
