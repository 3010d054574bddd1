"""What a solve has proved so far. It outlives the work when a limit stops that."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from cpsolve.checker import replay
from cpsolve.errors import DisagreementError
from cpsolve.grid import Plan
from cpsolve.limits import checkpoint
from cpsolve.pruning import NO_BOUND, Bound
from cpsolve.puzzle_type import PuzzleType
from cpsolve.result import Progress
from cpsolve.variant import amount


class Feasibility(StrEnum):
    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One model, for one horizon, given to CP-SAT."""

    horizon: int
    feasibility: Feasibility
    plan: Plan | None = None
    scope: str = ""
    unpruned: int = 0
    candidates: int = 0
    variables: int = 0
    constraints: dict[str, int] = field(default_factory=dict)
    conflicts: int = 0
    build_seconds: float = 0.0
    solve_seconds: float = 0.0
    effort: float = 0.0  # Roughly seconds, but counted, so that every run decides alike.


@dataclass
class Ledger:
    kind: PuzzleType[Any]
    puzzle: Any
    backend: str = "cp"
    on_progress: Callable[[Progress], None] | None = None
    on_entry: Callable[[Bound | Attempt], None] | None = None
    bound: Bound = NO_BOUND
    plan: Plan | None = None
    strength: int | None = None
    solver_calls: int = 0
    exported: str | None = None  # The last model, as text, if that was asked for.
    partial: bool = False
    """The puzzle is part of a larger one whose bound it starts from, so a plan may beat that."""

    @property
    def steps(self) -> int | None:
        return None if self.plan is None else len(self.plan) - 1

    @property
    def cost(self) -> int | None:
        """Of the best plan. Like the bound, it is in the objective's units."""
        return None if self.plan is None else self.kind.cost(self.puzzle, self.plan)

    @property
    def closed(self) -> bool:
        """Whether the best plan meets the bound."""
        return (cost := self.cost) is not None and cost <= self.bound.value

    def raise_bound(self, bound: Bound) -> None:
        if bound.value > self.bound.value or not self.bound.value:
            self.bound = bound
            self.log(bound)
            self.require_consistent()

    def offer(self, plan: Plan, or_equal: bool = False) -> None:
        """Replay the plan, cut it where it first reaches the goal, and keep it if it is best."""
        kind, puzzle = self.kind, self.puzzle
        replay(kind, puzzle, plan)
        end = next(t for t, state in enumerate(plan) if not any(kind.goal_faults(puzzle, state)))
        plan, best = plan[: end + 1], self.cost
        if best is None or (cost := kind.cost(puzzle, plan)) < best or (or_equal and cost == best):
            self.plan = plan
            self.require_consistent()

    def use_strength(self, strength: int) -> None:
        self.strength = max(strength, self.strength or 0)

    def log(self, entry: Bound | Attempt) -> None:
        if self.on_entry:
            self.on_entry(entry)

    def report(self, activity: str, horizon: int | None = None) -> None:
        checkpoint()
        if self.on_progress:
            progress = Progress(
                activity=activity,
                horizon=horizon,
                lower_bound=self.bound.value,
                best_steps=self.steps,
                best_cost=self.cost,
            )
            self.on_progress(progress)

    def require_consistent(self) -> None:
        if not self.partial and (cost := self.cost) is not None and cost < self.bound.value:
            least = amount(self.bound.value, self.kind.objective(self.puzzle))
            raise DisagreementError(
                f"{self.bound.proof} ruled out less than {least}, but a legal plan takes {cost}"
            )
