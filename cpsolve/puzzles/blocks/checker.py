"""The rules for blocks, cell by cell."""

from collections.abc import Iterator
from itertools import combinations

from cpsolve.core.grid import Cell, State
from cpsolve.puzzles.blocks.puzzle import Blocks


def start(puzzle: Blocks) -> State:
    return ((0, 0),) * len(puzzle.pieces)


def step_faults(puzzle: Blocks, before: State, now: State) -> Iterator[str]:
    for name, old, new in zip(puzzle.names, before, now, strict=True):
        if abs(new[0] - old[0]) + abs(new[1] - old[1]) > 1:
            yield f"piece {name} jumps from {old} to {new}"
    moved = sum(old != new for old, new in zip(before, now, strict=True))
    if moved != 1:
        yield f"{moved} pieces slide, but a step slides exactly one"
    covering: dict[Cell, str] = {}
    for name, cells in zip(puzzle.names, _placed(puzzle, now), strict=True):
        for cell in cells:
            if cell in covering:
                yield f"pieces {covering[cell]} and {name} overlap at {cell}"
            covering[cell] = name


def goal_faults(puzzle: Blocks, now: State) -> Iterator[str]:
    spans = {}
    for index, cells in enumerate(_placed(puzzle, now)):
        spans[index] = [(min(axis), max(axis)) for axis in zip(*cells, strict=True)]
    for a, b in combinations(spans, 2):
        if all(p[0] <= q[1] and q[0] <= p[1] for p, q in zip(spans[a], spans[b], strict=True)):
            yield f"the boxes of pieces {puzzle.names[a]} and {puzzle.names[b]} share a cell"


def _placed(puzzle: Blocks, now: State) -> Iterator[list[Cell]]:
    """The cells that each piece covers in this state."""
    for piece, (dx, dy) in zip(puzzle.pieces, now, strict=True):
        yield [(x + dx, y + dy) for x, y in piece]
