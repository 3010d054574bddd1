"""Runs a backend under the limits, and turns what it proved into a result."""

import time
from collections.abc import Callable
from dataclasses import replace

import bfs_reference
from cpsolve.errors import DisagreementError
from cpsolve.ledger import Bound, Ledger, NoPlanError, TooLargeError
from cpsolve.limits import run_within, shielded
from cpsolve.puzzles import Agents, Puzzle
from cpsolve.result import Progress, Proof, Result, Status
from cpsolve.settings import MEMORY_LIMIT, TIME_LIMIT, Settings

BYTES_PER_BFS_STATE = 150


def solve(
    puzzle: Puzzle,
    *,
    backend: str | None = None,
    prune: int | None = None,
    model: str | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: int = MEMORY_LIMIT,
    on_progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find a shortest plan, or prove that there is none. Every plan has been replayed.

    backend:      "cp", "groups", "bfs" or "both"; None is "cp" unless its model is too large.
    prune:        the pruning strength K; None lets it rise when needed.
    model:        a built-in model's name, or the path of a .py file.
    time_limit:   in seconds. A limit gives the status "unknown" or "feasible", not an error.
    memory_limit: in bytes, for the whole process.
    on_progress:  called now and then, from another thread.
    """
    settings = Settings(
        backend=backend, prune=prune, model=model, time_limit=time_limit, memory_limit=memory_limit
    )
    if backend == "both":
        return _cross_check(puzzle, settings, on_progress)
    return run(Ledger(puzzle, on_progress=on_progress), settings)


def run(ledger: Ledger, settings: Settings) -> Result:
    """Run one backend, which writes into this ledger."""
    if settings.backend == "groups" and not isinstance(ledger.puzzle, Agents):
        raise ValueError("the groups backend solves agents, not blocks")
    ledger.backend = settings.backend or "cp"
    work = _run_bfs if settings.backend == "bfs" else _run_engine
    began = time.perf_counter()
    reason, no_plan = None, None
    try:
        reason = run_within(
            lambda: work(ledger, settings), settings.time_limit, settings.memory_limit
        )
    except TooLargeError as error:
        reason = str(error)
    except NoPlanError as error:
        reason, no_plan = str(error), error.proof

    ledger = replace(ledger)  # Work that is slow to stop must not change it while we read.
    if no_plan:
        status = Status.UNSOLVABLE
    elif ledger.closed:
        status, reason = Status.OPTIMAL, None
    else:
        status = Status.FEASIBLE if ledger.plan else Status.UNKNOWN
    return Result(
        status=status,
        plan=ledger.plan,
        lower_bound=None if no_plan else ledger.bound.steps,
        backend=ledger.backend,
        proof=no_plan or (Proof.BFS if ledger.backend == "bfs" else ledger.bound.proof),
        solver_calls=ledger.solver_calls,
        seconds=time.perf_counter() - began,
        prune=ledger.strength,
        reason=reason,
    )


def _run_engine(ledger: Ledger, settings: Settings) -> None:
    with shielded():
        from cpsolve.engine.backends import run_backend

    run_backend(ledger, settings)


def _run_bfs(ledger: Ledger, settings: Settings) -> None:
    def on_depth(depth: int) -> None:
        ledger.raise_bound(Bound(depth, Proof.BFS, "breadth-first search"))
        ledger.report("breadth-first search")

    puzzle, states = ledger.puzzle, settings.memory_limit // BYTES_PER_BFS_STATE
    if isinstance(puzzle, Agents):
        outcome = bfs_reference.solve_agents(
            puzzle.rows, puzzle.starts, puzzle.goals, state_limit=states, on_depth=on_depth
        )
    else:
        outcome = bfs_reference.solve_blocks(puzzle.pieces, state_limit=states, on_depth=on_depth)
    if outcome.status == "unsolvable":
        raise NoPlanError(puzzle, outcome.stuck, Proof.BFS)
    if outcome.plan is None:
        raise TooLargeError("the search would not fit in the memory limit")
    ledger.offer(outcome.plan)


def _cross_check(
    puzzle: Puzzle, settings: Settings, on_progress: Callable[[Progress], None] | None
) -> Result:
    """CP gets up to half of the time, and BFS the rest."""
    half = replace(settings, backend=None, time_limit=settings.time_limit / 2)
    cp = run(Ledger(puzzle, on_progress=on_progress), half)
    left = max(settings.time_limit - cp.seconds, settings.time_limit / 4)
    bfs = run(
        Ledger(puzzle, on_progress=on_progress), replace(half, backend="bfs", time_limit=left)
    )
    for one, other in ((cp, bfs), (bfs, cp)):
        if one.steps is not None and (other.lower_bound is None or one.steps < other.lower_bound):
            raise DisagreementError(
                f"{cp.backend} and bfs disagree: {cp.backend} says {cp.verdict}, bfs {bfs.verdict}"
            )
    return replace(
        bfs if cp.answer is None and bfs.answer is not None else cp,
        backend="both",
        solver_calls=cp.solver_calls,
        seconds=cp.seconds + bfs.seconds,
        cross_checked=cp.answer is not None and bfs.answer is not None,
    )
