"""A user's puzzle as numbered discs, or as its `draw` says."""

from collections.abc import Container, Sequence
from contextlib import suppress
from itertools import pairwise

from cpsolve.core.errors import LimitError
from cpsolve.core.grid import Cell, Plan
from cpsolve.core.scene import Figure, Scene
from cpsolve.puzzles.own.look import Look
from cpsolve.puzzles.own.puzzle import OwnPuzzle, move_names, relabel

LARGEST_BOARD = 1 << 22  # Cells. Beyond it the board is left out.


def lay_out(puzzle: OwnPuzzle, plan: Plan) -> Scene:
    """The scene of a plan, on the least rectangle that holds the board, the paths and the goals."""
    look, names = puzzle.look, None
    with suppress(LimitError):  # A picture without names is worth more than none.
        plan, names = relabel(puzzle, plan), move_names(puzzle, plan)
    paths = [_visible_path(path, look.hidden) for path in zip(*plan, strict=True)]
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
    for piece, (path, shape, goal) in enumerate(zip(paths, look.shapes, look.goals, strict=True)):
        own, team = None, None
        if isinstance(goal, frozenset):
            cells = frozenset(shifted((x + dx, y + dy)) for dx, dy in goal for x, y in shape)
            team = teams.setdefault(cells, len(teams))
        elif goal:
            own = shifted(goal)
        hidden = frozenset(step for step, state in enumerate(plan) if state[piece] in look.hidden)
        name, drawn = look.names[piece], tuple(map(shifted, path))
        figures.append(Figure(name, drawn, shape, own, hidden=hidden, team=team))

    discs = all(shape == {(0, 0)} for shape in look.shapes)
    legend = [
        "A diamond is a goal for any piece of a team." if teams else "",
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
        move_names=_captions(look, plan, names or ()),
    )


def _visible_path(path: Sequence[Cell], hidden: Container[Cell]) -> list[Cell]:
    """A piece's path for drawing. While it is hidden, it waits where it will next be seen."""
    waiting = next((cell for cell in reversed(path) if cell not in hidden), (0, 0))
    backwards = []
    for cell in reversed(path):
        waiting = waiting if cell in hidden else cell
        backwards.append(waiting)
    return backwards[::-1]


def _captions(look: Look, plan: Plan, names: Sequence[str | None]) -> dict[int, str]:
    """The name of each step that has one, and words for each other step that hides or shows."""

    def place(cell: Cell) -> str:
        return "off the board" if cell in look.hidden else f"to {cell}"

    captions = {}
    for step, (before, now) in enumerate(pairwise(plan), 1):
        moved = [each for each in zip(look.names, before, now, strict=True) if each[1] != each[2]]
        if any({old, new} & look.hidden for _, old, new in moved):
            captions[step] = ", ".join(f"{name} {place(new)}" for name, _, new in moved)
    return captions | {step: name for step, name in enumerate(names, 1) if name}
