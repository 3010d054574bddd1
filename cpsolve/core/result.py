"""What a solve returns, and what it reports on the way."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from cpsolve.core.evidence import Evidence
from cpsolve.core.grid import Headings
from cpsolve.core.statement import Statement, Status, gap_between

JSON_VERSION = 1


class Proof(StrEnum):
    """What proved the lower bound, or that there is no plan."""

    DISTANCE = "distance"
    JOINT_SEARCH = "joint-search"
    CP_SAT = "cp-sat"
    LAGRANGIAN = "lagrangian"
    ASSIGNMENT = "assignment"
    FLOW = "flow"
    BFS = "bfs"

    @property
    def method(self) -> str:
        """The method in plain words, as in "proven by a joint search"."""
        return {
            Proof.DISTANCE: "distances",
            Proof.JOINT_SEARCH: "a joint search",
            Proof.CP_SAT: "CP-SAT",
            Proof.LAGRANGIAN: "Lagrangian prices",
            Proof.ASSIGNMENT: "an assignment of goals",
            Proof.FLOW: "a maximum flow",
            Proof.BFS: "breadth-first search",
        }[self]


@dataclass(frozen=True, kw_only=True)
class Result(Statement):
    """cpsolve's own statement about a case, with the method that proved it.

    Its plan has been replayed. Its lower bound is None only when the case is unsolvable.
    """

    status: Status
    steps: int | None = field(init=False)
    backend: str
    proof: Proof
    solver_calls: int
    seconds: float
    solver_conflicts: int = 0  # The dead ends that CP-SAT met, over all its calls.
    prune: int | None = None  # The greatest strength K that was used. It is None for BFS.
    cross_checked: bool = False  # Whether CP and BFS both gave this answer.
    rules: tuple[str, ...] = ()  # The rules that held, as in "no_following" or "name=2".
    partly_tidy: bool = False  # Whether a limit cut the tidying of the plan short.
    costs: tuple[int, ...] | None = None  # Each agent's cost, in the plan's order.
    moves: tuple[str | None, ...] | None = None  # Each step's name, if a puzzle file gives them.
    headings: Headings | None = None
    served: tuple[tuple[int, ...], ...] | None = None  # For each agent, when each stop is served.
    given_cost: int | None = None  # That of the plan from which the search started.
    certificate: dict[str, Any] | None = field(default=None, repr=False, compare=False)
    evidence: tuple[Evidence, ...] = field(default=(), repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", None if self.plan is None else len(self.plan) - 1)

    @property
    def given_gap(self) -> float | None:
        """The gap of the plan from which the search started, to this result's lower bound."""
        return gap_between(self.given_cost, self.lower_bound)

    def to_json(self) -> dict[str, Any]:
        """The object that `cpsolve solve --json` prints, ready for `json.dumps`."""
        plan = self.plan and [[list(cell) for cell in state] for state in self.plan]
        return self.json_fields() | {"plan": plan}

    def json_fields(self) -> dict[str, Any]:
        """Like `to_json`, but the plan stays as it is. A large one would take long to copy."""
        return {
            "version": JSON_VERSION,
            "status": self.status.value,
            "steps": self.steps,
            "sum_of_costs": self.sum_of_costs,
            "costs": self.costs and list(self.costs),
            "objective": self.objective,
            "rules": list(self.rules),
            "lower_bound": self.lower_bound,
            "gap": self.gap,
            "given_cost": self.given_cost,
            "given_gap": self.given_gap,
            "backend": self.backend,
            "proof": self.proof.value,
            "solver_calls": self.solver_calls,
            "solver_conflicts": self.solver_conflicts,
            "seconds": round(self.seconds, 4),
            "prune": self.prune,
            "reason": self.reason,
            "cross_checked": self.cross_checked,
            "partly_tidy": self.partly_tidy,
            "moves": self.moves and list(self.moves),
            "served": self.served and list(map(list, self.served)),
            "headings": self.headings and list(map(list, self.headings)),
            "plan": self.plan,
        }


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Where a running solve stands."""

    activity: str
    horizon: int | None
    lower_bound: int
    best_steps: int | None
    best_cost: int | None = None  # Like the bound, it is in the objective's units.
