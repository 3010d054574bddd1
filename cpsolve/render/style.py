"""The words and colours that the page and the animation share."""

from cpsolve.output import printable
from cpsolve.result import Proof, Result, Status
from cpsolve.words import count

# Light enough for a dark label. Colour only repeats what labels and outlines already say.
FILLS = ("#ffb347", "#6cc0f5", "#62d2a2", "#f59bc4", "#f2e05c", "#b7a2f7", "#ff8a73", "#b5d96a")
INK, WALL, PAPER, GRID = "#1c2333", "#39435c", "#fcfbf8", "#e4e2db"

_METHODS = {
    Proof.DISTANCE: "distances alone",
    Proof.JOINT_SEARCH: "joint search",
    Proof.CP_SAT: "CP-SAT",
    Proof.BFS: "breadth-first search",
}


def verdict(result: Result) -> tuple[str, str]:
    """A headline, and a line on what was proved and by which method."""
    steps, method = count(result.steps, "step"), _METHODS[result.proof]
    bound = f"Lower bound {result.lower_bound}, proved by {method}."
    headline, proof = {
        Status.OPTIMAL: (f"Optimal: {steps}", f"No plan is shorter: proved by {method}."),
        Status.FEASIBLE: (f"Feasible: {steps}, not proved shortest", bound),
        Status.UNSOLVABLE: ("Unsolvable", f"No plan exists: proved by {method}."),
        Status.UNKNOWN: ("Unknown: no plan found", bound),
    }[result.status]
    if not result.reason:
        return headline, proof
    lead = "That holds" if result.status is Status.OPTIMAL else "Reason:"
    return headline, f"{proof} {lead} {printable(result.reason)}"
