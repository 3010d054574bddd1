"""Solves the cases of one input side by side: in this process, and in children that join in.

A child takes its first case once it has loaded OR-Tools, so a quick input never waits for it.
Every process has the same settings, and so finds the same plan. When together they near the
memory limit, the children are killed and this process goes on alone.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module

from cpsolve.api.results import BestSoFar
from cpsolve.api.solving import solve_with
from cpsolve.core.errors import StopSearch
from cpsolve.core.limits import POLL_SECONDS, resident_bytes, usable_cores
from cpsolve.core.result import Progress, Result
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import AT_A_PROOF, StopCondition
from cpsolve.puzzles import type_of
from cpsolve.runtime.child import Report

MOST_JOBS = 4  # This caps the default. Each process takes 100 MiB, and a contest has ten cases.

Pending = Callable[[Callable[[Progress], None]], Result]
"""Waits for one case's result, or raises its error. Meanwhile it passes on the case's progress."""


def default_jobs() -> int:
    """One job for each core that this process may use, up to `MOST_JOBS`."""
    return min(usable_cores(), MOST_JOBS)


@contextmanager
def side_by_side(
    cases: Sequence[BestSoFar], jobs: int, stop: StopCondition = AT_A_PROOF
) -> Iterator[list[Pending]]:
    """Give a pending result for each case, and keep its best so far up to date.

    Leaving the block ends the children.
    """
    settings, children = cases[0].settings, min(jobs, len(cases)) - 1
    solves = [partial(solve_with, c.puzzle, settings, stop=stop, start=c.start) for c in cases]
    # A user's file may print or write, and must not do so out of turn.
    first = cases[0].puzzle
    if not children or type_of(first).users_file(first, settings):
        yield [partial(solve, on_better=c.keep) for solve, c in zip(solves, cases, strict=True)]
        return

    for case in cases:
        type_of(case.puzzle).prepare(case.puzzle)  # Otherwise each process would do that itself.
    from cpsolve.runtime.pool import Pool  # A single case starts faster without it.

    latest: dict[int, Progress] = {}
    is_over = False

    def on_event(index: int, event: Progress | Result) -> None:
        if is_over:
            raise StopSearch  # This ends the case that runs in this process.
        if isinstance(event, Result):
            cases[index].keep(event)
        else:
            latest[index] = event

    def result(index: int, on_progress: Callable[[Progress], None]) -> Result:
        while not tasks[index].wait(POLL_SECONDS):
            if index in latest:
                on_progress(latest[index])
            if settings.limits.is_near_memory(resident_bytes() + pool.memory()):
                pool.kill_children()
        return tasks[index].result()

    with Pool(children, here=True, prepare=partial(_load_solver, settings)) as pool:
        tasks = [
            pool.submit_reporting(partial(_reporting, solve), partial(on_event, index))
            for index, solve in enumerate(solves)
        ]
        try:
            yield [partial(result, index) for index in range(len(cases))]
        finally:
            for case, task in zip(cases, tasks, strict=True):
                case.final = task.result if task.done() else None
            is_over = True


def _reporting(solve: Callable[..., Result], report: Report) -> Result:
    return solve(report, on_better=report)


def _load_solver(settings: Settings, report: Report) -> None:
    if settings.backend != "bfs":
        import_module("ortools.sat.python.cp_model")
