"""The rules for blocks, cell by cell."""

from collections.abc import Iterator
from itertools import combinations

from cpsolve.core.errors import Fault
from cpsolve.core.grid import Cell, State
from cpsolve.puzzles.blocks.puzzle import Blocks


def start(puzzle: Blocks) -> State:
    return ((0, 0),) * len(puzzle.pieces)


def step_faults(puzzle: Blocks, before: State, now: State) -> Iterator[Fault]:
    names = puzzle.names
    for piece, (old, new) in enumerate(zip(before, now, strict=True)):
        if abs(new[0] - old[0]) + abs(new[1] - old[1]) > 1:
            yield Fault(f"piece {names[piece]} jumps from {old} to {new}", (piece,), is_jump=True)
    moved = tuple(piece for piece in range(len(now)) if before[piece] != now[piece])
    if len(moved) != 1:
        yield Fault(f"{len(moved)} pieces slide, but a step slides exactly one", moved)
    covering: dict[Cell, int] = {}
    for piece, cells in enumerate(_placed(puzzle, now)):
        for cell in cells:
            if (other := covering.get(cell)) is not None:
                cause = f"pieces {names[other]} and {names[piece]} overlap at {cell}"
                yield Fault(cause, (other, piece))
            covering[cell] = piece


def goal_faults(puzzle: Blocks, now: State) -> Iterator[Fault]:
    spans = {}
    for index, cells in enumerate(_placed(puzzle, now)):
        spans[index] = [(min(axis), max(axis)) for axis in zip(*cells, strict=True)]
    for a, b in combinations(spans, 2):
        if all(p[0] <= q[1] and q[0] <= p[1] for p, q in zip(spans[a], spans[b], strict=True)):
            cause = f"the boxes of pieces {puzzle.names[a]} and {puzzle.names[b]} share a cell"
            yield Fault(cause, (a, b))


def _placed(puzzle: Blocks, now: State) -> Iterator[list[Cell]]:
    """The cells that each piece covers in this state."""
    for piece, (dx, dy) in zip(puzzle.pieces, now, strict=True):
        yield [(x + dx, y + dy) for x, y in piece]
