"""A user's model of blocks, written against the first release."""

from itertools import pairwise

from ortools.sat.python.cp_model import CpModel

from cpsolve import Blocks
from cpsolve.models import BlockCandidates, Encoding, Pair


def build(puzzle: Blocks, candidates: BlockCandidates) -> Encoding:
    model, reach = CpModel(), len(candidates)
    moved = [
        [[model.new_int_var(-t, t, "") for _ in "xy"] for _ in puzzle.pieces] for t in range(reach)
    ]
    for t, step in enumerate(candidates):
        for (a, b), offsets in step.items():
            offset = [moved[t][b][axis] - moved[t][a][axis] for axis in (0, 1)]
            model.add_allowed_assignments(offset, legal(puzzle, (a, b), offsets, t == reach - 1))
    for now, then in pairwise(moved):
        lengths = []
        for old, new in zip(now, then, strict=True):
            for axis in (0, 1):
                lengths.append(model.new_bool_var(""))
                model.add_abs_equality(lengths[-1], new[axis] - old[axis])
        model.add_at_most_one(lengths)

    def decode(solver):
        states = [[tuple(map(solver.value, piece)) for piece in now] for now in moved]
        return [states[0], *(then for now, then in pairwise(states) if now != then)]

    return Encoding(model, decode)


def legal(puzzle, pair: Pair, offsets, last):
    box = puzzle.box_offsets(*pair)
    return [o for o in offsets if not (box.holds(o) if last else puzzle.overlap(*pair, o))]
