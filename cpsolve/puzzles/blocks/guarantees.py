"""What "Unlocking Blocks" promises about its inputs."""

from collections.abc import Iterator

from cpsolve.core.grid import is_connected
from cpsolve.formats.format import Recipe, Violation
from cpsolve.puzzles.blocks.puzzle import Blocks

PIECES = 3
SQUARE = 10


def forbids(recipe: Recipe) -> str | None:
    """The promise that rules out a recipe's cases, if there is one."""
    if (recipe.size or 0) > SQUARE or recipe.count not in (None, PIECES):
        return f"{PIECES} pieces in a square of side {SQUARE}"
    return None


def cells(puzzle: Blocks) -> int:
    return sum(map(len, puzzle.pieces))


def violations(puzzle: Blocks) -> Iterator[Violation]:
    """Each guarantee that the case breaks."""
    if len(puzzle.pieces) != PIECES:
        yield 0, f"there must be {PIECES} pieces, not {len(puzzle.pieces)}"
    for name, piece in zip(puzzle.names, puzzle.pieces, strict=True):
        if not is_connected(piece):
            yield 0, f"piece {name} is not connected"
        if outside := [cell for cell in piece if not 0 <= min(cell) <= max(cell) < SQUARE]:
            yield 0, f"piece {name} has the cell {min(outside)}, but coordinates must be 0 to 9"
