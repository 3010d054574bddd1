"""Results in words, and the live line shown while a case is solved."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cpsolve import Progress, Result
from cpsolve.cli.terminal import progress_line
from cpsolve.core.words import count


def summary(result: Result, users_model: bool = False) -> str:
    """A result in one line, as in "optimal, 7 steps (proof: cp-sat; backend: cp, K=1; ...)"."""
    strength = "" if result.prune is None else f", K={result.prune}"
    facts = [
        f"proof: {result.proof}",
        f"backend: {result.backend}{strength}",
        count(result.solver_calls, "CP-SAT call"),
        f"{result.seconds:.2f} s",
    ]
    if result.cross_checked:
        facts.append("cross-checked: CP and BFS agree")
    elif result.backend == "both":
        facts.append("not cross-checked: a limit was reached")
    elif users_model and result.backend != "bfs":
        facts.append("not cross-checked by BFS")
    if result.partly_tidy:
        facts.append("a limit left the plan partly tidy")
    reason = f": {result.reason}" if result.reason else ""
    return f"{result.verdict}{reason} ({'; '.join(facts)})"


@contextmanager
def live_progress(label: str) -> Iterator[Callable[[Progress], None]]:
    """Give a listener that shows a solve's progress, on a terminal, until the block ends."""
    with progress_line() as update:

        def on_progress(now: Progress) -> None:
            horizon = "" if now.horizon is None else f"horizon {now.horizon}, "
            best = "" if now.best_cost is None else f", best {now.best_cost}"
            update(f"{label}: {horizon}bound {now.lower_bound}{best}: {now.activity}", 0)

        yield on_progress
