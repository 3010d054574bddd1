"""A user's puzzle, written against the third release, with `Positions` and alike pieces.

Pegs `o` slide or hop along a row, and a bar `==` slides. The pegs must end at the right.
"""

from ortools.sat.python.cp_model import CpModel

from cpsolve.models import Encoding, Positions, never_overlap, one_move_a_step

BAR = 0


def parse(text):
    if text.count("==") != 1:
        raise ValueError("the row needs one bar")
    return text.strip()


def start(row):
    return ((row.index("=="), 0), *((x, 0) for x, mark in enumerate(row) if mark == "o"))


def pegs(row):
    return list(range(1, 1 + row.count("o")))


def alike(row):
    return [pegs(row)]


def max_steps(row):
    return 3 * len(row)


def ways(row, piece, x):
    last = len(row) - (2 if piece == BAR else 1)
    steps = {"left": -1, "right": 1} | ({} if piece == BAR else {"hop": 3})
    return [(name, (x + step, 0)) for name, step in steps.items() if 0 <= x + step <= last]


def moves(row, state):
    for piece, (x, _) in enumerate(state):
        for name, cell in ways(row, piece, x):
            then = (*state[:piece], cell, *state[piece + 1 :])
            if len({*then, (then[BAR][0] + 1, 0)}) > len(then):
                yield name, then


def goals(row):
    return {(len(row) - peg, 0) for peg in pegs(row)}


def is_goal(row, state):
    return set(state[1:]) == goals(row)


def build(row, horizon):
    model, first, cells = CpModel(), start(row), [(x, 0) for x in range(len(row))]
    at = Positions(model, horizon, first, [cells] * len(first), alike=alike(row))
    shifts = [[(p, c, to)] for p in (BAR, 1) for c in cells for _, to in ways(row, p, c[0])]
    made = one_move_a_step(model, at, shifts)
    for t, chosen in enumerate(made):
        for move, literal in chosen.items():
            ((piece, _, to),) = move
            model.add_implication(literal, ~at[t][piece][to])
    never_overlap(model, at, shapes=[[(0, 0), (1, 0)], *[[(0, 0)]] * len(pegs(row))])
    model.add_bool_and(at[-1][1].get(cell, False) for cell in goals(row))
    return Encoding(model, at.decode)


def draw(row):
    return {
        "names": ["bar", *(f"peg {peg}" for peg in pegs(row))],
        "rows": ["." * len(row)],
        "goals": [None, *[goals(row)] * len(pegs(row))],
        "shapes": [[(0, 0), (1, 0)], *[[(0, 0)]] * len(pegs(row))],
        "hidden": [(-1, 0)],
    }


def generate(rng):
    return "".join(rng.sample(["o", "o", "==", ".", ".", "."], 6)) + "\n"


def smaller(text):
    return [text.replace(".", "", 1)]
