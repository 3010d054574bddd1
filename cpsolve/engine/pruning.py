"""Pruning of strength K searches subsets of up to K pieces jointly, ignoring the others.

That yields a lower bound, the candidates for a horizon, or a proof that there is no plan. A
subset's state is kept when its distance from the start plus its distance to the goal is within the
horizon. Every plan restricted to a subset is a plan for that subset, so no plan is lost.
"""

from dataclasses import dataclass, field
from typing import Any, Protocol

from cpsolve.core.evidence import Evidence
from cpsolve.core.grid import Plan
from cpsolve.core.result import Proof


@dataclass(frozen=True)
class Bound:
    """No plan costs less than `value`, in the objective's units."""

    value: int
    proof: Proof
    source: str
    evidence: Evidence | None = field(default=None, compare=False)


NO_BOUND = Bound(0, Proof.DISTANCE, "no pruning")


@dataclass(frozen=True)
class Candidates:
    """One horizon as a model is asked about it, with the counts that `explain` shows."""

    horizon: int
    given: Any  # The second argument of `build`.
    kept: int = 0
    unpruned: int = 0


class NoPlanError(Exception):
    """A proof that these pieces alone have no plan, and so that the puzzle has none."""

    def __init__(self, reason: str, proof: Proof, evidence: Evidence | None = None) -> None:
        super().__init__(reason, proof, evidence)
        self.reason, self.proof, self.evidence = reason, proof, evidence


class Pruning(Protocol):
    """What the search needs of a puzzle's pruning. It begins at strength 0."""

    strength: int
    """The strength reached, or being tried."""
    bound: Bound
    exact: bool
    """Whether the search covered every piece, so that a plan at the bound is known to exist."""

    def strengthen(self, strength: int) -> None:
        """Rise to this strength, or as near as fits. May raise `NoPlanError`."""

    def next_strength(self) -> tuple[int, float] | None:
        """The next strength within reach, and the effort that CP-SAT gets before that is tried.

        It may be the same strength, to search for longer. Spending about as much as that would
        cost wastes at most half of the total.
        """

    def fits(self, horizon: int, most: float) -> bool:
        """Whether the model would have about this many constraints at most."""

    def candidates(self, horizon: int) -> Candidates:
        """The positions that are worth a variable at this horizon."""

    def unpruned(self, horizon: int) -> int:
        """How many candidates there are at strength 0; none if the model takes only a horizon."""

    def along(self, plan: Plan) -> Candidates:
        """As few candidates as hold this plan."""


class NoPruning:
    """The pruning of a puzzle whose model takes the horizon alone. It proves nothing."""

    def __init__(self, puzzle: object, memory_limit: int) -> None:
        self.strength = 0
        self.bound = NO_BOUND
        self.exact = False

    def strengthen(self, strength: int) -> None:
        """There is nothing to rise to."""

    def next_strength(self) -> tuple[int, float] | None:
        return None

    def fits(self, horizon: int, most: float) -> bool:
        return horizon < most

    def candidates(self, horizon: int) -> Candidates:
        return Candidates(horizon, horizon)

    def unpruned(self, horizon: int) -> int:
        return 0

    def along(self, plan: Plan) -> Candidates:
        return self.candidates(len(plan) - 1)
