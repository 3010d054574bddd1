"""The command `cpsolve solve`, which answers each case of an input."""

import json
from pathlib import Path
from typing import Any

import click

from cpsolve import Agents, InputError, Puzzle, Result, Status
from cpsolve.api.side_by_side import MOST_JOBS, default_jobs, side_by_side
from cpsolve.cli import options, reading
from cpsolve.cli.report import live_progress, summary
from cpsolve.cli.terminal import Exit, note
from cpsolve.formats.plans import write_visualizer
from cpsolve.runtime.output import require_writable, write_whole


@click.command("solve")
@click.argument("file", type=options.PATH, default="-")
@reading.input_options
@options.backend
@options.prune
@options.model
@options.time_limit
@options.memory_limit
@click.option(
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"Cases to solve side by side.  [default: the cores, up to {MOST_JOBS}]",
)
@click.option("--yes-no", is_flag=True, help="Print 1 if there is a plan and 0 if not.")
@click.option("--show", is_flag=True, help="Print each plan as moves and frames.")
@options.as_json
@click.option("--plan-out", type=options.PATH, help="Write the plan for mapf-visualizer.")
@options.picture
@click.option("--quiet", "-q", is_flag=True, help="Leave out the notes on answered cases.")
def command(
    file: Path,
    jobs: int | None,
    yes_no: bool,
    show: bool,
    as_json: bool,
    plan_out: Path | None,
    picture: Path | None,
    quiet: bool,
    **choices: Any,
) -> None:
    """Find the fewest steps for each case in FILE, or on standard input.

    Prints one line a case: the steps, -1 if it is unsolvable, or `unknown` if a limit was reached.
    Standard error says what proved it.
    """
    if as_json and (yes_no or show):
        raise click.UsageError("--json goes with neither --yes-no nor --show")
    reader = reading.Reader.take(choices)
    answer_only = not (as_json or show or plan_out or picture)
    settings = reading.chosen_settings(**choices, answer_only=answer_only)
    document, inputs = reader.load_for(file, settings)
    if plan_out:
        if not isinstance(document.puzzles[0], Agents):
            raise InputError(document.name, None, "--plan-out is for agents; use --json")
        require_writable(plan_out, inputs)
    if picture:
        from cpsolve import render

        render.require_suffix(picture)
        require_writable(picture, inputs)
        if plan_out and plan_out.resolve() == picture.resolve():
            raise InputError(str(picture), None, "is given to both --render and --plan-out")

    solved: list[tuple[Puzzle, Result]] = []
    exit_code = Exit.ANSWERED
    with side_by_side(document.puzzles, settings, jobs or default_jobs()) as results:
        for number, (puzzle, pending) in enumerate(zip(document.puzzles, results, strict=True), 1):
            with live_progress(f"case {number}") as on_progress:
                result = pending(on_progress)
            answer = _answer(result, yes_no)
            if as_json:
                click.echo(
                    json.dumps({"case": number, "names": puzzle.names, **result.json_fields()})
                )
            else:
                click.echo("unknown" if answer is None else answer)
            unchecked = result.backend == "both" and not result.cross_checked
            proviso = result.status is Status.OPTIMAL and result.reason
            is_odd = answer is None or unchecked or proviso or result.partly_tidy
            if is_odd or not (quiet or as_json):
                note(f"case {number}: {summary(result, reader.has_users_model(settings))}")
            if answer is None:
                exit_code = Exit.LIMIT
            if show and result.plan:
                from cpsolve.render import text

                for line in text.show(puzzle, result.plan):
                    click.echo(line)
            if plan_out or picture:
                solved.append((puzzle, result))

    if plan_out:
        _write_plans(plan_out, [result for _, result in solved])
    if picture:
        write_whole(
            picture, render.render(solved, picture.suffix.lower(), Path(document.name).name)
        )
    raise SystemExit(exit_code)


def _answer(result: Result, yes_no: bool) -> int | None:
    """The number to print for a case, or None if a limit left it open."""
    if not yes_no:
        return result.answer
    return 1 if result.plan else None if result.answer is None else 0


def _write_plans(path: Path, results: list[Result]) -> None:
    plans = [result.plan for result in results if result.plan]
    if len(plans) == len(results):
        write_whole(path, "".join(map(write_visualizer, plans)))
    else:
        note(f"{path}: not written, because a case has no plan")
