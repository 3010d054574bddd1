"""Blocks on the open plane, with long empty stretches cut out."""

from collections.abc import Iterable
from itertools import pairwise

from cpsolve.core.grid import Plan
from cpsolve.core.scene import Figure, Scene
from cpsolve.puzzles.blocks.puzzle import Blocks

LONGEST_GAP = 12  # More empty columns or rows than this are cut down to three.


def lay_out(puzzle: Blocks, plan: Plan) -> Scene:
    down = -1 if puzzle.y_up else 1
    shapes = [[(x, y * down) for x, y in piece] for piece in puzzle.pieces]
    paths = [tuple((x, y * down) for x, y in path) for path in zip(*plan, strict=True)]

    def swept(axis: int) -> Iterable[int]:
        for shape, path in zip(shapes, paths, strict=True):
            shifts = {shift[axis] for shift in path}
            yield from {cell[axis] + shift for cell in shape for shift in shifts}

    (column, cut_columns), (row, cut_rows) = _close_gaps(swept(0)), _close_gaps(swept(1))
    figures = tuple(
        Figure(name, path, frozenset((column[x], row[y]) for x, y in shape))
        for name, shape, path in zip(puzzle.names, shapes, paths, strict=True)
    )
    cut = " A grey band is a long empty stretch." if cut_columns or cut_rows else ""
    return Scene(
        width=max(column.values()) + 1,
        height=max(row.values()) + 1,
        figures=figures,
        legend=f"Dashed lines are bounding boxes, framed in red where they overlap.{cut}",
        boxes=True,
        cut_columns=cut_columns,
        cut_rows=cut_rows,
    )


def _close_gaps(used: Iterable[int]) -> tuple[dict[int, int], tuple[int, ...]]:
    """Where each coordinate is drawn, and the cuts. No cell crosses a gap, so slides stay true."""
    ordered = sorted(set(used))
    drawn, cuts = {ordered[0]: 0}, []
    for before, after in pairwise(ordered):
        distance = after - before
        if distance - 1 > LONGEST_GAP:
            distance = 4
            cuts.append(drawn[before] + 2)
        drawn[after] = drawn[before] + distance
    return drawn, tuple(cuts)
