"""Cases from a puzzle file's own `generate`."""

from random import Random
from typing import Any

from cpsolve.formats.format import Recipe
from cpsolve.formats.text import to_source
from cpsolve.puzzles.generating import climb, measured
from cpsolve.puzzles.own.puzzle import OwnPuzzle, ask, parse
from cpsolve.puzzles.own.search import search
from cpsolve.runtime.isolation import within_limits
from cpsolve.runtime.python_file import PythonFile


def generate(file: PythonFile, recipe: Recipe, rng: Random) -> OwnPuzzle:
    def draw(best: object = None) -> OwnPuzzle:
        text, used = within_limits(file, _drawn, file, rng)
        rng.setstate(used.getstate())
        return parse(file, to_source(text, f"{file.name}: generate gave {text!r:.200}"))[1]

    if not recipe.min_steps:
        return draw()
    return climb(recipe.min_steps, draw, lambda puzzle, _: measured(search, puzzle))


def _drawn(file: PythonFile, rng: Random) -> tuple[str, Random]:
    """The text of one case, and the random generator, of which a child has only a copy."""
    return ask(file, "generate(rng)", as_text, rng), rng


def as_text(text: Any) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected an input's text, not {text!r:.40}")
    return text
