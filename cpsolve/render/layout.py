"""The scene of any puzzle, and its moves in words."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from cpsolve.core.errors import IllegalPlanError
from cpsolve.core.grid import Cell, Plan
from cpsolve.core.scene import WAIT, Figure, Scene
from cpsolve.engine.checker import as_plan
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.render.style import Case
from cpsolve.runtime.output import printable


def lay_out(puzzle: Puzzle, plan: Plan | None) -> Scene:
    """The scene of a plan, or of the start alone. Its names are safe to print."""
    kind = type_of(puzzle)
    scene = kind.scene(puzzle, as_plan([kind.start(puzzle)] if plan is None else plan))
    figures = tuple(replace(figure, name=printable(figure.name)) for figure in scene.figures)
    names = {step: printable(name) for step, name in scene.move_names.items()}
    return replace(scene, figures=figures, move_names=names)


def lay_out_case(case: Case) -> Scene:
    """The scene for the page or the animation, where an exit is a gap in a wall round the board."""
    scene = lay_out_fault(case.fault) if case.fault else lay_out(case.puzzle, case.plan)
    return _walled(scene) if scene.exit and scene.exit[0] == scene.width else scene


def lay_out_fault(fault: IllegalPlanError) -> Scene:
    """The scene of a plan that the checker has refused. It ends with the illegal step, marked."""
    puzzle, start = fault.puzzle, type_of(fault.puzzle).start(fault.puzzle)
    plan = [state for state in fault.plan[: fault.step + 1] if len(state) == len(start)] or [start]
    scene = lay_out(puzzle, tuple(plan))

    # A piece that lands far from the board is drawn where it came from.
    moves = zip(scene.figures, plan[-2] if plan[1:] else start, plan[-1], strict=True)
    plan[-1] = tuple(new if _ends_within(scene, figure, 1) else old for figure, old, new in moves)
    scene = lay_out(puzzle, tuple(plan))

    figures = list(scene.figures)
    for piece in fault.pieces:  # One that should have left may be the very piece at fault.
        figures[piece] = replace(figures[piece], returns=scene.steps)
    covered = Counter(cell for p in fault.pieces for cell in figures[p].cells(figures[p].path[-1]))
    cells = [fault.cell] if fault.cell else [cell for cell in covered if covered[cell] > 1]
    there = [i for i, f in enumerate(figures) if f.is_present(scene.steps) and f.path[-1] in cells]
    for rank, piece in enumerate(there if scene.discs and len(there) > 1 else ()):
        figures[piece] = replace(figures[piece], aside=(rank / (len(there) - 1) - 0.5) / 2)
    near = tuple(cell for cell in cells if _is_within(scene, cell, 1))
    scene = replace(scene, figures=tuple(figures), blamed=fault.pieces, blamed_cells=near)
    return scene if all(_ends_within(scene, each, 0) for each in figures) else _walled(scene)


def _ends_within(scene: Scene, figure: Figure, margin: int) -> bool:
    return all(_is_within(scene, cell, margin) for cell in figure.cells(figure.path[-1]))


def _is_within(scene: Scene, cell: Cell, margin: int) -> bool:
    """Whether a cell is on the board, or at most `margin` cells outside it."""
    return -margin <= cell[0] < scene.width + margin and -margin <= cell[1] < scene.height + margin


def _walled(scene: Scene) -> Scene:
    """The scene with a wall one cell thick round its board. The wall has a gap at any exit."""

    def inside(cell: Cell) -> Cell:
        return cell[0] + 1, cell[1] + 1

    wall = "#" * (scene.width + 2)
    rows = [
        f"#{row}{'.' if (len(row), y) == scene.exit else '#'}" for y, row in enumerate(scene.rows)
    ]
    return replace(
        scene,
        width=scene.width + 2,
        height=scene.height + 2,
        rows=(wall, *rows, wall) if rows else (),
        figures=tuple(
            replace(
                each,
                path=tuple(map(inside, each.path)),
                goal=each.goal and inside(each.goal),
                services=tuple(stop._replace(cell=inside(stop.cell)) for stop in each.services),
            )
            for each in scene.figures
        ),
        origin=(scene.origin[0] - 1, scene.origin[1] - 1),
        exit=scene.exit and inside(scene.exit),
        shared_goals=tuple(frozenset(map(inside, goals)) for goals in scene.shared_goals),
        one_way=tuple((inside(here), inside(there)) for here, there in scene.one_way),
        closed=tuple((inside(cell), first, last) for cell, first, last in scene.closed),
        waits=tuple((inside(cell), steps) for cell, steps in scene.waits),
        blamed_cells=tuple(map(inside, scene.blamed_cells)),
    )


def turns_and_services(figure: Figure) -> dict[int, list[str]]:
    """By step, what a figure does besides moving, as in "turns north" and "serves stop 1"."""
    words: dict[int, list[str]] = defaultdict(list)
    for step, (old, new) in enumerate(pairwise(figure.headings), 1):
        if new != old:
            words[step].append(f"turns {new}")
    for number, (_, first, last) in enumerate(figure.services, 1):
        for step in range(first, min(last + 1, len(figure.path))):
            words[step].append(f"serves stop {number}")
    return words


def actions(figure: Figure) -> list[str]:
    """All that a figure does in each step, in words. A wait has none."""
    words = {move: [] if move == WAIT else [in_words(move)] for move in set(figure.moves())}
    more, moves = turns_and_services(figure), enumerate(figure.moves(), 1)
    return [" and ".join(words[move] + more.get(step, [])) for step, move in moves]


def in_words(move: Cell) -> str:
    """As in "wait", "up", "right 3" or "left 2 and down"."""
    dx, dy = move
    parts = [("right" if dx > 0 else "left", abs(dx)), ("down" if dy > 0 else "up", abs(dy))]
    words = [way if cells == 1 else f"{way} {cells}" for way, cells in parts if cells]
    return " and ".join(words) or "wait"
