"""The measurements of a benchmark as CSV, with a row for each solver on each instance."""

import csv
import re
from collections.abc import Sequence
from io import StringIO

from cpsolve.bench.summary import Row, faults, gaps
from cpsolve.puzzles import type_of
from cpsolve.runtime.output import printable

# What a spreadsheet would take for a formula, a number, a date, a time or a truth value.
_NOT_TEXT = re.compile(
    r"[-=+@\s'#].*|[-+\d\s.,:/%$()e]*\d[-+\d\s.,:/%$()e]*([ap]m)?|true|false"
    r"|[-\d\s./]*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-\d\s.,/]*",
    re.IGNORECASE,
)


def as_csv(rows: Sequence[Row]) -> str:
    records = [record for row in rows for record in _records(row)]
    text = StringIO()
    writer = csv.DictWriter(text, records[0], quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(records)
    # Without a byte order mark, Excel reads UTF-8 as the local code page.
    return text.getvalue() if text.getvalue().isascii() else "\ufeff" + text.getvalue()


def _records(row: Row) -> list[dict[str, object]]:
    """The rows of one instance, by column."""
    (instance, measurements), wrong, gap = row, faults(row), gaps(row)
    kind = type_of(instance.puzzle)
    return [
        {
            "instance": _as_text(instance.name),
            "agents": len(instance.puzzle.names),
            "objective": kind.objective(instance.puzzle),
            "rules": " ".join(kind.rules_of(instance.puzzle)),
            "known": instance.optimum,
            "solver": _as_text(name),
            "status": str(measurement.status),
            "cost": measurement.cost,
            "lower_bound": measurement.lower_bound,
            "gap": round(gap[name], 6) if name in gap else None,
            "steps": measurement.steps,
            "sum_of_costs": measurement.sum_of_costs,
            "seconds": measurement.seconds,
            "peak_memory": measurement.peak_memory,
            "fault": _as_text(wrong.get(name, "")),
            "map": _as_text(instance.map_name or ""),
            "plan": _as_text(str(measurement.plan_file or "")),
            "solver_conflicts": measurement.solver_conflicts,
        }
        for name, measurement in measurements.items()
    ]


def _as_text(name: str) -> str:
    """A name that a spreadsheet will show as it is, and not take for a formula or a number."""
    name = printable(name)
    return f"'{name}" if _NOT_TEXT.fullmatch(name) else name
