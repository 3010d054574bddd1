"""Blocks, with one Boolean for each slide, and one for each value of each offset.

In a step one piece slides one cell, and pieces never overlap. By the horizon no two bounding
boxes may share a cell. Only relative positions matter, so the model tracks each pair's *offset*:
the second piece's displacement minus the first's.

    slide[t][piece, axis, sign]   true when step t + 1 slides `piece` that way (axis 0 is x)
    at[t][pair][axis][value]      true when the offset of `pair` has that x or y after `t` steps

The candidates make the model smaller, but the rules are complete without any pruning.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import combinations, pairwise, product

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cpsolve import Blocks, Cell, Plan
from cpsolve.models import BlockCandidates, Encoding, Pair

Values = dict[int, IntVar]  # One coordinate of one offset: values[value].
Layer = dict[Pair, list[Values]]  # One step's offsets: layer[pair][axis].
Slides = dict[tuple[int, int, int], IntVar]  # One step's choices: slides[piece, axis, sign].


def build(puzzle: Blocks, candidates: BlockCandidates) -> Encoding:
    model = CpModel()
    slide = [slide_variables(model, puzzle, t) for t in range(len(candidates) - 1)]
    at = [
        {pair: offset_variables(model, puzzle, t, pair, step[pair]) for pair in step}
        for t, step in enumerate(candidates)
    ]
    start_in_place(model, at[0])
    end_apart(model, puzzle, at[-1])
    for now, step in zip(at, candidates, strict=True):
        never_overlap(model, puzzle, now)
        keep_to_the_candidates(model, puzzle, now, step)
        offsets_add_up(model, puzzle, now)
    for slides, (now, then) in zip(slide, pairwise(at), strict=True):
        slide_at_most_one_piece(model, slides)
        offsets_follow_the_slide(model, slides, now, then)
    return Encoding(model, decode=partial(read_plan, puzzle, slide))


def slide_variables(model: CpModel, puzzle: Blocks, t: int) -> Slides:
    return {
        (piece, axis, sign): model.new_bool_var(f"slide[{t}][{name}][{sign:+}{'xy'[axis]}]")
        for (piece, name), axis, sign in product(enumerate(puzzle.names), (0, 1), (1, -1))
    }


def offset_variables(
    model: CpModel, puzzle: Blocks, t: int, pair: Pair, offsets: Collection[Cell]
) -> list[Values]:
    """An offset has exactly one x and one y, taken from those of its candidates."""
    name = f"at[{t}][{puzzle.names[pair[0]]},{puzzle.names[pair[1]]}]"
    axes = []
    for axis, values in zip("xy", zip(*offsets, strict=True), strict=True):
        axes.append({v: model.new_bool_var(f"{name}[{axis}={v}]") for v in sorted(set(values))})
        model.add_exactly_one(list(axes[-1].values()))
    return axes


def near(puzzle: Blocks, now: Layer) -> Iterator[tuple[Pair, Cell, IntVar, IntVar]]:
    """Each offset at which a pair's boxes share a cell, with the variables of its x and its y."""
    for pair, (xs, ys) in now.items():
        together = puzzle.box_offsets(*pair)
        for x, y in filter(together.holds, product(xs, ys)):
            yield pair, (x, y), xs[x], ys[y]


def start_in_place(model: CpModel, now: Layer) -> None:
    """Nothing has moved yet. A value that has no variable counts as false."""
    for xs, ys in now.values():
        model.add_bool_and(xs.get(0, False), ys.get(0, False))


def end_apart(model: CpModel, puzzle: Blocks, now: Layer) -> None:
    """No pair ends at an offset where its boxes share a cell."""
    for _, _, x, y in near(puzzle, now):
        model.add_bool_or(~x, ~y)


def never_overlap(model: CpModel, puzzle: Blocks, now: Layer) -> None:
    """No pair has an offset at which its pieces share a cell."""
    for pair, offset, x, y in near(puzzle, now):
        if puzzle.overlap(*pair, offset):
            model.add_bool_or(~x, ~y)


def slide_at_most_one_piece(model: CpModel, slides: Slides) -> None:
    """A step may stay unused, so that a plan shorter than the horizon fits too."""
    model.add_at_most_one(list(slides.values()))


def offsets_follow_the_slide(model: CpModel, slides: Slides, now: Layer, then: Layer) -> None:
    """Sliding b adds to the offset of (a, b), and sliding a subtracts from it."""
    for (a, b), axis in product(now, (0, 1)):
        old, new = now[a, b][axis], then[a, b][axis]
        # The slides that would add 1, and those that would add -1.
        causes = {sign: [slides[b, axis, sign], slides[a, axis, -sign]] for sign in (1, -1)}
        for value, here in old.items():
            model.add_bool_or(~here, *causes[1], *causes[-1], new.get(value, False))
            for sign in causes:
                for cause in causes[sign]:
                    model.add_bool_or(~here, ~cause, new.get(value + sign, False))
        # Redundant, for speed: whatever slides, a value changes by at most 1.
        for one, other in ((old, new), (new, old)):
            for value, here in one.items():
                model.add_bool_or(~here, *(other.get(value + d, False) for d in (-1, 0, 1)))


def keep_to_the_candidates(
    model: CpModel, puzzle: Blocks, now: Layer, candidates: Mapping[Pair, Collection[Cell]]
) -> None:
    """Redundant, for speed: an x and a y may each be possible, and yet not together."""
    for pair, offset, x, y in near(puzzle, now):
        if offset not in candidates[pair] and not puzzle.overlap(*pair, offset):
            model.add_bool_or(~x, ~y)


def offsets_add_up(model: CpModel, puzzle: Blocks, now: Layer) -> None:
    """Redundant, for speed: offset(0, a) + offset(a, b) = offset(0, b), while the boxes meet."""
    for (a, b), axis in product(combinations(range(1, len(puzzle.pieces)), 2), (0, 1)):
        first, second, total = now[0, a][axis], now[a, b][axis], now[0, b][axis]
        for u in filter(first.__contains__, puzzle.box_offsets(0, a).span(axis)):
            for v in filter(second.__contains__, puzzle.box_offsets(a, b).span(axis)):
                model.add_bool_or(~first[u], ~second[v], total.get(u + v, False))


def read_plan(puzzle: Blocks, slide: list[Slides], solver: CpSolver) -> Plan:
    moved = [[0, 0] for _ in puzzle.pieces]
    plan = [tuple((x, y) for x, y in moved)]
    for slides in slide:
        chosen = [way for way in slides if solver.boolean_value(slides[way])]
        for piece, axis, sign in chosen:
            moved[piece][axis] += sign
        if chosen:
            plan.append(tuple((x, y) for x, y in moved))
    return tuple(plan)
