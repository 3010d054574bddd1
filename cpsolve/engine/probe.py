"""Questions about one horizon, apart from any search: for `diff` and `explain`."""

from contextlib import suppress
from functools import partial

from cpsolve.core.errors import LimitError
from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.pruning import Bound, NoPlanError
from cpsolve.engine.puzzle_type import PuzzleType
from cpsolve.engine.running import run_in_limits
from cpsolve.engine.sat import Export, Sat
from cpsolve.engine.settings import MEMORY_LIMIT, Settings
from cpsolve.engine.state import Attempt, Feasibility, SearchState
from cpsolve.formats.format import P


def probe(
    kind: PuzzleType[P],
    puzzle: P,
    horizon: int,
    settings: Settings,
    export: Export | None = None,
    without: str | None = None,
) -> tuple[Attempt, str | None]:
    """Ask CP-SAT about this horizon, even if the pruning (K = 1 by default) knows the answer.

    With `export` the model's text is returned too, if it was built within the limits.
    `without` names a rule to drop. Under the sum of costs, `horizon` is a cost to stay below.
    """
    attempts = [Attempt(horizon=horizon, feasibility=Feasibility.UNKNOWN)]

    def on_entry(entry: Bound | Attempt) -> None:
        if isinstance(entry, Attempt):
            attempts.append(entry)

    state = SearchState(kind, puzzle, on_entry=on_entry)
    ask = partial(_attempt, without) if kind.objective(puzzle) == MAKESPAN else kind.attempt_below
    with suppress(LimitError):
        run_in_limits(partial(ask, horizon, export), state, settings)
    return attempts[-1], state.exported


def _attempt(
    without: str | None, horizon: int, export: Export | None, state: SearchState, settings: Settings
) -> None:
    """Prune, and give CP-SAT this one horizon if its model fits in memory."""
    sat = Sat(state, settings, export)
    pruning = state.kind.pruning(state.puzzle, settings.memory_limit)
    try:
        pruning.strengthen(1 if settings.prune is None else settings.prune)
    except NoPlanError:  # Go on with the strongest pruning that leaves something to build.
        strength = pruning.strength - 1
        pruning = state.kind.pruning(state.puzzle, settings.memory_limit)
        with suppress(NoPlanError):
            pruning.strengthen(strength)
    if horizon < sat.largest_model and pruning.fits(horizon, sat.largest_model):
        sat.attempt(
            state.puzzle, pruning.candidates(horizon), f"K={pruning.strength}", without=without
        )


def distance_bound(kind: PuzzleType[P], puzzle: P) -> int | None:
    """The bound at K = 1, in the objective's units; None if that already shows there is no plan."""
    pruning = kind.pruning(puzzle, MEMORY_LIMIT)
    try:
        pruning.strengthen(1)
    except NoPlanError:
        return None
    if kind.sum_of_distances and kind.objective(puzzle) != MAKESPAN:
        return kind.sum_of_distances(puzzle)
    return pruning.bound.value
