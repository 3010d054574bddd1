"""Measures every solver on every instance, unless the results file has that run already."""

from collections.abc import Callable, Sequence
from contextlib import closing

from cpsolve.batch.results import Results
from cpsolve.batch.run import Run, measure
from cpsolve.batch.solvers import Solver
from cpsolve.batch.suite import Instance
from cpsolve.batch.summary import Row
from cpsolve.batch.workers import run_all


class Benchmark:
    def __init__(
        self, instances: Sequence[Instance], solvers: Sequence[Solver], results: Results
    ) -> None:
        self._results = results
        self._grid = [[Run(instance, solver) for solver in solvers] for instance in instances]
        # An instance's solvers run one after another, and so meet the same load on the machine.
        runs = {run.key: run for row in self._grid for run in row}
        self.total = len(runs)
        self.waiting = [run for key, run in runs.items() if key not in results.measurements]
        self.left_out = len(results.measurements.keys() - runs.keys())

    def measure_waiting(
        self, jobs: int, scheduler: str | None, on_done: Callable[[str, int], None]
    ) -> None:
        """Record each waiting run, then call `on_done(description, runs done in all)`."""
        if not self.waiting:
            return
        earlier = self.total - len(self.waiting)
        with closing(run_all(measure, self.waiting, jobs=jobs, scheduler=scheduler)) as finished:
            for done, (index, measurement) in enumerate(finished, earlier + 1):
                run = self.waiting[index]
                self._results.append(run, measurement)
                on_done(f"{run.instance.name}: {run.solver.name}: {measurement.status}", done)

    def rows(self) -> list[Row]:
        measurements = self._results.measurements
        return [
            (runs[0].instance, {run.solver.name: measurements[run.key] for run in runs})
            for runs in self._grid
        ]
