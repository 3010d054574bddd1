"""Models of all the agents at once, with every rule in force on every candidate."""

from collections.abc import Sequence
from itertools import combinations
from random import Random

from cpsolve.engine.sat import Sat
from cpsolve.errors import InputError
from cpsolve.grid import Cell
from cpsolve.models.relaxation import Relaxation, Window
from cpsolve.puzzles.agents.costs.bounding import Bounding
from cpsolve.puzzles.agents.costs.floor import Floor
from cpsolve.puzzles.agents.costs.repair import place
from cpsolve.puzzles.agents.costs.reservations import Reservations


def solve_whole_relaxation(bounding: Bounding, rng: Random) -> None:
    """The `cp` backend. Slacks widen until nobody drops out, and then the solution is a plan."""
    floor, ledger = bounding.floor, bounding.sat.ledger
    if (bounding.sat.settings.prune or 1) >= 2:
        for pair in combinations(floor.agents, 2):
            bounding.add_cuts(*pair)
    while True:
        bounding.solve(bounding.presences(floor.agents))
        if not (dropped := list(filter(bounding.dropped_out, floor.agents))):
            break
        for agent in dropped:
            bounding.widen(agent)
    table = Reservations(floor)
    place(table, {agent: bounding.allowed(agent) for agent in floor.agents}, rng)
    plan = table.plan(floor.agents)
    ledger.offer(plan)
    ledger.plan = plan  # An earlier plan may cost the same, but this one is the model's.


def confirm(floor: Floor, sat: Sat) -> None:
    """Refuse the user's model, if any, unless it allows the plan that was found without it."""
    if not ((file := sat.settings.model_file) and (plan := sat.ledger.plan)):
        return
    windows = [_along(floor, agent, path) for agent, path in enumerate(zip(*plan, strict=True))]
    journeys = sat.minimise(floor.puzzle, Relaxation(windows, ()), lambda delay: None)
    if sum(floor.distances) + sum(journey.delay for journey in journeys) > sat.ledger.bound.value:
        raise InputError(
            file.name, None, "forbids the legal plan that groups found; give --backend cp"
        )


def _along(floor: Floor, agent: int, path: Sequence[Cell]) -> Window:
    """The path, and the goal at each step where the model must decide whether it has arrived."""
    distance, goal = floor.distances[agent], path[-1]
    candidates = [sorted({cell, goal}) if t >= distance else [cell] for t, cell in enumerate(path)]
    return Window(distance, len(path), candidates, shortcuts={})
