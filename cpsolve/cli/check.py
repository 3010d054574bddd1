"""`cpsolve check`"""

from pathlib import Path

import click

from cpsolve import Agents, IllegalPlanError, InputError, Puzzle, check, formats
from cpsolve.cli import options
from cpsolve.cli.terminal import Exit
from cpsolve.output import printable


@click.command("check")
@click.argument("file", type=options.PATH)
@click.argument("plans", type=options.PATH, required=False)
@options.input_format
@options.agents
@options.map_file
@click.option("--strict", is_flag=True, help="List the contest's guarantees that FILE breaks.")
def command(
    file: Path,
    plans: Path | None,
    input_format: str | None,
    agents: int | None,
    map_file: Path | None,
    strict: bool,
) -> None:
    """Replay PLANS against FILE, and name the first illegal step.

    PLANS holds the JSON of `solve --json`, or the format of mapf-visualizer; `-` is standard
    input. A legal plan need not be a shortest one. Without PLANS, only FILE is checked.
    """
    claims = formats.plans.read(plans) if plans else []
    document = formats.load(file, format=input_format, agents=agents, map=map_file)
    puzzles = list(document.puzzles)
    if plans and len(claims) != len(puzzles):
        cause = f"holds {len(claims)} plan(s), but {document.name} has {len(puzzles)} case(s)"
        raise InputError(str(plans), claims[min(len(puzzles), len(claims) - 1)].line, cause)

    faults = 0
    if strict:
        from cpsolve.difftest.guarantees import broken

        messages = broken(document)
        faults += len(messages)
        for message in messages or [f"{document.name}: keeps every guarantee"]:
            click.echo(printable(message))
    elif not plans:
        click.echo(printable(f"{document.name}: {len(puzzles)} case(s), format {document.format}"))

    for number, (puzzle, claim) in enumerate(zip(puzzles, claims, strict=False), 1):
        legal, verdict = _judge(puzzle, claim)
        faults += not legal
        click.echo(printable(f"case {number}: {verdict}"))
    raise SystemExit(Exit.WRONG if faults else Exit.ANSWERED)


def _judge(puzzle: Puzzle, claim: formats.plans.Claim) -> tuple[bool, str]:
    if claim.plan is None:
        if claim.status in ("optimal", "feasible") or claim.steps not in (None, -1):
            return False, "claims a solution, but gives no plan"
        return True, "no plan to replay"
    try:
        check(puzzle, claim.plan)
    except IllegalPlanError as error:
        fewer = isinstance(puzzle, Agents) and claim.plan and len(claim.plan[0]) < len(puzzle.names)
        hint = f"; for a part of a scenario give --agents {len(claim.plan[0])}" if fewer else ""
        return False, f"illegal at {error}{hint}"
    steps = len(claim.plan) - 1
    if claim.steps not in (None, steps):
        return False, f"claims {claim.steps} steps, but the plan takes {steps}"
    if claim.status == "unsolvable":
        return False, "claims to be unsolvable, but its plan is legal"
    return True, f"legal, {steps} step{'s' * (steps != 1)}"
