"""Cases from a puzzle file's own `generate`."""

from random import Random
from typing import Any

from cpsolve.formats.text import to_source
from cpsolve.generating import climb, measured
from cpsolve.puzzle_type import Recipe
from cpsolve.puzzles.own.puzzle import OwnPuzzle, ask, parse, search, within_limits
from cpsolve.python_file import PythonFile


def generate(file: PythonFile, recipe: Recipe, rng: Random) -> OwnPuzzle:
    def draw(best: object = None) -> OwnPuzzle:
        text, used = within_limits(file, _drawn, file, rng)
        rng.setstate(used.getstate())
        return parse(file, to_source(text, f"{file.name}: generate gave {text!r:.200}"))[1]

    if not recipe.min_steps:
        return draw()
    return climb(recipe.min_steps, draw, lambda puzzle, _: measured(search, puzzle))


def _drawn(file: PythonFile, rng: Random) -> tuple[str, Random]:
    """The generator comes back too, as a child process has only a copy of it."""
    return ask(file, "generate(rng)", as_text, rng), rng


def as_text(text: Any) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected an input's text, not {text!r:.40}")
    return text
