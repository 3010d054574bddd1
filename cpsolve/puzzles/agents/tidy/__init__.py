"""Makes a plan tidy: no agent could arrive sooner while the others keep their paths.

A solver for the makespan lets the agents wander that have time to spare. Here each in turn takes
its earliest path round the others, until none gains. No agent ever arrives later than it did.
"""

from collections.abc import Iterator
from itertools import count, pairwise

from cpsolve.core.grid import Plan
from cpsolve.core.limits import checkpoint
from cpsolve.engine.settings import MEMORY_LIMIT
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.tidy.flood import Flood
from cpsolve.puzzles.agents.tidy.timetable import Path, Timetable


def tidied(puzzle: Agents, plan: Plan, memory_limit: int = MEMORY_LIMIT) -> Iterator[Plan]:
    """Yield ever better plans, so that a limit leaves some gain. The last one is tidy."""
    table = _timetable(puzzle, plan, memory_limit)
    # Those with far to go cross many goals, whose owners cannot settle until they have passed.
    order = sorted(range(len(table.paths)), key=lambda agent: -table.distances[agent])
    for number in count(1):
        gains = [_improve(table, agent, number <= params.STRAIGHTENING_ROUNDS) for agent in order]
        if not any(gains):
            break
        if number in params.INTERIM_ROUNDS:
            yield table.plan()
    yield table.plan()


def _timetable(puzzle: Agents, plan: Plan, memory_limit: int) -> Timetable:
    """The plan in the table whose router suits the size of the map."""
    cells = puzzle.width * puzzle.height
    if cells <= params.MOST_FLOODED_CELLS and cells * len(plan) <= memory_limit // 8:
        return Flood(puzzle, plan)
    from cpsolve.puzzles.agents.tidy.seek import Seek  # It imports NumPy.

    return Seek(puzzle, plan, memory_limit)


def _improve(table: Timetable, agent: int, straighten: bool) -> bool:
    """Give one agent a better path if there is one, and say whether there was."""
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
