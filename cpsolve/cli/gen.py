"""The command `cpsolve gen`, which makes inputs. `diff` shares its options."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random, SystemRandom
from typing import Any

import click

from cpsolve import InputError
from cpsolve.cli import options, reading
from cpsolve.cli.terminal import Exit, note, progress_line
from cpsolve.core.variant import Variant, flags
from cpsolve.core.words import count as counted
from cpsolve.difftest.constructed import whole_set
from cpsolve.difftest.inputs import Input, make_folder, require_folder, taken
from cpsolve.difftest.reference import truth
from cpsolve.engine.settings import Settings
from cpsolve.formats.format import Format, Recipe
from cpsolve.puzzles import FORMATS, Puzzle, type_of
from cpsolve.runtime.output import write_whole

KINDS = [name for name, format in FORMATS.items() if format.generator]
SITE_RULES = {
    rule.replace("_", "-"): rule
    for format in FORMATS.values()
    for rule in (format.generator.site_rules if format.generator else ())
}
"""The fields of the rules that a case can be given, by the words that `--site-rule` takes."""


@dataclass(frozen=True)
class RandomCases:
    """The values of the options that describe random cases."""

    seed: int | None
    size: int | None
    pieces: int | None
    min_steps: int
    map_file: Path | None
    site_rules: Sequence[str]
    wild: bool | None
    variant: Variant

    def recipe(self, format: Format[Any]) -> Recipe:
        """The recipe that the options ask for. One that the format cannot meet is a usage error."""
        name, generator, size, variant = format.name, format.generator, self.size, self.variant
        assert generator
        if (size or self.pieces) and not generator.sizes:
            raise click.UsageError(f"{name} chooses its own size and pieces")
        if size and size not in (sizes := generator.sizes):
            raise click.UsageError(f"--size must be {sizes[0]} to {sizes[-1]} for {name}")
        if self.pieces and self.pieces > generator.most_pieces:
            raise click.UsageError(f"{name} takes at most {generator.most_pieces} pieces or agents")
        if unheeded := {key: variant[key] for key in variant if key not in generator.variants}:
            raise click.UsageError(f"{flags(unheeded)[0]} is not for {name}")
        if self.site_rules and not generator.site_rules:
            raise click.UsageError(f"--site-rule is for yaml, since {name} cannot hold such rules")
        rules = tuple(rule for word, rule in SITE_RULES.items() if word in self.site_rules)
        rows = None
        if self.map_file:
            if size or not generator.read_map:
                raise click.UsageError("--map is for mapf or yaml, and in place of --size")
            rows = generator.read_map(self.map_file)
        recipe = Recipe(
            size=size,
            count=self.pieces,
            wild=bool(self.wild),
            min_steps=self.min_steps,
            rows=rows,
            variant=variant,
            site_rules=rules,
        )
        if not self.wild and format.contest and (promise := format.contest.forbids(recipe)):
            raise click.UsageError(
                f"the contest promises {promise}; add --wild to leave its guarantees"
            )
        return recipe


_seed = click.option(
    "--seed",
    type=click.IntRange(min=0),
    metavar="S",
    help="The same seed gives the same cases.  [default: random]",
)
_size = click.option(
    "--size", **options.COUNT, help="The side of the map or square.  [default: varies]"
)
_pieces = click.option(
    "--pieces",
    "--agents",
    "pieces",
    **options.COUNT,
    help="How many pieces or agents.  [default: varies]",
)
_min_steps = click.option(
    "--min-steps",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Search for cases that need N steps or more.",
)
_map_file = click.option("--map", "map_file", type=options.PATH, help="A Moving AI map to use.")
_site_rules = click.option(
    "--site-rule",
    "site_rules",
    type=click.Choice(list(SITE_RULES)),
    multiple=True,
    help="Give every yaml case this rule. Repeat it for more.  [default: varies]",
)


def recipe_options(function: options.Command) -> options.Command:
    """Add the options that describe random cases."""
    return _seed(_size(_pieces(_min_steps(_map_file(_site_rules(function))))))


@click.command("gen")
@click.argument("kind", type=click.Choice(KINDS), required=False)
@reading.puzzle_file
@recipe_options
@reading.variant_options
@click.option("--wild", is_flag=True, help="Allow cases that break the contest's guarantees.")
@click.option("--count", **options.COUNT, default=1, help="How many cases.")
@click.option("--out", type=options.PATH, metavar="DIR", help="Write NAME.in and NAME.out here.")
@click.option(
    "--test-set", is_flag=True, help="Write a setter's whole set, up to the contest's limits."
)
@click.option("--yes-no", is_flag=True, help="Write answers as 1 or 0, as in USACO Bronze.")
@options.time_limit
@options.memory_limit
@options.in_records(cases=RandomCases, settings=Settings)
def command(
    kind: str | None,
    puzzle_file: Path | None,
    cases: RandomCases,
    count: int,
    out: Path | None,
    test_set: bool,
    yes_no: bool,
    settings: Settings,
) -> None:
    """Print a random input that keeps the contest's guarantees.

    The same seed gives the same bytes. --count takes the seeds S, S + 1 and so on. The limits are
    for finding the answers that --out writes, and for the functions of a --puzzle file.
    """
    if bool(kind) == bool(puzzle_file):
        raise click.UsageError(f"give one of {', '.join(KINDS)} or --puzzle FILE.py")
    format = reading.Reader(kind, puzzle_file).format(settings.limits)
    assert format
    assert format.generator
    recipe = cases.recipe(format)
    if out is None and (test_set or yes_no):
        raise click.UsageError(f"{'--test-set' if test_set else '--yes-no'} needs --out DIR")
    if test_set and out:
        if not format.contest:
            contests = " or ".join(name for name in KINDS if FORMATS[name].contest)
            raise click.UsageError(f"--test-set needs a contest's limits, so it is for {contests}")
        if recipe != Recipe() or count > 1:
            raise click.UsageError("--test-set chooses its own cases; only --seed varies them")
        seen: set[Hashable] = set()
        numbered = enumerate(whole_set(format, chosen_seed(cases.seed)), 1)
        makers = {f"{number:02}-{each.name}": partial(each.make, seen) for number, each in numbered}
        raise SystemExit(_write_pairs(makers, out, settings, yes_no, "--out"))
    if out is None and count > format.most_cases:
        raise click.UsageError(f"one {format.name} input cannot hold {count} cases; add --out DIR")
    seed, generate = chosen_seed(cases.seed), format.generator.generate

    def make(*seeds: int) -> Input:
        return Input(format, tuple(generate(recipe, Random(seed)) for seed in seeds))

    seeds = range(seed, seed + count)
    if out is not None:
        makers = {f"{format.name}-{each}": partial(make, each) for each in seeds}
        raise SystemExit(_write_pairs(makers, out, settings, yes_no, "--seed or --out"))
    given = make(*seeds)
    click.echo(given.text(), nl=False)
    _note_duplicates(given.puzzles)


def chosen_seed(seed: int | None) -> int:
    """The given seed, or else a random one, which is reported so that the run can be repeated."""
    if seed is None:
        seed = SystemRandom().randrange(10**9)
        note(f"seed {seed}")
    return seed


def _write_pairs(
    makers: Mapping[str, Callable[[], Input]],
    folder: Path,
    settings: Settings,
    yes_no: bool,
    to_change: str,
) -> Exit:
    """Make each named input, and write it with its answers. No file is ever overwritten."""
    require_folder(folder)
    for name in makers:
        if path := taken(folder, name):
            raise InputError(str(path), None, f"exists already; choose another {to_change}")
    unanswered, written = [], list[Puzzle]()
    with progress_line(len(makers)) as update:
        for done, (name, make) in enumerate(makers.items()):
            update(name, done)
            given = make()
            found = (truth(puzzle, settings).answer for puzzle in given.puzzles)
            answers = [int(each >= 0) if yes_no else each for each in found if each is not None]
            if not (answered := len(answers) == len(given.puzzles)):
                unanswered.append(name)
            make_folder(folder)
            for file, text in given.files(name, answers if answered else None).items():
                write_whole(folder / file, text)
            written += given.puzzles
    for name in unanswered:
        note(f"{folder / name}.in: a limit was reached before its answer, so it has no .out")
    files = f" in {counted(len(makers), 'input')}" if len(makers) < len(written) else ""
    note(f"wrote {counted(len(written), 'case')}{files} in {folder}")
    _note_duplicates(written)
    return Exit.LIMIT if unanswered else Exit.ANSWERED


def _note_duplicates(puzzles: Sequence[Puzzle]) -> None:
    distinct = {type_of(puzzle).normal_form(puzzle) for puzzle in puzzles}
    if repeats := len(puzzles) - len(distinct):
        note(f"{counted(repeats, 'duplicate')} among the {len(puzzles)} cases")
