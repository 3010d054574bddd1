"""What a solver says about one case, whether that solver is cpsolve or someone else's."""

from dataclasses import dataclass
from enum import StrEnum
from math import inf
from typing import Final, NamedTuple

from cpsolve.core.grid import Plan
from cpsolve.core.variant import MAKESPAN, Objective, amount


class Status(StrEnum):
    """How a solve ended."""

    OPTIMAL = "optimal"
    UNSOLVABLE = "unsolvable"
    FEASIBLE = "feasible"  # The search ended with a plan that may not be the shortest.
    UNKNOWN = "unknown"  # The search ended with no plan.


ILLEGAL: Final = "illegal"
"""The status of a statement whose plan breaks a rule, or is not what the statement says it is."""
ERROR: Final = "error"
"""The status of a solver that crashed, or whose output cannot be read."""


class Bounds(NamedTuple):
    """The answers that a statement allows. An unsolvable puzzle takes infinitely many steps."""

    least: float
    most: float

    @classmethod
    def exactly(cls, answer: int) -> "Bounds":
        """The bounds of a known answer, where -1 means unsolvable."""
        return cls(inf, inf) if answer < 0 else cls(answer, answer)

    def contradicts(self, other: "Bounds") -> bool:
        """Whether no answer lies within both."""
        return self.least > other.most or other.least > self.most


def gap_between(cost: int | None, bound: int | None) -> float | None:
    """Cost / lower bound - 1. It is None if either is missing, or only the bound is zero."""
    if cost is None or bound is None or (bound <= 0 and cost != bound):
        return None
    # Subtracting first makes 105 over 100 equal to 0.05, and not a little more.
    return (cost - bound) / max(bound, 1)


@dataclass(frozen=True, kw_only=True)
class Statement:
    """A solver's status, plan, costs and lower bound. Whatever it leaves unsaid is None.

    Nothing here is known to be true until `engine.checker.judge` has replayed the plan.
    """

    status: str = Status.UNKNOWN
    plan: Plan | None = None
    steps: int | None = None
    sum_of_costs: int | None = None
    objective: Objective = MAKESPAN
    lower_bound: int | None = None  # It is in the objective's units.
    reason: str | None = None  # Why it is unsolvable or illegal, a limit reached, or a proviso.

    @property
    def cost(self) -> int | None:
        """The plan's cost, in the objective's units."""
        return self.steps if self.objective == MAKESPAN else self.sum_of_costs

    @property
    def answer(self) -> int | None:
        """The proven answer as a judge wants it (-1 if unsolvable), or None if there is none."""
        if self.status == Status.UNSOLVABLE:
            return -1
        return self.cost if self.status == Status.OPTIMAL else None

    @property
    def gap(self) -> float | None:
        return gap_between(self.cost, self.lower_bound)

    @property
    def bounds(self) -> Bounds:
        """The least and the greatest answer that agree with this statement."""
        least = inf if self.status == Status.UNSOLVABLE else self.lower_bound or 0
        return Bounds(least, inf if self.cost is None else self.cost)

    @property
    def verdict(self) -> str:
        """The statement in a few words, as every note, picture and message gives it."""
        if self.status == Status.OPTIMAL:
            return f"optimal, {amount(self.cost, self.objective)}"
        if self.status == Status.FEASIBLE:
            best = "shortest" if self.objective == MAKESPAN else "cheapest"
            plan = amount(self.cost, self.objective)
            return f"{plan}, not proven {best}, with a lower bound of {self.lower_bound or 0}"
        if self.status == Status.UNKNOWN and self.lower_bound is not None:
            return f"unknown, with a lower bound of {self.lower_bound}"
        return str(self.status)
