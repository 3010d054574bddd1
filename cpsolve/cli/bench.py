"""The command `cpsolve bench`, which times solvers on a suite."""

import os
import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import click

from cpsolve.cli import options, reading
from cpsolve.cli.terminal import Exit, note, progress_line
from cpsolve.core.errors import InputError
from cpsolve.core.variant import flag
from cpsolve.core.words import count
from cpsolve.engine.settings import Settings
from cpsolve.puzzles import rule_files
from cpsolve.runtime.output import reporting, require_writable, write_whole

COMPARED = ("model", "cp_sat")
"""The options that `bench` alone lets the user repeat. Each value gets a column."""


@dataclass(frozen=True)
class Outputs:
    """The values of the options that name what to write."""

    out: Path
    plot: Path | None
    plot_agents: Path | None
    csv: Path | None
    tracker_csv: Path | None
    plans: Path | None

    def prepare(self, inputs: set[Path]) -> Path | None:
        """Raise `InputError` unless each file can be written. Make and give any folder of plans."""
        from cpsolve.bench.plot import require_plottable

        # A resumed run needs the earlier plans, and the results file does not hold them.
        plans = self.plans or (Path(f"{self.out}.plans") if self.tracker_csv else None)
        written = {os.path.realpath(plans): "--plans"} if plans else {}
        files = {flag(key): path for key, path in vars(self).items() if path and key != "plans"}
        for option, path in files.items():
            if option.startswith("--plot"):
                require_plottable(path, option)
            require_writable(path, inputs)
            if (other := written.setdefault(os.path.realpath(path), option)) != option:
                raise InputError(str(path), None, f"is also {other}; name another file")
        if plans:
            with reporting(plans):
                plans.mkdir(parents=True, exist_ok=True)
            require_writable(plans / "plan.json")
        return plans


def _parse_peers(
    ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
) -> dict[str, str]:
    """The command of each `--peer`, by its name."""
    from cpsolve.bench.solvers import OUR_NAME

    peers: dict[str, str] = {}
    for value in values:
        name, _, peer_command = (part.strip() for part in value.partition("="))
        if not (name and peer_command):
            raise click.BadParameter(f"{value!r} is not NAME=COMMAND")
        if name in (OUR_NAME, *peers):
            raise click.BadParameter(f"two solvers are called {name!r}")
        peers[name] = peer_command
    return peers


def _parse_sweep(ctx: click.Context, param: click.Parameter, value: str | None) -> list[int]:
    """The numbers of agents that `--agents` lists."""
    numbers: list[int] = []
    for part in () if value is None else value.split(","):
        found = re.fullmatch(r"([0-9]{1,6})(?::([0-9]{1,6})(?::([1-9][0-9]{0,5}))?)?", part.strip())
        if not found or not 0 < int(found[1]) <= int(found[2] or found[1]):
            raise click.BadParameter(f"{part!r} is neither a number of agents nor FIRST:LAST:STEP")
        numbers += range(int(found[1]), int(found[2] or found[1]) + 1, int(found[3] or 1))
    return list(dict.fromkeys(numbers))


@click.command(
    "bench",
    cls=options.Sectioned,
    common="--out --peer --agents --objective --time-limit",
    short_help="Time many instances, beside other solvers.",
    epilog=options.examples(
        "cpsolve bench suite --out results.jsonl --time-limit 10",
        "cpsolve bench suite --out results.jsonl --peer 'mine=./solver'",
    ),
)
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
@click.option(
    "--plot-agents", type=options.PATH, help="Draw each map's success rate and gap against agents."
)
@click.option("--csv", type=options.PATH, help="Write the table for a spreadsheet.")
@click.option("--plans", type=options.PATH, metavar="FOLDER", help="Keep every legal plan here.")
@click.option(
    "--tracker-csv",
    type=options.PATH,
    help="Write cpsolve's plans and bounds for the MAPF tracker.",
)
@click.option(
    "--agents",
    "sweep",
    metavar="N,N,...",
    callback=_parse_sweep,
    help="Run a scenario with each number of agents; 10:50:20 is 10,30,50.  [default: all]",
)
@reading.map_file
@reading.input_format
@reading.puzzle_file
@reading.variant_options
@reading.rules
@options.backend
@options.prune
@options.model
@options.cp_sat
@options.time_limit
@options.memory_limit
@options.jobs
@options.scheduler
@options.in_records(outputs=Outputs, reader=reading.Reader)
def command(
    suite: Path,
    outputs: Outputs,
    peers: dict[str, str],
    sweep: list[int],
    reader: reading.Reader,
    jobs: int,
    scheduler: str | None,
    **choices: Any,
) -> None:
    """Time each instance of SUITE in its own process. The same command resumes a stopped run.

    SUITE is a table with the columns map, scenario, agents and perhaps optimum or sum_of_costs,
    a folder of NAME.in files with any known answers in NAME.out, or one file.

    Repeat --model or --cp-sat to give each value a column of its own.

    A peer gets the instance on standard input, and its command may use {input}, {map},
    {scenario}, {agents}, {time_limit}, {memory_limit} and {plan}. Its last line of output is the
    proven answer (-1 if unsolvable) or `unknown`. A plan that it writes to {plan} is replayed.
    """
    from cpsolve.bench.benchmark import Benchmark
    from cpsolve.bench.plot import draw_scores, draw_times
    from cpsolve.bench.results import open_results
    from cpsolve.bench.solvers import our_solver, peer_solver
    from cpsolve.bench.spreadsheet import as_csv
    from cpsolve.bench.submission import as_submission, require_submittable
    from cpsolve.bench.suite import Choices, read_suite
    from cpsolve.bench.summary import faults, proof_times, scores, summary

    columns = _columns(choices)
    settings = next(iter(columns.values()))  # The columns have the same limits and backend.
    if len(columns) > 1 and outputs.tracker_csv:
        raise click.UsageError("--tracker-csv takes one column of cpsolve, so repeat no option")
    if len({bool(each.model_file) for each in columns.values()}) > 1 and not (
        settings.backend or reader.puzzle_file
    ):
        note("the times of a model file include a cross-check by BFS; --backend cp leaves it out")
    format = reader.format(settings.limits)
    instances = read_suite(suite, Choices(format, reader.variant, sweep, reader.map_file, note))
    if files := rule_files(reader.rules, settings.limits):
        instances = [instance.under(files) for instance in instances]
    for warning in dict.fromkeys(each for instance in instances for each in instance.warnings):
        note(warning)
    solvers = [our_solver(each, name) for name, each in columns.items()]
    solvers += [peer_solver(*peer, settings) for peer in peers.items()]
    for solver in solvers:
        solver.require_fit(instances)
    if outputs.plot_agents and all(instance.map_name is None for instance in instances):
        raise InputError(str(suite), None, "has no scenarios, so --plot-agents has nothing to draw")
    if outputs.tracker_csv:
        require_submittable(instances, settings)
    inputs = {file for instance in instances for file in instance.files}
    inputs |= {Path(f.name) for each in solvers for f in each.users_files(instances[0]).values()}
    out, plans = outputs.out, outputs.prepare(inputs)

    with open_results(out) as results:
        benchmark = Benchmark(instances, solvers, results, plans)
        if earlier := benchmark.total - len(benchmark.waiting):
            note(f"{earlier} of {benchmark.total} runs are already in {out}")
        if benchmark.repeated:
            note(f"{plans} lacks the plans of {count(benchmark.repeated, 'run')}, to be made again")
        if benchmark.left_out:
            others = count(benchmark.left_out, "result")
            note(f"{out} keeps {others} of other code, settings or instances, not shown here")
        with progress_line(benchmark.total) as update:
            update("", earlier)
            benchmark.measure_waiting(jobs, scheduler, update)
    rows = benchmark.rows()
    for line in summary(rows):
        click.echo(line)
    if csv := outputs.csv:
        write_whole(csv, as_csv(rows))
    if plot := outputs.plot:
        times = proof_times(rows)
        write_whole(plot, draw_times(times, len(rows), settings.time_limit, plot.suffix))
    if plot_agents := outputs.plot_agents:
        write_whole(plot_agents, draw_scores(scores(rows), plot_agents.suffix))
    if tracker_csv := outputs.tracker_csv:
        write_whole(tracker_csv, as_submission(rows, note))
    if any(map(faults, rows)):
        raise SystemExit(Exit.WRONG)


for _option in command.params:
    if _option.name in COMPARED:
        _option.multiple = True


def _columns(choices: dict[str, Any]) -> dict[str, Settings]:
    """cpsolve's settings for each combination of the repeated options, by the column's name."""
    from cpsolve.bench.solvers import column_name

    columns = {}
    for values in product(*(choices[option] or [None] for option in COMPARED)):
        chosen = dict(zip(COMPARED, values, strict=True))
        differences = {key: value for key, value in chosen.items() if len(set(choices[key])) > 1}
        columns[column_name(differences)] = reading.chosen_settings(**choices | chosen)
    return columns
