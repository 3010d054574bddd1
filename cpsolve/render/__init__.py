"""Pictures of plans: a web page, an animation, and (in `text`) lines for a terminal."""

from collections.abc import Sequence
from pathlib import Path

from cpsolve.errors import InputError
from cpsolve.puzzles import Puzzle, varied
from cpsolve.render.style import Case, verdict
from cpsolve.result import Result

SUFFIXES = (".html", ".gif")


def require_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(str(path), None, "--render writes a .html or a .gif file")


def render(cases: Sequence[tuple[Puzzle, Result]], suffix: str, title: str) -> bytes:
    """The content of a file that shows every case. One with no plan is shown at its start."""
    shown = []
    for puzzle, result in cases:
        solved = varied(puzzle, **dict.fromkeys(result.rules, True))
        shown.append(Case(solved, result.plan, result.status.value, *verdict(result)))
    return draw(shown, suffix, title)


def draw(cases: Sequence[Case], suffix: str, title: str) -> bytes:
    if suffix.lower() not in SUFFIXES or not cases:
        raise ValueError(f"give at least one case, and a suffix of {' or '.join(SUFFIXES)}")
    if suffix.lower() == ".gif":
        from cpsolve.render.gif import animation

        return animation(cases, title)
    from cpsolve.render.page import page

    return page(cases, title)
