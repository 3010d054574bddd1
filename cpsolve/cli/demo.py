"""`cpsolve demo`"""

import click

from cpsolve import DisagreementError, parse, solve
from cpsolve.cli.report import summary

EXAMPLES = {
    "Agents: a and b must pass each other in a corridor with one pocket.": """\
7 4 2
#######
#aB Ab#
## ####
#######
0 0 0
""",
    "Blocks: slide the pieces until no two bounding boxes share a cell.": """\
AAAAA
ABB.A
AB.CC
A...C
AAA.C
""",
    "Blocks: some puzzles have no plan, and that needs a proof too.": """\
AAAA.
AB.AC
AAAAC
""",
}


@click.command("demo")
def command() -> None:
    """Solve and show built-in examples, with CP-SAT and with BFS."""
    from cpsolve.render import text

    for title, example in EXAMPLES.items():
        (puzzle,) = parse(example)
        click.secho(title, bold=True)
        cp, bfs = solve(puzzle, backend="cp"), solve(puzzle, backend="bfs")
        click.echo("\n".join(text.show(puzzle, cp.plan)) if cp.plan else f"\n{example}")
        click.echo(f"cp:  {summary(cp)}\nbfs: {summary(bfs)}\n")
        if cp.answer != bfs.answer:
            raise DisagreementError("cp and bfs disagree")
