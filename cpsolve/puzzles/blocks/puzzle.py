"""Rigid pieces that slide, one at a time, until their bounding boxes are apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import bfs_reference
from cpsolve.core.grid import Cell, as_cells, as_names
from cpsolve.core.words import listed


class Box(NamedTuple):
    """A rectangle of cells. Both ends are included."""

    min_x: int
    min_y: int
    max_x: int
    max_y: int

    def holds(self, cell: Cell) -> bool:
        return self.min_x <= cell[0] <= self.max_x and self.min_y <= cell[1] <= self.max_y

    def span(self, axis: int) -> range:
        """The values of x (axis 0) or of y (axis 1)."""
        return range(self[axis], self[axis + 2] + 1)


@dataclass(frozen=True)
class Blocks:
    """Pieces on an unbounded plane, each a set of cells in the input's own axes.

    `names` default to 1, 2, 3...; `y_up` only tells a drawing which way y points.
    The *offset* of a pair (a, b) is b's displacement minus a's, so it starts at (0, 0).
    """

    pieces: tuple[frozenset[Cell], ...]
    names: tuple[str, ...] = ()
    y_up: bool = True

    def __post_init__(self) -> None:
        if not isinstance(self.pieces, Iterable):
            raise ValueError("pieces must be a list, with a set of cells for each")
        pieces = tuple(frozenset(as_cells(piece, "a piece's cells")) for piece in self.pieces)
        object.__setattr__(self, "pieces", pieces)
        object.__setattr__(self, "names", as_names(self.names, range(1, len(pieces) + 1)))
        if not self.pieces or not all(self.pieces) or len(self.names) != len(self.pieces):
            raise ValueError("give one name and at least one cell for each of 1 or more pieces")
        if sum(map(len, self.pieces)) > len(frozenset[Cell]().union(*self.pieces)):
            raise ValueError("pieces must not overlap")

    @cached_property
    def boxes(self) -> tuple[Box, ...]:
        """Each piece's bounding box at the start."""
        axes = (zip(*piece, strict=True) for piece in self.pieces)
        return tuple(Box(min(xs), min(ys), max(xs), max(ys)) for xs, ys in axes)

    def box_offsets(self, a: int, b: int) -> Box:
        """The offsets at which the bounding boxes of pieces a and b share a cell."""
        p, q = self.boxes[a], self.boxes[b]
        return Box(p.min_x - q.max_x, p.min_y - q.max_y, p.max_x - q.min_x, p.max_y - q.min_y)

    def overlap(self, a: int, b: int, offset: Cell) -> bool:
        """Whether pieces a and b share a cell at this offset."""
        key = (a, b, offset)
        if key not in self._overlaps:
            (dx, dy), fixed = offset, self.pieces[a]
            self._overlaps[key] = self.box_offsets(a, b).holds(offset) and any(
                (x + dx, y + dy) in fixed for x, y in self.pieces[b]
            )
        return self._overlaps[key]

    @cached_property
    def _overlaps(self) -> dict[tuple[int, int, Cell], bool]:
        return {}

    def subset(self, pieces: Sequence[int]) -> "Blocks":
        """The same puzzle with only these pieces."""
        return Blocks(
            tuple(self.pieces[piece] for piece in pieces),
            tuple(self.names[piece] for piece in pieces),
            self.y_up,
        )

    def statement(self) -> dict[str, Any]:
        return {"pieces": self.pieces}

    def why_unsolvable(self, stuck: Sequence[int]) -> str:
        """The reason, in words, when these pieces alone have no plan."""
        return f"pieces {listed(self.names[piece] for piece in stuck)} are locked together"


def reference_search(puzzle: Blocks, state_limit: int, **listeners: Any) -> bfs_reference.Outcome:
    """Hand the puzzle to the plain BFS, which checks the solver and helps to generate cases."""
    return bfs_reference.solve_blocks(puzzle.pieces, state_limit=state_limit, **listeners)
