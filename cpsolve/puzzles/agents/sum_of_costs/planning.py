"""Looks for a cheap plan, with no regard to any bound."""

from cpsolve.core.grid import Plan
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.paths import lacam
from cpsolve.puzzles.agents.paths.distances import Distances
from cpsolve.puzzles.agents.paths.negotiation import Negotiation
from cpsolve.puzzles.agents.paths.routes import HONOURS, Routes


def first_plan(distances: Distances, memory_limit: int) -> Plan | None:
    """A plan by negotiation among agents in a hurry, or else by LaCAM, if either finds one."""
    routes = Routes(distances, distances.roomy_horizon(), memory_limit)
    if distances.motion.suits(HONOURS) and _settles(routes):
        return routes.plan()
    return lacam.find_plan(distances, memory_limit)


def _settles(routes: Routes) -> bool:
    """Negotiate with no deadline but the horizon, and say whether all conflicts went."""
    negotiation, most = Negotiation(routes, params.SOON), routes.work + params.FIRST_PLAN_WORK
    negotiation.place(routes.distances.longest_first())
    while conflicted := routes.conflicted():
        if negotiation.idle > params.PATIENCE or routes.work > most:
            return False
        negotiation.negotiate(conflicted)
    return True
