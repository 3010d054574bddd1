"""A user's puzzle, written against the second release.

Two frogs sit on a row of stones. In a step one hops two stones, or both hop one stone to the
right. They may not share a stone, and must end on the last two.
"""

from itertools import pairwise, permutations

from ortools.sat.python.cp_model import CpModel

from cpsolve.models import Encoding

STONES = 8
HOPS = ((2, 0), (-2, 0), (0, 2), (0, -2), (1, 1))


def parse(text):
    stones = tuple(map(int, text.split()))
    if stones not in permutations(range(STONES), 2):
        raise ValueError("give two different stones")
    return stones


def start(puzzle):
    return tuple((stone, 0) for stone in puzzle)


def moves(puzzle, state):
    (a, _), (b, _) = state
    reached = {(a + u, b + v) for u, v in HOPS}
    return [start(pair) for pair in permutations(range(STONES), 2) if pair in reached]


def is_goal(puzzle, state):
    return min(state) == (STONES - 2, 0)


def build(puzzle, horizon):
    model = CpModel()
    at = [[model.new_int_var(0, STONES - 1, "") for _ in puzzle] for _ in range(horizon + 1)]
    model.add_allowed_assignments(at[0], [puzzle])
    model.add(sum(at[-1]) == 2 * STONES - 3)
    for now, then in pairwise(at):
        hop(model, now, then)
    return Encoding(model, lambda solver: [start(map(solver.value, now)) for now in at])


def hop(model, now, then):
    model.add_all_different(then)
    model.add_allowed_assignments([then[0] - now[0], then[1] - now[1]], [(0, 0), *HOPS])


def draw(puzzle):
    return {
        "names": ["green", "brown"],
        "rows": ["." * STONES],
        "goals": [None, (STONES - 1, 0)],
        "shapes": [[(0, 0)], [(0, 0)]],
    }


def generate(rng):
    return " ".join(map(str, rng.sample(range(STONES), 2))) + "\n"


def smaller(text):
    return []
