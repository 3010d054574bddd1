"""Judges the measurements of a benchmark against each other, and lays them out as a table."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from statistics import fmean
from typing import NamedTuple

from cpsolve.bench.measurement import Measurement
from cpsolve.bench.solvers import OUR_NAME, is_compared
from cpsolve.bench.suite import Instance
from cpsolve.core.statement import ERROR, ILLEGAL, Bounds, Status
from cpsolve.core.words import count, listed, percent
from cpsolve.runtime.output import printable

Row = tuple[Instance, dict[str, Measurement]]
"""An instance, and its measurement by the name of the solver."""


class Score(NamedTuple):
    """How one solver did on some instances. A run with a fault counts as a failure."""

    instances: int
    proven: int
    with_plan: int
    own_gap: float | None  # The mean gap to its own bound, over the runs that have both.
    best_gap: float | None  # The mean gap to the best bound that anyone has.


Scores = dict[str, dict[int, dict[str, Score]]]
"""Scores by the name of the map, then by the number of agents, then by the name of the solver."""


def faults(row: Row) -> dict[str, str]:
    """What is wrong with each solver that something is wrong with."""
    instance, measurements = row
    found, known = {}, instance.optimum
    for name, measurement in measurements.items():
        crashed = measurement.status == ERROR and (name == OUR_NAME or is_compared(name))
        if crashed or measurement.status == ILLEGAL:
            found[name] = str(measurement.reason)
        elif known is not None and measurement.bounds.contradicts(Bounds.exactly(known)):
            found[name] = f"says {measurement.verdict}, but the known answer is {known}"
    unblamed = [
        (name, measurement) for name, measurement in measurements.items() if name not in found
    ]
    for (name, measurement), (other_name, other) in permutations(unblamed, 2):
        # A plan that passed the checker is a fact; only a statement can be wrong.
        ours, theirs = measurement.bounds, other.bounds
        if ours.least > theirs.most or (ours.contradicts(theirs) and not measurement.replayed):
            found[name] = f"says {measurement.verdict}, but {other_name} says {other.verdict}"
    for name, measurement in unblamed:
        if measurement.bounds.least > measurement.bounds.most:
            found[name] = f"says {measurement.verdict}, which cannot both hold"
    return found


def gaps(row: Row) -> dict[str, float]:
    """For each plan with no fault, the share by which it exceeds the best bound that anyone has."""
    instance, wrong = row[0], faults(row)
    sound = {name: measurement for name, measurement in row[1].items() if name not in wrong}
    least = max(
        [instance.optimum or 0, *(measurement.lower_bound or 0 for measurement in sound.values())]
    )
    return {
        name: gap
        for name, measurement in sound.items()
        if (gap := replace(measurement, lower_bound=least).gap) is not None
    }


def scores(rows: Sequence[Row]) -> Scores:
    """The scores on the instances that are scenarios, with maps and numbers in rising order."""
    groups: dict[tuple[str, int], list[Row]] = defaultdict(list)
    for row in rows:
        if (instance := row[0]).map_name is not None:
            # A map under a site's rules is another problem, so it is scored apart.
            rules = f" with {listed(instance.site_rules)}" if instance.site_rules else ""
            name = (instance.map_name or "(no map file)") + rules
            groups[name, len(instance.puzzle.names)].append(row)
    found: Scores = {}
    for (map_name, agents), group in sorted(groups.items()):
        found.setdefault(map_name, {})[agents] = {name: _score(group, name) for name in rows[0][1]}
    return found


def _score(rows: Sequence[Row], name: str) -> Score:
    sound = [row[1][name] for row in rows if name not in faults(row)]
    return Score(
        instances=len(rows),
        proven=sum(measurement.answer is not None for measurement in sound),
        with_plan=sum(measurement.cost is not None for measurement in sound),
        own_gap=_mean(measurement.gap for measurement in sound),
        best_gap=_mean(gaps(row).get(name) for row in rows),
    )


def _mean(shares: Iterable[float | None]) -> float | None:
    known = [share for share in shares if share is not None]
    return fmean(known) if known else None


def proof_times(rows: Sequence[Row]) -> dict[str, list[float]]:
    """For each solver, the seconds of the instances that it proved with no fault, in order."""
    times: dict[str, list[float]] = {name: [] for name in rows[0][1]}
    for row in rows:
        for name, measurement in row[1].items():
            if measurement.answer is not None and name not in faults(row):
                times[name].append(measurement.seconds)
    return {name: sorted(seconds) for name, seconds in times.items()}


def summary(rows: Sequence[Row]) -> Iterator[str]:
    """The table of instances, any table of maps, and then a line for each fault and each crash."""
    times = proof_times(rows)
    body = [[row[0].name, _known(row[0]), *_cells(row)] for row in rows]
    peaks = [max(measurements[name].peak_memory for _, measurements in rows) for name in times]
    totals = [
        ["proven", "", *(f"{len(seconds)} of {len(rows)}" for seconds in times.values())],
        ["time on those", "", *(f"{sum(seconds):.2f} s" for seconds in times.values())],
        *_conflict_totals(rows),
        *_plan_totals(rows),
        ["peak memory", "", *(f"{peak >> 20} MiB" if peak else "-" for peak in peaks)],
    ]
    yield from _aligned([["instance", "known", *times]], body, totals)
    if by_map := list(_score_lines(scores(rows))):
        header = ["map", "agents", "solver", "instances", "proven", "with a plan"]
        yield ""
        yield from _aligned([[*header, "mean gap to own bound", "to best bound"]], by_map)
    for row in rows:
        instance, measurements = row
        wrong = faults(row)
        for name, measurement in measurements.items():
            if name in wrong or measurement.status == ERROR:
                label = "ERROR" if measurement.status == ERROR else "WRONG"
                cause = wrong.get(name, measurement.reason)
                yield printable(f"{label} {instance.name}: {name}: {cause}")


def _score_lines(by_map: Scores) -> Iterator[list[str]]:
    for map_name, by_agents in by_map.items():
        for agents, by_solver in by_agents.items():
            for name, score in by_solver.items():
                rates = (
                    f"{n / score.instances:.0%} ({n})" for n in (score.proven, score.with_plan)
                )
                means = percent(score.own_gap, 1), percent(score.best_gap, 1)
                yield [map_name, str(agents), name, str(score.instances), *rates, *means]


def _conflict_totals(rows: Sequence[Row]) -> list[list[str]]:
    """If cpsolve has several columns, their conflicts on the instances that they all proved."""
    if not (compared := list(filter(is_compared, rows[0][1]))):
        return []
    common = [
        row[1]
        for row in rows
        if all(row[1][name].answer is not None and name not in faults(row) for name in compared)
    ]
    totals = {name: sum(each[name].solver_conflicts or 0 for each in common) for name in compared}
    cells = (str(totals.get(name, "")) for name in rows[0][1])
    return [[f"conflicts on the {len(common)} that all proved", "", *cells]]


def _plan_totals(rows: Sequence[Row]) -> list[list[str]]:
    """Where some plan came without a proof, how the solvers did at finding plans."""
    if not any(each.status == Status.FEASIBLE for _, row in rows for each in row.values()):
        return []
    columns = [["with a plan", "time on those", "with no gap", "mean gap"], [""] * 4]
    for name in rows[0][1]:
        measurements = (row[1][name] for row in rows if name not in faults(row))
        seconds = [
            measurement.seconds for measurement in measurements if measurement.cost is not None
        ]
        shares = [gap[name] for gap in map(gaps, rows) if name in gap]
        found, exact = (f"{number} of {len(rows)}" for number in (len(seconds), shares.count(0)))
        columns.append([found, f"{sum(seconds):.2f} s", exact, percent(_mean(shares), 1)])
    return list(map(list, zip(*columns, strict=True)))


def _numbers(measurement: Measurement) -> str:
    """A measurement as a cell of the table gives it, such as `48` or `<=60 >=58`."""
    if measurement.answer is not None:
        return str(measurement.answer)
    most = [] if measurement.cost is None else [f"<={measurement.cost}"]
    least = [f">={measurement.lower_bound}"] if measurement.lower_bound else []
    return " ".join(most + least) or measurement.status


def _known(instance: Instance) -> str:
    return "" if instance.optimum is None else str(instance.optimum)


def _cells(row: Row) -> Iterator[str]:
    """Each solver's cell in one row of the table."""
    wrong, gap = faults(row), gaps(row)
    for name, measurement in row[1].items():
        cell = _numbers(measurement)
        if measurement.answer is not None or measurement.cost is not None:
            cell += f" in {measurement.seconds:.2f} s"
        if measurement.backend == "bfs" and measurement.solver_calls:
            cell += ", by BFS"  # The model was tried, and did not finish.
        if is_compared(name) and (conflicts := measurement.solver_conflicts) is not None:
            cell += f", {count(conflicts, 'conflict') if measurement.solver_calls else 'no CP-SAT'}"
        if measurement.answer is None and name in gap:
            cell += f", gap {percent(gap[name], 1)}"
        yield f"{cell} !" if name in wrong else cell


def _aligned(*sections: list[list[str]]) -> Iterator[str]:
    """Plain columns, which neither wrap nor read markup, with a rule after each section."""
    lines = [line for section in sections for line in section]
    widths = [max(len(printable(cell)) for cell in column) for column in zip(*lines, strict=True)]
    for section in sections:
        for line in [*section, ["-" * width for width in widths]]:
            cells = zip(map(printable, line), widths, strict=True)
            yield "  ".join(cell.ljust(width) for cell, width in cells).rstrip()
