"""A user's model of Rush Hour, written against the second release."""

from itertools import combinations, pairwise

from ortools.sat.python.cp_model import CpModel

from cpsolve import Rush
from cpsolve.models import Encoding


def build(puzzle: Rush, horizon: int) -> Encoding:
    model, cars = CpModel(), puzzle.cars
    last = [len(puzzle.rows) - car.length for car in cars]
    at = [
        [[model.new_bool_var("") for _ in range(end + 1)] for end in last]
        for _ in range(horizon + 1)
    ]
    for number, car in enumerate(cars):
        model.add_bool_or(at[0][number][car.place])
        for now in at:
            model.add_exactly_one(now[number])
    red = puzzle.names.index("A")
    model.add_bool_or(at[-1][red][last[red]])
    for now, then in pairwise(at):
        slide_one_car(model, puzzle, now, then)

    def decode(solver):
        def cell(car, places):
            return car.lane[[*map(solver.value, places)].index(1)]

        return [[*map(cell, cars, now)] for now in at]

    return Encoding(model, decode)


def slide_one_car(model, puzzle, now, then):
    moved = [model.new_bool_var("") for _ in puzzle.cars]
    model.add_at_most_one(moved)
    for number, car in enumerate(puzzle.cars):
        for one, other in combinations(range(len(now[number])), 2):
            swept = set(car.lane[one : other + car.length])
            hit = [
                now[rival][place]
                for rival, each in enumerate(puzzle.cars)
                for place in range(len(now[rival]))
                if rival != number and swept.intersection(each.lane[place : place + each.length])
            ]
            for old, new in ((one, other), (other, one)):
                allowed = [moved[number], not swept & puzzle.walls, *(~here for here in hit)]
                model.add_bool_and(allowed).only_enforce_if(now[number][old], then[number][new])
