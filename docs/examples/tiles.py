"""Sliding tiles: a rectangle of numbers with one gap, drawn as `.`.

In a step a tile next to the gap slides into it. The goal is rising order, with the gap last.
"""

from collections import namedtuple

from ortools.sat.python.cp_model import CpModel

from cpsolve.models import Encoding, Positions, never_overlap, one_move_a_step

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
    return abs(cell[0] - other[0]) + abs(cell[1] - other[1]) == 1


def build(puzzle, horizon):
    """The model has the gap as a last piece, since that makes it several times quicker."""
    model, cells, gap = CpModel(), puzzle.cells, len(puzzle.starts)
    first = (*puzzle.starts, *set(cells) - set(puzzle.starts))
    at = Positions(model, horizon, first, [cells] * len(first))
    ways = [(old, new) for old in cells for new in cells if near(old, new)]
    slides = [[(tile, old, new), (gap, new, old)] for tile in range(gap) for old, new in ways]
    one_move_a_step(model, at, slides)
    never_overlap(model, at)
    model.add_bool_and(at[-1][piece][cell] for piece, cell in enumerate(cells))
    return Encoding(model, lambda solver: [state[:gap] for state in at.decode(solver)])


def draw(puzzle):
    return {"names": puzzle.numbers}


def generate(rng):
    width = rng.choice((2, 3, 3))
    words = rng.sample([".", *map(str, range(1, 2 * width))], 2 * width)
    return f"{' '.join(words[:width])}\n{' '.join(words[width:])}\n"
