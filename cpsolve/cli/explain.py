"""`cpsolve explain`"""

from pathlib import Path
from typing import Any

import click

from cpsolve import InputError, Puzzle, formats
from cpsolve.cli import options
from cpsolve.cli.report import summary
from cpsolve.cli.terminal import Exit
from cpsolve.ledger import Attempt, Bound, Ledger, Verdict
from cpsolve.output import printable, require_writable, write_whole
from cpsolve.settings import Settings
from cpsolve.solving import run


@click.command("explain")
@click.argument("file", type=options.PATH, default="-")
@options.input_format
@options.agents
@options.map_file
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
    input_format: str | None,
    agents: int | None,
    map_file: Path | None,
    case: int | None,
    horizon: int | None,
    export: Path | None,
    **choices: Any,
) -> None:
    """Show the search: each bound, and each model given to CP-SAT."""
    settings = Settings(**choices)
    document = formats.load(file, format=input_format, agents=agents, map=map_file)
    options.require_fitting_backend(settings.backend, document)
    cases = [(n, puzzle) for n, puzzle in enumerate(document.puzzles, 1) if case in (None, n)]
    if not cases:
        raise InputError(document.name, None, f"has only {len(document.puzzles)} case(s)")
    if export:
        if horizon is None:
            raise click.UsageError("--export needs --horizon")
        if len(cases) > 1:
            raise InputError(document.name, None, "has several cases; export one with --case N")
        require_writable(export, [*document.files, Path(settings.model or "")])

    decided = []
    for number, puzzle in cases:
        click.secho(f"case {number}", bold=True)
        if horizon is None:
            result = run(Ledger(puzzle, on_entry=_print), settings)
            click.echo(printable(f"  {summary(result)}"))
            decided.append(result.answer is not None)
        else:
            decided.append(_one_horizon(puzzle, horizon, settings, export))
    raise SystemExit(Exit.ANSWERED if all(decided) else Exit.LIMIT)


def _one_horizon(puzzle: Puzzle, horizon: int, settings: Settings, export: Path | None) -> bool:
    from cpsolve.engine.probe import probe

    texts: list[str] = []
    attempt = probe(
        puzzle,
        horizon,
        prune=1 if settings.prune is None else settings.prune,
        model=settings.model,
        time_limit=settings.time_limit,
        memory_limit=settings.memory_limit,
        on_model=(lambda model: texts.append(str(model.proto))) if export else None,
    )
    if attempt.variables or attempt.verdict is not Verdict.UNKNOWN:
        _print(attempt)
    else:
        click.echo(f"  horizon {horizon}: unknown within the time and memory limits")
    if export:
        if texts:
            write_whole(export, texts[0])
        click.echo(printable(f"  wrote {export}" if texts else f"  {export} was not written"))
    return attempt.verdict is not Verdict.UNKNOWN


def _print(entry: Bound | Attempt) -> None:
    if isinstance(entry, Bound):
        click.echo(printable(f"  lower bound {entry.steps} ({entry.proof}): {entry.source}"))
        return
    rules = sorted(entry.constraints.items(), key=lambda rule: -rule[1])
    lines = [
        f"  horizon {entry.horizon} ({entry.scope}): {entry.verdict}",
        f"    candidates   {entry.unpruned:,} before pruning, {entry.candidates:,} after",
        f"    variables    {entry.variables:,}",
        f"    constraints  {sum(entry.constraints.values()):,}",
        *(f"    {count:>12,} {rule}" for rule, count in rules),
        f"    search       {entry.conflicts:,} conflicts, {entry.solve_seconds:.3f} s"
        f" (and {entry.build_seconds:.3f} s to build)",
    ]
    click.echo("\n".join(map(printable, lines)))
