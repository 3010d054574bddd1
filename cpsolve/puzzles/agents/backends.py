"""The default backend for agents, which chooses between the whole model and groups."""

from cpsolve.engine.horizon import search, strengthen
from cpsolve.engine.sat import Sat
from cpsolve.ledger import Ledger
from cpsolve.puzzles.agents.groups import solve_in_groups
from cpsolve.puzzles.agents.pruning import AgentPruning
from cpsolve.settings import Settings

# The whole model is chosen when joint search can back it up, or when it is small anyway.
FEW_STATES = 256**3
FEW_CONSTRAINTS = 40_000
WHOLE_MODEL_EFFORT = 5.0


def run(ledger: Ledger, settings: Settings) -> None:
    sat, pruning = Sat(ledger, settings), AgentPruning(ledger.puzzle, settings.memory_limit)
    if settings.backend is None:
        _try_whole_model(ledger, pruning, sat)
    if not ledger.closed:
        solve_in_groups(ledger, pruning, sat)


def _try_whole_model(ledger: Ledger, pruning: AgentPruning, sat: Sat) -> None:
    agents = len(ledger.puzzle.names)
    cells = ledger.puzzle.positions(0) // agents
    if cells ** max(3, min(agents, 25)) <= FEW_STATES:
        search(ledger, pruning, sat)
    else:
        strengthen(ledger, pruning, 0 if sat.settings.prune == 0 else 1)
        if pruning.fits(ledger.bound.value, FEW_CONSTRAINTS):
            search(ledger, pruning, sat, WHOLE_MODEL_EFFORT)
