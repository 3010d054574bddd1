"""A puzzle and its plan laid out for drawing: one grid from (0, 0), with y pointing down."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from cpsolve.output import printable
from cpsolve.puzzles import Agents, Blocks, Cell, Plan, Puzzle

MOVES = {(0, 0): "wait", (1, 0): "right", (-1, 0): "left", (0, 1): "down", (0, -1): "up"}

LONGEST_GAP = 12  # More empty columns or rows than this are cut down to three.


@dataclass(frozen=True)
class Figure:
    """An agent or a piece. After t steps it covers the cells of `shape`, shifted by `path[t]`."""

    name: str
    shape: frozenset[Cell]
    path: tuple[Cell, ...]
    goal: Cell | None = None

    def moves(self) -> list[str]:
        return [MOVES[x1 - x0, y1 - y0] for (x0, y0), (x1, y1) in pairwise(self.path)]


@dataclass(frozen=True)
class Scene:
    width: int
    height: int
    figures: tuple[Figure, ...]
    rows: tuple[str, ...] = ()  # The agents' map. Blocks have none.
    cut_columns: tuple[int, ...] = ()  # Each stands for a long empty stretch.
    cut_rows: tuple[int, ...] = ()

    @property
    def steps(self) -> int:
        return len(self.figures[0].path) - 1


def lay_out(puzzle: Puzzle, plan: Plan | None) -> Scene:
    """The scene of a legal plan, or of the start alone."""
    if isinstance(puzzle, Blocks):
        return _lay_out_blocks(puzzle, plan or (((0, 0),) * len(puzzle.pieces),))
    return _lay_out_agents(puzzle, plan or (puzzle.starts,))


def _lay_out_agents(puzzle: Agents, plan: Plan) -> Scene:
    figures = tuple(
        Figure(printable(name), frozenset({(0, 0)}), path, goal)
        for name, path, goal in zip(
            puzzle.names, zip(*plan, strict=True), puzzle.goals, strict=True
        )
    )
    return Scene(puzzle.width, puzzle.height, figures, puzzle.rows)


def _lay_out_blocks(puzzle: Blocks, plan: Plan) -> Scene:
    down = -1 if puzzle.y_up else 1
    shapes = [[(x, y * down) for x, y in piece] for piece in puzzle.pieces]
    paths = [tuple((x, y * down) for x, y in path) for path in zip(*plan, strict=True)]

    def swept(axis: int) -> Iterable[int]:
        for shape, path in zip(shapes, paths, strict=True):
            shifts = {shift[axis] for shift in path}
            yield from {cell[axis] + shift for cell in shape for shift in shifts}

    (column, cut_columns), (row, cut_rows) = _close_gaps(swept(0)), _close_gaps(swept(1))
    figures = tuple(
        Figure(printable(name), frozenset((column[x], row[y]) for x, y in shape), path)
        for name, shape, path in zip(puzzle.names, shapes, paths, strict=True)
    )
    width, height = max(column.values()) + 1, max(row.values()) + 1
    return Scene(width, height, figures, cut_columns=cut_columns, cut_rows=cut_rows)


def _close_gaps(used: Iterable[int]) -> tuple[dict[int, int], tuple[int, ...]]:
    """Where each coordinate is drawn, and the cuts. No cell crosses a gap, so slides stay true."""
    ordered = sorted(set(used))
    drawn, cuts = {ordered[0]: 0}, []
    for before, after in pairwise(ordered):
        distance = after - before
        if distance - 1 > LONGEST_GAP:
            distance = 4
            cuts.append(drawn[before] + 2)
        drawn[after] = drawn[before] + distance
    return drawn, tuple(cuts)
