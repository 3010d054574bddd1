"""What one solver made of one instance, and how that is read from what it printed."""

import json
import re
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any

from cpsolve.checker import as_plan, false_claim
from cpsolve.errors import IllegalPlanError
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.variant import MAKESPAN, OBJECTIVES


class RunStatus(StrEnum):
    """The statuses of a solve, and two more for a solver that misbehaves."""

    OPTIMAL = "optimal"
    UNSOLVABLE = "unsolvable"
    FEASIBLE = "feasible"
    UNKNOWN = "unknown"
    ILLEGAL = "illegal"
    ERROR = "error"


@dataclass(frozen=True, kw_only=True)
class Measurement:
    status: RunStatus
    steps: int | None = None
    sum_of_costs: int | None = None
    objective: str = MAKESPAN
    lower_bound: int | None = None
    replayed: bool = False  # Whether a plan of that many steps passed the checker.
    seconds: int | float = 0
    peak_memory: int = 0
    backend: str | None = None
    proof: str | None = None
    solver_calls: int | None = None
    reason: str | None = None

    @property
    def cost(self) -> int | None:
        return self.steps if self.objective == MAKESPAN else self.sum_of_costs

    @property
    def proven(self) -> bool:
        return self.status in (RunStatus.OPTIMAL, RunStatus.UNSOLVABLE)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Measurement":
        """Take the keys that are fields and ignore the others. ValueError if one is unfit."""
        values = {field.name: data.get(field.name, field.default) for field in fields(cls)}
        values["status"] = RunStatus(data.get("status", ""))
        for field in fields(cls):
            if not isinstance(values[field.name], field.type):  # type: ignore[arg-type]
                raise ValueError(f"{field.name} cannot be {values[field.name]!r:.40}")
        return cls(**values)


def read_answer(line: str, puzzle: Puzzle) -> Measurement | None:
    """A judge's answer or an object like that of `solve --json`; None if the line is neither."""
    objective = type_of(puzzle).objective(puzzle)
    unit = "steps" if objective == MAKESPAN else "sum_of_costs"
    if re.fullmatch(r"[0-9]{1,9}", line):
        line = json.dumps({"status": RunStatus.OPTIMAL, unit: int(line)})
    if line in ("-1", "unknown"):
        return Measurement(status=RunStatus.UNSOLVABLE if line == "-1" else RunStatus.UNKNOWN)
    if not line.startswith("{"):
        return None
    try:
        data = json.loads(line)
        if data.get("objective") in OBJECTIVES and data["objective"] != objective:
            raise ValueError(f"it answers for {data['objective']}, not {objective}")
        ours = {"replayed": False, "objective": objective}
        # A sum of costs is taken on trust only where it is the answer.
        measurement = Measurement.from_json(
            data | {"sum_of_costs": None, unit: data.get(unit)} | ours
        )
        if data.get("plan") is not None:
            measurement = with_plan(measurement, puzzle, data["plan"])
        if (
            measurement.status in (RunStatus.OPTIMAL, RunStatus.FEASIBLE)
            and measurement.cost is None
        ):
            raise ValueError(f"{measurement.status} needs {unit} or a plan")
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        return Measurement(status=RunStatus.ERROR, reason=f"its JSON cannot be used: {error}")
    if measurement.status is RunStatus.OPTIMAL:
        return replace(measurement, lower_bound=measurement.cost)
    return measurement


def with_plan(claim: Measurement, puzzle: Puzzle, plan: Any) -> Measurement:
    """The claim after its plan has been replayed. A legal plan alone is `feasible`."""
    kind = type_of(puzzle)
    try:
        plan = as_plan(plan)
        fault = false_claim(kind, puzzle, plan, claim.steps, claim.status, claim.sum_of_costs)
    except IllegalPlanError as error:
        fault = f"illegal at {error}"
    if fault:
        return Measurement(status=RunStatus.ILLEGAL, reason=fault)
    status = RunStatus.OPTIMAL if claim.status is RunStatus.OPTIMAL else RunStatus.FEASIBLE
    total = kind.sum_of_costs(puzzle, plan) if kind.sum_of_costs else None
    return replace(claim, status=status, steps=len(plan) - 1, sum_of_costs=total, replayed=True)
