"""The words and colours that the page and the animation share."""

from typing import NamedTuple

from cpsolve.grid import Plan
from cpsolve.output import printable
from cpsolve.puzzles import Puzzle
from cpsolve.result import Proof, Result, Status
from cpsolve.variant import MAKESPAN, amount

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
    """What is shown: a plan whose steps are legal, or with None the start alone."""

    puzzle: Puzzle
    plan: Plan | None
    status: str  # The headline's class in page.css.
    headline: str
    detail: str


def verdict(result: Result) -> tuple[str, str]:
    """A headline, and a line on what was proved and by which method."""
    cost, method = amount(result.cost, result.objective), _METHODS[result.proof]
    better, best = ("shorter", "shortest") if result.objective == MAKESPAN else ("cheaper", "least")
    bound = f"Lower bound {result.lower_bound}, proved by {method}."
    headline, proof = {
        Status.OPTIMAL: (f"Optimal: {cost}", f"No plan is {better}: proved by {method}."),
        Status.FEASIBLE: (f"Feasible: {cost}, not proved {best}", bound),
        Status.UNSOLVABLE: ("Unsolvable", f"No plan exists: proved by {method}."),
        Status.UNKNOWN: ("Unknown: no plan found", bound),
    }[result.status]
    if not result.reason:
        return headline, proof
    lead = "That holds" if result.status is Status.OPTIMAL else "Reason:"
    return headline, f"{proof} {lead} {printable(result.reason)}"
