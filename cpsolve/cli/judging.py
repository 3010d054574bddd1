"""What `check` makes of one solver's claim: in words, as JSON, and as a picture."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from cpsolve import IllegalPlanError, Plan, Puzzle
from cpsolve.checker import GOAL_MISSED, false_claim, replay
from cpsolve.formats.plans import Claim
from cpsolve.output import printable
from cpsolve.puzzles import type_of
from cpsolve.result import JSON_VERSION
from cpsolve.words import count

if TYPE_CHECKING:
    from cpsolve.render.style import Case


@dataclass(frozen=True)
class Judgement:
    puzzle: Puzzle
    plan: Plan | None
    fault: str | None = None
    step: int | None = None  # Where the plan first breaks a rule, if it does.

    @property
    def status(self) -> Literal["legal", "illegal", "no-plan"]:
        return "illegal" if self.fault else "legal" if self.plan else "no-plan"

    def costs(self) -> tuple[int | None, int | None]:
        """The steps and the sum of costs, of a plan that keeps the rules."""
        if not self.plan or self.step is not None:
            return None, None
        total = type_of(self.puzzle).sum_of_costs
        return len(self.plan) - 1, total(self.puzzle, self.plan) if total else None

    def words(self) -> str:
        if self.status != "legal":
            return self.fault or "no plan to replay"
        steps, total = self.costs()
        return f"legal, {count(steps, 'step')}" + (
            "" if total is None else f", sum of costs {total}"
        )

    def to_json(self) -> dict[str, Any]:
        kind, (steps, total) = type_of(self.puzzle), self.costs()
        return {
            "version": JSON_VERSION,
            "status": self.status,
            "steps": steps,
            "sum_of_costs": total,
            "objective": kind.objective(self.puzzle),
            "rules": kind.rules_of(self.puzzle),
            "illegal_step": self.step,
            "reason": self.fault,
        }

    def shown(self) -> "Case":
        """An illegal plan is shown as far as it is legal."""
        from cpsolve.render.style import Case

        plan = self.plan
        if plan and self.step is not None:
            ends_early = GOAL_MISSED in (self.fault or "")
            plan = plan[: self.step + 1 if ends_early else self.step] or None
        if self.fault:
            return Case(self.puzzle, plan, self.status, "Illegal", printable(self.fault))
        detail = "Replayed by the checker, which does not judge whether it is optimal."
        return Case(
            self.puzzle, plan, self.status, self.words().capitalize(), detail if plan else ""
        )


def judge(puzzle: Puzzle, claim: Claim) -> Judgement:
    claim = claim.in_order(puzzle.names)
    kind, plan = type_of(puzzle), claim.plan
    if plan is None:
        solved = claim.status in ("optimal", "feasible") or claim.steps not in (None, -1)
        return Judgement(puzzle, None, "claims a solution, but gives no plan" if solved else None)
    said = claim.steps, claim.status, claim.sum_of_costs
    if not (fault := false_claim(kind, puzzle, plan, *said)):
        return Judgement(puzzle, plan)
    if kind.companions and len(plan[0]) < len(puzzle.names):
        fault += f"; for a part of a scenario give --agents {len(plan[0])}"
    swapped = tuple(tuple((y, x) for x, y in state) for state in plan)
    if not (kind.file or false_claim(kind, puzzle, swapped, *said)):
        fault += "; swapping x and y would mend it"
    try:
        replay(kind, puzzle, plan)
    except IllegalPlanError as error:
        return Judgement(puzzle, plan, fault, error.step)
    return Judgement(puzzle, plan, fault)
