"""Makes a plan tidy: no agent could arrive sooner while the others keep their paths.

A solver for the makespan lets the agents wander that have time to spare. Here each in turn takes
its earliest path round the others, until none gains. No agent ever arrives later than it did.
"""

from collections.abc import Iterator
from itertools import count, pairwise

from cpsolve.grid import Plan
from cpsolve.limits import checkpoint
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.tidy.flood import Flood
from cpsolve.puzzles.agents.tidy.timetable import Path, Timetable
from cpsolve.settings import MEMORY_LIMIT

MOST_FLOODED_CELLS = 100_000
STRAIGHTENING_ROUNDS = 3  # In these a path that arrives no sooner is taken if it has fewer moves.
INTERIM_ROUNDS = (1, 3, 6)


def tidied(puzzle: Agents, plan: Plan, memory_limit: int = MEMORY_LIMIT) -> Iterator[Plan]:
    """Ever better plans, so that a limit leaves some gain. The last one is tidy."""
    table = _timetable(puzzle, plan, memory_limit)
    # Those with far to go cross many goals, whose owners cannot settle until they have passed.
    order = sorted(range(len(table.paths)), key=lambda agent: -table.distances[agent])
    for number in count(1):
        gains = [_improve(table, agent, number <= STRAIGHTENING_ROUNDS) for agent in order]
        if not any(gains):
            break
        if number in INTERIM_ROUNDS:
            yield table.plan()
    yield table.plan()


def _timetable(puzzle: Agents, plan: Plan, memory_limit: int) -> Timetable:
    cells = puzzle.width * puzzle.height
    if cells <= MOST_FLOODED_CELLS and cells * len(plan) <= memory_limit // 8:
        return Flood(puzzle, plan)
    from cpsolve.puzzles.agents.tidy.seek import Seek  # It imports NumPy.

    return Seek(puzzle, plan, memory_limit)


def _improve(table: Timetable, agent: int, straighten: bool) -> bool:
    checkpoint()
    old, distance = table.paths[agent], table.distances[agent]
    earliest, arrival = max(distance, table.goal_clear(agent)), len(old) - 1
    latest = arrival if straighten and _moves(old) > distance else arrival - 1
    if latest < earliest:
        return False
    table.lift(agent)
    new = table.route(agent, earliest, latest) or old
    best = min(old, new, key=lambda path: (len(path), _moves(path)))
    table.put_back(agent, best)
    return best is not old


def _moves(path: Path) -> int:
    return sum(here != there for here, there in pairwise(path))
