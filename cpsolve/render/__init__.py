"""Pictures of plans: a web page, an animation, and (in `text`) lines for a terminal."""

from collections.abc import Sequence
from pathlib import Path

from cpsolve.core.errors import InputError
from cpsolve.core.result import Result
from cpsolve.core.rules import labelled
from cpsolve.core.statement import ILLEGAL, Statement
from cpsolve.engine.checker import first_fault
from cpsolve.puzzles import RULES, Puzzle, type_of, varied
from cpsolve.render.style import Case, rules_explained, under_rules, verdict
from cpsolve.runtime.output import printable

SUFFIXES = (".html", ".gif")


def require_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(str(path), None, "--render writes a .html or a .gif file")


def render(cases: Sequence[tuple[Puzzle, Result]], suffix: str, title: str) -> bytes:
    """The content of a file that shows every case. One with no plan is shown at its start."""
    shown = []
    for puzzle, result in cases:
        held = labelled(result.rules)  # A keyword of `solve` may have asked for them.
        solved = varied(
            puzzle, **{name: held.get(name, rule.default) for name, rule in RULES.items()}
        )
        shown.append(Case(solved, result.plan, result.status.value, *verdict(solved, result)))
    return draw(shown, suffix, title)


def checked_case(puzzle: Puzzle, statement: Statement, words: str) -> Case:
    """What `check` shows of a statement that it has judged. An illegal plan stops at its fault."""
    rules, explained = under_rules(puzzle), rules_explained(puzzle)
    if statement.status == ILLEGAL:
        fault = first_fault(type_of(puzzle), puzzle, statement.plan) if statement.plan else None
        detail = f"Checked{rules}: {printable(words)}.{explained}"
        if fault and (fault.pieces or fault.cell):
            detail += " A red frame marks whoever is at fault, and a red cross the cell."
        return Case(puzzle, statement.plan, ILLEGAL, "Illegal", detail, fault)
    if not statement.plan:
        return Case(puzzle, None, "no-plan", words.capitalize(), "")
    detail = f"Replayed{rules} by the checker, which does not judge whether it is optimal."
    return Case(puzzle, statement.plan, "legal", words.capitalize(), detail + explained)


def draw(cases: Sequence[Case], suffix: str, title: str) -> bytes:
    if suffix.lower() not in SUFFIXES or not cases:
        raise ValueError(f"give at least one case, and a suffix of {' or '.join(SUFFIXES)}")
    if suffix.lower() == ".gif":
        from cpsolve.render.gif import animation

        return animation(cases, title)
    from cpsolve.render.page import page

    return page(cases, title)
