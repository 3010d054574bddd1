"""Random site rules, added to a case that has none.

On a small map anything may be drawn, since BFS then picks the cases that are worth keeping. On a
large one the rules are mild, so that a case is likely to have a plan.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from cpsolve.core.grid import Cell, distances, neighbours
from cpsolve.puzzles.agents.puzzle import Agents, floor_of
from cpsolve.puzzles.agents.site import LAST_STEP, Closure, Move

SMALL_FLOOR = 20  # The most floor cells of a small map.
TEAM_SIZE = 10  # On a large map.


def with_rules(rng: Random, puzzle: Agents, rules: Sequence[str]) -> Agents | None:
    """The case with all these rules, or None if one of them found no place in it."""
    for rule, draw in _DRAWS.items():
        if rule in rules:
            goals = () if rule == "potential_goals" else puzzle.goals
            puzzle = replace(puzzle, goals=goals, **{rule: draw(rng, puzzle)})
    return puzzle if all(getattr(puzzle, rule) for rule in rules) else None


def walks(puzzle: Agents) -> list[int]:
    """Each agent's distance to its nearest goal, with no rule in its way.

    The pruning's own distances would import NumPy.
    """
    floor, lengths = set(floor_of(puzzle)), []
    for start, goals in zip(puzzle.starts, puzzle.allowed_goals, strict=True):
        nearest_first = distances(start, floor).items()
        lengths.append(next((steps for cell, steps in nearest_first if cell in goals), 0))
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
        closures.append(Closure(rng.choice(cells), first, first + rng.randint(0, span // 2)))
    return closures


def _release(rng: Random, puzzle: Agents) -> list[int]:
    latest = 1 + _span(puzzle) // 2
    return [rng.randint(1, latest) if rng.random() < 0.4 else 0 for _ in puzzle.starts]


def _deadline(rng: Random, puzzle: Agents) -> list[int | None]:
    """Deadlines for some of the agents or for all, a little after each could arrive alone."""
    share, span = rng.choice((0.4, 0.4, 1)), _span(puzzle)
    slacks = (0, 0, 1, 1, 2, 3, 5) if _is_small(puzzle) else range(2 * span, 3 * span)
    release = puzzle.release or [0] * len(puzzle.starts)
    return [
        min(LAST_STEP, wait + walk + rng.choice(slacks)) if rng.random() < share else None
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


# Deadlines come last, because they depend on the goals and the releases.
_DRAWS: dict[str, Callable[[Random, Agents], Any]] = {
    "potential_goals": _potential_goals,
    "one_way": _one_way,
    "closed": _closed,
    "release": _release,
    "deadline": _deadline,
}
