"""The format of Rush Hour: boards in letters, or a table of cars. docs/formats.md describes it."""

from contextlib import suppress
from dataclasses import replace

from cpsolve.core.errors import InputError
from cpsolve.formats import limits
from cpsolve.formats.format import Format, Generator
from cpsolve.formats.text import Source
from cpsolve.puzzles.rush.formats import boards, table
from cpsolve.puzzles.rush.generate import generate
from cpsolve.puzzles.rush.puzzle import LETTERS, RED_LETTERS, SIDES, Rush
from cpsolve.puzzles.rush.shrink import smaller


def recognise(source: Source) -> bool:
    """Whether the text can be nothing else. A board in letters could be a picture of blocks."""
    return "target" in source.variant or table.recognise(source) or source.holds(boards.DATABASE)


def parse(source: Source) -> dict[int, Rush]:
    return table.parse(source) if table.recognise(source) else boards.parse(source)


def hint(source: Source) -> str | None:
    """The options with which the text is valid as boards, unless it is recognised anyway."""
    for target in () if recognise(source) else (None, *RED_LETTERS):
        variant = {"target": target} if target else {}
        with suppress(InputError):
            boards.parse(replace(source, notes={}, warnings=[], variant=variant))
            return "--format rush" + (f" --target {target}" if target else "")
    return None


RUSH_FORMAT = Format(
    name="rush",
    parse=parse,
    write=boards.write,
    recognise=recognise,
    hint=hint,
    options=("target",),
    most_cases=limits.CASES.most,
    generator=Generator(
        generate=generate, sizes=SIDES, most_pieces=len(LETTERS), variants=("target",)
    ),
    smaller=smaller,
)
