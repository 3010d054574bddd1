"""Chooses between the whole model and groups."""

from cpsolve.engine.horizon import search
from cpsolve.engine.pruning import pruning_for
from cpsolve.engine.sat import Sat
from cpsolve.ledger import Ledger
from cpsolve.settings import Settings


def run_backend(ledger: Ledger, settings: Settings) -> None:
    search(ledger, pruning_for(ledger.puzzle, settings.memory_limit), Sat(ledger, settings))
