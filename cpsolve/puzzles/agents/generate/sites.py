"""Random site rules, added to a case that has none.

On a small map anything may be drawn, since BFS then picks the cases that are worth keeping. On a
large one the rules are mild, so that a case is likely to have a plan.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from cpsolve.core.grid import HEADINGS, NEVER, Cell, distances, neighbours
from cpsolve.puzzles.agents.puzzle import Agents, floor_of, reference_search
from cpsolve.puzzles.agents.site import LAST_STEP, Closure, Move, Stop
from cpsolve.puzzles.generating import QUICK_STATES

SMALL_FLOOR = 20  # The most floor cells of a small map.
TEAM_SIZE = 10  # On a large map.
DWELLS = (0, 0, 1, 2)


def with_rules(rng: Random, puzzle: Agents, rules: Sequence[str]) -> Agents | None:
    """The case with all these rules, or None if one of them found no place in it."""
    for rule, draw in _DRAWS.items():
        if rule in rules:
            goals = () if rule == "potential_goals" else puzzle.goals
            puzzle = replace(puzzle, goals=goals, **{rule: draw(rng, puzzle)})
    return puzzle if all(getattr(puzzle, rule) for rule in rules) else None


def walks(puzzle: Agents) -> list[int]:
    """Each agent's steps through its stops to its nearest goal, with nothing in its way.

    Turns count only on a small map. The pruning's own distances would import NumPy.
    """
    if puzzle.heading and _is_small(puzzle):
        free = replace(puzzle, one_way=frozenset(), closed=(), release=(), deadline=())
        alone = (free.subset([agent]) for agent in range(len(puzzle.names)))
        return [reference_search(each, QUICK_STATES).lower_bound for each in alone]
    floor, lengths = set(floor_of(puzzle)), []
    for agent, (here, goals) in enumerate(zip(puzzle.starts, puzzle.allowed_goals, strict=True)):
        spent = 0
        for stop, dwell in puzzle.stops[agent] if puzzle.stops else ():
            here, spent = stop, spent + distances(here, floor).get(stop, 0) + dwell
        nearest_first = distances(here, floor).items()
        lengths.append(spent + next((steps for cell, steps in nearest_first if cell in goals), 0))
    return lengths


def _is_small(puzzle: Agents) -> bool:
    return sum(row.count(".") for row in puzzle.rows) <= SMALL_FLOOR


def _span(puzzle: Agents) -> int:
    """About as many steps as a plan takes, which is when a rule of time can matter."""
    return max(walks(puzzle)) + 2 if _is_small(puzzle) else puzzle.width + puzzle.height


def _one_way(rng: Random, puzzle: Agents) -> list[Move]:
    floor = floor_of(puzzle)
    moves = [(a, b) for a in floor for b in puzzle.within_one_step(a) if a < b]
    if not _is_small(puzzle):  # A spanning tree stays two-way, so that no cell is cut off.
        steps = distances(puzzle.starts[0], set(floor))
        parent = {c: min(neighbours(c), key=lambda n: steps.get(n, len(floor))) for c in steps}
        moves = [(a, b) for a, b in moves if parent.get(a) != b and parent.get(b) != a]
    count = min(len(moves), rng.randint(1, 1 + len(moves) // 2))
    return [rng.choice([(a, b), (b, a)]) for a, b in rng.sample(moves, count)]


def _closed(rng: Random, puzzle: Agents) -> list[Closure]:
    cells, span = floor_of(puzzle), _span(puzzle)
    if not _is_small(puzzle):  # An agent might be unable to leave its start in time.
        cells = sorted(set(cells) - set(puzzle.starts))
    closures = []
    for _ in range(rng.randint(1, 3) + len(cells) // 30 if cells else 0):
        first = rng.randint(0, span)
        cell, last = rng.choice(cells), first + rng.randint(0, span // 2)
        # Only beside headings or stops, so that seeds keep their cases under the other rules.
        if (puzzle.heading or puzzle.stops) and _is_small(puzzle) and rng.random() < 0.3:
            last = NEVER
        closures.append(Closure(cell, first, last))
    return closures


def _release(rng: Random, puzzle: Agents) -> list[int]:
    latest = 1 + _span(puzzle) // 2
    return [rng.randint(1, latest) if rng.random() < 0.4 else 0 for _ in puzzle.starts]


def _deadline(rng: Random, puzzle: Agents) -> list[int | None]:
    """Deadlines for some of the agents or for all, a little after each could arrive alone."""
    share, span = rng.choice((0.4, 0.4, 1)), _span(puzzle)
    slacks = (0, 0, 1, 1, 2, 3, 5) if _is_small(puzzle) else range(2 * span, 3 * span)
    release = puzzle.release or [0] * len(puzzle.starts)
    pace = 2 if puzzle.heading and not _is_small(puzzle) else 1  # Each move may need a turn.
    return [
        min(LAST_STEP, wait + pace * walk + rng.choice(slacks)) if rng.random() < share else None
        for wait, walk in zip(release, walks(puzzle), strict=True)
    ]


def _potential_goals(rng: Random, puzzle: Agents) -> list[frozenset[Cell]]:
    """Teams that share their members' goals or, on a small map, lists that overlap anyhow."""
    if _is_small(puzzle) and rng.random() < 0.6:
        floor = floor_of(puzzle)
        return [
            frozenset([goal, *rng.choices(floor, k=rng.randint(0, 2))]) for goal in puzzle.goals
        ]
    count = rng.randint(1, 2) + len(puzzle.goals) // TEAM_SIZE
    teams = [frozenset(puzzle.goals[team::count]) for team in range(count)]
    return [teams[agent % count] for agent in range(len(puzzle.goals))]


def _heading(rng: Random, puzzle: Agents) -> list[str | None]:
    """Headings for some of the agents or for all."""
    share = rng.choice((0.6, 1))
    return [rng.choice(list(HEADINGS)) if rng.random() < share else None for _ in puzzle.starts]


def _goal_heading(rng: Random, puzzle: Agents) -> list[str | None]:
    """Goal headings for most of the agents that turn."""
    return [first and rng.choice([None, *HEADINGS]) for first in puzzle.heading]


def _stops(rng: Random, puzzle: Agents) -> list[list[Stop]]:
    """Up to two stops for each agent. They lie on only a few cells, so that agents share them."""
    cells = rng.choices(floor_of(puzzle), k=1 + len(puzzle.starts))
    counts = rng.choices((0, 1, 1, 2), k=len(puzzle.starts))
    return [[Stop(rng.choice(cells), rng.choice(DWELLS)) for _ in range(n)] for n in counts]


# The rules of time come last, because they depend on how long the agents need.
_DRAWS: dict[str, Callable[[Random, Agents], Any]] = {
    "potential_goals": _potential_goals,
    "heading": _heading,
    "goal_heading": _goal_heading,
    "stops": _stops,
    "one_way": _one_way,
    "closed": _closed,
    "release": _release,
    "deadline": _deadline,
}
