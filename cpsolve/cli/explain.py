"""`cpsolve explain`"""

from pathlib import Path
from typing import Any

import click

from cpsolve import InputError, Puzzle
from cpsolve.cli import options, reading
from cpsolve.cli.report import summary
from cpsolve.cli.terminal import Exit
from cpsolve.engine.probe import probe
from cpsolve.ledger import Attempt, Verdict
from cpsolve.output import printable, require_writable, write_whole
from cpsolve.pruning import Bound
from cpsolve.puzzles import type_of
from cpsolve.settings import Settings
from cpsolve.solving import solve_with
from cpsolve.words import count


@click.command("explain")
@click.argument("file", type=options.PATH, default="-")
@reading.input_options
@click.option("--case", type=click.IntRange(min=1), metavar="N", help="Only this case, from 1.")
@click.option("--backend", type=click.Choice(["cp", "groups"]), help="As for `solve`.")
@options.prune
@options.model
@options.time_limit
@options.memory_limit
@click.option(
    "--horizon",
    type=click.IntRange(min=0),
    metavar="T",
    help="Try only this horizon, on the whole model. K is 1 unless --prune is given.",
)
@click.option("--export", type=options.PATH, help="Write that horizon's model as a .pbtxt file.")
def command(
    file: Path,
    case: int | None,
    horizon: int | None,
    export: Path | None,
    **choices: Any,
) -> None:
    """Show the search: each bound, and each model given to CP-SAT."""
    reader = reading.Reader.take(choices)
    settings = reading.chosen_settings(**choices)
    document, inputs = reader.load_for(file, settings)
    cases = [(n, puzzle) for n, puzzle in enumerate(document.puzzles, 1) if case in (None, n)]
    if not cases:
        raise InputError(document.name, None, f"has only {count(len(document.puzzles), 'case')}")
    if export:
        if horizon is None:
            raise click.UsageError("--export needs --horizon")
        if len(cases) > 1:
            raise InputError(document.name, None, "has several cases; export one with --case N")
        require_writable(export, inputs)

    decided = []
    for number, puzzle in cases:
        click.secho(f"case {number}", bold=True)
        if horizon is None:
            result = solve_with(puzzle, settings, on_entry=_print)
            click.echo(printable(f"  {summary(result, reader.has_users_model(settings))}"))
            decided.append(result.answer is not None)
        else:
            decided.append(_one_horizon(puzzle, horizon, settings, export))
    raise SystemExit(Exit.ANSWERED if all(decided) else Exit.LIMIT)


def _one_horizon(puzzle: Puzzle, horizon: int, settings: Settings, export: Path | None) -> bool:
    attempt, text = probe(type_of(puzzle), puzzle, horizon, settings, bool(export))
    if attempt.variables or attempt.verdict is not Verdict.UNKNOWN:
        _print(attempt)
    else:
        click.echo(f"  horizon {horizon}: unknown within the time and memory limits")
    if export:
        if text:
            write_whole(export, text)
        click.echo(printable(f"  wrote {export}" if text else f"  {export} was not written"))
    return attempt.verdict is not Verdict.UNKNOWN


def _print(entry: Bound | Attempt) -> None:
    if isinstance(entry, Bound):
        click.echo(printable(f"  lower bound {entry.steps} ({entry.proof}): {entry.source}"))
        return
    rules = sorted(entry.constraints.items(), key=lambda rule: -rule[1])
    pruned = f"    candidates   {entry.unpruned:,} before pruning, {entry.candidates:,} after"
    lines = [
        f"  horizon {entry.horizon} ({entry.scope}): {entry.verdict}",
        *([pruned] if entry.unpruned else []),
        f"    variables    {entry.variables:,}",
        f"    constraints  {sum(entry.constraints.values()):,}",
        *(f"    {added:>12,} {rule}" for rule, added in rules),
        f"    search       {entry.conflicts:,} conflicts, {entry.solve_seconds:.3f} s"
        f" (and {entry.build_seconds:.3f} s to build)",
    ]
    click.echo("\n".join(map(printable, lines)))
