"""A user's puzzle as numbered discs, or as its `draw` says."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cpsolve.core.grid import Cell, Plan, State, as_cells, as_names, as_strings
from cpsolve.core.scene import Figure, Scene

LARGEST_BOARD = 1 << 22  # Cells. Beyond it the board is left out.


class Look(NamedTuple):
    """What `draw` may return, by key."""

    names: tuple[str, ...]
    rows: tuple[str, ...]
    goals: tuple[Cell | None, ...]
    shapes: tuple[frozenset[Cell], ...]


def as_look(start: State, drawn: Any) -> Look:
    """Check what `draw` returned, and fill in what it left out."""
    if not isinstance(drawn, Mapping) or drawn.keys() - Look._fields:
        raise ValueError(f"draw must return a dict whose keys are among {', '.join(Look._fields)}")
    goals, shapes = drawn.get("goals", [None] * len(start)), drawn.get("shapes")
    look = Look(
        as_names(drawn.get("names"), range(1, len(start) + 1)),
        as_strings(drawn.get("rows", ()), "rows"),
        tuple(None if goal is None else as_cells([goal], "goals")[0] for goal in goals),
        tuple(frozenset(as_cells(cells, "shapes")) for cells in shapes or [[(0, 0)]] * len(start)),
    )
    if not (len(start) == len(look.names) == len(look.goals) == len([*filter(None, look.shapes)])):
        raise ValueError("draw must give one name, goal or shape for each piece")
    return look


def lay_out(puzzle: Any, plan: Plan) -> Scene:
    """The scene of a plan, on the least rectangle that holds the board, the paths and the goals."""
    look: Look = puzzle.look
    paths = list(zip(*plan, strict=True))
    used = [(0, 0), (max(map(len, look.rows)) - 1, len(look.rows) - 1)] if look.rows else []
    for path, goal, shape in zip(paths, look.goals, look.shapes, strict=True):
        used += [(x + dx, y + dy) for dx, dy in {*path, goal or path[0]} for x, y in shape]
    xs, ys = (range(min(axis), max(axis) + 1) for axis in zip(*used, strict=True))

    def shifted(cell: Cell) -> Cell:
        return cell[0] - xs.start, cell[1] - ys.start

    def row(y: int) -> str:
        given = look.rows[y] if y in range(len(look.rows)) else ""
        return "".join("#" if x >= 0 and given[x : x + 1] == "#" else "." for x in xs)

    discs = all(shape == {(0, 0)} for shape in look.shapes)
    return Scene(
        width=len(xs),
        height=len(ys),
        figures=tuple(
            Figure(name, tuple(map(shifted, path)), shape, goal and shifted(goal))
            for name, path, shape, goal in zip(
                look.names, paths, look.shapes, look.goals, strict=True
            )
        ),
        legend="Click a piece to follow it." if discs else "",
        rows=tuple(map(row, ys)) if len(xs) * len(ys) <= LARGEST_BOARD else (),
        discs=discs,
        origin=(xs.start, ys.start),
    )
