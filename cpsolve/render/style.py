"""The words and colours that the page and the animation share."""

from typing import NamedTuple

from cpsolve.core.claim import Status
from cpsolve.core.grid import Plan
from cpsolve.core.result import Proof, Result
from cpsolve.core.variant import MAKESPAN
from cpsolve.puzzles import Puzzle
from cpsolve.runtime.output import printable

# Light enough for a dark label. Colour only repeats what labels and outlines already say.
FILLS = ("#ffb347", "#6cc0f5", "#62d2a2", "#f59bc4", "#f2e05c", "#b7a2f7", "#ff8a73", "#b5d96a")
INK, WALL, PAPER, GRID = "#1c2333", "#39435c", "#fcfbf8", "#e4e2db"
ALERT = "#d0021b"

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


def verdict(result: Result) -> tuple[str, str]:
    """A headline, and a line on what was proved and by which method."""
    method = _METHODS[result.proof]
    headline, proof = result.verdict.capitalize(), f"The lower bound is proved by {method}."
    if result.status is Status.OPTIMAL:
        better = "shorter" if result.objective == MAKESPAN else "cheaper"
        proof = f"No plan is {better}: proved by {method}."
    elif result.status is Status.UNSOLVABLE:
        proof = f"No plan exists: proved by {method}."
    if not result.reason:
        return headline, proof
    lead = "That holds" if result.status is Status.OPTIMAL else "Reason:"
    return headline, f"{proof} {lead} {printable(result.reason)}"
