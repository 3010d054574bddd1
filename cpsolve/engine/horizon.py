"""The search for the shortest feasible horizon, with ever stronger pruning."""

import math

from cpsolve.engine.sat import EFFORT_PER_CONSTRAINT, Sat
from cpsolve.errors import DisagreementError, LimitError
from cpsolve.ledger import Feasibility, Ledger
from cpsolve.pruning import Bound, Pruning
from cpsolve.result import Proof
from cpsolve.settings import Settings


def solve_whole(ledger: Ledger, settings: Settings) -> None:
    """The `cp` backend. Like any, it closes the ledger or raises `NoPlanError` or `LimitError`."""
    sat = Sat(ledger, settings)
    search(ledger, ledger.kind.pruning(ledger.puzzle, settings.memory_limit), sat)
    if not ledger.closed:
        steps = ledger.bound.value
        raise LimitError(f"the model for {steps} steps would not fit in the memory limit")


def search(ledger: Ledger, pruning: Pruning, sat: Sat, effort: float = math.inf) -> None:
    """Close the ledger, unless the effort runs out or the model outgrows the memory limit."""
    fixed = sat.settings.prune
    strength = 1 if fixed is None else fixed
    while True:
        strengthen(ledger, pruning, strength)
        upcoming = pruning.next_strength()
        if upcoming is None or upcoming[1] > effort or (fixed is not None and upcoming[0] > fixed):
            _try_horizons(ledger, pruning, sat, effort)
            return
        strength, share = upcoming
        _try_horizons(ledger, pruning, sat, min(share, effort))
        if ledger.closed:
            return


def strengthen(ledger: Ledger, pruning: Pruning, strength: int) -> None:
    if strength > 1 and not pruning.strength:  # A limit must find the cheap bound booked.
        strengthen(ledger, pruning, 1)
    ledger.report(f"pruning (K={strength})")
    try:
        pruning.strengthen(strength)
    finally:  # What was proved before a limit struck still holds.
        ledger.use_strength(pruning.strength)
        ledger.raise_bound(pruning.bound)


def _try_horizons(ledger: Ledger, pruning: Pruning, sat: Sat, effort: float) -> None:
    """Grow the horizon in strides until there is a plan, then bisect."""
    stride = 0
    scope = f"K={pruning.strength}"
    if ledger.partial:
        scope = f"{len(ledger.puzzle.names)} agents alone, {scope}"
    while not ledger.closed:
        low, high = ledger.bound.value, ledger.steps
        horizon = low + stride // 2 if high is None else (low + high - 1) // 2
        if pruning.exact:
            low = horizon = pruning.bound.value
        ledger.report(f"pruning (K={pruning.strength})", horizon)
        # A model is worth building only if that leaves some effort for solving it.
        most = min(sat.largest_model, 0.6 * effort / EFFORT_PER_CONSTRAINT)
        while not pruning.fits(horizon, most):
            if horizon == low:
                return
            horizon = (low + horizon) // 2
        attempt = sat.attempt(ledger.puzzle, pruning.candidates(horizon), scope, effort)
        effort -= attempt.effort
        if attempt.plan:
            ledger.offer(attempt.plan)
        elif attempt.feasibility is Feasibility.UNKNOWN:
            return
        elif pruning.exact:
            raise DisagreementError(
                f"the model has no plan of {horizon} steps, but the pruning's search found one"
            )
        else:
            source = f"horizon {horizon} is infeasible ({scope})"
            ledger.raise_bound(Bound(horizon + 1, Proof.CP_SAT, source))
            stride = 2 * stride + 1
