"""Results in words, and the live line shown while a case is solved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cpsolve import Progress, Result
from cpsolve.cli.terminal import note, progress_line
from cpsolve.core.variant import amount
from cpsolve.core.words import count, percent
from cpsolve.runtime.python_file import PythonFile


def summary(result: Result, users_file: PythonFile | None = None) -> str:
    """A result in one line, as in "optimal, 7 steps (proof: cp-sat; backend: cp, K=1; ...)"."""
    strength = "" if result.prune is None else f", K={result.prune}"
    facts = [
        *([f"gap {percent(result.gap)}"] if result.gap else []),
        f"proof: {result.proof}",
        f"backend: {result.backend}{strength}",
        count(result.solver_calls, "CP-SAT call"),
        f"{result.seconds:.2f} s",
    ]
    if result.cross_checked:
        facts.append("cross-checked: CP and BFS agree")
    elif result.backend == "both":
        facts.append("not cross-checked: a limit was reached")
    elif users_file and result.backend != "bfs":
        facts.append("not cross-checked by BFS")
    if result.partly_tidy:
        facts.append("the plan is only partly tidy")
    reason = f": {result.reason}" if result.reason else ""
    return f"{result.verdict}{reason} ({'; '.join(facts)})"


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
