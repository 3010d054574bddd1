"""Blocks, with one Boolean for each slide and one for each offset between two pieces.

In a step one piece slides one cell, and pieces never overlap. By the horizon no two bounding
boxes may share a cell. Only relative positions matter, so the model tracks each pair's *offset*:
the second piece's displacement minus the first's.

    slide[t][piece, direction]   true when step t + 1 slides `piece` that way
    at[t][pair][offset]          true when `pair` has that offset after `t` steps

Only the candidates get a variable. That makes the model smaller, but the rules are complete
without any pruning.
"""

from functools import partial
from itertools import pairwise

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from cpsolve import Blocks, Cell, Plan
from cpsolve.models import BlockCandidates, Encoding, Pair

DIRECTIONS = {(1, 0): "+x", (-1, 0): "-x", (0, 1): "+y", (0, -1): "-y"}

Layer = dict[Pair, dict[Cell, IntVar]]  # One step's offsets: layer[pair][offset].
Slides = dict[tuple[int, Cell], IntVar]  # One step's choices: slides[piece, direction].


def build(puzzle: Blocks, candidates: BlockCandidates) -> Encoding:
    model = CpModel()
    slide = slide_variables(model, puzzle, horizon=len(candidates) - 1)
    at = offset_variables(model, puzzle, candidates)
    start_in_place(model, at[0])
    end_apart(model, puzzle, at[-1])
    for now in at:
        have_one_offset(model, now)
        never_overlap(model, puzzle, now)
    for slides, (now, then) in zip(slide, pairwise(at), strict=True):
        slide_at_most_one_piece(model, slides)
        offsets_follow_the_slide(model, slides, now, then)
    leave_enough_steps(model, puzzle, candidates, at)
    return Encoding(model, decode=partial(read_plan, puzzle, slide))


def slide_variables(model: CpModel, puzzle: Blocks, horizon: int) -> list[Slides]:
    return [
        {
            (piece, direction): model.new_bool_var(f"slide[{t}][{name},{label}]")
            for piece, name in enumerate(puzzle.names)
            for direction, label in DIRECTIONS.items()
        }
        for t in range(horizon)
    ]


def offset_variables(model: CpModel, puzzle: Blocks, candidates: BlockCandidates) -> list[Layer]:
    def variable(t: int, pair: Pair, offset: Cell) -> IntVar:
        a, b = puzzle.names[pair[0]], puzzle.names[pair[1]]
        return model.new_bool_var(f"at[{t}][{a},{b}][{offset[0]},{offset[1]}]")

    return [
        {pair: {offset: variable(t, pair, offset) for offset in step[pair]} for pair in step}
        for t, step in enumerate(candidates)
    ]


def start_in_place(model: CpModel, now: Layer) -> None:
    """Nothing has moved yet. An offset that has no variable counts as false."""
    for offsets in now.values():
        model.add_bool_or([offsets.get((0, 0), False)])


def end_apart(model: CpModel, puzzle: Blocks, now: Layer) -> None:
    """Each pair ends at an offset where its boxes share no cell."""
    for pair, offsets in now.items():
        together = puzzle.box_offsets(*pair)
        model.add_bool_or([here for offset, here in offsets.items() if not together.holds(offset)])


def have_one_offset(model: CpModel, now: Layer) -> None:
    """A pair has exactly one offset."""
    for offsets in now.values():
        model.add_exactly_one(list(offsets.values()))


def never_overlap(model: CpModel, puzzle: Blocks, now: Layer) -> None:
    """No pair has an offset at which its pieces share a cell."""
    for (a, b), offsets in now.items():
        model.add_bool_and([~here for o, here in offsets.items() if puzzle.overlap(a, b, o)])


def slide_at_most_one_piece(model: CpModel, slides: Slides) -> None:
    """A step may stay unused, so that a plan shorter than the horizon fits too."""
    model.add_at_most_one(list(slides.values()))


def offsets_follow_the_slide(model: CpModel, slides: Slides, now: Layer, then: Layer) -> None:
    """Sliding b adds its direction to the offset of (a, b), and sliding a subtracts it."""
    for (a, b), offsets in now.items():
        causes = {(dx, dy): [slides[b, (dx, dy)], slides[a, (-dx, -dy)]] for dx, dy in DIRECTIONS}
        changes = {change: model.new_bool_var("") for change in [(0, 0), *DIRECTIONS]}
        model.add_exactly_one(list(changes.values()))
        for change, either in causes.items():
            model.add_exactly_one([~changes[change], *either])
        later = then[a, b]
        for (x, y), here in offsets.items():
            for (dx, dy), changed in changes.items():
                there = later.get((x + dx, y + dy), False)
                model.add_bool_or([~here, ~changed, there])


def leave_enough_steps(
    model: CpModel, puzzle: Blocks, candidates: BlockCandidates, at: list[Layer]
) -> None:
    """Redundant, for speed: a step helps only the n - 1 pairs that hold the sliding piece."""
    for t, (now, needs) in enumerate(zip(at, candidates, strict=True)):
        places = [now[pair][offset] for pair in now for offset in now[pair]]
        slides = [needs[pair][offset] for pair in now for offset in now[pair]]
        steps_left = len(at) - 1 - t
        model.add(LinearExpr.weighted_sum(places, slides) <= (len(puzzle.pieces) - 1) * steps_left)


def read_plan(puzzle: Blocks, slide: list[Slides], solver: CpSolver) -> Plan:
    moved = [(0, 0)] * len(puzzle.pieces)
    plan = [tuple(moved)]
    for slides in slide:
        for (piece, (dx, dy)), chosen in slides.items():
            if solver.boolean_value(chosen):
                moved[piece] = (moved[piece][0] + dx, moved[piece][1] + dy)
        if tuple(moved) != plan[-1]:
            plan.append(tuple(moved))
    return tuple(plan)
