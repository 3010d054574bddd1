"""`cpsolve gen`, and the options with which `diff` too describes its cases."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random, SystemRandom
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cpsolve import InputError, formats
from cpsolve.cli import options
from cpsolve.cli.terminal import Exit, note, progress_line
from cpsolve.output import write_whole

if TYPE_CHECKING:
    from cpsolve.difftest.recipe import Recipe

F = TypeVar("F", bound=Callable[..., Any])

KINDS = ("unlock", "halloween", "mapf")
# The least size, then the greatest size and count that may be asked for.
RANGES = {"unlock": (3, 100, 52), "halloween": (4, 200, 26), "mapf": (2, 2048, 20_000)}


def recipe_options(function: F) -> F:
    count = click.IntRange(min=1)
    for option in reversed(
        [
            click.option(
                "--seed", type=click.IntRange(min=0), metavar="S", help="[default: random]"
            ),
            click.option(
                "--size",
                type=count,
                metavar="N",
                help="The side of the map or square.  [default: varies]",
            ),
            click.option(
                "--pieces",
                "--agents",
                "pieces",
                type=count,
                metavar="N",
                help="How many pieces or agents.  [default: varies]",
            ),
            click.option(
                "--min-steps",
                type=click.IntRange(min=0),
                default=0,
                metavar="N",
                help="Search for cases that need N steps or more.",
            ),
            click.option("--map", "map_file", type=options.PATH, help="A Moving AI map to use."),
        ]
    ):
        function = option(function)
    return function


@click.command("gen")
@click.argument("kind", type=click.Choice(KINDS))
@recipe_options
@click.option("--wild", is_flag=True, help="Allow cases that break the contest's guarantees.")
@click.option("--count", type=click.IntRange(min=1), default=1, metavar="N", help="How many cases.")
@click.option("--out", type=options.PATH, metavar="DIR", help="Write NAME.in and NAME.out here.")
@options.time_limit
def command(
    kind: str,
    seed: int | None,
    size: int | None,
    pieces: int | None,
    min_steps: int,
    map_file: Path | None,
    wild: bool,
    count: int,
    out: Path | None,
    time_limit: float,
) -> None:
    """Print a random input that keeps the contest's guarantees.

    The same seed gives the same bytes. --count takes the seeds S, S + 1 and so on. The time limit
    is for finding the answers that --out writes.
    """
    from cpsolve.difftest.generate import generate
    from cpsolve.difftest.guarantees import MOST_CASES
    from cpsolve.difftest.inputs import Input

    recipe = make_recipe(kind, size, pieces, min_steps, map_file, wild)
    if out is None and count > (MOST_CASES if kind == "halloween" else 1):
        raise click.UsageError(f"one {kind} input cannot hold {count} cases; add --out DIR")
    seed = chosen_seed(seed)
    seeds = range(seed, seed + count)
    with giving_up():
        if out is not None:
            raise SystemExit(_write_pairs(recipe, seeds, out, time_limit))
        puzzles = tuple(generate(recipe, Random(each)) for each in seeds)
    click.echo(Input(kind, puzzles).text(), nl=False)


def make_recipe(
    kind: str,
    size: int | None,
    count: int | None,
    min_steps: int,
    map_file: Path | None,
    wild: bool,
) -> "Recipe":
    from cpsolve.difftest import guarantees
    from cpsolve.difftest.recipe import Recipe

    least, greatest, most = RANGES[kind]
    if size and not least <= size <= greatest:
        raise click.UsageError(f"--size must be {least} to {greatest} for {kind}")
    if count and count > most:
        raise click.UsageError(f"{kind} takes at most {most} pieces or agents")
    if map_file and (kind != "mapf" or size):
        raise click.UsageError("--map is for mapf, and in place of --size")
    if not wild and (promise := guarantees.forbids(kind, size, count)):
        raise click.UsageError(
            f"the contest promises {promise}; add --wild to leave its guarantees"
        )
    rows = formats.movingai.read_map(map_file) if map_file else None
    return Recipe(format=kind, size=size, count=count, wild=wild, min_steps=min_steps, rows=rows)


def chosen_seed(seed: int | None) -> int:
    if seed is None:
        seed = SystemRandom().randrange(10**9)
        note(f"seed {seed}")
    return seed


@contextmanager
def giving_up() -> Iterator[None]:
    """A search that finds no case of the kind asked for has reached a limit."""
    from cpsolve.difftest.recipe import NotFoundError

    try:
        yield
    except NotFoundError as error:
        note(str(error))
        raise SystemExit(Exit.LIMIT) from None


def _write_pairs(recipe: "Recipe", seeds: range, folder: Path, time_limit: float) -> Exit:
    from cpsolve.difftest.generate import generate
    from cpsolve.difftest.inputs import Input, make_folder, require_folder, taken
    from cpsolve.difftest.reference import truth

    require_folder(folder)
    for seed in seeds:
        if path := taken(folder, f"{recipe.format}-{seed}"):
            raise InputError(str(path), None, "exists already; choose another --seed or --out")
    unanswered = []
    with progress_line(len(seeds)) as update:
        for done, seed in enumerate(seeds):
            update(name := f"{recipe.format}-{seed}", done)
            puzzle = generate(recipe, Random(seed))
            answer = truth(puzzle, time_limit=time_limit).answer
            answers = None if answer is None else [answer]
            unanswered += [name] * (answer is None)
            make_folder(folder)
            for file, text in Input(recipe.format, (puzzle,)).files(name, answers).items():
                write_whole(folder / file, text)
    for name in unanswered:
        note(f"{folder / name}.in: a limit was reached before its answer, so it has no .out")
    note(f"wrote {len(seeds)} case{'s' * (len(seeds) > 1)} in {folder}")
    return Exit.LIMIT if unanswered else Exit.ANSWERED
