"""Rush Hour, with one Boolean for each car, step and place in its lane.

In a step one car slides any distance along its lane, through empty cells. By the horizon the target
must stand at the right edge. A car's *place* is how many cells of its lane lie before it.

    beyond[t][car][p]   true when `car` is at place `p` or beyond after `t` steps
    moves[t][car]       true when step t + 1 is the turn of `car`
    sweeps              true when a car covers a cell at some moment of a step

There is no pruning, so `build` gets the horizon itself. Whichever car is the target, a model gets
a board on which that car is lettered A.
"""

from collections import defaultdict
from functools import partial
from itertools import pairwise, product

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cpsolve import Plan, Rush
from cpsolve.models import Encoding

Layer = list[list[IntVar]]  # One step's variables: layer[car][place].
Turns = list[IntVar]  # One step's choices: turns[car].


def build(puzzle: Rush, horizon: int) -> Encoding:
    model = CpModel()
    beyond = [place_variables(model, puzzle, t) for t in range(horizon + 1)]
    moves = [[model.new_bool_var(f"moves[{t}][{n}]") for n in puzzle.names] for t in range(horizon)]
    start_in_place(model, puzzle, beyond[0])
    end_at_the_exit(model, beyond[-1])
    for t, (now, then) in enumerate(pairwise(beyond)):
        move_at_most_one_car(model, moves[t])
        stay_unless_moved(model, moves[t], now, then)
        never_sweep_a_taken_cell(model, puzzle, now, then, t)
    keep_to_one_order(model, puzzle, moves)
    return Encoding(model, decode=partial(read_plan, puzzle, beyond))


def place_variables(model: CpModel, puzzle: Rush, t: int) -> Layer:
    """Every car is at place 0 or beyond, and none is beyond the end of its lane."""
    layer = []
    for name, car in zip(puzzle.names, puzzle.cars, strict=True):
        places = range(1, len(car.lane) - car.length + 1)
        beyond = [model.new_bool_var(f"beyond[{t}][{name}][{p}]") for p in places]
        for nearer, further in pairwise(beyond):
            model.add_implication(further, nearer)
        layer.append([model.new_constant(1), *beyond, model.new_constant(0)])
    return layer


def start_in_place(model: CpModel, puzzle: Rush, now: Layer) -> None:
    """Each car is at its given place or beyond, but not at the next."""
    for car, beyond in zip(puzzle.cars, now, strict=True):
        model.add_bool_and(beyond[car.place], ~beyond[car.place + 1])


def end_at_the_exit(model: CpModel, now: Layer) -> None:
    """The target, which is the first car, is at the last place in its lane."""
    model.add_bool_or(now[0][-2])


def move_at_most_one_car(model: CpModel, moves: Turns) -> None:
    """A step may stay unused, so that a plan shorter than the horizon fits too."""
    model.add_at_most_one(moves)


def stay_unless_moved(model: CpModel, moves: Turns, now: Layer, then: Layer) -> None:
    """A car keeps its Booleans unless it is its turn."""
    for moved, old, new in zip(moves, now, then, strict=True):
        for before, after in zip(old[1:-1], new[1:-1], strict=True):
            model.add_bool_or(moved, ~before, after)
            model.add_bool_or(moved, before, ~after)


def never_sweep_a_taken_cell(model: CpModel, puzzle: Rush, now: Layer, then: Layer, t: int) -> None:
    """At most one car sweeps a cell, and none a wall. That forbids overlapping and jumping.

    A car sweeps a cell if, before or after the step, its front has reached the cell, and if,
    before or after the step, its back has not passed it.
    """
    sweepers = defaultdict(list)
    for name, car, old, new in zip(puzzle.names, puzzle.cars, now, then, strict=True):
        for k, (x, y) in enumerate(car.lane):
            sweeps = model.new_bool_var(f"sweeps[{t}][{name}][{x},{y}]")
            front, back = max(k - car.length + 1, 0), min(k + 1, len(old) - 1)
            for reached, passed in product((old[front], new[front]), (old[back], new[back])):
                model.add_bool_or(~reached, passed, sweeps)
            sweepers[x, y].append(sweeps)
    for cell, rivals in sweepers.items():
        model.add_at_most_one(*rivals, cell in puzzle.walls)


def keep_to_one_order(model: CpModel, puzzle: Rush, moves: list[Turns]) -> None:
    """Break symmetry, for speed: of the plans that differ only in order, keep few.

    No car moves twice running, unused steps come last, and of two cars whose lanes share no
    cell the earlier letter goes first.
    """
    lanes = [set(car.lane) for car in puzzle.cars]
    for car, lane in enumerate(lanes):
        crossing = [later for later in range(car + 1, len(lanes)) if lane & lanes[later]]
        for first, second in pairwise(moves):
            model.add_bool_or(~second[car], *first[:car], *(first[other] for other in crossing))


def read_plan(puzzle: Rush, beyond: list[Layer], solver: CpSolver) -> Plan:
    return tuple(
        tuple(
            car.lane[sum(map(solver.boolean_value, places[1:]))]
            for car, places in zip(puzzle.cars, now, strict=True)
        )
        for now in beyond
    )
