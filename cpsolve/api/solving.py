"""`solve`, which checks its arguments and chooses the backends to run."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cpsolve.api.backends import run
from cpsolve.api.certificates import certificate_of, stated, with_evidence
from cpsolve.api.checking import lists_its_variant
from cpsolve.api.cross_checking import both, checked_by_bfs, cp_or_else_bfs
from cpsolve.api.results import BestSoFar, completed, result_of
from cpsolve.core.errors import StopSearch
from cpsolve.core.grid import Plan, with_headings
from cpsolve.core.result import Progress, Result
from cpsolve.core.words import listed
from cpsolve.engine import catalog
from cpsolve.engine.checker import as_plan, without_spare_headings
from cpsolve.engine.pruning import Bound
from cpsolve.engine.settings import MEMORY_LIMIT, TIME_LIMIT, Settings, as_gap
from cpsolve.engine.state import AT_A_PROOF, Attempt, SearchState, StopCondition
from cpsolve.puzzles import TYPES, Puzzle, Rules, rule_files, type_of, varied, with_rules
from cpsolve.runtime.python_file import PythonFile, PythonFunction


@lists_its_variant
def solve(
    puzzle: Puzzle,
    *,
    rule: Rules = None,
    backend: str | None = None,
    prune: int | None = None,
    model: str | Path | Callable[..., Any] | None = None,
    cp_sat: str | None = None,
    gap: float | str | None = None,
    start_from: Iterable[Iterable[Iterable[Any]]] | None = None,
    headings: Sequence[Sequence[str | None]] | None = None,
    certificate: bool = False,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    on_progress: Callable[[Progress], None] | None = None,
    **variant: Any,
) -> Result:
    """Find a shortest plan, or prove that there is none. Every plan has been replayed.

    rule:         a rule of your own, as a path or a function, or a list of such rules.
    backend:      "auto", "cp", "groups", "bfs" or "both". None stands for "auto".
    prune:        the pruning strength K; None lets it rise when needed.
    model:        a built-in model's name, the path of a .py file, or a `build` function.
    cp_sat:       CP-SAT's parameters, as "num_workers:8". They override the model file's.
    gap:          as 0.05 or "5%". The search ends once cost <= (1 + gap) * lower bound.
    start_from:   a legal plan. The result's plan costs no more.
    headings:     those of `start_from`, as for `check`.
    certificate:  whether to fill in the result's `certificate`, which takes a little longer.
    time_limit:   in seconds. A limit gives the status "unknown" or "feasible", not an error.
    memory_limit: in bytes, for the whole process.
    on_progress:  called now and then, from another thread. It may raise `StopSearch`.

    The other keywords, such as `objective` and `no_following`, replace those fields of `Agents`.
    """
    settings = Settings(
        backend=backend,
        prune=prune,
        model=_chosen(model),
        cp_sat=cp_sat,
        certificate=certificate,
        time_limit=time_limit,
        memory_limit=memory_limit,  # type: ignore[arg-type]  # Settings makes it whole.
    )
    puzzle = with_rules(varied(puzzle, **variant), rule_files(rule))
    stop = AT_A_PROOF if gap is None else StopCondition(gap=as_gap(gap))
    best = BestSoFar(puzzle, settings)
    if start_from is not None:
        start = with_headings(as_plan(start_from), headings)
        best.start = without_spare_headings(type_of(puzzle), puzzle, start)
    elif headings is not None:
        raise ValueError("headings are those of a plan, so give start_from too")
    try:
        result = solve_with(
            puzzle, settings, on_progress, stop=stop, start=best.start, on_better=best.keep
        )
    except StopSearch:
        result = best.result()
    return replace(result, certificate=certificate_of(puzzle, result)) if certificate else result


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
    require_fitting(puzzle, settings)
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
        result = both(blank, settings)
    elif file and not settings.backend and not blank.kind.own_rules(puzzle):
        result = checked_by_bfs(blank, settings, on_better)
    elif blank.kind.bfs_stands_in and not settings.backend and settings.prune is None:
        result = cp_or_else_bfs(blank, settings)
    else:
        result = run(blank, settings)
    if settings.certificate:
        if on_better:
            on_better(result)  # Ctrl-C must not lose it.
        result = with_evidence(result, puzzle, settings, on_progress)
    return completed(result, puzzle, settings, start)


def require_fitting(puzzle: Puzzle, settings: Settings) -> None:
    """Raise `ValueError` if the backend, or a certificate, is only for other kinds of puzzle."""
    kind, backend = type_of(puzzle), settings.backend
    if settings.certificate:
        stated(puzzle)
    owners = [each.name for each in TYPES if backend in each.backends]
    if backend and owners and backend not in kind.backends:
        raise ValueError(f"the {backend} backend solves {listed(owners)}, not {kind.name}")
    if backend in ("bfs", "both") and kind.own_rules(puzzle):
        raise ValueError(f"BFS cannot follow a rule of your own, so leave out --backend {backend}")
