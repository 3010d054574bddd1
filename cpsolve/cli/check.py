"""`cpsolve check`"""

import json
from pathlib import Path
from typing import Any

import click

from cpsolve import InputError
from cpsolve.cli import options, reading
from cpsolve.cli.judging import judge
from cpsolve.cli.terminal import Exit
from cpsolve.formats.plans import read
from cpsolve.limits import Limits
from cpsolve.output import printable, require_writable, write_whole
from cpsolve.words import count


@click.command("check")
@click.argument("file", type=options.PATH)
@click.argument("plans", type=options.PATH, required=False)
@reading.input_options
@click.option("--strict", is_flag=True, help="List the contest's guarantees that FILE breaks.")
@options.as_json
@options.picture
@options.time_limit
@options.memory_limit
def command(
    file: Path,
    plans: Path | None,
    strict: bool,
    as_json: bool,
    picture: Path | None,
    time_limit: float,
    memory_limit: int,
    **choices: Any,
) -> None:
    """Replay PLANS against FILE, and name the first illegal step.

    PLANS holds the JSON of `solve --json`, mapf-visualizer's lines, EECBS's paths or a YAML
    schedule; `-` is standard input. A legal plan need not be a shortest one. Without PLANS, only
    FILE is checked. The limits are for the functions of a --puzzle file.
    """
    if (as_json or picture) and not plans:
        raise click.UsageError("--json and --render need PLANS")
    claims = read(plans) if plans else []
    document = reading.Reader(**choices).load(file, Limits(time_limit, memory_limit))
    puzzles, cases = document.puzzles, count(len(document.puzzles), "case")
    if plans and len(claims) != len(puzzles):
        cause = f"holds {count(len(claims), 'plan')}, but {document.name} has {cases}"
        raise InputError(str(plans), claims[min(len(puzzles), len(claims) - 1)].line, cause)

    if picture and plans:
        from cpsolve import render

        render.require_suffix(picture)
        code = [choices["puzzle_file"]] if choices["puzzle_file"] else []
        require_writable(picture, [*document.files, plans, *code])

    faults = 0
    if strict:
        from cpsolve.difftest.guarantees import broken

        messages = broken(document)
        faults += len(messages)
        for message in messages or [f"{document.name}: keeps every guarantee"]:
            click.echo(printable(message), err=as_json)
    elif not plans:
        click.echo(printable(f"{document.name}: {cases}, format {document.format.name}"))

    judgements = list(map(judge, puzzles, claims))
    for number, judgement in enumerate(judgements, 1):
        if as_json:
            click.echo(json.dumps({"case": number, **judgement.to_json()}))
        else:
            click.echo(printable(f"case {number}: {judgement.words()}"))
    if picture:
        shown = [judgement.shown() for judgement in judgements]
        write_whole(picture, render.draw(shown, picture.suffix, Path(document.name).name))
    wrong = faults or any(judgement.fault for judgement in judgements)
    raise SystemExit(Exit.WRONG if wrong else Exit.ANSWERED)
