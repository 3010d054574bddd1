"""Solves the cases of one input side by side: in this process, and in children that join in.

A child takes its first case once it has loaded OR-Tools, so a quick input never waits for it.
Every process has the same settings, and so finds the same plan. When together they near the
memory limit, the children are killed and this process goes on alone.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module

from cpsolve.api.solving import solve_with
from cpsolve.core.limits import POLL_SECONDS, resident_bytes
from cpsolve.core.result import Progress, Result
from cpsolve.engine.settings import Settings
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.runtime.child import Report

MOST_JOBS = 4  # This caps the default. Each process takes 100 MiB, and a contest has ten cases.

Pending = Callable[[Callable[[Progress], None]], Result]
"""Waits for one case's result, or raises its error. Meanwhile it passes on the case's progress."""


def default_jobs() -> int:
    """One job for each core that this process may use, up to `MOST_JOBS`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_JOBS)


@contextmanager
def side_by_side(
    puzzles: Sequence[Puzzle], settings: Settings, jobs: int
) -> Iterator[list[Pending]]:
    """Give a pending result for each puzzle. Leaving the block ends the children."""
    solves = [partial(solve_with, puzzle, settings) for puzzle in puzzles]
    children = min(jobs, len(puzzles)) - 1
    # A user's file may print or write, and must not do so out of turn.
    if not children or settings.model_file or type_of(puzzles[0]).file:
        yield list(solves)
        return

    for puzzle in puzzles:
        type_of(puzzle).prepare(puzzle)  # Otherwise each process would do that for itself.
    from cpsolve.runtime.pool import Pool, Task  # A single case starts faster without it.

    def result(task: Task[Result], on_progress: Callable[[Progress], None]) -> Result:
        while not task.wait(POLL_SECONDS):
            if task.latest_event:
                on_progress(task.latest_event)
            if settings.limits.is_near_memory(resident_bytes() + pool.memory()):
                pool.kill_children()
        return task.result()

    with Pool(children, here=True, prepare=partial(_load_solver, settings)) as pool:
        yield [partial(result, pool.submit_reporting(solve)) for solve in solves]


def _load_solver(settings: Settings, report: Report) -> None:
    if settings.backend != "bfs":
        import_module("ortools.sat.python.cp_model")
