"""The stations' schedule, with an interval for each stop.

A station is a cell at which several agents have stops. It serves one at a time, so they queue for
it. This model leaves out the map and the traffic, and asks only who is served when. That is the
job shop problem, with an agent for a job and a station for a machine.

    start[agent][stop]   the first step of that stop's service
    cost[agent]          a step by which the agent has arrived at its goal

Every legal plan gives a solution. So the optimum is a lower bound, and the best solution is a good
order in which to serve the agents. `cpsolve.models.tours` says what the model is given.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise

from ortools.sat.python.cp_model import (
    CHOOSE_LOWEST_MIN,
    SELECT_MIN_VALUE,
    CpModel,
    CpSolver,
    IntVar,
)

from cpsolve import Agents
from cpsolve.models.tours import ScheduleEncoding, Tour


def build(puzzle: Agents, tours: Sequence[Tour]) -> ScheduleEncoding:
    model, horizon = CpModel(), latest_end(tours)
    start = [
        [model.new_int_var(0, horizon, f"start[{name}][{k}]") for k in range(len(tour.services))]
        for name, tour in zip(puzzle.names, tours, strict=True)
    ]
    cost = [model.new_int_var(0, horizon, f"cost[{name}]") for name in puzzle.names]
    for agent, tour in enumerate(tours):
        travel_between_the_stops(model, tour, start[agent], cost[agent])
    serve_one_agent_at_a_time(model, tours, start)
    end_before_the_station_closes(model, tours, start)
    meet_the_deadline(model, puzzle, cost)
    if puzzle.objective == "sum-of-costs":
        model.minimize(sum(cost))
    else:
        makespan = model.new_int_var(0, horizon, "makespan")
        model.add_max_equality(makespan, cost)
        model.minimize(makespan)
    # To serve next whoever can be served soonest makes a good first schedule.
    model.add_decision_strategy(list(chain(*start)), CHOOSE_LOWEST_MIN, SELECT_MIN_VALUE)
    return ScheduleEncoding(model, decode=partial(read_starts, start))


def latest_end(tours: Sequence[Tour]) -> int:
    """A step by which some best schedule is over, as until then one agent or another is busy."""
    services = [service for tour in tours for service in tour.services]
    busy = sum(service.after_the_last + service.blocks_for + 1 for service in services)
    latest_start = max(service.earliest for service in services)
    return latest_start + busy + max(tour.distance for tour in tours)


def travel_between_the_stops(model: CpModel, tour: Tour, start: list[IntVar], cost: IntVar) -> None:
    """An agent needs time to get to each stop, from one to the next, and on to its goal."""
    model.add(cost >= tour.distance)
    for service, begins in zip(tour.services, start, strict=True):
        model.add(begins >= service.earliest)
        model.add(cost >= begins + service.dwell + service.left)
    for service, (before, begins) in zip(tour.services[1:], pairwise(start), strict=True):
        model.add(begins >= before + service.after_the_last)


def serve_one_agent_at_a_time(
    model: CpModel, tours: Sequence[Tour], start: list[list[IntVar]]
) -> None:
    """The intervals on one cell do not overlap. Each lasts until the cell is clear for another."""
    queues = defaultdict(list)
    for tour, own in zip(tours, start, strict=True):
        for service, begins in zip(tour.services, own, strict=True):
            if steps := service.blocks_for:
                name = f"service[{begins.name}]"
                queues[service.cell].append(model.new_fixed_size_interval_var(begins, steps, name))
    for intervals in queues.values():
        model.add_no_overlap(intervals)


def end_before_the_station_closes(
    model: CpModel, tours: Sequence[Tour], start: list[list[IntVar]]
) -> None:
    """Nobody is served on a cell that has closed for good."""
    for tour, own in zip(tours, start, strict=True):
        for service, begins in zip(tour.services, own, strict=True):
            if service.closes is not None:
                model.add(begins + service.dwell < service.closes)


def meet_the_deadline(model: CpModel, puzzle: Agents, cost: list[IntVar]) -> None:
    """An agent costs at most its deadline."""
    for agent, deadline in enumerate(puzzle.deadline):
        if deadline is not None:
            model.add(cost[agent] <= deadline)


def read_starts(start: list[list[IntVar]], solver: CpSolver) -> list[list[int]]:
    return [[solver.value(begins) for begins in own] for own in start]
