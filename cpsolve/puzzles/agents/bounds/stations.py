"""Bounds the cost by the queues at the stations, which CP-SAT schedules with no regard to traffic.

Where many agents have stops on one cell, their distances say little. The schedule also guides the
searches for a plan: an agent that must queue does best to set out late.
"""

import math
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from itertools import accumulate

from cpsolve.core.grid import NEVER, Cell
from cpsolve.core.result import Proof
from cpsolve.engine.parameters import FOR_A_SCHEDULE
from cpsolve.engine.pruning import Bound, NoPlanError
from cpsolve.engine.sat import Sat
from cpsolve.models.tours import Service, Tour
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.puzzle import Agents

SCOPE = "the stations' schedule"
TOO_LATE = "the stations cannot serve all the agents before a deadline or a closure"
EFFORT = 1.0  # For each of its two searches.
UNDERCOUNT = 7
"""CP-SAT's count of its own work on intervals is about so many times too low."""


def has_stations(puzzle: Agents) -> bool:
    """Whether two agents have stops on one cell."""
    visitors = Counter(cell for own in puzzle.stops for cell in {stop.cell for stop in own})
    return any(count > 1 for count in visitors.values())


def raise_by_schedule(search: Search) -> Turns:
    """Search for a good schedule and then, unless that is proven, for a higher bound."""
    state, puzzle, best = search.state, search.puzzle, math.inf
    state.report(f"CP-SAT is searching ({SCOPE})")
    tours = [tour_of(search.pruning.distances, agent) for agent in search.pruning.agents]
    encoding = import_module("cpsolve.models.stations").build(puzzle, tours)
    for parameters in FOR_A_SCHEDULE[puzzle.objective]:
        state.count_work(calls=1)
        layers = parameters, search.settings.cp_sat or ""
        with Sat.call(encoding.model, SCOPE, layers, EFFORT / UNDERCOUNT) as (solver, status):
            state.count_work(conflicts=solver.num_conflicts)
            if status == "INFEASIBLE":
                raise NoPlanError(TOO_LATE, Proof.CP_SAT)
            state.raise_bound(Bound(round(solver.best_objective_bound), Proof.CP_SAT, SCOPE))
        if status != "UNKNOWN" and solver.objective_value < best:
            best, starts = solver.objective_value, encoding.decode(solver)
            search.notes.dues = list(map(_arrival, tours, starts))
        if best <= state.bound.value:
            break
    yield EFFORT


def _arrival(tour: Tour, starts: Sequence[int]) -> int:
    """When an agent arrives if it keeps to a schedule and meets no traffic."""
    services = zip(tour.services, starts, strict=True)
    return max([tour.distance, *(begins + each.dwell + each.left for each, begins in services)])


def tour_of(distances: Distances, agent: int) -> Tour:
    """An agent's stops, with the times that its distances give."""
    motion, services = distances.motion, list[Service]()
    states, stops = motion.states[agent], motion.puzzle.stops[agent]
    first, left = distances.first_steps(agent), distances.to_goal(agent)
    closures = sorted(motion.puzzle.closed, reverse=True)  # So the earliest of a cell's is kept.
    closes = {cell: step for cell, step, last in closures if last == NEVER}
    for (cell, dwell), ends in zip(stops, states.slots(states.served()), strict=True):
        between = 0
        if services:  # No step takes an agent more than one step nearer to its goal.
            nearer = services[-1].left - int(left[ends].max())
            between = services[-1].dwell + max(0, nearer - dwell)
        earliest = int(first[ends].min()) - dwell
        least_left = int(left[ends].min())
        blocks_for = dwell + 1 + _clearance(motion.puzzle, cell)
        services.append(
            Service(cell, dwell, blocks_for, earliest, between, least_left, closes.get(cell))
        )
    # An agent need not make way for itself, so its own next service on a cell may come sooner.
    for index, service in enumerate(services):
        gaps = accumulate(later.after_the_last for later in services[index + 1 :])
        own = (
            gap
            for gap, later in zip(gaps, services[index + 1 :], strict=True)
            if later.cell == service.cell
        )
        services[index] = service._replace(blocks_for=min([service.blocks_for, *own]))
    return Tour(services, distances.distance(agent))


def _clearance(puzzle: Agents, station: Cell) -> int:
    """The steps for which a station stands empty between two agents.

    At a dead end, the first must go back to a junction before the second can come in from there.
    """
    passage = [station]
    while not puzzle.leave_at_goal:
        onward = set(puzzle.within_one_step(passage[-1])).difference(passage[-2:])
        if len(onward) != 1:
            break
        passage += onward
    return 2 * (len(passage) - 1) + puzzle.no_following
