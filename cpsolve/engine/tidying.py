"""After any backend, the puzzle's `tidy` gets the time that is left to improve the plan."""

from contextlib import suppress
from dataclasses import replace

from cpsolve.core.errors import LimitError
from cpsolve.engine.running import run_in_limits
from cpsolve.engine.sat import Sat
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState

SHARE_OF_WHAT_IS_LEFT = 0.9  # A proven answer should still be printed before the limit.


def tidy(state: SearchState, settings: Settings, spent: float) -> SearchState:
    """The state with its plan as tidy as the limits allow.

    Tidying works on a copy, so a limit loses nothing that was proved.
    """
    left = settings.time_limit - spent
    unseen = settings.answer_only and state.is_solved
    if unseen or not (state.plan and state.kind.tidy):
        return state
    # Any call of CP-SAT from here on is no part of the search.
    scratch, is_cut_short = replace(state, on_entry=None), True
    with suppress(LimitError):
        if left > 0:
            within = replace(settings, time_limit=left * SHARE_OF_WHAT_IS_LEFT)
            run_in_limits(_tidy, scratch, within)
            is_cut_short = False
    return replace(state, plan=scratch.plan, cost=scratch.cost, is_partly_tidy=is_cut_short)


def _tidy(state: SearchState, settings: Settings) -> None:
    kind, puzzle = state.kind, state.puzzle
    assert kind.tidy
    assert state.plan
    state.report("tidying the plan")
    sat = Sat(state, settings)
    for plan in kind.tidy(puzzle, state.plan, settings.memory_limit):
        sat.submit_plan(plan, required=False)
        state.report("tidying the plan")
