"""The command `cpsolve diff`, which tests a model or a program against the right answers."""

import json
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click

from cpsolve.api.reading import Document
from cpsolve.cli import gen, options, reading
from cpsolve.cli.terminal import Exit, note, progress_line
from cpsolve.core.errors import InputError
from cpsolve.core.limits import Limits
from cpsolve.core.variant import MAKESPAN, Variant
from cpsolve.difftest.inputs import Input, require_folder
from cpsolve.engine import catalog
from cpsolve.engine.settings import TIME_LIMIT
from cpsolve.runtime.output import printable

CASES = 200
MOST_SLOW = 3  # Generated inputs only get harder, and each that is too slow costs the time limit.


@click.command("diff")
@click.argument("targets", metavar=f"[{'|'.join(gen.KINDS)}|FILE|DIR...]", nargs=-1)
@click.option("--cases", type=click.IntRange(min=1), metavar="N", help=f"[default: {CASES}]")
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
def command(
    targets: tuple[str, ...],
    cases: int | None,
    seed: int | None,
    size: int | None,
    pieces: int | None,
    min_steps: int,
    map_file: Path | None,
    site_rules: tuple[str, ...],
    wild: bool | None,
    program: str | None,
    file_io: bool,
    yes_no: bool,
    model: str | None,
    input_format: str | None,
    puzzle_file: Path | None,
    variant: Variant,
    out: Path,
    time_limit: float | None,
    memory_limit: int,
    jobs: int,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Test a CP-SAT model, or your program, on generated cases, files or folders.

    A contest program's cases climb from small ones to the contest's limits.
    It stops at the first failure, shrinks it, saves it and shows it.
    """
    from cpsolve.cli import diff_report as report
    from cpsolve.difftest import campaign
    from cpsolve.difftest.constructed import Constructed
    from cpsolve.difftest.examine import Trial
    from cpsolve.difftest.model_trial import ModelTrial
    from cpsolve.difftest.program_trial import ProgramTrial
    from cpsolve.difftest.saving import save, shrink_and_save

    began = time.perf_counter()
    limits = Limits(time_limit or TIME_LIMIT, memory_limit)
    trial: Trial
    if program is None:
        _refuse({"--file-io": file_io, "--yes-no": yes_no}, "needs --program")
        chosen = catalog.choose(model, limits) if model else None
        trial = ModelTrial(model=chosen, memory_limit=memory_limit)
    else:
        _refuse({"--model": model}, "cannot be tested together with --program")
        _refuse({"--program": not program.strip()}, "needs a command")
        trial = ProgramTrial(
            command=program, file_io=file_io, yes_no=yes_no, memory_limit=memory_limit
        )
    trial = replace(trial, time_limit=time_limit or trial.time_limit)
    require_folder(out)

    inputs: Iterable[Input | campaign.Order | Constructed]
    kind = targets[0] if targets and targets[0] in gen.KINDS else None
    if kind or not targets:
        others = {f"`{targets[-1]}`": targets[1:], "--puzzle": puzzle_file} if kind else {}
        _refuse({**others, "--format": input_format}, f"cannot go with {kind or 'generated cases'}")
        if not (format := reading.Reader(kind, puzzle_file).format(limits)):
            raise click.UsageError(f"give one of {', '.join(gen.KINDS)}, --puzzle or files")
        wild = not program if wild is None else wild
        recipe = gen.make_recipe(
            format, size, pieces, min_steps, map_file, site_rules, wild, variant
        )
        seed, cases = gen.chosen_seed(seed), cases or CASES
        inputs = campaign.orders(format, recipe, seed, cases, for_a_program=bool(program))
    else:
        given = {"--cases": cases, "--size": size, "--min-steps": min_steps, "--wild": wild}
        _refuse(
            given | {"--seed": seed is not None}, f"is for {', '.join(gen.KINDS)}, not for files"
        )
        _refuse({"--site-rule": site_rules}, "is for generated cases; a file states its own rules")
        reader = reading.Reader(input_format, puzzle_file, pieces, map_file, variant)
        documents = [reader.load(file, limits) for target in targets for file in _files(target)]
        inputs = [each for document in documents for each in _inputs(document, bool(program))]
        cases = sum(len(document.puzzles) for document in documents)

    summary = campaign.Summary(variant.get("objective", MAKESPAN))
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


def _refuse(given: dict[str, object], why: str) -> None:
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
