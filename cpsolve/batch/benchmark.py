"""Runs every solver on every instance, apart from the trials that the results file holds."""

from collections.abc import Callable, Sequence
from contextlib import closing

from cpsolve.batch.results import Results
from cpsolve.batch.solvers import Solver
from cpsolve.batch.suite import Instance
from cpsolve.batch.summary import Row
from cpsolve.batch.trial import Trial, run_trial
from cpsolve.batch.workers import run_all


class Benchmark:
    def __init__(
        self, instances: Sequence[Instance], solvers: Sequence[Solver], results: Results
    ) -> None:
        self._results = results
        self._grid = [[Trial(instance, solver) for solver in solvers] for instance in instances]
        # An instance's solvers run one after another, and so meet the same load on the machine.
        trials = {trial.key: trial for row in self._grid for trial in row}
        self.total = len(trials)
        self.waiting = [trial for key, trial in trials.items() if key not in results.outcomes]

    def run(self, jobs: int, scheduler: str | None, on_done: Callable[[str, int], None]) -> None:
        """Record each waiting trial, then call `on_done(description, trials done in all)`."""
        if not self.waiting:
            return
        earlier = self.total - len(self.waiting)
        with closing(run_all(run_trial, self.waiting, jobs=jobs, scheduler=scheduler)) as finished:
            for done, (index, outcome) in enumerate(finished, earlier + 1):
                trial = self.waiting[index]
                self._results.append(trial, outcome)
                on_done(f"{trial.instance.name}: {trial.solver.name}: {outcome.status}", done)

    def rows(self) -> list[Row]:
        outcomes = self._results.outcomes
        return [
            (trials[0].instance, {trial.solver.name: outcomes[trial.key] for trial in trials})
            for trials in self._grid
        ]
