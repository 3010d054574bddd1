"""Shows a solved case in a notebook, as the web page inside a frame."""

import html
from dataclasses import dataclass

from cpsolve.core.result import Result
from cpsolve.puzzles import Puzzle
from cpsolve.render import render

HEIGHT = 560  # In pixels. A lower page lays itself out as for a phone.


@dataclass(frozen=True)
class Picture:
    """A solved case. A notebook shows it as a player, and anything else as its verdict."""

    puzzle: Puzzle
    result: Result

    def __repr__(self) -> str:
        return f"<picture of a case: {self.result.verdict}>"

    def _repr_html_(self) -> str:
        page = render([(self.puzzle, self.result)], ".html", "cpsolve").decode()
        # The page keeps its step in its address, which must not be taken for the notebook's.
        page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<iframe title="The plan" sandbox="allow-scripts" srcdoc="{html.escape(page)}"'
            f' style="width: 100%; height: {HEIGHT}px; border: 0"></iframe>'
        )


def show(puzzle: Puzzle, result: Result) -> Picture:
    """A picture of the result. A notebook shows it when it is the last value of a cell."""
    if not isinstance(result, Result):
        raise ValueError("show must be given a puzzle, and then the result of solving it")
    return Picture(puzzle, result)
