"""What one solver made of one instance, and how that is read from what it printed."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cpsolve.core.errors import IllegalPlanError
from cpsolve.core.grid import with_headings
from cpsolve.core.statement import ERROR, ILLEGAL, Statement, Status
from cpsolve.core.variant import MAKESPAN, OBJECTIVES
from cpsolve.engine.checker import as_plan, judge
from cpsolve.puzzles import Puzzle, type_of

STORED: dict[str, Any] = {
    "status": str,
    "steps": int | None,
    "sum_of_costs": int | None,
    "objective": str,
    "lower_bound": int | None,
    "replayed": bool,
    "seconds": int | float,
    "peak_memory": int,
    "backend": str | None,
    "proof": str | None,
    "solver_calls": int | None,
    "solver_conflicts": int | None,
    "reason": str | None,
}
"""The fields of a measurement that the results file holds, each with its type."""


@dataclass(frozen=True, kw_only=True)
class Measurement(Statement):
    """A solver's statement about one instance, with the time and memory that it took.

    A plan is large, so it stays here only until it has been replayed and, if wanted, saved.
    """

    replayed: bool = False  # Whether a plan of that many steps passed the checker.
    seconds: float = 0
    peak_memory: int = 0
    backend: str | None = None
    proof: str | None = None
    solver_calls: int | None = None
    solver_conflicts: int | None = None
    plan_file: Path | None = None  # Where its plan is kept.

    def to_json(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in STORED}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Measurement":
        """Read the stored keys and ignore the others. An unfit value raises `ValueError`."""
        if data.get("status") not in (*Status, ILLEGAL, ERROR):
            raise ValueError(f"status cannot be {data.get('status')!r:.40}")
        values = {key: data[key] for key in STORED if key in data}
        for key, value in values.items():
            if not isinstance(value, STORED[key]):
                raise ValueError(f"{key} cannot be {value!r:.40}")
        return cls(**values)


def read_answer(line: str, puzzle: Puzzle) -> Measurement | None:
    """Read a judge's answer, or an object like that of `solve --json`. Anything else gives None."""
    objective = type_of(puzzle).objective(puzzle)
    unit = "steps" if objective == MAKESPAN else "sum_of_costs"
    if re.fullmatch(r"[0-9]{1,9}", line):
        line = json.dumps({"status": Status.OPTIMAL, unit: int(line)})
    if line in ("-1", "unknown"):
        return Measurement(status=Status.UNSOLVABLE if line == "-1" else Status.UNKNOWN)
    if not line.startswith("{"):
        return None
    try:
        data = json.loads(line)
        if data.get("objective") in OBJECTIVES and data["objective"] != objective:
            raise ValueError(f"it answers for {data['objective']}, not {objective}")
        ours = {"replayed": False, "objective": objective}
        if objective == MAKESPAN and not (
            data.get("plan") and type(data.get("sum_of_costs")) is int
        ):
            data["sum_of_costs"] = None  # It is taken on trust only where it is the answer.
        measurement = Measurement.from_json(data | ours)
        if data.get("plan") is not None:
            measurement = with_plan(measurement, puzzle, data["plan"], data.get("headings"))
        if measurement.status in (Status.OPTIMAL, Status.FEASIBLE) and measurement.cost is None:
            raise ValueError(f"{measurement.status} needs {unit} or a plan")
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        return Measurement(status=ERROR, reason=f"its JSON cannot be used: {error}")
    if measurement.status == Status.OPTIMAL:
        return replace(measurement, lower_bound=measurement.cost)
    return measurement


def with_plan(
    statement: Measurement, puzzle: Puzzle, plan: Any, headings: Any = None
) -> Measurement:
    """The measurement once this plan has been replayed. A legal plan alone is `feasible`."""
    try:
        plan = with_headings(as_plan(plan), headings)
        judged = judge(type_of(puzzle), puzzle, replace(statement, plan=plan))
    except IllegalPlanError as error:
        return Measurement(status=ILLEGAL, reason=f"illegal at {error}")
    if judged.status == ILLEGAL:
        return Measurement(status=ILLEGAL, reason=judged.reason)
    return replace(judged, replayed=True)
