"""The command `cpsolve explain`, which shows the search."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from cpsolve import InputError, Puzzle
from cpsolve.api.solving import solve_with
from cpsolve.cli import options, reading
from cpsolve.cli.report import summary
from cpsolve.cli.terminal import Exit, say
from cpsolve.cli.why import explain_why
from cpsolve.core.variant import MAKESPAN
from cpsolve.core.words import count
from cpsolve.engine.cnf import dimacs
from cpsolve.engine.listing import listing
from cpsolve.engine.probe import probe
from cpsolve.engine.pruning import Bound
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import Attempt, Feasibility
from cpsolve.puzzles import type_of
from cpsolve.runtime.output import require_writable, write_whole

TEXT_SUFFIXES = (".pbtxt", ".textproto", ".txt")


@click.command(
    "explain",
    cls=options.Sectioned,
    common="--why --horizon --below --list --export",
    epilog=options.examples(
        "cpsolve explain maze.in --why", "cpsolve explain maze.in --horizon 5 --list"
    ),
)
@click.argument("file", type=options.PATH, default="-")
@reading.input_options
@click.option("--case", **options.COUNT, help="Only this case, from 1.")
@click.option("--backend", type=click.Choice(["auto", "cp", "groups"]), help="As for `solve`.")
@options.prune
@options.model
@options.cp_sat
@options.time_limit
@options.memory_limit
@click.option(
    "--horizon",
    type=click.IntRange(min=0),
    metavar="T",
    help="Try only this horizon, on the whole model. K is 1 unless --prune is given.",
)
@click.option(
    "--why",
    is_flag=True,
    help="Name the pieces and the rules that rule out that horizon, or one step below the answer.",
)
@click.option("--list", "is_listed", is_flag=True, help="Print that model's constraints, by rule.")
@click.option("--below", type=click.IntRange(0), metavar="C", help="Try sums of costs below C.")
@click.option("--export", type=options.PATH, help="Write that model as a .cnf or .pbtxt file.")
@options.in_records(reader=reading.Reader)
def command(
    file: Path,
    reader: reading.Reader,
    case: int | None,
    horizon: int | None,
    below: int | None,
    why: bool,
    is_listed: bool,
    export: Path | None,
    **choices: Any,
) -> None:
    """Show the search: each bound, and each model given to CP-SAT."""
    settings = reading.chosen_settings(**choices)
    document, inputs = reader.load_for(file, settings)
    cases = [(n, puzzle) for n, puzzle in enumerate(document.puzzles, 1) if case in (None, n)]
    if not cases:
        raise InputError(document.name, None, f"has only {count(len(document.puzzles), 'case')}")
    kind = type_of(cases[0][1])
    makespan = kind.objective(cases[0][1]) == MAKESPAN
    if not makespan and (why or is_listed or horizon is not None):
        raise click.UsageError("--why, --horizon and --list are for the makespan; try --below")
    if below is not None and (makespan or settings.model or settings.prune is not None):
        raise click.UsageError("--below is for the sum of costs, without --model or --prune")
    horizon, needed = (horizon, "--horizon or --why") if makespan else (below, "--below")
    if (is_listed or export) and horizon is None and not why:
        raise click.UsageError(f"{'--export' if export else '--list'} needs {needed}")
    if export:
        if is_listed:
            raise click.UsageError("give --list or --export, but not both")
        if export.suffix.lower() not in ("", *TEXT_SUFFIXES, ".cnf"):
            raise InputError(str(export), None, "--export writes a .cnf or a .pbtxt file")
        if len(cases) > 1:
            raise InputError(document.name, None, "has several cases; export one with --case N")
        require_writable(export, inputs)

    decided, exported = [], list[Path]()
    ask = partial(_one_horizon, is_listed, export, exported)
    for number, puzzle in cases:
        click.secho(f"case {number}", bold=True)
        if why:
            decided.append(explain_why(puzzle, horizon, settings, ask))
        elif horizon is None:
            result = solve_with(puzzle, settings, on_entry=lambda entry: say(*_lines(entry)))
            calls = count(result.solver_calls, "CP-SAT call")
            say(f"backend {result.backend}, pruning strength K={result.prune}, {calls}")
            say(summary(result, kind.users_file(puzzle, settings)))
            decided.append(result.answer is not None)
        else:
            attempt, lines = ask(puzzle, horizon, settings)
            say(*lines)
            decided.append(attempt.feasibility is not Feasibility.UNKNOWN)
    if export and not exported:
        say(f"{export} was not written")
    raise SystemExit(Exit.ANSWERED if all(decided) else Exit.LIMIT)


def _one_horizon(
    is_listed: bool,
    export: Path | None,
    exported: list[Path],
    puzzle: Puzzle,
    horizon: int,
    settings: Settings,
) -> tuple[Attempt, list[str]]:
    """Give CP-SAT one horizon, and export its model if asked to. The lines report on that."""
    as_text = partial(_as_text, export) if export else _as_list if is_listed else None
    attempt, text = probe(type_of(puzzle), puzzle, horizon, settings, as_text)
    lines = text.split("\n") if is_listed and text else []
    if attempt.variables or attempt.feasibility is not Feasibility.UNKNOWN:
        lines += _lines(attempt)
    else:
        asked = "horizon" if type_of(puzzle).objective(puzzle) == MAKESPAN else "sum of costs below"
        lines.append(f"{asked} {horizon}: unknown within the time and memory limits")
    if export and text:
        write_whole(export, text)
        exported.append(export)
        lines.append(f"wrote {export}")
    return attempt, lines


def _as_list(proto: Any) -> str:
    try:
        return listing(proto)
    except ValueError as error:
        cause = f"the model is too large, because {error}; take a smaller case, or use --export"
        raise InputError("--list", None, cause) from None


def _as_text(path: Path, proto: Any) -> str:
    """A model in the form that the path's suffix asks for."""
    try:
        return dimacs(proto) if path.suffix.lower() == ".cnf" else str(proto)
    except ValueError as error:
        cause = f"the model cannot be written as CNF, because {error}; export a .pbtxt file"
        raise InputError(str(path), None, cause) from None


def _lines(entry: Bound | Attempt) -> list[str]:
    """The report on one new bound or one solved model."""
    if isinstance(entry, Bound):
        return [f"lower bound {entry.value} ({entry.proof}): {entry.source}"]
    rules = sorted(entry.constraints.items(), key=lambda rule: -rule[1])
    pruned = f"  candidates   {entry.unpruned:,} before pruning, {entry.candidates:,} after"
    return [
        f"horizon {entry.horizon} ({entry.scope}): {entry.feasibility}",
        *([pruned] if entry.unpruned else []),
        f"  variables    {entry.variables:,}",
        f"  constraints  {sum(entry.constraints.values()):,}",
        *(f"  {added:>12,} {rule}" for rule, added in rules),
        f"  search       {entry.conflicts:,} conflicts, {entry.solve_seconds:.3f} s"
        f" (and {entry.build_seconds:.3f} s to build)",
    ]
