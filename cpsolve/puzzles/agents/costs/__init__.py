"""Proves the least sum of costs.

CP-SAT minimises the agents' delays in a relaxation, which gives a lower bound. A plan that keeps to
those delays is optimal. While there is none, the relaxation is tightened.
"""

from random import Random

from cpsolve.engine.sat import Sat
from cpsolve.errors import LimitError
from cpsolve.ledger import Ledger
from cpsolve.pruning import Bound
from cpsolve.puzzles.agents.costs.bounding import Bounding
from cpsolve.puzzles.agents.costs.fallback import offer_any_plan
from cpsolve.puzzles.agents.costs.floor import Floor
from cpsolve.puzzles.agents.costs.linking import Linking
from cpsolve.puzzles.agents.costs.repair import offer_repaired, place
from cpsolve.puzzles.agents.costs.reservations import Reservations
from cpsolve.puzzles.agents.costs.whole import confirm, solve_whole_relaxation
from cpsolve.result import Proof
from cpsolve.settings import Settings

FEW_AGENTS = 12  # A user's model gets so few whole, so that it finds the plan by itself.
LAYERS_IN_ROUTING = 16  # The table and the router hold about this many, with room to spare.


def minimise_sum_of_costs(ledger: Ledger, settings: Settings) -> None:
    """The backends `cp` and `groups`, and the default, under this objective."""
    few = len(ledger.puzzle.names) <= FEW_AGENTS
    ledger.backend = settings.backend or ("cp" if settings.model_file and few else "groups")
    sat, rng = Sat(ledger, settings), Random(0)
    if settings.model:
        _ = sat.model  # A model of the makespan is refused even if none would get built.
    ledger.use_strength(1)
    floor = Floor(ledger.puzzle, settings.memory_limit // 4)
    ledger.raise_bound(Bound(sum(floor.distances), Proof.DISTANCE, "the sum of the distances"))
    if LAYERS_IN_ROUTING * floor.layers_bytes > settings.memory_limit:
        offer_any_plan(ledger, settings)
        raise LimitError("the search on so large a map would not fit in the memory limit")

    # A plan comes first: a limit then leaves one, and no relaxation can show that there is none.
    ledger.report("placing the agents")
    bounding, table = Bounding(floor, sat), Reservations(floor)
    place(table, {agent: bounding.allowed(agent) for agent in floor.agents}, rng)
    offer_repaired(ledger, table, rng)
    if ledger.plan is None:
        offer_any_plan(ledger, settings)

    if ledger.backend == "cp":
        solve_whole_relaxation(bounding, rng)
    else:
        Linking(bounding, table, rng).run()
        confirm(floor, sat)
