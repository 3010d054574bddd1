"""Changes the map under a case, as the hill climb and the shrinking do."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from cpsolve.core.grid import Cell
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.site import Closure


def redrawn(
    puzzle: Agents,
    rows: Sequence[str],
    starts: Sequence[Cell],
    goals: Sequence[Cell],
    shift: Callable[[Iterable[Cell]], list[Cell]] = list,
) -> Agents:
    """The case with another map, starts and goals. This raises `ValueError` if they make none.

    `shift` says where cells of the old map lie in the new one, and leaves out those that are gone.
    The site's rules move with their cells, and hold wherever those are still floor.
    """

    def kept(cells: Iterable[Cell]) -> list[Cell]:
        return [(x, y) for x, y in shift(cells) if rows[y][x] == "."]

    moves = map(kept, puzzle.one_way)
    teams = {cells: frozenset(kept(cells)) for cells in set(puzzle.potential_goals)}
    if any(cells and not left for cells, left in teams.items()):
        raise ValueError("an agent would lose all its goals, and so its task")
    return replace(
        puzzle,
        rows=tuple(rows),
        starts=tuple(starts),
        goals=tuple(goals),
        names=(),
        lines=(),
        one_way=frozenset((move[0], move[1]) for move in moves if len(move) == 2),
        closed=tuple(
            Closure(cell, first, last) for old, first, last in puzzle.closed for cell in kept([old])
        ),
        potential_goals=tuple(teams[cells] for cells in puzzle.potential_goals),
    )
