"""The format of Rush Hour: boards in letters, or a table of cars. docs/formats.md describes it."""

from cpsolve.formats import limits
from cpsolve.formats.format import Format, Generator
from cpsolve.formats.text import Source
from cpsolve.puzzles.rush.formats import boards, table
from cpsolve.puzzles.rush.generate import generate
from cpsolve.puzzles.rush.puzzle import LETTERS, SIDES, Rush
from cpsolve.puzzles.rush.shrink import smaller


def recognise(source: Source) -> bool:
    return "target" in source.variant or table.recognise(source) or boards.recognise(source)


def parse(source: Source) -> dict[int, Rush]:
    return table.parse(source) if table.recognise(source) else boards.parse(source)


RUSH_FORMAT = Format(
    name="rush",
    parse=parse,
    write=boards.write,
    recognise=recognise,
    advice="the text looks like Rush Hour (--format rush, with --target for the car to free); "
    "if it is blocks, give --format picture",
    options=("target",),
    most_cases=limits.CASES.most,
    generator=Generator(
        generate=generate, sizes=SIDES, most_pieces=len(LETTERS), variants=("target",)
    ),
    smaller=smaller,
)
