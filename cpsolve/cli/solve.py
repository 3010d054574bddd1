"""The command `cpsolve solve`, which answers each case of an input."""

import json
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import click

from cpsolve import Plan, Puzzle, Result
from cpsolve.api.backends import WITHIN_THE_GAP
from cpsolve.api.certificates import certificate_of
from cpsolve.api.results import BestSoFar
from cpsolve.api.side_by_side import MOST_JOBS, default_jobs, side_by_side
from cpsolve.cli import options, reading
from cpsolve.cli.check import legal_plans
from cpsolve.cli.interrupts import Interrupted, Interrupts
from cpsolve.cli.outputs import require_outputs, schedule_line
from cpsolve.cli.report import advice, given_plan, live_progress, log_line, summary
from cpsolve.cli.terminal import Exit, note
from cpsolve.core.statement import Statement
from cpsolve.core.words import listed
from cpsolve.engine.settings import as_gap
from cpsolve.engine.state import StopCondition
from cpsolve.formats.plans import write_visualizer
from cpsolve.puzzles import type_of
from cpsolve.runtime.output import write_whole


@dataclass(frozen=True)
class Output:
    """The values of the options that say what to print and to write."""

    yes_no: bool
    show: bool
    as_json: bool
    plan_out: Path | None
    schedule_out: Path | None
    certificate: Path | None
    picture: Path | None
    log: bool
    quiet: bool


@click.command(
    "solve",
    cls=options.Sectioned,
    common="--show --render --json --objective --backend --time-limit",
    epilog=options.examples(
        "cpsolve solve maze.in --show",
        "cpsolve solve room.scen --agents 50 --objective sum-of-costs --gap 5%",
        "cpsolve solve tiles.in --puzzle tiles.py --backend bfs",
    ),
)
@click.argument("file", type=options.PATH, default="-")
@reading.input_options
@options.backend
@options.prune
@options.model
@options.cp_sat
@click.option(
    "--gap", type=as_gap, metavar="5%", help="Stop at a plan that is this near to the lower bound."
)
@click.option(
    "--start-from", type=options.PATH, metavar="PLANS", help="Improve or certify these plans."
)
@options.time_limit
@options.memory_limit
@click.option(
    "--jobs",
    **options.COUNT,
    help=f"Cases to solve side by side.  [default: the cores, up to {MOST_JOBS}]",
)
@click.option("--yes-no", is_flag=True, help="Print 1 if there is a plan and 0 if not.")
@click.option("--show", is_flag=True, help="Print each plan as moves and frames.")
@options.as_json
@click.option("--plan-out", type=options.PATH, help="Write the plan for mapf-visualizer.")
@options.schedule_out
@click.option("--certificate", type=options.PATH, help="Write the plan, and a proof of the bound.")
@options.picture
@click.option("--log", is_flag=True, help="Print each new cost and bound on standard error.")
@click.option("--quiet", "-q", is_flag=True, help="Leave out the notes on answered cases.")
@options.in_records(reader=reading.Reader, output=Output)
def command(
    file: Path,
    reader: reading.Reader,
    output: Output,
    gap: Fraction | None,
    start_from: Path | None,
    jobs: int | None,
    **choices: Any,
) -> None:
    """Find the fewest steps for each case in FILE, or on standard input.

    Prints one line a case: the steps, -1 if it is unsolvable, or `unknown` if a limit was reached.
    Standard error says what proved it. Ctrl-C ends the search, and keeps the best plan so far.
    """
    if output.as_json and (output.yes_no or output.show):
        raise click.UsageError("--json goes with neither --yes-no nor --show")
    if start_from == file == Path("-"):
        raise click.UsageError("FILE and --start-from cannot both be standard input")
    plan_out, schedule_out, picture = output.plan_out, output.schedule_out, output.picture
    files = {"--plan-out": plan_out, "--schedule-out": schedule_out, "--render": picture}
    files["--certificate"] = output.certificate
    answer_only = not (output.as_json or output.show or any(files.values()))
    choices["certificate"] = bool(output.certificate)
    settings = reading.chosen_settings(**choices, answer_only=answer_only)
    document, inputs = reader.load_for(file, settings)
    inputs += [start_from] if start_from else []
    require_outputs(files, document, inputs)
    if schedule_out and not reader.variant.get("no_following"):
        why = "a ring of agents that move at once would deadlock"
        raise click.UsageError(f"--schedule-out needs --no-following, since {why}")

    puzzles, stop = document.puzzles, StopCondition(gap=gap or Fraction(0))
    given = (
        legal_plans(start_from, puzzles, file.stem) if start_from else [Statement()] * len(puzzles)
    )
    cases = [
        BestSoFar(
            puzzle, settings, statement.plan, partial(log_line, f"case {n}") if output.log else None
        )
        for n, (puzzle, statement) in enumerate(zip(puzzles, given, strict=True), 1)
    ]
    solved: list[tuple[Puzzle, Result]] = []
    exit_code, interrupts = Exit.ANSWERED, Interrupts()
    results = _results(cases, jobs or default_jobs(), stop, interrupts)
    with interrupts.held(), closing(results):
        for number, (result, case) in enumerate(zip(results, cases, strict=False), 1):
            if not _print_answer(number, case, result, stop, output):
                exit_code = Exit.LIMIT
            if start_from and not output.quiet:
                note(f"case {number}: {given_plan(result)}")
            if output.show and result.plan:
                from cpsolve.render import text

                for line in text.show(case.puzzle, result.plan):
                    click.echo(line)
            if any(files.values()):
                solved.append((case.puzzle, result))

        if plan_out and solved:
            _write_plans(plan_out, solved, lambda _, plan: write_visualizer(plan))
        if schedule_out and solved:
            _write_plans(schedule_out, solved, schedule_line)
        if output.certificate and solved:
            lines = (_certificate_line(n, *each) for n, each in enumerate(solved, 1))
            write_whole(output.certificate, "".join(lines))
        if picture and solved:
            from cpsolve import render

            title = Path(document.name).name
            write_whole(picture, render.render(solved, picture.suffix.lower(), title))
    raise SystemExit(exit_code)


def _results(
    cases: list[BestSoFar], jobs: int, stop: StopCondition, interrupts: Interrupts
) -> Generator[Result, None, None]:
    """Each case's result. After Ctrl-C, the best so far of each, up to the last that has a plan."""
    done = 0
    with suppress(Interrupted), ExitStack() as stack:
        pendings = interrupts.wait(partial(stack.enter_context, side_by_side(cases, jobs, stop)))
        for case, pending in zip(cases, pendings, strict=True):
            silent = nullcontext(lambda _: None)  # The live line would garble the log.
            with silent if case.log else live_progress(f"case {done + 1}") as on_progress:
                result = interrupts.wait(partial(pending, on_progress))
            yield result
            done += 1
    rest = [case.result() for case in cases[done:]]
    while rest and not rest[-1].plan and rest[-1].answer is None:
        rest.pop()
    yield from rest


def _print_answer(
    number: int, case: BestSoFar, result: Result, stop: StopCondition, output: Output
) -> bool:
    """Print a case's line and its note, and say whether it was answered within the limits."""
    puzzle, is_good = case.puzzle, stop.accepts(result.cost, result.lower_bound)
    answer = result.cost if is_good else result.answer
    if output.yes_no:
        answer = 1 if result.plan else None if result.answer is None else 0
    if output.as_json:
        click.echo(json.dumps({"case": number, "names": puzzle.names, **result.json_fields()}))
    else:
        click.echo("unknown" if answer is None else answer)
    unchecked = result.backend == "both" and not result.cross_checked
    proviso = is_good and result.reason not in (None, WITHIN_THE_GAP)
    is_odd = answer is None or unchecked or proviso or result.partly_tidy
    if is_odd or not (output.quiet or output.as_json):
        kind, settings = type_of(puzzle), case.settings
        words = summary(result, kind.users_file(puzzle, settings))
        if answer is None and "limit" in str(result.reason):
            words += f"; {advice(result, kind, settings.backend)}"
        note(f"case {number}: {words}")
    return answer is not None


def _certificate_line(number: int, puzzle: Puzzle, result: Result) -> str:
    """One case's line in the file of `--certificate`. A note says where it falls short."""
    certificate = certificate_of(puzzle, result)
    if rules := certificate["puzzle"].get("without"):
        note(f"case {number}: the certificate is for the puzzle without {listed(rules)}")
    if (bound := certificate["lower_bound"]) is not None and bound < result.bounds.least:
        reported = "no plan" if result.answer == -1 else result.lower_bound
        note(f"case {number}: the certificate proves less: a bound of {bound}, and not {reported}")
    return json.dumps(certificate, separators=(",", ":")) + "\n"


def _write_plans(
    path: Path, solved: list[tuple[Puzzle, Result]], as_text: Callable[[Puzzle, Plan], str]
) -> None:
    texts = [as_text(puzzle, result.plan) for puzzle, result in solved if result.plan]
    if len(texts) == len(solved):
        write_whole(path, "".join(texts))
    else:
        note(f"{path}: not written, because a case has no plan")
