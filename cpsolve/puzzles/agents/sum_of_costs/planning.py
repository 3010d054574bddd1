"""Looks for a cheap plan, with no regard to any bound."""

from cpsolve.core.grid import Plan
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.motion import Ints
from cpsolve.puzzles.agents.params import Costs
from cpsolve.puzzles.agents.paths import lacam
from cpsolve.puzzles.agents.paths.distances import Distances
from cpsolve.puzzles.agents.paths.lns import Lns
from cpsolve.puzzles.agents.paths.negotiation import Negotiation
from cpsolve.puzzles.agents.paths.routes import HONOURS, Routes


def first_plan(distances: Distances, memory_limit: int) -> Plan | None:
    """A plan by negotiation among agents in a hurry, or else by LaCAM, if either finds one."""
    routes = Routes(distances, distances.roomy_horizon(), memory_limit)
    if distances.motion.suits(HONOURS) and _settles(routes, params.SOON, params.FIRST_PLAN_WORK):
        return routes.plan()
    return lacam.find_plan(distances, memory_limit)


def mended(distances: Distances, paths: Ints, work: float, memory_limit: int) -> Plan | None:
    """A cheap plan that is close to these paths, which have some conflicts, if one is found."""
    routes = Routes(distances, max(distances.roomy_horizon(), paths.shape[1]), memory_limit)
    routes.put_all(paths)
    if not _settles(routes, params.VERY_SOON, work):
        return None
    lns = Lns(distances, routes.plan(), memory_limit, params.MENDING_TEMPERATURE)
    lns.improve(work, 0)
    return lns.plan()


def _settles(routes: Routes, costs: Costs, work: float) -> bool:
    """Negotiate with no deadline but the horizon, and say whether all conflicts went."""
    negotiation, most = Negotiation(routes, costs), routes.work + work
    negotiation.place(routes.distances.longest_first())
    while conflicted := routes.conflicted():
        if negotiation.idle > params.PATIENCE or routes.work > most:
            return False
        negotiation.negotiate(conflicted)
    return True
