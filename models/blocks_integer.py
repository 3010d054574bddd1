"""Blocks, the textbook way: integer coordinates, with allowed and forbidden tables.

In a step one piece slides one cell, and pieces never overlap. By the horizon no two bounding
boxes may share a cell. A pair's *offset* is the second piece's displacement minus the first's.

    moved[t][piece]   (x, y): how far `piece` is from its start after `t` steps
    offset[t][pair]   (x, y): the offset of `pair` after `t` steps

An offset must be one of its candidates. That makes the search smaller, but the rules are complete
without any pruning.
"""

from collections.abc import Collection
from functools import partial
from itertools import pairwise

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cpsolve import Blocks, Cell, Plan
from cpsolve.models import BlockCandidates, Encoding, Pair

DIRECTIONS = [(1, 0), (-1, 0), (0, 1), (0, -1)]

Point = tuple[IntVar, IntVar]
Layer = list[Point]  # One step's displacements: layer[piece].
Offsets = dict[Pair, Point]  # One step's offsets: offsets[pair].


def build(puzzle: Blocks, candidates: BlockCandidates) -> Encoding:
    model = CpModel()
    horizon = len(candidates) - 1
    moved = [
        [point(model, horizon, f"moved[{t}][{name}]") for name in puzzle.names]
        for t in range(horizon + 1)
    ]
    offset = offset_variables(model, puzzle, candidates, moved)
    start_in_place(model, moved[0])
    end_apart(model, puzzle, offset[-1])
    for offsets, step in zip(offset, candidates, strict=True):
        for pair in offsets:
            never_overlap(model, puzzle, pair, offsets[pair], step[pair])
    for now, then in pairwise(moved):
        slide_at_most_one_piece(model, now, then)
    return Encoding(model, decode=partial(read_plan, moved))


def point(model: CpModel, reach: int, name: str) -> Point:
    x, y = (model.new_int_var(-reach, reach, f"{name}.{axis}") for axis in "xy")
    return x, y


def offset_variables(
    model: CpModel, puzzle: Blocks, candidates: BlockCandidates, moved: list[Layer]
) -> list[Offsets]:
    """Each offset is a difference of two displacements, and a row of its table of candidates."""
    offset: list[Offsets] = [{} for _ in moved]
    for t, step in enumerate(candidates):
        for (a, b), allowed in step.items():
            name = f"offset[{t}][{puzzle.names[a]},{puzzle.names[b]}]"
            x, y = offset[t][a, b] = point(model, len(moved), name)
            model.add(x == moved[t][b][0] - moved[t][a][0])
            model.add(y == moved[t][b][1] - moved[t][a][1])
            model.add_allowed_assignments([x, y], sorted(allowed))
    return offset


def start_in_place(model: CpModel, now: Layer) -> None:
    """Nothing has moved yet."""
    for x, y in now:
        model.add(x == 0)
        model.add(y == 0)


def end_apart(model: CpModel, puzzle: Blocks, offsets: Offsets) -> None:
    """In each pair, one box ends wholly to the left of, right of, below or above the other."""
    for (a, b), (x, y) in offsets.items():
        together = puzzle.box_offsets(a, b)
        ways = [x < together.min_x, x > together.max_x, y < together.min_y, y > together.max_y]
        name = f"apart[{puzzle.names[a]},{puzzle.names[b]}]"
        chosen = [model.new_bool_var(f"{name}[{side}]") for side in ("-x", "+x", "-y", "+y")]
        for way, is_chosen in zip(ways, chosen, strict=True):
            model.add(way).only_enforce_if(is_chosen)
        model.add_bool_or(chosen)


def never_overlap(
    model: CpModel, puzzle: Blocks, pair: Pair, offset: Point, candidates: Collection[Cell]
) -> None:
    """A pair's offset is not one at which its pieces share a cell."""
    collisions = [candidate for candidate in candidates if puzzle.overlap(*pair, candidate)]
    if collisions:
        model.add_forbidden_assignments(offset, collisions)


def slide_at_most_one_piece(model: CpModel, now: Layer, then: Layer) -> None:
    """The change in all the coordinates is a row of a table: one slide, or none.

    A step may stay unused, so that a plan shorter than the horizon fits too.
    """
    changes = []
    for before, after in zip(now, then, strict=True):
        for old, new in zip(before, after, strict=True):
            changes.append(model.new_int_var(-1, 1, f"change in {new.name}"))
            model.add(new == old + changes[-1])
    rows = [[0] * len(changes)]
    for piece in range(len(now)):
        rows += [[0, 0] * piece + [*way] + [0, 0] * (len(now) - piece - 1) for way in DIRECTIONS]
    model.add_allowed_assignments(changes, rows)


def read_plan(moved: list[Layer], solver: CpSolver) -> Plan:
    states = [tuple((solver.value(x), solver.value(y)) for x, y in now) for now in moved]
    return (states[0], *(then for now, then in pairwise(states) if then != now))
