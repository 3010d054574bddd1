"""Options that mean the same on every command."""

import math
import re
from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

import click

from cpsolve.core.variant import flag
from cpsolve.engine.parameters import require_parameters
from cpsolve.engine.settings import BACKENDS, MEMORY_LIMIT, TIME_LIMIT
from cpsolve.puzzles import RULES

PATH = click.Path(path_type=Path, readable=False)
COUNT: dict[str, Any] = {"type": click.IntRange(min=1), "metavar": "N"}
"""The keywords of an option that takes a positive whole number."""

Command = Callable[..., Any]


HEADINGS = {
    "The input": "--format --puzzle --agents --map --target --case",
    "Random cases": "--cases --seed --size --pieces --min-steps --site-rule --wild",
    "The objective and the rules": " ".join(["--objective", *map(flag, RULES), "--rule"]),
    "The search": "--backend --gap --start-from --prune --model --cp-sat",
    "Limits and processes": "--time-limit --memory-limit --jobs --scheduler",
}
"""The options under each heading of a command's help. The rest say what to print or to write."""


class Sectioned(click.Command):
    """A command whose help lists its `common` options first, and the others under headings."""

    def __init__(self, *args: Any, common: str, **keywords: Any) -> None:
        super().__init__(*args, **keywords)
        self.headings = {"Common options": common, **HEADINGS}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = (each for each in self.get_params(ctx) if isinstance(each, click.Option))
        left = {each.opts[0]: each.get_help_record(ctx) for each in options}
        for heading, names in {**self.headings, "Output": " ".join(left)}.items():
            if rows := [row for name in names.split() if (row := left.pop(name, None))]:
                with formatter.section(heading):
                    formatter.write_dl(rows, col_max=22)


def examples(*commands: str) -> str:
    """The end of a command's help. Click leaves a paragraph that begins with \\b as it is."""
    return "\n  ".join(["\b\nExamples:", *commands])


def in_records(**makers: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command groups of its options as one record each. Put this below the options.

    Each maker is a dataclass or a function, and gets the options that its parameters name.
    """

    def decorate(function: Command) -> Command:
        @wraps(function)
        def command(**given: Any) -> Any:
            records, taken = {}, set[str]()
            for name, make in makers.items():
                keys = given.keys() & signature(make).parameters
                records[name] = make(**{key: given[key] for key in keys})
                taken |= keys
            return function(**records, **{key: given[key] for key in given.keys() - taken})

        return command

    return decorate


def seconds(text: str) -> float:
    number: float = click.FLOAT(text)
    if not 0 < number < math.inf:
        raise click.BadParameter(f"{text!r} is not a positive number of seconds")
    return number


def size(text: str) -> int:
    """A number of bytes, written as 512M, 4G or 1.5GiB."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([mg])(?:i?b)?", str(text), re.IGNORECASE)
    number = int(float(match[1]) * 2 ** (20 if match[2] in "mM" else 30)) if match else 0
    if not number:
        raise click.BadParameter(f"{text!r} is not a size such as 512M or 4G")
    return number


backend = click.option(
    "--backend",
    type=click.Choice(BACKENDS),
    metavar="NAME",
    help="""How to solve.  [default: auto]

    \b
    auto    choose the methods that suit the puzzle
    cp      CP-SAT alone, on one model of everything
    groups  for many agents: route them, and bound
            the cost by parts of the puzzle
    bfs     plain breadth-first search
    both    auto, and then bfs as a cross-check""",
)
prune = click.option(
    "--prune",
    type=click.IntRange(min=0),
    metavar="K",
    help="Fix the pruning: 0 none, 1 distances, K subsets of K.  [default: rises when needed]",
)
model = click.option(
    "--model", metavar="NAME|FILE.py", help="A model from `cpsolve models`, or your own file."
)
cp_sat = click.option(
    "--cp-sat",
    type=require_parameters,
    metavar="PARAMETERS",
    help="CP-SAT's parameters, as in 'num_workers:8 cp_model_presolve:true'.",
)
time_limit = click.option(
    "--time-limit", type=seconds, default=TIME_LIMIT, show_default=True, help="For each case."
)
memory_limit = click.option(
    "--memory-limit",
    type=size,
    default=f"{MEMORY_LIMIT >> 30}G",
    show_default=True,
    help="The most that a case may use, as in 512M or 4G.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
picture = click.option("--render", "picture", type=PATH, help="Write a .html page or a .gif.")
schedule_out = click.option(
    "--schedule-out", type=PATH, help="Write the agents' actions and their order, as JSON."
)
jobs = click.option("--jobs", **COUNT, default=1, show_default=True, help="Processes to use.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
