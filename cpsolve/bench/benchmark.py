"""Measures every solver on every instance, unless the results file has that run already."""

from collections.abc import Callable, Sequence
from contextlib import closing

from cpsolve.bench.results import Results
from cpsolve.bench.run import Run, measure
from cpsolve.bench.solvers import Solver
from cpsolve.bench.suite import Instance
from cpsolve.bench.summary import Row
from cpsolve.runtime.workers import run_all


class Benchmark:
    """Every solver on every instance, with the runs that the results file does not have yet."""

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
        jobs = min(jobs, len(self.waiting))
        finished = run_all(measure, self.waiting, jobs=jobs, scheduler=scheduler, in_order=False)
        with closing(finished):
            for done, (run, measurement) in enumerate(finished, earlier + 1):
                self._results.append(run, measurement)
                on_done(f"{run.instance.name}: {run.solver.name}: {measurement.status}", done)

    def rows(self) -> list[Row]:
        """Each instance with its measurements, once no run is waiting."""
        measurements = self._results.measurements
        return [
            (runs[0].instance, {run.solver.name: measurements[run.key] for run in runs})
            for runs in self._grid
        ]
