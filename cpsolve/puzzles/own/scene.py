"""A user's puzzle as numbered discs, or as its `draw` says."""

from contextlib import suppress

from cpsolve.core.errors import LimitError
from cpsolve.core.grid import Cell, Plan
from cpsolve.core.scene import Figure, Scene
from cpsolve.puzzles.own.puzzle import OwnPuzzle, move_names, relabel

LARGEST_BOARD = 1 << 22  # Cells. Beyond it the board is left out.


def lay_out(puzzle: OwnPuzzle, plan: Plan) -> Scene:
    """The scene of a plan, on the least rectangle that holds the board, the paths and the goals."""
    look, names = puzzle.look, None
    with suppress(LimitError):  # A picture without names is worth more than none.
        plan, names = relabel(puzzle, plan), move_names(puzzle, plan)
    paths = list(zip(*plan, strict=True))
    used = [(0, 0), (max(map(len, look.rows)) - 1, len(look.rows) - 1)] if look.rows else []
    for path, goal, shape in zip(paths, look.goals, look.shapes, strict=True):
        goals = goal if isinstance(goal, frozenset) else {goal or path[0]}
        used += [(x + dx, y + dy) for dx, dy in {*path, *goals} for x, y in shape]
    xs, ys = (range(min(axis), max(axis) + 1) for axis in zip(*used, strict=True))

    def shifted(cell: Cell) -> Cell:
        return cell[0] - xs.start, cell[1] - ys.start

    def row(y: int) -> str:
        given = look.rows[y] if y in range(len(look.rows)) else ""
        return "".join("#" if x >= 0 and given[x : x + 1] == "#" else "." for x in xs)

    figures = []
    teams: dict[frozenset[Cell], int] = {}  # Pieces whose goals cover the same cells are a team.
    for name, path, shape, goal in zip(look.names, paths, look.shapes, look.goals, strict=True):
        own, team = None, None
        if isinstance(goal, frozenset):
            cells = frozenset(shifted((x + dx, y + dy)) for dx, dy in goal for x, y in shape)
            team = teams.setdefault(cells, len(teams))
        elif goal:
            own = shifted(goal)
        figures.append(Figure(name, tuple(map(shifted, path)), shape, own, team=team))

    discs = all(shape == {(0, 0)} for shape in look.shapes)
    legend = [
        "A diamond is a goal for any piece of its colour." if teams else "",
        "Click a piece to follow it." if discs else "",
    ]
    return Scene(
        width=len(xs),
        height=len(ys),
        figures=tuple(figures),
        legend=" ".join(filter(None, legend)),
        rows=tuple(map(row, ys)) if len(xs) * len(ys) <= LARGEST_BOARD else (),
        discs=discs,
        origin=(xs.start, ys.start),
        shared_goals=tuple(teams),
        move_names={step: name for step, name in enumerate(names or (), 1) if name},
    )
