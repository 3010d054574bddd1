"""Measures every solver on every instance, unless the results file has that run already."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from cpsolve.bench.measurement import Measurement
from cpsolve.bench.results import Results
from cpsolve.bench.run import Run, measure
from cpsolve.bench.solvers import Solver
from cpsolve.bench.suite import Instance
from cpsolve.bench.summary import Row
from cpsolve.core.grid import headings_of
from cpsolve.runtime.output import write_whole
from cpsolve.runtime.workers import run_all

LONGEST_NAME = 150  # With its ending, a plan's name must fit in any file system.
KEPT = ("steps", "sum_of_costs", "plan")


class Benchmark:
    """Every solver on every instance, with the runs that the results file does not have yet.

    If there is a folder for plans, a recorded run whose plan is not in it is made again.
    """

    def __init__(
        self,
        instances: Sequence[Instance],
        solvers: Sequence[Solver],
        results: Results,
        plans: Path | None,
    ) -> None:
        self._results, self._plans = results, plans
        self._grid = [
            [Run(instance, solver, keeps_plan=plans is not None) for solver in solvers]
            for instance in instances
        ]
        # An instance's solvers run one after another, and so meet the same load on the machine.
        runs = {run.key: run for row in self._grid for run in row}
        self.total = len(runs)
        self.waiting = [run for run in runs.values() if not self._is_done(run)]
        self.repeated = sum(run.key in results.measurements for run in self.waiting)
        self.left_out = len(results.measurements.keys() - runs.keys())

    def measure_waiting(
        self, jobs: int, scheduler: str | None, on_done: Callable[[str, int], None]
    ) -> None:
        """Record each waiting run, then call `on_done(description, runs done in all)`."""
        if not self.waiting:
            return
        earlier = self.total - len(self.waiting)
        jobs = min(jobs, len(self.waiting))
        finished = run_all(measure, self.waiting, jobs=jobs, scheduler=scheduler, in_order=False)
        with closing(finished):
            for done, (run, measurement) in enumerate(finished, earlier + 1):
                if file := self._plan_file(run, measurement):
                    kept = {key: getattr(measurement, key) for key in KEPT}
                    kept["headings"] = headings_of(measurement.plan)
                    write_whole(file, json.dumps(kept, separators=(",", ":")) + "\n")
                self._results.append(run, replace(measurement, plan=None))
                on_done(f"{run.instance.name}: {run.solver.name}: {measurement.status}", done)

    def rows(self) -> list[Row]:
        """Each instance with its measurements, once no run is waiting."""
        return [
            (runs[0].instance, {run.solver.name: self._recorded(run) for run in runs})
            for runs in self._grid
        ]

    def _is_done(self, run: Run) -> bool:
        if run.key not in self._results.measurements:
            return False
        file = self._recorded(run).plan_file
        return file is None or file.is_file()

    def _recorded(self, run: Run) -> Measurement:
        measurement = self._results.measurements[run.key]
        return replace(measurement, plan_file=self._plan_file(run, measurement))

    def _plan_file(self, run: Run, measurement: Measurement) -> Path | None:
        """The file for a run's plan, if it has one and plans are kept.

        The name holds the cost and part of the key, so that no other run's plan passes for it.
        """
        if self._plans is None or not measurement.replayed:
            return None
        words = re.findall(r"[\w-]+", f"{run.instance.name} {run.solver.name}", re.ASCII)
        name = "_".join(words)[-LONGEST_NAME:]
        return self._plans / f"{name}_cost{measurement.cost}_{run.key[:8]}.json"
