"""Questions about one horizon, apart from any search: for `diff` and `explain`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from cpsolve.engine.pruning import pruning_for
from cpsolve.engine.sat import Sat
from cpsolve.ledger import Attempt, Ledger, NoPlanError, Verdict
from cpsolve.limits import run_within
from cpsolve.puzzles import Puzzle
from cpsolve.settings import MEMORY_LIMIT, TIME_LIMIT, Settings

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel


def probe(
    puzzle: Puzzle,
    horizon: int,
    *,
    prune: int,
    model: str | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: int = MEMORY_LIMIT,
    on_model: "Callable[[CpModel], None] | None" = None,
) -> Attempt:
    """Ask CP-SAT about this horizon, even if the pruning already knows the answer."""
    attempts = [Attempt(horizon=horizon, verdict=Verdict.UNKNOWN)]

    def work() -> None:
        sat = Sat(Ledger(puzzle), Settings(model=model, memory_limit=memory_limit))
        sat.on_model = on_model
        pruning = pruning_for(puzzle, memory_limit)
        try:
            pruning.strengthen(prune)
        except NoPlanError:  # Go on with the strongest pruning that leaves something to build.
            strength, pruning = pruning.strength - 1, pruning_for(puzzle, memory_limit)
            pruning.strengthen(strength)
        if horizon < sat.largest_model and pruning.fits(horizon, sat.largest_model):
            scope = f"K={pruning.strength}"
            attempts.append(sat.attempt(puzzle, pruning.candidates(horizon), scope))

    run_within(work, time_limit, memory_limit)
    return attempts[-1]


def distance_bound(puzzle: Puzzle) -> int | None:
    """The bound at K = 1; None if that already shows there is no plan."""
    pruning = pruning_for(puzzle, MEMORY_LIMIT)
    try:
        pruning.strengthen(1)
    except NoPlanError:
        return None
    return pruning.bound.steps
