"""The words, colours and shapes that the page and the animation share."""

from collections.abc import Iterable
from itertools import cycle, islice
from typing import NamedTuple

from cpsolve.core.errors import IllegalPlanError
from cpsolve.core.grid import Cell, Plan
from cpsolve.core.result import Result
from cpsolve.core.rules import label, optional_rules, rules_in, site_rules
from cpsolve.core.scene import Scene
from cpsolve.core.statement import Status
from cpsolve.core.variant import MAKESPAN, flag
from cpsolve.core.words import listed
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.runtime.output import printable

# Light enough for a dark label. Colour only repeats what labels and outlines already say.
FILLS = ("#ffb347", "#6cc0f5", "#62d2a2", "#f59bc4", "#f2e05c", "#b7a2f7", "#ff8a73", "#b5d96a")
INK, WALL, PAPER, GRID = "#1c2333", "#39435c", "#fcfbf8", "#e4e2db"
ALERT = "#d0021b"
RED_CAR, NEARLY_RED = "#f5483b", FILLS[6]
NO_TEAM = "#c9cbd0"  # For the figures that have no team, when the teams take every colour.


class Case(NamedTuple):
    """One case as it is shown. Without a plan, that is its start alone."""

    puzzle: Puzzle
    plan: Plan | None
    status: str  # The headline's class in page.css.
    headline: str
    detail: str
    fault: IllegalPlanError | None = None  # With one, the plan is shown up to that step.


def fills(scene: Scene) -> list[str]:
    """The colour of each figure. A whole team has one, which no figure without a team has.

    One that must reach an exit is red, and no other looks like it.
    """
    if scene.exit:
        others = cycle(fill for fill in FILLS if fill != NEARLY_RED)
        return [RED_CAR, *islice(others, len(scene.figures) - 1)]
    others = cycle(FILLS[len(scene.shared_goals) :] or [NO_TEAM])
    return [next(others) if f.team is None else FILLS[f.team % len(FILLS)] for f in scene.figures]


def arrow(here: Cell, there: Cell) -> list[tuple[float, float]]:
    """The corners of a one-way move's arrowhead, which lies on the edge between the two cells."""
    dx, dy = there[0] - here[0], there[1] - here[1]
    x, y = here[0] + (1 + dx) / 2, here[1] + (1 + dy) / 2
    return [
        (x + ahead * dx - aside * dy, y + ahead * dy + aside * dx)
        for ahead, aside in ((0.1875, 0), (-0.125, 0.1875), (-0.125, -0.1875))
    ]


def exit_arrow(cell: Cell) -> list[tuple[float, float]]:
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in ((0.25, 0.15), (0.85, 0.5), (0.25, 0.85))]


def under_rules(puzzle: Puzzle, more: Iterable[str] = ()) -> str:
    """Words such as " with --no-following", since a statement may be false without those rules."""
    kind = type_of(puzzle)
    held = (label(name, getattr(puzzle, name)) for name in optional_rules(puzzle))
    words = {r: flag(r) for r in held} | dict.fromkeys(site_rules(puzzle), "the site's rules")
    names = [words.get(r, f"the rule {printable(r)}") for r in (*kind.rules_of(puzzle), *more)]
    return f" with {listed(dict.fromkeys(names))}" if names else ""


def rules_explained(puzzle: Puzzle) -> str:
    """A sentence for each rule that a flag switched on, each after a space."""
    rules = optional_rules(puzzle)
    return "".join(f" {rules[name].help}" for name in rules_in(puzzle) if name in rules)


def verdict(puzzle: Puzzle, result: Result) -> tuple[str, str]:
    """A headline, and a line on what was proved, under which rules and by which method."""
    method, rules = result.proof.method, under_rules(puzzle, result.rules)
    proof = f"The lower bound{rules} is proved by {method}."
    if result.status is Status.OPTIMAL:
        better = "shorter" if result.objective == MAKESPAN else "cheaper"
        proof = f"No plan is {better}{rules}: proved by {method}."
    elif result.status is Status.UNSOLVABLE:
        proof = f"No plan exists{rules}: proved by {method}."
    lead = " Note:" if result.status is Status.OPTIMAL else " Reason:"
    if result.reason and result.reason.startswith("only if "):  # The reason is a proviso.
        lead = " The proof holds"
    reason = f"{lead} {printable(result.reason)}" if result.reason else ""
    return result.verdict.capitalize(), proof + rules_explained(puzzle) + reason
