"""The two ways in which a puzzle's generator turns random draws into a case worth testing."""

from collections.abc import Callable
from random import Random
from typing import TypeVar

from bfs_reference import Outcome
from cpsolve.core.errors import NoCaseFoundError
from cpsolve.formats.format import P, Recipe

T = TypeVar("T")

QUICK_STATES = 10_000
"""A search of this size takes a fraction of a second, even for a student's program in Python."""
MOST_SEARCHED = 8
"""With more pieces or agents that roam freely, a quick search shows nothing."""
GLANCE_STATES = 1500
DRAWS = 300
MOST_TOO_HARD = 10

# A climb's work is counted in BFS states, so that a seed ends alike on every machine.
CLIMB_BUDGET = 1_500_000
STATES_PER_TRY = 100
MOST_STATES = 150_000


def draw_until_interesting(
    recipe: Recipe,
    rng: Random,
    draw: Callable[[], P | None],
    search: Callable[[P, int], Outcome],
    interest: Callable[[P, Outcome], float | None],
    most_searched: int = MOST_SEARCHED,
) -> P:
    """Draw cases until one is kept. `interest` gives the chance of that, or None to rule it out.

    `search` runs a BFS of at most so many states. A case with more than `most_searched` pieces is
    taken on trust.
    """
    fallback, too_hard = None, 0
    for _ in range(DRAWS):
        if (puzzle := draw()) is None:
            continue
        if len(puzzle.names) > most_searched:
            return puzzle
        outcome = search(puzzle, QUICK_STATES if recipe.prefer_quick_bfs else GLANCE_STATES)
        if (chance := interest(puzzle, outcome)) is None:
            continue
        fallback = puzzle
        if outcome.status != "unknown":
            if rng.random() < chance:
                return puzzle
        elif not recipe.prefer_quick_bfs or (too_hard := too_hard + 1) > MOST_TOO_HARD:
            return puzzle
    if fallback is None:
        raise NoCaseFoundError("found no such case; ask for a greater size or a smaller count")
    return fallback


def climb(
    min_steps: int,
    propose: Callable[[T | None], T | None],
    measure: Callable[[T, int], tuple[int, int]],
) -> T:
    """Hill-climb to a case that needs `min_steps`. `propose` is given the best case so far.

    `measure`, given the steps to beat, returns the steps that a case surely needs (-1 if it may
    be unsolvable) and the states that it searched.
    """
    best: T | None = None
    best_steps = spent = 0
    while spent < CLIMB_BUDGET:
        puzzle = propose(best)
        spent += STATES_PER_TRY
        if puzzle is None or puzzle == best:
            continue
        steps, states = measure(puzzle, best_steps)
        spent += states
        if steps >= min_steps:
            return puzzle
        if steps >= best_steps:
            best, best_steps = puzzle, steps
    raise NoCaseFoundError(
        f"found no case that needs {min_steps} steps, and the hardest needs {best_steps}; "
        "try fewer steps, another seed or larger cases"
    )


def measured(search: Callable[[P, int], Outcome], puzzle: P) -> tuple[int, int]:
    """A climb's measure of a case, by one search of the whole."""
    price = max(1, len(puzzle.names) ** 2 // 6)  # A state of many pieces takes longer to expand.
    outcome = search(puzzle, MOST_STATES // price)
    return outcome.lower_bound if outcome.plan else -1, price * outcome.states
