"""The search for the shortest feasible horizon, and the ladder of pruning strengths."""

import math

from cpsolve.engine.pruning import Pruning, pruning_for
from cpsolve.engine.sat import EFFORT_PER_CONSTRAINT, Sat
from cpsolve.errors import DisagreementError
from cpsolve.ledger import Attempt, Bound, Ledger, Verdict
from cpsolve.result import Proof

SECOND_PROOF_EFFORT = 3.0
SECOND_PROOF_CONSTRAINTS = 25_000


def search(ledger: Ledger, pruning: Pruning, sat: Sat, effort: float = math.inf) -> None:
    """Close the ledger, unless the effort runs out or the model outgrows the memory limit."""
    fixed = sat.settings.prune
    strength = 1 if fixed is None else fixed
    while True:
        strengthen(ledger, pruning, strength)
        rung = pruning.next_rung() if fixed is None else None
        if rung is None or rung[1] > effort:
            _narrow(ledger, pruning, sat, effort)
            return
        strength, share = rung
        _narrow(ledger, pruning, sat, min(share, effort))
        if ledger.closed:
            return


def prove_without_pairs(ledger: Ledger, sat: Sat) -> None:
    """Where the pairs' bound was the answer, let CP-SAT refute one step fewer by itself.

    It is told the horizon, so one small model often does what its strides could not afford.
    """
    if not (ledger.closed and ledger.strength == 2 and ledger.bound.proof is Proof.JOINT_SEARCH):
        return
    horizon, pruning = ledger.bound.steps - 1, pruning_for(ledger.puzzle, sat.settings.memory_limit)
    pruning.strengthen(1)
    if pruning.fits(horizon, SECOND_PROOF_CONSTRAINTS):
        attempt = sat.attempt(
            ledger.puzzle, pruning.candidates(horizon), "K=1", SECOND_PROOF_EFFORT
        )
        if attempt.plan:
            ledger.offer(attempt.plan)
        elif attempt.verdict is Verdict.INFEASIBLE:
            ledger.bound = _refuted(attempt)
            ledger.log(ledger.bound)


def _refuted(attempt: Attempt) -> Bound:
    source = f"horizon {attempt.horizon} is infeasible ({attempt.scope})"
    return Bound(attempt.horizon + 1, Proof.CP_SAT, source)


def strengthen(ledger: Ledger, pruning: Pruning, strength: int) -> None:
    ledger.report(f"pruning (K={strength})")
    try:
        pruning.strengthen(strength)
    finally:  # What was proved before a limit struck still holds.
        ledger.use_strength(pruning.strength)
        ledger.raise_bound(pruning.bound)


def _narrow(ledger: Ledger, pruning: Pruning, sat: Sat, effort: float) -> None:
    """Grow the horizon in strides until there is a plan, then bisect."""
    stride = 0
    scope = f"K={pruning.strength}"
    if ledger.partial:
        scope = f"{len(ledger.puzzle.names)} agents alone, {scope}"
    while not ledger.closed:
        low, high = ledger.bound.steps, ledger.steps
        horizon = low + stride // 2 if high is None else (low + high - 1) // 2
        if pruning.exact:
            low = horizon = pruning.bound.steps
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
        elif attempt.verdict is Verdict.UNKNOWN:
            return
        elif pruning.exact:
            raise DisagreementError(
                f"the model has no plan of {horizon} steps, but the pruning's search found one"
            )
        else:
            ledger.raise_bound(_refuted(attempt))
            stride = 2 * stride + 1
