"""`cpsolve bench`"""

from pathlib import Path
from typing import Any

import click

from cpsolve.cli import options, reading
from cpsolve.cli.terminal import Exit, note, progress_line
from cpsolve.errors import InputError
from cpsolve.output import require_writable, write_whole


def _parse_peers(
    ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    from cpsolve.batch.solvers import OUR_NAME

    peers: dict[str, str] = {}
    for value in values:
        name, _, peer_command = (part.strip() for part in value.partition("="))
        if not (name and peer_command):
            raise click.BadParameter(f"{value!r} is not NAME=COMMAND")
        if name in (OUR_NAME, *peers):
            raise click.BadParameter(f"two solvers are called {name!r}")
        peers[name] = peer_command
    return peers


@click.command("bench", short_help="Time many instances, beside other solvers.")
@click.argument("suite", type=options.PATH)
@click.option("--out", type=options.PATH, required=True, help="The results, as JSON lines.")
@click.option(
    "--peer",
    "peers",
    multiple=True,
    metavar="NAME=COMMAND",
    callback=_parse_peers,
    help="Also time this shell command. May be repeated.",
)
@click.option("--plot", type=options.PATH, help="Draw instances against time: .png, .svg or .pdf.")
@reading.input_format
@options.backend
@options.prune
@options.model
@options.time_limit
@options.memory_limit
@options.jobs
@options.scheduler
def command(
    suite: Path,
    out: Path,
    peers: dict[str, str],
    plot: Path | None,
    input_format: str | None,
    jobs: int,
    scheduler: str | None,
    **choices: Any,
) -> None:
    """Time each instance of SUITE in its own process. The same command resumes a stopped run.

    SUITE is a table with the columns map, scenario, agents and perhaps optimum, or a folder of
    NAME.in files with any known answers in NAME.out.

    A peer gets the instance on standard input, and its command may use {input}, {map},
    {scenario}, {agents}, {time_limit}, {memory_limit} and {plan}. Its last line of output is the
    proven answer (-1 if unsolvable) or `unknown`. A plan that it writes to {plan} is replayed.
    """
    from cpsolve.batch.benchmark import Benchmark
    from cpsolve.batch.plot import draw, require_plottable
    from cpsolve.batch.results import open_results
    from cpsolve.batch.solvers import our_solver, peer_solver
    from cpsolve.batch.suite import read_suite
    from cpsolve.batch.summary import faults, proof_times, summary

    settings = reading.chosen_settings(**choices)
    instances = read_suite(suite, reading.Reader(input_format).format(settings.limits))
    solvers = [our_solver(settings), *(peer_solver(*peer, settings) for peer in peers.items())]
    for solver in solvers:
        solver.require_fit(instances)
    inputs = {file for instance in instances for file in instance.files}
    require_writable(out, inputs)
    if plot is not None:
        require_plottable(plot)
        require_writable(plot, inputs)
        if plot.resolve() == out.resolve():
            raise InputError(str(plot), None, "is also --out; name another file")

    with open_results(out) as results:
        benchmark = Benchmark(instances, solvers, results)
        if earlier := benchmark.total - len(benchmark.waiting):
            note(f"{earlier} of {benchmark.total} runs are already in {out}")
        with progress_line(benchmark.total) as update:
            update("", earlier)
            benchmark.run(jobs, scheduler, update)
    rows = benchmark.rows()
    for line in summary(rows):
        click.echo(line)
    if plot is not None:
        write_whole(plot, draw(proof_times(rows), len(rows), settings.time_limit, plot.suffix))
    if any(map(faults, rows)):
        raise SystemExit(Exit.WRONG)
