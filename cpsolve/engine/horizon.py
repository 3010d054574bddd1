"""The search for the shortest feasible horizon, with ever stronger pruning."""

import math
from collections.abc import Iterator

from cpsolve.core.errors import DisagreementError, LimitError
from cpsolve.core.result import Proof
from cpsolve.engine.pruning import Bound, Pruning
from cpsolve.engine.sat import Sat
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import Feasibility, SearchState


def solve_whole(state: SearchState, settings: Settings) -> None:
    """The `cp` backend, which gives CP-SAT one model of the whole puzzle for each horizon.

    Like every backend, it returns once the state is done, or raises `NoPlanError` or `LimitError`.
    """
    pruning = state.kind.pruning(state.puzzle, settings.memory_limit)
    for _ in search_to_the_end(state, pruning, Sat(state, settings)):
        pass


def search_to_the_end(state: SearchState, pruning: Pruning, sat: Sat) -> Iterator[float]:
    """Search until the state is done. A model that is too large raises `LimitError`."""
    yield from search(state, pruning, sat)
    if state.is_done:
        return
    if state.kind.file:  # Nothing is known of this model's size, so memory is not the cause.
        advice = "to prove -1, define max_steps(puzzle) or try --backend bfs"
        raise LimitError(f"the horizon grows no further ({advice})")
    raise LimitError(f"the model for {state.proof_target} steps would not fit in the memory limit")


def search(
    state: SearchState, pruning: Pruning, sat: Sat, effort: float = math.inf
) -> Iterator[float]:
    """Search until the state is done, the effort runs out, or the model outgrows the memory limit.

    The pruning starts at strength 1. It rises once CP-SAT has spent about as much effort as the
    next strength would cost, or when the model alone would take that long to build. Effort is
    counted, never timed, so that runs repeat. It is yielded after each horizon that is ruled out.
    """
    fixed = sat.settings.prune
    strength = 1 if fixed is None else fixed
    while True:
        strengthen(state, pruning, strength)
        upcoming = pruning.next_strength()
        if upcoming is None or upcoming[1] > effort or (fixed is not None and upcoming[0] > fixed):
            yield from _try_horizons(state, pruning, sat, effort)
            return
        strength, share = upcoming
        yield from _try_horizons(state, pruning, sat, min(share, effort))
        if state.is_done:
            return


def strengthen(state: SearchState, pruning: Pruning, strength: int) -> None:
    """Raise the pruning to this strength, and the state's bound to what the pruning proves."""
    if strength > 1 and not pruning.strength:
        # Record the distance bound first, so that a timeout still reports it.
        strengthen(state, pruning, 1)
    state.report(f"pruning (K={strength})")
    try:
        pruning.strengthen(strength)
    finally:  # What was proved before a limit struck still holds.
        state.use_strength(pruning.strength)
        state.raise_bound(pruning.bound)


def _try_horizons(state: SearchState, pruning: Pruning, sat: Sat, effort: float) -> Iterator[float]:
    """Grow the horizon in strides until there is a plan, then bisect."""
    stride, longest = 0, state.kind.max_steps(state.puzzle)
    scope = f"K={pruning.strength}"
    while not state.is_done:
        low, horizon = state.proof_target, state.target + stride // 2
        if state.steps is not None:
            # The strides still count, since a plan that the user gave may be far too long.
            middle = (state.target + state.steps - 1) // 2
            horizon = int(min(horizon, middle, state.last_to_rule_out))
        if longest is not None:
            horizon = min(horizon, max(low, longest))
        if pruning.exact:
            low = horizon = pruning.bound.value
        state.report(f"pruning (K={pruning.strength})", horizon)
        while not pruning.fits(horizon, sat.most_constraints(effort)):
            if horizon == low:
                return
            horizon = (low + horizon) // 2
        attempt = sat.attempt(state.puzzle, pruning.candidates(horizon), scope, effort)
        effort -= attempt.effort
        if attempt.plan:
            state.submit_plan(attempt.plan)
        elif attempt.feasibility is Feasibility.UNKNOWN:
            return
        elif pruning.exact:
            raise DisagreementError(
                f"the model has no plan of {horizon} steps, but the pruning's search found one"
            )
        else:
            source = f"horizon {horizon} is infeasible ({scope})"
            state.raise_bound(Bound(horizon + 1, Proof.CP_SAT, source))
            stride = 2 * stride + 1
            yield sat.effort
