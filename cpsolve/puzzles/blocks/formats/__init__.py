"""The formats of blocks, one module each. docs/formats.md describes them."""

from cpsolve.formats.format import Contest, Format, Generator
from cpsolve.formats.text import NUMBERS
from cpsolve.puzzles.blocks import extremes, guarantees
from cpsolve.puzzles.blocks.formats import picture, unlock
from cpsolve.puzzles.blocks.generate import generate
from cpsolve.puzzles.blocks.shrink import smaller

UNLOCK = Format(
    name="unlock",
    parse=unlock.parse,
    write=unlock.write,
    opening=NUMBERS,
    recognise=unlock.recognise,
    generator=Generator(generate=generate, sizes=range(3, 101), most_pieces=52),
    contest=Contest(
        violations=guarantees.violations,
        forbids=guarantees.forbids,
        cells=guarantees.cells,
        edges=extremes.EDGES,
        extremes=extremes.EXTREMES,
    ),
    smaller=smaller,
)

PICTURE = Format(
    name="picture",
    parse=picture.parse,
    write=picture.write,
    recognise=picture.recognise,
    plain=UNLOCK,
    smaller=smaller,
)

FORMATS = (UNLOCK, PICTURE)
