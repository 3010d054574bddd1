"""The right answers that cases are made with and judged by."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import bfs_reference
import cpsolve
from cpsolve.difftest.cells import distances, floor_of
from cpsolve.puzzles import Agents, Plan, Puzzle, check
from cpsolve.settings import MEMORY_LIMIT, TIME_LIMIT

QUICK_STATES = 10_000
"""A search of this size takes a fraction of a second, even for a student's program in Python."""
MOST_SEARCHED = 8
"""With more pieces or agents, a quick search shows nothing."""


# A case is searched when it is drawn, and again when it is judged under the names of its file.
_solve_agents = lru_cache(maxsize=64)(bfs_reference.solve_agents)
_solve_blocks = lru_cache(maxsize=64)(bfs_reference.solve_blocks)


class Truth(NamedTuple):
    answer: int | None  # -1 if unsolvable; None if a limit was reached.
    plan: Plan | None


def search(puzzle: Puzzle, state_limit: int = QUICK_STATES) -> bfs_reference.Outcome:
    """BFS, limited by states and not by the clock, so that it ends alike on every machine."""
    if isinstance(puzzle, Agents):
        return _solve_agents(puzzle.rows, puzzle.starts, puzzle.goals, state_limit=state_limit)
    return _solve_blocks(puzzle.pieces, state_limit=state_limit)


def quick_answer(puzzle: Puzzle) -> int | None:
    """The answer, if a small search finds it."""
    outcome = search(puzzle)
    return {"optimal": outcome.lower_bound, "unsolvable": -1}.get(outcome.status)


def unhindered(puzzle: Puzzle) -> int:
    """The steps needed if nothing were in the way. The engine's own bound would import NumPy."""
    if isinstance(puzzle, Agents):
        floor = set(floor_of(puzzle))
        trips = zip(puzzle.starts, puzzle.goals, strict=True)
        return max(distances(start, floor).get(goal, 0) for start, goal in trips)
    count = len(puzzle.pieces)
    boxes = [puzzle.box_offsets(a, b) for a, b in combinations(range(count), 2)]
    slides = [max(0, 1 + min(-box.min_x, -box.min_y, box.max_x, box.max_y)) for box in boxes]
    return max([*slides, -(-sum(slides) // max(1, count - 1))])


def truth(
    puzzle: Puzzle,
    *,
    backend: str | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: int = MEMORY_LIMIT,
) -> Truth:
    """The answer and a replayed plan: from a small BFS if that is enough, else from `backend`."""
    answer, plan = quick_answer(puzzle), search(puzzle).plan
    if answer is None:
        result = cpsolve.solve(
            puzzle, backend=backend, time_limit=time_limit, memory_limit=memory_limit
        )
        return Truth(result.answer, result.plan)
    if plan is not None:
        check(puzzle, plan)
    return Truth(answer, plan)
