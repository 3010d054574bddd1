"""Ways to make a case of agents a little smaller, the largest reduction first."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from cpsolve.core.grid import Cell, closed_up, components, distances, neighbours, parts_of
from cpsolve.puzzles.agents.generate.redrawing import redrawn
from cpsolve.puzzles.agents.generate.shrink_rules import simpler_rules, size_of_rules
from cpsolve.puzzles.agents.puzzle import Agents, floor_of
from cpsolve.puzzles.maps import way_back


def smaller(puzzle: Agents, border: int = 0) -> Iterator[Agents]:
    """Strictly smaller cases. The outermost `border` rows and columns are kept."""
    size = _size(puzzle)
    return (other for other in _changed(puzzle, border) if other and _size(other) < size)


def _size(puzzle: Agents) -> tuple[int, ...]:
    """A measure that every reduction must lower, so that shrinking ends."""
    trips = zip(puzzle.starts, puzzle.goals, strict=False)  # Potential goals count as rules.
    walks = sum(abs(x - u) + abs(y - v) for (x, y), (u, v) in trips)
    area = puzzle.width * puzzle.height
    return len(puzzle.starts), len(floor_of(puzzle)), area, size_of_rules(puzzle), walks


def _changed(puzzle: Agents, border: int) -> Iterator[Agents | None]:
    """Changed cases, of which most are smaller, and None for each change that makes no case."""
    # A subset would keep the others' goals under `any_goal`, which only YAML could write.
    own_goals = replace(puzzle, any_goal=False)
    for part in parts_of(len(puzzle.names)):
        yield replace(own_goals.subset(part), any_goal=puzzle.any_goal)
    yield from simpler_rules(puzzle)
    floor, marks = floor_of(puzzle), [*puzzle.starts, *puzzle.goals]
    free = set(floor)
    for reach in (0, 1, 2, 4, 8):  # Only what is near the agents' shortest walks.
        yield redrawn(puzzle, _near_walks(puzzle, free, reach), marks)
    for axis, side in enumerate((puzzle.width, puzzle.height)):
        for length in sorted({side // 2 or 1, side // 4 or 1, 1}, reverse=True):
            for first in range(border, side - border - length + 1):
                gap = range(first, first + length)
                if not any(mark[axis] in gap for mark in marks):
                    size = [puzzle.width, puzzle.height]
                    size[axis] -= length
                    shift = partial(closed_up, axis=axis, gap=gap)
                    yield redrawn(puzzle, shift(floor), shift(marks), size, shift)
    for index in range(2 * len(puzzle.goals)):  # A start next to its goal, or the reverse.
        other = marks[index - len(puzzle.starts)]
        for cell in [other, *[c for c in distances(other, free) if c not in marks][:2]]:
            yield redrawn(puzzle, floor, [*marks[:index], cell, *marks[index + 1 :]])
    for cell in floor:
        pushed = _push(cell, free, marks)
        moved = [pushed.get(mark, mark) for mark in marks]
        parts = [part for part in components(free - {cell}) if not set(moved).isdisjoint(part)]
        yield redrawn(puzzle, [kept for part in parts for kept in part], moved)


def _near_walks(puzzle: Agents, free: set[Cell], reach: int) -> set[Cell]:
    """The floor within `reach` steps of shortest walks to each agent's goals and stops."""
    near = set()
    lists = puzzle.potential_goals or [[goal] for goal in puzzle.goals]
    for agent, (start, goals) in enumerate(zip(puzzle.starts, lists, strict=True)):
        steps = distances(start, free)
        ends = [*goals, *(stop.cell for stop in (puzzle.stops[agent] if puzzle.stops else ()))]
        near |= {start, *(cell for end in ends for cell in way_back(end, steps))}
    for _ in range(reach):
        near |= free.intersection(onward for cell in near for onward in neighbours(cell))
    return near


def _push(cell: Cell, free: set[Cell], marks: list[Cell]) -> dict[Cell, Cell]:
    """How starts and goals shuffle along, in their order, to leave this cell empty."""
    if cell not in marks:
        return {}
    steps = distances(cell, free)
    way = way_back(next((other for other in steps if other not in marks), cell), steps)
    return dict(zip(way[1:], way, strict=False))
