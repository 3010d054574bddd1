"""What a search has proved so far, and when it may stop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fractions import Fraction
from typing import Any

from cpsolve.core.errors import DisagreementError
from cpsolve.core.evidence import Evidence
from cpsolve.core.grid import Plan
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Progress
from cpsolve.core.variant import MAKESPAN, amount
from cpsolve.engine.checker import replay
from cpsolve.engine.pruning import NO_BOUND, Bound, NoPlanError
from cpsolve.engine.puzzle_type import PuzzleType


class Feasibility(StrEnum):
    """What CP-SAT said about one model."""

    FEASIBLE = "feasible"
    INFEASIBLE = "infeasible"
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One model that was given to CP-SAT, with its size and the outcome."""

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


@dataclass(frozen=True, kw_only=True)
class StopCondition:
    """When a search may end although its best plan is not yet proven. By default it never may."""

    cost: float = 0
    """A plan that costs at most this is good enough."""
    bound: float = math.inf
    """A lower bound above this settles the question."""
    gap: Fraction = Fraction(0)
    """A plan that costs at most (1 + gap) times the bound is good enough."""

    def accepts(self, cost: int | None, bound: int | None) -> bool:
        """Whether a plan of this cost is optimal or good enough, given this lower bound."""
        return cost is not None and (cost <= self.cost or cost <= (1 + self.gap) * (bound or 0))


AT_A_PROOF = StopCondition()
AT_ANY_PLAN = StopCondition(cost=math.inf)


@dataclass
class SearchState:
    """The lower bound and the best plan of one search. They outlive a limit that stops the work.

    A backend only ever raises the bound and submits plans. Each plan is replayed on its way in,
    and a bound above the cost of a legal plan raises `DisagreementError`.
    """

    kind: PuzzleType[Any]
    puzzle: Any
    backend: str = "cp"
    stop: StopCondition = AT_A_PROOF
    on_progress: Callable[[Progress], None] | None = None
    on_entry: Callable[[Bound | Attempt], None] | None = None
    on_better: Callable[["SearchState"], None] | None = None  # See `announce`.
    parent: "SearchState | None" = None  # See `relaxed`.
    label: str = ""
    bound: Bound = NO_BOUND
    evidence: tuple[Evidence, ...] = ()  # The best that there is, and the best lead.
    plan: Plan | None = None
    cost: int | None = None  # That plan's cost. Like the bound, it is in the objective's units.
    moves: tuple[str | None, ...] | None = None  # The names of its steps, if they have any.
    upper_bound: float = math.inf  # The least cost of any legal plan seen, even one not kept.
    is_partly_tidy: bool = False  # Whether a limit cut the tidying of that plan short.
    remark: str | None = None  # What the result should say besides, whatever its status.
    strength: int | None = None
    solver_calls: int = 0
    solver_conflicts: int = 0
    exported: str | None = None  # The last model, as text, if that was asked for.

    @property
    def steps(self) -> int | None:
        return None if self.plan is None else len(self.plan) - 1

    @property
    def is_solved(self) -> bool:
        """Whether the best plan meets the bound, which proves it optimal."""
        return self.cost is not None and self.cost <= self.bound.value

    @property
    def is_done(self) -> bool:
        """Whether the best plan is optimal, or the stop condition is met."""
        is_settled = self.stop.accepts(self.cost, self.bound.value) or self.is_past_its_bound
        return is_settled or bool(self.parent and self.parent.is_done)

    @property
    def is_past_its_bound(self) -> bool:
        """Whether the bound has passed the one at which the stop condition ends the search."""
        return self.bound.value > self.stop.bound

    @property
    def target(self) -> int:
        """The cost that a search for a plan should aim for, since nothing cheaper is needed.

        A gap makes it at most twice the bound, because a longer horizon only takes more memory.
        """
        return max(self.proof_target, int((1 + min(self.stop.gap, Fraction(1))) * self.bound.value))

    @property
    def proof_target(self) -> int:
        """The least cost that is worth ruling out. With a gap, every rise of the bound helps."""
        enough = 0 if math.isinf(self.stop.cost) else int(self.stop.cost)
        return max(self.bound.value, enough)

    @property
    def last_to_rule_out(self) -> float:
        """Once the bound is above this cost, the best plan is good enough."""
        return math.inf if self.cost is None else math.ceil(self.cost / (1 + self.stop.gap)) - 1

    def relaxed(
        self, kind: PuzzleType[Any], puzzle: object, label: str, stop: StopCondition = AT_A_PROOF
    ) -> "SearchState":
        """The state for a search of an easier puzzle, such as one with fewer pieces or rules.

        Its bounds hold here too. So they are passed on, as is its work, with the label added.
        """
        return SearchState(kind, puzzle, stop=stop, parent=self, label=label)

    def raise_bound(self, bound: Bound) -> None:
        """Keep a bound if it is the highest so far."""
        self.keep_evidence(bound.evidence, bound.value)
        if bound.value > self.bound.value or not self.bound.value:
            self.bound = bound
            self.log(bound)
            self.require_consistent()
            self.announce()
            self._require_a_possible_length()
        if self.parent and bound.value > self.parent.bound.value:
            source, evidence = f"{bound.source}, {self.label}", bound.evidence
            if self.puzzle.names != self.parent.puzzle.names:  # Prices have other agents' numbers.
                evidence = self._to_search(evidence)
            self.parent.raise_bound(replace(bound, source=source, evidence=evidence))

    def keep_evidence(self, evidence: Evidence | None, bound: float) -> None:
        """Keep the evidence for a bound if it is the best so far, or else the best lead."""
        kept = {each.is_lead: each for each in self.evidence}
        if evidence and bound > kept.get(evidence.is_lead, Evidence(())).bound:
            kept[evidence.is_lead] = evidence._replace(bound=bound)
            self.evidence = tuple(kept.values())

    def _to_search(self, evidence: Evidence | None) -> Evidence:
        """The evidence if it is for BFS, or else a lead to all the pieces."""
        everyone = Evidence(self.puzzle.names, is_lead=True)
        return evidence if evidence and not evidence.prices else everyone

    def _require_a_possible_length(self) -> None:
        """Raise `NoPlanError` once the bound has passed the most steps that a plan could need."""
        kind, puzzle = self.kind, self.puzzle
        most = kind.max_steps(puzzle) if kind.objective(puzzle) == MAKESPAN else None
        if most is not None and self.bound.value > most:
            reason = kind.why_unsolvable(puzzle, range(len(puzzle.names)))
            raise NoPlanError(reason, self.bound.proof, self._to_search(self.bound.evidence))

    def check_plan(self, plan: Plan) -> tuple[Plan, int]:
        """Replay a plan without keeping it. Return it cut where it first may end, and its cost."""
        kind, puzzle = self.kind, self.puzzle
        replay(kind, puzzle, plan)
        plan = kind.cut(puzzle, plan)
        cost = kind.cost(puzzle, plan)
        self.upper_bound = min(self.upper_bound, cost)
        self.require_consistent()
        return plan, cost

    def submit_plan(self, plan: Plan) -> None:
        """Replay a plan, and keep it unless the best plan so far is cheaper."""
        plan, cost = self.check_plan(plan)
        if self.cost is None or cost <= self.cost:
            moves = self.kind.move_names(self.puzzle, plan)
            # One update, so that a limit never finds the plan beside another plan's cost.
            vars(self).update(plan=plan, cost=cost, moves=moves)
            self.announce()

    def announce(self) -> None:
        """Tell `on_better` that the bound, the plan or the count of CP-SAT's work is new."""
        if self.on_better:
            self.on_better(self)

    def count_work(self, calls: int = 0, conflicts: int = 0) -> None:
        """Add to CP-SAT's calls and conflicts. They are announced, so that Ctrl-C loses none."""
        self.solver_calls += calls
        self.solver_conflicts += conflicts
        self.announce()
        if self.parent:
            self.parent.count_work(calls, conflicts)

    def use_strength(self, strength: int) -> None:
        """Record that pruning of this strength was used."""
        self.strength = max(strength, self.strength or 0)

    def log(self, entry: Bound | Attempt) -> None:
        """Tell `explain` about a new bound or a solved model."""
        if self.on_entry:
            self.on_entry(entry)
        if self.parent and isinstance(entry, Attempt):
            self.parent.log(replace(entry, scope=f"{entry.scope}, {self.label}"))

    def report(self, activity: str, horizon: int | None = None) -> None:
        """Tell the caller what the search is doing. This is also a checkpoint for the limits."""
        checkpoint()
        if self.parent:
            self.parent.report(f"{activity}, {self.label}")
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
        """Raise `DisagreementError` if a legal plan beats the bound, which must then be wrong."""
        if (cost := self.upper_bound) < self.bound.value:
            least = amount(self.bound.value, self.kind.objective(self.puzzle))
            raise DisagreementError(
                f"{self.bound.proof} ruled out less than {least}, but a legal plan takes {cost}"
            )
