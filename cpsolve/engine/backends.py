"""Chooses between the whole model and groups."""

from cpsolve.engine.horizon import prove_without_pairs, search, strengthen
from cpsolve.engine.pruning import Pruning, pruning_for
from cpsolve.engine.sat import Sat
from cpsolve.ledger import Ledger, TooLargeError
from cpsolve.limits import shielded
from cpsolve.puzzles import Agents
from cpsolve.settings import Settings

# The whole model is chosen when joint search can back it up, or when it is small anyway.
FEW_STATES = 256**3
FEW_CONSTRAINTS = 40_000
WHOLE_MODEL_EFFORT = 5.0


def run_backend(ledger: Ledger, settings: Settings) -> None:
    """Close the ledger, or raise `NoPlanError` or `TooLargeError`."""
    puzzle, sat = ledger.puzzle, Sat(ledger, settings)
    pruning = pruning_for(puzzle, settings.memory_limit)
    if not isinstance(puzzle, Agents) or settings.backend == "cp":
        search(ledger, pruning, sat)
    else:
        if settings.backend is None:
            _try_whole_model(ledger, pruning, sat)
        if not ledger.closed:
            with shielded():
                from cpsolve.engine.groups import solve_in_groups

            solve_in_groups(ledger, pruning, sat)
    if not ledger.closed:
        raise TooLargeError(
            f"the model for {ledger.bound.steps} steps would not fit in the memory limit"
        )
    if settings.prune is None and ledger.backend == "cp":
        prove_without_pairs(ledger, sat)


def _try_whole_model(ledger: Ledger, pruning: Pruning, sat: Sat) -> None:
    agents = len(ledger.puzzle.names)
    cells = ledger.puzzle.positions(0) // agents
    if cells ** max(3, min(agents, 25)) <= FEW_STATES:
        search(ledger, pruning, sat)
    else:
        strengthen(ledger, pruning, 0 if sat.settings.prune == 0 else 1)
        if pruning.fits(ledger.bound.steps, FEW_CONSTRAINTS):
            search(ledger, pruning, sat, WHOLE_MODEL_EFFORT)
