"""The words and colours that the page and the animation share."""

from collections.abc import Iterable
from itertools import chain, cycle, islice
from typing import NamedTuple

from cpsolve.core.claim import Status
from cpsolve.core.errors import IllegalPlanError
from cpsolve.core.grid import Plan
from cpsolve.core.result import Proof, Result
from cpsolve.core.scene import Scene
from cpsolve.core.variant import MAKESPAN, flag
from cpsolve.core.words import listed
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.runtime.output import printable

# Light enough for a dark label. Colour only repeats what labels and outlines already say.
FILLS = ("#ffb347", "#6cc0f5", "#62d2a2", "#f59bc4", "#f2e05c", "#b7a2f7", "#ff8a73", "#b5d96a")
INK, WALL, PAPER, GRID = "#1c2333", "#39435c", "#fcfbf8", "#e4e2db"
ALERT = "#d0021b"
RED_CAR, NEARLY_RED = "#f5483b", FILLS[6]

_METHODS = {
    Proof.DISTANCE: "distances alone",
    Proof.JOINT_SEARCH: "joint search",
    Proof.CP_SAT: "CP-SAT",
    Proof.BFS: "breadth-first search",
}


class Case(NamedTuple):
    """One case as it is shown. Without a plan, that is its start alone."""

    puzzle: Puzzle
    plan: Plan | None
    status: str  # The headline's class in page.css.
    headline: str
    detail: str
    fault: IllegalPlanError | None = None  # With one, the plan is shown up to that step.


def fills(scene: Scene) -> list[str]:
    """The colour of each figure. One that must reach an exit is red, and no other looks like it."""
    colours: Iterable[str] = cycle(FILLS)
    if scene.exit:
        colours = chain([RED_CAR], cycle(fill for fill in FILLS if fill != NEARLY_RED))
    return list(islice(colours, len(scene.figures)))


def under_rules(puzzle: Puzzle) -> str:
    """Words such as " with --no-following", since a claim may be false without those rules."""
    rules = type_of(puzzle).rules_of(puzzle)
    return f" with {listed(map(flag, rules))}" if rules else ""


def rules_explained(puzzle: Puzzle) -> str:
    """A sentence for each optional rule that holds, each after a space."""
    kind = type_of(puzzle)
    return "".join(
        f" {({**kind.rules, **kind.site_rules})[rule]}" for rule in kind.rules_of(puzzle)
    )


def verdict(puzzle: Puzzle, result: Result) -> tuple[str, str]:
    """A headline, and a line on what was proved, under which rules and by which method."""
    method, rules = _METHODS[result.proof], under_rules(puzzle)
    proof = f"The lower bound{rules} is proved by {method}."
    if result.status is Status.OPTIMAL:
        better = "shorter" if result.objective == MAKESPAN else "cheaper"
        proof = f"No plan is {better}{rules}: proved by {method}."
    elif result.status is Status.UNSOLVABLE:
        proof = f"No plan exists{rules}: proved by {method}."
    lead = "The proof holds" if result.status is Status.OPTIMAL else "Reason:"
    reason = f" {lead} {printable(result.reason)}" if result.reason else ""
    return result.verdict.capitalize(), proof + rules_explained(puzzle) + reason
