"""Results in words, and the live line shown while a case is solved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from cpsolve import Progress, Proof, Result, Status
from cpsolve.cli.terminal import note, progress_line
from cpsolve.core.variant import amount
from cpsolve.core.words import percent
from cpsolve.engine.puzzle_type import PuzzleType
from cpsolve.runtime.python_file import PythonFile


def summary(result: Result, users_file: PythonFile | None = None) -> str:
    """A result in one line, as in "optimal, 7 steps, proven by CP-SAT in 0.4 s"."""
    method = result.proof.method
    seconds = "under 0.1 s" if result.seconds < 0.1 else f"{result.seconds:.1f} s"
    if result.status is Status.OPTIMAL:
        parts = [f"{result.verdict}, proven by {method} in {seconds}", result.reason]
    elif result.status is Status.UNSOLVABLE:
        parts = [f"unsolvable: {result.reason}", f"proven by {method} in {seconds}"]
    else:
        gap = f" and a gap of {percent(result.gap)}" if result.gap else ""
        parts = [f"{result.verdict} from {method}{gap} after {seconds}", result.reason]
    if result.cross_checked:
        parts.append("cross-checked: CP and BFS agree")
    elif result.backend == "both":
        parts.append("not cross-checked, as a limit was reached")
    elif users_file and result.proof is not Proof.BFS:
        parts.append("not cross-checked by BFS")
    if result.partly_tidy:
        parts.append("the plan is only partly tidy")
    return "; ".join(filter(None, parts))


def advice(result: Result, kind: PuzzleType[Any], backend: str | None) -> str:
    """What to try after a limit has ended a search under this backend. None stands for `auto`."""
    if backend:
        other = "bfs" if kind.bfs_stands_in and backend == "cp" else "auto"
    elif kind.file:  # Both have run, and the one that got further should have the machine alone.
        other = "bfs" if result.proof is Proof.BFS else "cp"
    elif kind.bfs_stands_in:
        other = "bfs"
    else:
        return "try a higher limit, or --gap" if result.plan else "try a higher limit"
    return f"try --backend {other}, or a higher limit"


def given_plan(result: Result) -> str:
    """How far the plan that a solve started from is from the bound that it ended with."""
    if result.given_cost is None:
        return "no plan was given to start from"
    gap, plan = result.given_gap, f"the given plan ({amount(result.given_cost, result.objective)})"
    if gap is None:
        return f"{plan} has no bound to compare with"
    where = f"is {percent(gap)} above" if gap else "is optimal: it meets"
    return f"{plan} {where} the bound of {result.lower_bound}"


def log_line(label: str, now: Result) -> None:
    """Print a line of `--log`, as in "case 1: 0.52 s: cost 105, bound 100, gap 5.00%"."""
    cost = "no plan" if now.cost is None else f"cost {now.cost}"
    gap = "" if now.gap is None else f", gap {percent(now.gap)}"
    note(f"{label}: {now.seconds:.2f} s: {cost}, bound {now.lower_bound}{gap}")


@contextmanager
def live_progress(label: str) -> Iterator[Callable[[Progress], None]]:
    """Give a listener that shows a solve's progress, on a terminal, until the block ends."""
    with progress_line() as update:

        def on_progress(now: Progress) -> None:
            horizon = "" if now.horizon is None else f"horizon {now.horizon}, "
            best = "" if now.best_cost is None else f", best {now.best_cost}"
            update(f"{label}: {horizon}bound {now.lower_bound}{best}: {now.activity}", 0)

        yield on_progress
