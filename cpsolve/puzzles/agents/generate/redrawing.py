"""Changes the map under a case, as the hill climb and the shrinking do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from cpsolve.core.grid import Cell
from cpsolve.puzzles.agents.puzzle import Agents, rows_of
from cpsolve.puzzles.agents.site import Closure, Stop


def redrawn(
    puzzle: Agents,
    floor: Iterable[Cell],
    marks: Sequence[Cell],
    size: Sequence[int] | None = None,
    shift: Callable[[Iterable[Cell]], list[Cell]] = list,
) -> Agents | None:
    """The case with another floor, or None if that makes none. `marks` are starts, then goals.

    `shift` says where cells of the old map lie in the new one, and leaves out those that are gone.
    The site's rules move with their cells, and hold wherever those are still floor.
    """
    rows = rows_of(floor, *(size or (puzzle.width, puzzle.height)))

    def kept(cells: Iterable[Cell]) -> list[Cell]:
        return [(x, y) for x, y in shift(cells) if rows[y][x] == "."]

    moves = map(kept, puzzle.one_way)
    teams = {cells: frozenset(kept(cells)) for cells in set(puzzle.potential_goals)}
    if any(cells and not left for cells, left in teams.items()):
        return None  # An agent would lose all its goals, and so its task.
    closed = (
        Closure(new, first, last) for old, first, last in puzzle.closed for new in kept([old])
    )
    stops = (
        tuple(Stop(new, dwell) for old, dwell in own for new in kept([old])) for own in puzzle.stops
    )
    try:
        return replace(
            puzzle,
            rows=rows,
            starts=tuple(marks[: len(puzzle.starts)]),
            goals=tuple(marks[len(puzzle.starts) :]),
            names=(),
            lines=(),
            one_way=frozenset((move[0], move[1]) for move in moves if len(move) == 2),
            closed=tuple(closed),
            stops=tuple(stops),
            potential_goals=tuple(teams[cells] for cells in puzzle.potential_goals),
        )
    except ValueError:
        return None
