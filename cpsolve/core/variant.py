"""The choices that no input file states: the objective, the optional rules and a target car.

They are fields of a puzzle, so they travel with it.
"""

from collections.abc import Mapping
from typing import Any, Final, Literal

from cpsolve.core.words import count

Objective = Literal["makespan", "sum-of-costs"]
MAKESPAN: Final = "makespan"
SUM_OF_COSTS: Final = "sum-of-costs"
OBJECTIVES: tuple[Objective, ...] = (MAKESPAN, SUM_OF_COSTS)

Variant = Mapping[str, Any]
"""Those fields that differ from the default, such as {"no_following": True}."""

OPTIONS_SUFFIX = ".options"
"""Beside a file of answers, this one holds the flags of their variant, unless that is empty."""


def flag(field: str) -> str:
    """The option for a field, such as `--no-following` for "no_following"."""
    return f"--{field.replace('_', '-')}"


def flags(variant: Variant) -> list[str]:
    """The options that ask a command for this variant."""
    return [
        flag(key) if value is True else f"{flag(key)}={value}" for key, value in variant.items()
    ]


def amount(cost: int | None, objective: str) -> str:
    """A cost with its unit, as in "7 steps" or "sum of costs 12"."""
    return count(cost, "step") if objective == MAKESPAN else f"sum of costs {cost}"
