"""Ways to drop a case's site rules or to make them simpler, the largest reduction first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from cpsolve.core.grid import NEVER, parts_of
from cpsolve.puzzles.agents.puzzle import SITE_RULES, Agents
from cpsolve.puzzles.agents.restrictions import without
from cpsolve.puzzles.agents.site import Closure, Stop

T = TypeVar("T")


def size_of_rules(puzzle: Agents) -> int:
    """A number that falls whenever a rule is dropped or simplified."""
    return (
        len(puzzle.one_way)
        + sum(1 + last + (last - first) for _, first, last in puzzle.closed if last != NEVER)
        + sum(NEVER + first for _, first, last in puzzle.closed if last == NEVER)
        + sum(puzzle.release)
        + sum(1 + step for step in puzzle.deadline if step is not None)
        + sum(map(len, puzzle.potential_goals))
        + sum(map(bool, puzzle.heading + puzzle.goal_heading))
        + sum(1 + dwell for stops in puzzle.stops for _, dwell in stops)
    )


def simpler_rules(puzzle: Agents) -> Iterator[Agents]:
    """The same map and agents, under fewer or simpler rules."""
    for rule in SITE_RULES:
        if getattr(puzzle, rule) and rule != "potential_goals":
            yield without(puzzle, rule)
    for change in _changes(puzzle):
        with suppress(ValueError):
            yield replace(puzzle, **change)


def _changes(puzzle: Agents) -> Iterator[dict[str, Any]]:
    """New values for the puzzle's fields. Some of them may not make a puzzle."""
    if puzzle.potential_goals and all(puzzle.potential_goals):
        yield {"potential_goals": (), "goals": tuple(map(min, puzzle.potential_goals))}
    yield from ({"one_way": moves} for moves in _fewer(sorted(puzzle.one_way)))
    yield from ({"closed": closures} for closures in _fewer(puzzle.closed))
    for agent, goals in enumerate(puzzle.potential_goals):
        for fewer in _fewer(sorted(goals)):
            yield {"potential_goals": _with(puzzle.potential_goals, agent, frozenset(fewer))}
    for agent, release in enumerate(puzzle.release):
        yield from ({"release": _with(puzzle.release, agent, step)} for step in _below(release))
    for agent, deadline in enumerate(puzzle.deadline):
        for step in () if deadline is None else (None, *_below(deadline)):
            yield {"deadline": _with(puzzle.deadline, agent, step)}
    for index, (cell, first, last) in enumerate(puzzle.closed):
        for steps in _shorter_or_earlier(first, last):
            yield {"closed": _with(puzzle.closed, index, Closure(cell, *steps))}
    for agent in range(len(puzzle.heading)):
        no_goal_heading = puzzle.goal_heading and _with(puzzle.goal_heading, agent, None)
        yield {"heading": _with(puzzle.heading, agent, None), "goal_heading": no_goal_heading}
        yield {"goal_heading": no_goal_heading}
    for agent, stops in enumerate(puzzle.stops):
        yield from ({"stops": _with(puzzle.stops, agent, own)} for own in _simpler_stops(stops))


def _shorter_or_earlier(first: int, last: int) -> Iterator[tuple[int, int]]:
    """Simpler steps for a closure."""
    if last == NEVER:
        yield first, first
        yield from ((step, NEVER) for step in _below(first))
        return
    yield from ((first, first + length) for length in _below(last - first))
    yield from ((last - length, last) for length in _below(last - first))
    yield from ((step, step + last - first) for step in _below(first))


def _simpler_stops(stops: Sequence[Stop]) -> Iterator[Sequence[Stop]]:
    """None of an agent's stops, then fewer of them, and then all with one dwell shortened."""
    yield ()
    yield from _fewer(stops)
    for index, (cell, dwell) in enumerate(stops):
        yield from (_with(stops, index, Stop(cell, shorter)) for shorter in _below(dwell))


def _fewer(items: Sequence[T]) -> Iterator[list[T]]:
    """Each half of the items, and then all but one."""
    return ([items[index] for index in part] for part in parts_of(len(items)))


def _below(number: int) -> list[int]:
    """A few smaller numbers that are not negative, the smallest first."""
    return sorted({0, number // 2, number - 1}) if number else []


def _with(values: Sequence[T], index: int, value: T) -> tuple[T, ...]:
    return (*values[:index], value, *values[index + 1 :])
