"""Where prioritised planning fails, the makespan's backend finds a plan or proves there is none."""

from dataclasses import replace

from cpsolve.ledger import Ledger
from cpsolve.settings import Settings
from cpsolve.variant import MAKESPAN


class _AnyPlanLedger(Ledger):
    @property
    def closed(self) -> bool:
        return self.plan is not None


def offer_any_plan(ledger: Ledger, settings: Settings) -> None:
    """May raise `NoPlanError`."""
    from cpsolve.puzzles.agents.backends import run  # It imports NumPy.

    ledger.report("looking for any plan")
    makespan = _AnyPlanLedger(ledger.kind, replace(ledger.puzzle, objective=MAKESPAN))
    try:
        run(makespan, replace(settings, backend=None, model=None, prune=None))
    finally:
        ledger.solver_calls += makespan.solver_calls
    assert makespan.plan
    ledger.offer(makespan.plan)
