"""The search for the shortest feasible horizon, and the ladder of pruning strengths."""

import math

from cpsolve.engine.pruning import Pruning
from cpsolve.engine.sat import EFFORT_PER_CANDIDATE, Sat
from cpsolve.errors import DisagreementError
from cpsolve.ledger import Bound, Ledger, TooLargeError, Verdict
from cpsolve.result import Proof

# The effort that CP-SAT gets at a strength before it rises, however cheap the next rung is.
LEAST_EFFORT = {1: 0.1, 2: 1.0}


def search(ledger: Ledger, pruning: Pruning, sat: Sat) -> None:
    """Close the ledger, or raise `NoPlanError` or `TooLargeError`."""
    fixed = sat.settings.prune
    strength = 1 if fixed is None else fixed
    while True:
        ledger.report(f"pruning (K={strength})")
        ledger.use_strength(min(strength, 1))
        pruning.strengthen(strength)
        ledger.use_strength(pruning.strength)
        ledger.raise_bound(pruning.bound)
        rung = pruning.next_rung() if fixed is None else None
        if rung is None:
            if not _narrow(ledger, pruning, sat, math.inf):
                raise TooLargeError(
                    f"the model for {ledger.bound.steps} steps would not fit in the memory limit"
                )
            return
        strength, price = rung
        # Spending as much as the next rung costs wastes at most half of the total.
        if _narrow(ledger, pruning, sat, max(price, LEAST_EFFORT.get(pruning.strength, 0.5))):
            return


def _narrow(ledger: Ledger, pruning: Pruning, sat: Sat, effort: float) -> bool:
    """Grow the horizon in strides until there is a plan, then bisect. False if that ran out."""
    stride = 0
    while not ledger.closed:
        low, high = ledger.bound.steps, ledger.steps
        horizon = low + stride // 2 if high is None else (low + high - 1) // 2
        largest = min(sat.largest_model, effort / EFFORT_PER_CANDIDATE)
        ledger.report(f"pruning (K={pruning.strength})", horizon)
        while pruning.size(horizon) > largest:
            if horizon == low:
                return False
            horizon = (low + horizon) // 2
        candidates = pruning.candidates(horizon)
        attempt = sat.attempt(ledger.puzzle, candidates, f"K={pruning.strength}", effort)
        effort -= attempt.effort
        if attempt.plan:
            ledger.offer(attempt.plan)
        elif attempt.verdict is Verdict.UNKNOWN:
            return False
        elif pruning.exact:
            raise DisagreementError(
                f"the model has no plan of {horizon} steps, but the pruning's search found one"
            )
        else:
            ledger.raise_bound(Bound(horizon + 1, Proof.CP_SAT, f"horizon {horizon} is infeasible"))
            stride = 2 * stride + 1
    return True
