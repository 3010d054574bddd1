"""The command `cpsolve demo`, which solves and shows the built-in examples."""

import click

from cpsolve import DisagreementError, parse, solve
from cpsolve.cli.report import summary

EXAMPLES = {
    "Agents: a and b must pass each other in a corridor with one pocket.": (
        "7 4 2\n#######\n#aB Ab#\n## ####\n#######\n0 0 0\n"
    ),
    "Rush Hour: slide the cars along their lanes until A is at the right edge.": (
        "..CCD\n..B.D\nAAB..\n.EE..\n....x\n"
    ),
    "Blocks: slide the pieces until no two bounding boxes share a cell.": (
        "AAAAA\nABB.A\nAB.CC\nA...C\nAAA.C\n"
    ),
    "Blocks: some puzzles have no plan, and that needs a proof too.": "AAAA.\nAB.AC\nAAAAC\n",
}


@click.command("demo")
def command() -> None:
    """Solve and show built-in examples, with CP-SAT and with BFS."""
    from cpsolve.render.text import show

    for title, text in EXAMPLES.items():
        (puzzle,) = parse(text)
        click.secho(title, bold=True)
        cp, bfs = solve(puzzle, backend="cp"), solve(puzzle, backend="bfs")
        click.echo("\n".join(show(puzzle, cp.plan)) if cp.plan else f"\n{text}")
        click.echo(f"cp:  {summary(cp)}\nbfs: {summary(bfs)}\n")
        if cp.answer != bfs.answer:
            raise DisagreementError("cp and bfs disagree")
