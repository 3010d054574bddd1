"""What a solve returns, and what it reports on the way."""

from dataclasses import dataclass
from enum import StrEnum
from math import inf
from typing import Any, NamedTuple, Protocol

from cpsolve.grid import Plan
from cpsolve.variant import MAKESPAN, Objective, amount

JSON_VERSION = 1


class Status(StrEnum):
    OPTIMAL = "optimal"
    UNSOLVABLE = "unsolvable"
    FEASIBLE = "feasible"  # A limit was reached with a plan that may not be the shortest.
    UNKNOWN = "unknown"  # A limit was reached with no plan.


class Proof(StrEnum):
    """What proved the lower bound, or that there is no plan."""

    DISTANCE = "distance"
    JOINT_SEARCH = "joint-search"
    CP_SAT = "cp-sat"
    BFS = "bfs"


@dataclass(frozen=True, kw_only=True)
class Result:
    status: Status
    plan: Plan | None
    lower_bound: int | None  # In the objective's units; None when unsolvable.
    backend: str
    proof: Proof
    solver_calls: int
    seconds: float
    prune: int | None = None  # The greatest strength K used; None for BFS.
    reason: str | None = None  # Why it is unsolvable, which limit was reached, or a proviso.
    cross_checked: bool = False  # Whether CP and BFS both gave this answer.
    objective: Objective = MAKESPAN
    rules: tuple[str, ...] = ()  # The optional rules that held, as in ("no_following",).
    sum_of_costs: int | None = None  # The plan's, for a puzzle that has such a cost.

    @property
    def steps(self) -> int | None:
        return None if self.plan is None else len(self.plan) - 1

    @property
    def cost(self) -> int | None:
        """The plan's, in the objective's units."""
        return self.steps if self.objective == MAKESPAN else self.sum_of_costs

    @property
    def answer(self) -> int | None:
        """The proven answer as a judge wants it (-1 if unsolvable), or None after a limit."""
        return {Status.OPTIMAL: self.cost, Status.UNSOLVABLE: -1}.get(self.status)

    @property
    def verdict(self) -> str:
        """The outcome in a few words."""
        if self.status is Status.UNSOLVABLE:
            return "unsolvable"
        if self.status is Status.UNKNOWN:
            return f"unknown, at least {self.lower_bound}"
        if self.status is Status.FEASIBLE:
            best = "shortest" if self.objective == MAKESPAN else "cheapest"
            return f"not proven {best}, between {self.lower_bound} and {self.cost}"
        return f"optimal, {amount(self.cost, self.objective)}"

    def to_json(self) -> dict[str, Any]:
        """The object that `cpsolve solve --json` prints, ready for `json.dumps`."""
        return {
            "version": JSON_VERSION,
            "status": self.status.value,
            "steps": self.steps,
            "sum_of_costs": self.sum_of_costs,
            "objective": self.objective,
            "rules": list(self.rules),
            "lower_bound": self.lower_bound,
            "backend": self.backend,
            "proof": self.proof.value,
            "solver_calls": self.solver_calls,
            "seconds": round(self.seconds, 4),
            "prune": self.prune,
            "reason": self.reason,
            "cross_checked": self.cross_checked,
            "plan": self.plan and [[list(cell) for cell in state] for state in self.plan],
        }


@dataclass(frozen=True, kw_only=True)
class Progress:
    """Where a running solve stands."""

    activity: str
    horizon: int | None
    lower_bound: int
    best_steps: int | None
    best_cost: int | None = None  # Like the bound, it is in the objective's units.


class Bounds(NamedTuple):
    """The answers that a claim allows. An unsolvable puzzle takes infinitely many steps."""

    least: float
    most: float

    @classmethod
    def exactly(cls, answer: int) -> "Bounds":
        return cls(inf, inf) if answer < 0 else cls(answer, answer)

    def contradicts(self, other: "Bounds") -> bool:
        return self.least > other.most or other.least > self.most


class _Bounded(Protocol):
    @property
    def status(self) -> str: ...
    @property
    def lower_bound(self) -> int | None: ...
    @property
    def cost(self) -> int | None: ...


def bounds(result: _Bounded) -> Bounds:
    least = inf if result.status == Status.UNSOLVABLE else result.lower_bound or 0
    return Bounds(least, inf if result.cost is None else result.cost)
