"""How a model or a program did on one input."""

from dataclasses import dataclass
from enum import StrEnum

from cpsolve.core.errors import IllegalPlanError


class VerdictKind(StrEnum):
    """The outcomes of a test. All but the first three are failures."""

    AGREED = "agreed"
    UNDECIDED = "undecided"  # One of our own solvers reached a limit.
    SLOW = "slow"  # A program ran out of time on a case that takes a large search.
    WRONG_ANSWER = "wrong-answer"
    ILLEGAL_PLAN = "illegal-plan"
    CRASH = "crash"
    HANG = "hang"
    ENDLESS_OUTPUT = "endless-output"
    OUT_OF_MEMORY = "out-of-memory"


@dataclass(frozen=True)
class Verdict:
    """The outcome on one input, with what is needed to explain it."""

    kind: VerdictKind
    cause: str = ""
    got: str = ""  # The answer given, to show beside the right one.
    stderr: str = ""
    warning: str = ""
    fault: IllegalPlanError | None = None  # The checker's refusal of a model's plan.

    @property
    def failed(self) -> bool:
        return self.kind not in (VerdictKind.AGREED, VerdictKind.UNDECIDED, VerdictKind.SLOW)
