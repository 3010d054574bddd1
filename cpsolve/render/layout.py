"""The scene of any puzzle, and its moves in words."""

from dataclasses import replace

from cpsolve.core.grid import Cell, Plan
from cpsolve.core.scene import Scene
from cpsolve.engine.checker import as_plan
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.runtime.output import printable


def lay_out(puzzle: Puzzle, plan: Plan | None) -> Scene:
    """The scene of a legal plan, or of the start alone. Its names are safe to print."""
    kind = type_of(puzzle)
    scene = kind.scene(puzzle, as_plan([kind.start(puzzle)] if plan is None else plan))
    figures = tuple(replace(figure, name=printable(figure.name)) for figure in scene.figures)
    return replace(scene, figures=figures)


def in_words(move: Cell) -> str:
    """As in "wait", "up", "right 3" or "left 2 and down"."""
    dx, dy = move
    parts = [("right" if dx > 0 else "left", abs(dx)), ("down" if dy > 0 else "up", abs(dy))]
    words = [way if cells == 1 else f"{way} {cells}" for way, cells in parts if cells]
    return " and ".join(words) or "wait"
