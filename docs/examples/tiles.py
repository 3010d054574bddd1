"""Sliding tiles: a rectangle of numbers with one gap, drawn as `.`.

In a step a tile next to the gap slides into it. The goal is rising order, with the gap last.

    at[t][tile][cell]   true when `tile` is on `cell` after `t` steps; the last "tile" is the gap
"""

from collections import namedtuple
from itertools import pairwise

from ortools.sat.python.cp_model import CpModel

from cpsolve.models import Encoding

Tiles = namedtuple("Tiles", "numbers starts cells")  # The cells are in reading order.


def parse(text):
    rows = [line.split() for line in text.strip().splitlines()]
    words = {(x, y): word for y, row in enumerate(rows) for x, word in enumerate(row)}
    places = {int(word): cell for cell, word in words.items() if word != "."}
    if len(set(map(len, rows))) != 1 or [*words.values()].count(".") != 1:
        raise ValueError("the rows must be equally long, with one `.` for the gap")
    if not 0 < len(places) == len(words) - 1:
        raise ValueError("each tile needs a number of its own")
    return Tiles(sorted(places), tuple(places[n] for n in sorted(places)), tuple(words))


def start(puzzle):
    return puzzle.starts


def moves(puzzle, state):
    (gap,) = set(puzzle.cells) - set(state)
    return [(*state[:i], gap, *state[i + 1 :]) for i, cell in enumerate(state) if near(cell, gap)]


def is_goal(puzzle, state):
    return state == puzzle.cells[:-1]


def near(cell, other):
    return abs(cell[0] - other[0]) + abs(cell[1] - other[1]) <= 1


def build(puzzle, horizon):
    model, cells = CpModel(), puzzle.cells
    steps = range(horizon + 1)
    at = [[{cell: model.new_bool_var("") for cell in cells} for _ in cells] for _ in steps]
    for tile, cell in enumerate(puzzle.starts):
        model.add_bool_and(at[0][tile][cell], at[-1][tile][cells[tile]])
    for now in at:
        fill_each_cell_once(model, now)
    for now, then in pairwise(at):
        slide_only_into_the_gap(model, now, then)

    def decode(solver):
        return [[next(c for c in cells if solver.value(on[c])) for on in now[:-1]] for now in at]

    return Encoding(model, decode)


def fill_each_cell_once(model, now):
    for on, cell in zip(now, now[0], strict=True):
        model.add_exactly_one(on.values())
        model.add_exactly_one(other[cell] for other in now)


def slide_only_into_the_gap(model, now, then):
    for old, new in zip(now, then, strict=True):
        for cell in old:
            model.add_bool_or(~old[cell], *(new[other] for other in new if near(cell, other)))
            model.add_bool_or(~old[cell], new[cell], now[-1][cell], then[-1][cell])


def draw(puzzle):
    return {"names": puzzle.numbers}


def generate(rng):
    width = rng.choice((2, 3, 3))
    words = rng.sample([".", *map(str, range(1, 2 * width))], 2 * width)
    return f"{' '.join(words[:width])}\n{' '.join(words[width:])}\n"
