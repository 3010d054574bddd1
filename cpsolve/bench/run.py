"""Times one solver on one instance, in a process of its own."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from cpsolve.bench.measurement import Measurement, read_answer, with_plan
from cpsolve.bench.solvers import PLAN_NAME, Solver
from cpsolve.bench.suite import Instance
from cpsolve.core.errors import InputError
from cpsolve.core.statement import ERROR, ILLEGAL, Status
from cpsolve.core.variant import flags
from cpsolve.formats import plans
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.runtime import process, shell
from cpsolve.runtime.process import Ending, Finished

# A solver that stops at its limit needs a little more time and memory to write its best plan.
GRACE_SECONDS = 3
GRACE_FACTOR = 1.1
START_UP_SECONDS = 1
OUTPUT_LIMIT = 256 << 20
BAD_INPUT = 2


@dataclass(frozen=True)
class Run:
    """One solver on one instance."""

    instance: Instance
    solver: Solver
    keeps_plan: bool = False  # Whether the measurement comes back with its plan.

    @cached_property
    def key(self) -> str:
        """A digest of all that the result depends on. The known answer is no part of that."""
        instance, solver = self.instance, self.solver
        work = [instance.name, solver.name, solver.fingerprint, solver.to_json()]
        work += [instance.format] if instance.format else []
        work += [instance.puzzle_file.text] if instance.puzzle_file else []
        work += [file.text for file in instance.rule_files]
        work += flags(instance.variant)
        return sha256(json.dumps(work).encode() + instance.text).hexdigest()[:32]


def measure(run: Run) -> Measurement:
    """Make one run. If the solver cannot start, raise `InputError`, as every run would fail."""
    settings, puzzle = run.solver.settings, run.instance.puzzle
    type_of(puzzle).prepare(puzzle)  # Otherwise the first run's time would include compiling.
    with TemporaryDirectory(prefix="cpsolve-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        command = run.solver.prepare(run.instance, scratch)
        finished = process.run(
            command,
            stdin=run.instance.text,
            time_limit=settings.time_limit * GRACE_FACTOR + GRACE_SECONDS,
            memory_limit=int(settings.memory_limit * GRACE_FACTOR),
            output_limit=OUTPUT_LIMIT,
            watch=[scratch / PLAN_NAME],
        )
        complaint = _last_line(finished.stderr)
        # The user knows a file by its own name, not by that of our copy.
        for option, file in run.solver.users_files(run.instance).items():
            complaint = complaint.replace(str(scratch / f"{option}.py"), file.name)
        complaint = complaint[:300]
        if isinstance(command, str):
            hopeless = shell.did_not_start(command, finished.exit_code, finished.stderr)
        else:
            hopeless = finished.exit_code == BAD_INPUT
        if hopeless:
            raise InputError(f"{run.solver.name} on {run.instance.name}", None, complaint)
        measurement = _judge(run, finished, complaint, scratch / PLAN_NAME)
    if not run.keeps_plan:
        measurement = replace(measurement, plan=None)
    measurement = replace(measurement, objective=type_of(puzzle).objective(puzzle))
    if measurement.answer is not None and finished.seconds > settings.time_limit + START_UP_SECONDS:
        status = Status.UNKNOWN if measurement.cost is None else Status.FEASIBLE
        measurement = replace(
            measurement, status=status, reason="the proof came after the time limit"
        )
    return replace(
        measurement, seconds=round(finished.seconds, 3), peak_memory=finished.peak_memory
    )


def _judge(run: Run, finished: Finished, complaint: str, plan_file: Path) -> Measurement:
    """What a finished solver has stated, by its last line of output and its plan file."""
    puzzle = run.instance.puzzle
    stopped = finished.ending is not Ending.EXITED
    # What a killed solver printed last may be cut short, or be no answer at all.
    answer = None if stopped else read_answer(_last_line(finished.stdout), puzzle)
    statement = answer or _silence(finished, complaint, run.solver.settings.time_limit)
    if statement.status == ILLEGAL or not (plan_file.is_file() and plan_file.stat().st_size):
        return statement
    try:
        entry = plans.read(plan_file)[-1].in_order(puzzle.names, type_of(puzzle).start(puzzle))
        judged = statement if entry.plan is None else _with_entry(statement, puzzle, entry)
    except InputError as error:
        judged = Measurement(status=ERROR, reason=f"its plan cannot be read: {error.cause}")
    if answer is None and finished.exit_code != 0 and not judged.replayed:
        return statement  # It was cut off while writing, which is not a wrong plan.
    return judged


def _with_entry(statement: Measurement, puzzle: Puzzle, entry: plans.Entry) -> Measurement:
    """The measurement with a file's plan. The costs in that file must be true, like the answer."""
    stated = Measurement(steps=entry.steps, sum_of_costs=entry.sum_of_costs)
    judged = with_plan(stated, puzzle, entry.plan)
    return judged if judged.status == ILLEGAL else with_plan(statement, puzzle, entry.plan)


def _silence(finished: Finished, complaint: str, time_limit: float) -> Measurement:
    """The measurement of a solver that gave no answer, with the reason."""
    if finished.ending is not Ending.EXITED:
        return Measurement(status=Status.UNKNOWN, reason=f"killed at the {finished.ending} limit")
    if finished.exit_code == 0 or finished.seconds >= time_limit:
        return Measurement(status=Status.UNKNOWN, reason="it printed no answer")
    reason = f"exit code {finished.exit_code}: {complaint or 'no message'}"
    return Measurement(status=ERROR, reason=reason)


def _last_line(output: bytes) -> str:
    return output.rstrip().rpartition(b"\n")[2].decode(errors="replace").strip()
