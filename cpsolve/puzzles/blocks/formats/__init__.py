"""The formats of blocks, one module each. docs/formats.md describes them."""

from itertools import combinations

from cpsolve.formats.format import Contest, Format, Generator
from cpsolve.formats.text import NUMBERS
from cpsolve.puzzles.blocks import extremes, guarantees
from cpsolve.puzzles.blocks.formats import picture, unlock
from cpsolve.puzzles.blocks.generate import generate
from cpsolve.puzzles.blocks.puzzle import Blocks
from cpsolve.puzzles.blocks.shrink import smaller


def _starts_apart(puzzle: Blocks) -> bool:
    pairs = combinations(range(len(puzzle.pieces)), 2)
    return not any(puzzle.box_offsets(a, b).holds((0, 0)) for a, b in pairs)


def _may_be_a_list_of_cells(puzzle: Blocks) -> bool:
    """Such a list may begin with a count or with a cell, but never with three numbers."""
    return len(puzzle.pieces) < 3 and _starts_apart(puzzle)


UNLOCK = Format(
    name="unlock",
    parse=unlock.parse,
    write=unlock.write,
    opening=NUMBERS,
    recognise=unlock.recognise,
    is_trivial=_may_be_a_list_of_cells,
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
    is_trivial=_starts_apart,
    plain=UNLOCK,
    smaller=smaller,
)

FORMATS = (UNLOCK, PICTURE)
