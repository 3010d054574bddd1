"""The command `cpsolve demo`, which solves and shows the built-in examples."""

import click

from cpsolve import DisagreementError, parse, solve
from cpsolve.cli.report import summary
from cpsolve.puzzles import TYPES


@click.command("demo")
def command() -> None:
    """Solve and show built-in examples, with CP-SAT and with BFS."""
    from cpsolve.render.text import show

    for title, format, text in (example for kind in TYPES for example in kind.examples):
        (puzzle,) = parse(text, format=format)
        click.secho(title, bold=True)
        cp, bfs = solve(puzzle, backend="cp"), solve(puzzle, backend="bfs")
        click.echo("\n".join(show(puzzle, cp.plan)) if cp.plan else f"\n{text}")
        click.echo(f"cp:  {summary(cp)}\nbfs: {summary(bfs)}\n")
        if cp.answer != bfs.answer:
            raise DisagreementError("cp and bfs disagree")
