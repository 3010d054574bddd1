"""`cpsolve gen`, and the options with which `diff` too describes its cases."""

from collections.abc import Callable
from pathlib import Path
from random import Random, SystemRandom
from typing import Any, TypeVar

import click

from cpsolve import InputError
from cpsolve.cli import options, reading
from cpsolve.cli.terminal import Exit, note, progress_line
from cpsolve.difftest.inputs import Input, make_folder, require_folder, taken
from cpsolve.difftest.reference import truth
from cpsolve.output import write_whole
from cpsolve.puzzle_type import Format, Recipe
from cpsolve.puzzles import FORMATS
from cpsolve.settings import Settings
from cpsolve.variant import Variant, flags
from cpsolve.words import count as counted

F = TypeVar("F", bound=Callable[..., Any])

KINDS = [name for name, format in FORMATS.items() if format.generator]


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
@click.argument("kind", type=click.Choice(KINDS), required=False)
@reading.puzzle_file
@recipe_options
@reading.variant_options
@click.option("--wild", is_flag=True, help="Allow cases that break the contest's guarantees.")
@click.option("--count", type=click.IntRange(min=1), default=1, metavar="N", help="How many cases.")
@click.option("--out", type=options.PATH, metavar="DIR", help="Write NAME.in and NAME.out here.")
@options.time_limit
@options.memory_limit
def command(
    kind: str | None,
    puzzle_file: Path | None,
    seed: int | None,
    size: int | None,
    pieces: int | None,
    min_steps: int,
    map_file: Path | None,
    variant: Variant,
    wild: bool,
    count: int,
    out: Path | None,
    time_limit: float,
    memory_limit: int,
) -> None:
    """Print a random input that keeps the contest's guarantees.

    The same seed gives the same bytes. --count takes the seeds S, S + 1 and so on. The limits are
    for finding the answers that --out writes, and for the functions of a --puzzle file.
    """
    settings = Settings(time_limit=time_limit, memory_limit=memory_limit)
    if bool(kind) == bool(puzzle_file):
        raise click.UsageError(f"give one of {', '.join(KINDS)} or --puzzle FILE.py")
    format = reading.Reader(kind, puzzle_file).format(settings.limits)
    assert format
    assert format.generator
    recipe = make_recipe(format, size, pieces, min_steps, map_file, wild, variant)
    if out is None and count > format.most_cases:
        raise click.UsageError(f"one {format.name} input cannot hold {count} cases; add --out DIR")
    seed, generate = chosen_seed(seed), format.generator.generate

    def case(seed: int) -> Any:
        return generate(recipe, Random(seed))

    seeds = range(seed, seed + count)
    if out is not None:
        raise SystemExit(_write_pairs(format, case, seeds, out, settings))
    click.echo(Input(format, tuple(map(case, seeds))).text(), nl=False)


def make_recipe(
    format: Format[Any],
    size: int | None,
    count: int | None,
    min_steps: int,
    map_file: Path | None,
    wild: bool,
    variant: Variant,
) -> Recipe:
    name, generator = format.name, format.generator
    assert generator
    if (size or count) and not generator.sizes:
        raise click.UsageError(f"{name} chooses its own size and pieces")
    if size and size not in (sizes := generator.sizes):
        raise click.UsageError(f"--size must be {sizes[0]} to {sizes[-1]} for {name}")
    if count and count > generator.most_pieces:
        raise click.UsageError(f"{name} takes at most {generator.most_pieces} pieces or agents")
    if variant and not generator.varies:
        raise click.UsageError(f"{flags(variant)[0]} is not for {name}")
    rows = None
    if map_file:
        if size or not generator.read_map:
            raise click.UsageError("--map is for mapf, and in place of --size")
        rows = generator.read_map(map_file)
    recipe = Recipe(
        size=size, count=count, wild=wild, min_steps=min_steps, rows=rows, variant=variant
    )
    if not wild and format.contest and (promise := format.contest.forbids(recipe)):
        raise click.UsageError(
            f"the contest promises {promise}; add --wild to leave its guarantees"
        )
    return recipe


def chosen_seed(seed: int | None) -> int:
    if seed is None:
        seed = SystemRandom().randrange(10**9)
        note(f"seed {seed}")
    return seed


def _write_pairs(
    format: Format[Any], case: Callable[[int], Any], seeds: range, folder: Path, settings: Settings
) -> Exit:
    require_folder(folder)
    for seed in seeds:
        if path := taken(folder, f"{format.name}-{seed}"):
            raise InputError(str(path), None, "exists already; choose another --seed or --out")
    unanswered = []
    with progress_line(len(seeds)) as update:
        for done, seed in enumerate(seeds):
            update(name := f"{format.name}-{seed}", done)
            puzzle = case(seed)
            answer = truth(puzzle, settings).answer
            answers = None if answer is None else [answer]
            if answer is None:
                unanswered.append(name)
            make_folder(folder)
            for file, text in Input(format, (puzzle,)).files(name, answers).items():
                write_whole(folder / file, text)
    for name in unanswered:
        note(f"{folder / name}.in: a limit was reached before its answer, so it has no .out")
    note(f"wrote {counted(len(seeds), 'case')} in {folder}")
    return Exit.LIMIT if unanswered else Exit.ANSWERED
