"""`cpsolve check`"""

from pathlib import Path
from typing import Any

import click

from cpsolve import InputError, Puzzle
from cpsolve.checker import false_claim
from cpsolve.cli import options, reading
from cpsolve.cli.terminal import Exit
from cpsolve.formats.plans import Claim, read
from cpsolve.limits import Limits
from cpsolve.output import printable
from cpsolve.puzzles import type_of
from cpsolve.words import count


@click.command("check")
@click.argument("file", type=options.PATH)
@click.argument("plans", type=options.PATH, required=False)
@reading.input_options
@click.option("--strict", is_flag=True, help="List the contest's guarantees that FILE breaks.")
@options.time_limit
@options.memory_limit
def command(
    file: Path,
    plans: Path | None,
    strict: bool,
    time_limit: float,
    memory_limit: int,
    **choices: Any,
) -> None:
    """Replay PLANS against FILE, and name the first illegal step.

    PLANS holds the JSON of `solve --json`, or the format of mapf-visualizer; `-` is standard
    input. A legal plan need not be a shortest one. Without PLANS, only FILE is checked. The limits
    are for the functions of a --puzzle file.
    """
    claims = read(plans) if plans else []
    document = reading.Reader(**choices).load(file, Limits(time_limit, memory_limit))
    puzzles, cases = document.puzzles, count(len(document.puzzles), "case")
    if plans and len(claims) != len(puzzles):
        cause = f"holds {count(len(claims), 'plan')}, but {document.name} has {cases}"
        raise InputError(str(plans), claims[min(len(puzzles), len(claims) - 1)].line, cause)

    faults = 0
    if strict:
        from cpsolve.difftest.guarantees import broken

        messages = broken(document)
        faults += len(messages)
        for message in messages or [f"{document.name}: keeps every guarantee"]:
            click.echo(printable(message))
    elif not plans:
        click.echo(printable(f"{document.name}: {cases}, format {document.format.name}"))

    for number, (puzzle, claim) in enumerate(zip(puzzles, claims, strict=False), 1):
        legal, verdict = _judge(puzzle, claim)
        faults += not legal
        click.echo(printable(f"case {number}: {verdict}"))
    raise SystemExit(Exit.WRONG if faults else Exit.ANSWERED)


def _judge(puzzle: Puzzle, claim: Claim) -> tuple[bool, str]:
    claim = claim.in_order(puzzle.names)
    if claim.plan is None:
        if claim.status in ("optimal", "feasible") or claim.steps not in (None, -1):
            return False, "claims a solution, but gives no plan"
        return True, "no plan to replay"
    kind, pieces = type_of(puzzle), len(claim.plan[0])
    if fault := false_claim(kind, puzzle, claim.plan, claim.steps, claim.status):
        if kind.companions and pieces < len(puzzle.names):
            fault += f"; for a part of a scenario give --agents {pieces}"
        swapped = tuple(tuple((y, x) for x, y in state) for state in claim.plan)
        if not (kind.file or false_claim(kind, puzzle, swapped, claim.steps, claim.status)):
            fault += "; swapping x and y would mend it"
        return False, fault
    return True, f"legal, {count(len(claim.plan) - 1, 'step')}"
