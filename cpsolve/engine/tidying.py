"""After any backend, the puzzle's `tidy` gets the time that is left to improve the plan."""

from contextlib import suppress
from dataclasses import replace

from cpsolve.engine.running import run_in_limits
from cpsolve.engine.sat import Sat
from cpsolve.errors import LimitError
from cpsolve.ledger import Ledger
from cpsolve.settings import Settings
from cpsolve.variant import MAKESPAN

SHARE_OF_WHAT_IS_LEFT = 0.9  # A proven answer should still be printed before the limit.


def tidy(ledger: Ledger, settings: Settings, spent: float) -> Ledger:
    """The ledger with its plan as tidy as the limits allow. What it proves is never lost."""
    left = settings.time_limit - spent
    unseen = settings.answer_only and ledger.closed
    if unseen or not (ledger.plan and ledger.kind.tidy and left > 0):
        return ledger
    # Any call of CP-SAT from here on is no part of the search.
    scratch = replace(ledger, on_entry=None)
    with suppress(LimitError):
        run_in_limits(_tidy, scratch, replace(settings, time_limit=left * SHARE_OF_WHAT_IS_LEFT))
    return replace(ledger, plan=scratch.plan)


def _tidy(ledger: Ledger, settings: Settings) -> None:
    kind, puzzle = ledger.kind, ledger.puzzle
    assert kind.tidy
    assert ledger.plan
    ledger.report("tidying the plan")
    # The user's model of whole plans may have rules of its own, which must still hold.
    has_own_rules = settings.model_file and kind.objective(puzzle) == MAKESPAN
    sat = Sat(ledger, settings) if has_own_rules else None
    for plan in kind.tidy(puzzle, ledger.plan, settings.memory_limit):
        if sat and not sat.along(plan, "a tidier plan"):
            continue
        ledger.offer(plan, or_equal=True)
        ledger.report("tidying the plan")
