"""The command `cpsolve diff`, which tests a model or a program against the right answers."""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import click

from cpsolve.api.reading import Document
from cpsolve.cli import diff_report as report
from cpsolve.cli import gen, options, reading
from cpsolve.cli.terminal import Exit, note, progress_line
from cpsolve.core.errors import InputError
from cpsolve.core.limits import Limits
from cpsolve.core.variant import MAKESPAN
from cpsolve.difftest import campaign
from cpsolve.difftest.constructed import Constructed
from cpsolve.difftest.examine import Trial
from cpsolve.difftest.inputs import Input, require_folder
from cpsolve.difftest.model_trial import ModelTrial
from cpsolve.difftest.program_trial import ProgramTrial
from cpsolve.difftest.saving import save, shrink_and_save
from cpsolve.engine import catalog
from cpsolve.engine.settings import TIME_LIMIT
from cpsolve.runtime.output import printable

CASES = 200
MOST_SLOW = 3  # Generated inputs only get harder, and each that is too slow costs the time limit.


@dataclass(frozen=True)
class Subject:
    """The values of the options that say what to test, and under which limits."""

    program: str | None
    file_io: bool
    yes_no: bool
    model: str | None
    time_limit: float | None
    memory_limit: int

    @property
    def limits(self) -> Limits:
        """The limits for the functions of a user's model or puzzle file."""
        return Limits(self.time_limit or TIME_LIMIT, self.memory_limit)

    def trial(self) -> Trial:
        trial: Trial
        if self.program is None:
            _refuse({"--file-io": self.file_io, "--yes-no": self.yes_no}, "needs --program")
            model = catalog.choose(self.model, self.limits) if self.model else None
            trial = ModelTrial(model=model)
        else:
            _refuse({"--model": self.model}, "cannot be tested together with --program")
            _refuse({"--program": not self.program.strip()}, "needs a command")
            trial = ProgramTrial(command=self.program, file_io=self.file_io, yes_no=self.yes_no)
        seconds = self.time_limit or trial.time_limit
        return replace(trial, time_limit=seconds, memory_limit=self.memory_limit)


@click.command(
    "diff",
    cls=options.Sectioned,
    common="--program --file-io --yes-no --model --cases --seed",
    epilog=options.examples(
        "cpsolve diff halloween --cases 20",
        "cpsolve diff mapf --model mine.py --seed 1",
        "cpsolve diff unlock --program ./a.out",
    ),
)
@click.argument("targets", metavar=f"[{'|'.join(gen.KINDS)}|FILE|DIR...]", nargs=-1)
@click.option("--cases", **options.COUNT, help=f"How many to generate.  [default: {CASES}]")
@gen.recipe_options
@click.option(
    "--wild/--no-wild",
    default=None,
    help="Allow cases that break the contest's guarantees.  [default: only without --program]",
)
@click.option("--program", metavar="COMMAND", help="Test this shell command in place of CP.")
@click.option("--file-io", is_flag=True, help="The program reads unlock.in and writes unlock.out.")
@click.option("--yes-no", is_flag=True, help="The program prints 1 or 0, as in USACO Bronze.")
@options.model
@reading.input_format
@reading.puzzle_file
@reading.variant_options
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    default="failures",
    show_default=True,
    help="Where to save a failure.",
)
@click.option(
    "--time-limit",
    type=options.seconds,
    help="For each solve or run.  [default: 60; 10 for a program]",
)
@options.memory_limit
@options.jobs
@options.scheduler
@options.as_json
@options.in_records(drawn=gen.RandomCases, subject=Subject, reader=reading.Reader)
def command(
    targets: tuple[str, ...],
    cases: int | None,
    drawn: gen.RandomCases,
    subject: Subject,
    reader: reading.Reader,
    out: Path,
    jobs: int,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Test a CP-SAT model, or your program, on generated cases, files or folders.

    A contest program's cases climb from small ones to the contest's limits.
    It stops at the first failure, shrinks it, saves it and shows it.
    """
    began = time.perf_counter()
    trial, program, seed = subject.trial(), subject.program, drawn.seed
    require_folder(out)

    inputs: Iterable[Input | campaign.Order | Constructed]
    kind = targets[0] if targets and targets[0] in gen.KINDS else None
    if kind or not targets:
        others = {f"`{targets[-1]}`": targets[1:], "--puzzle": reader.puzzle_file} if kind else {}
        why = f"cannot go with {kind or 'generated cases'}"
        _refuse({**others, "--format": reader.input_format}, why)
        if not (format := replace(reader, input_format=kind).format(subject.limits)):
            raise click.UsageError(f"give one of {', '.join(gen.KINDS)}, --puzzle or files")
        recipe = (replace(drawn, wild=not program) if drawn.wild is None else drawn).recipe(format)
        # A program or a chosen model need not know every rule.
        recipe = replace(recipe, any_site_rule=not (program or subject.model))
        seed, cases = gen.chosen_seed(seed), cases or CASES
        inputs = campaign.orders(format, recipe, seed, cases, for_a_program=bool(program))
    else:
        given = {"--cases": cases, "--size": drawn.size, "--min-steps": drawn.min_steps}
        given |= {"--wild": drawn.wild, "--seed": seed is not None}
        _refuse(given, f"is for {', '.join(gen.KINDS)}, not for files")
        why = "is for generated cases; a file states its own rules"
        _refuse({"--site-rule": drawn.site_rules}, why)
        reader = replace(reader, agents=drawn.pieces)
        documents = [reader.load(file, subject.limits) for each in targets for file in _files(each)]
        inputs = [each for document in documents for each in _inputs(document, bool(program))]
        cases = sum(len(document.puzzles) for document in documents)

    summary = campaign.Summary(reader.variant.get("objective", MAKESPAN))
    try:
        with progress_line(cases) as update:
            campaign.run(
                trial,
                inputs,
                summary,
                jobs=jobs,
                scheduler=scheduler,
                most_slow=None if seed is None else MOST_SLOW,
                on_input=lambda: update(f"{summary.undecided} undecided", summary.cases),
            )
    except KeyboardInterrupt:
        note(report.counts(summary))
        raise
    finding, interrupted = None, False
    if summary.failure:
        with progress_line() as update:
            finding, interrupted = shrink_and_save(
                trial, summary.failure, out, lambda saved: update(report.shrinking(saved), 0)
            )
    slow = save(trial, summary.slow[0], out) if summary.slow else None
    if summary.warning:
        note(f"warning: {summary.warning}")
    if program and finding and finding.failure.breaks_guarantees:
        note(f"{finding.path} breaks the contest's guarantees, so a correct program may fail on it")
    seconds = time.perf_counter() - began
    if as_json:
        click.echo(json.dumps(report.to_json(summary, finding, slow, seed, seconds)))
    else:
        click.echo("\n".join(map(printable, report.lines(summary, finding, slow, seed, seconds))))
    if interrupted:
        raise KeyboardInterrupt
    raise SystemExit(Exit.WRONG if finding else Exit.LIMIT if summary.undecided else Exit.ANSWERED)


def _refuse(given: Mapping[str, object], why: str) -> None:
    """Raise a usage error if any of these options was given."""
    for option, value in given.items():
        if value:
            raise click.UsageError(f"{option} {why}")


def _files(target: str) -> list[str]:
    """The file that a target names, or the inputs in the folder that it names."""
    if not Path(target).is_dir():
        return [target]
    if files := sorted(map(str, Path(target).glob("*.in"))):
        return files
    raise InputError(target, None, "holds no NAME.in file")


def _inputs(document: Document, for_a_program: bool) -> list[Input]:
    """A file as inputs: one for each case for a model, or the whole file for a program."""
    format = document.format
    if for_a_program or not format.write:
        format = format.for_programs(document.puzzles)
    if not for_a_program:
        return [Input(format, (puzzle,)) for puzzle in document.puzzles]
    return [Input(format, tuple(document.puzzles)).reread()]
