"""Makes a case worth testing, by drawing until one is not dull.

Every choice comes from the seed and from searches that count states, never from the clock.
"""

from random import Random

from bfs_reference import Outcome
from cpsolve.difftest import guarantees
from cpsolve.difftest.climb import climb
from cpsolve.difftest.recipe import NotFoundError, Recipe, draw
from cpsolve.difftest.reference import MOST_SEARCHED, QUICK_STATES, search, unhindered
from cpsolve.puzzles import Blocks, Puzzle

DRAWS = 300
GLANCE_STATES = 1500
SMALL_BLOCK_STATES = 500
MOST_TOO_HARD = 10
# Cases whose unpruned model has more candidates are slow to check, so few of them are kept.
SMALL_MODEL = 350


def generate(recipe: Recipe, rng: Random, *, judged: bool = False) -> Puzzle:
    """A case. If it is to be `judged`, one that BFS answers quickly is preferred."""
    if recipe.min_steps:
        return climb(recipe, rng)
    states = QUICK_STATES if judged else GLANCE_STATES
    if recipe.small and recipe.format == "unlock" and not (recipe.size or recipe.count):
        states = SMALL_BLOCK_STATES
    fallback, too_hard = None, 0
    for _ in range(DRAWS):
        puzzle = draw(recipe, rng)
        if puzzle is None:
            continue
        if len(puzzle.names) > MOST_SEARCHED:
            return puzzle
        outcome = search(puzzle, states)
        if not _is_allowed(recipe, puzzle, outcome.status):
            continue
        fallback = puzzle
        if outcome.status != "unknown":
            if rng.random() < _interest(recipe, puzzle, outcome):
                return puzzle
        elif not judged or (too_hard := too_hard + 1) > MOST_TOO_HARD:
            return puzzle
    if fallback is None:
        raise NotFoundError("found no such case; ask for a greater size or a smaller count")
    return fallback


def _interest(recipe: Recipe, puzzle: Puzzle, outcome: Outcome) -> float:
    """The chance of keeping a draw. Most draws are trivial, and most crowds are unsolvable."""
    steps, blocks = outcome.lower_bound, isinstance(puzzle, Blocks)
    if outcome.status == "unsolvable":
        return (1 if len(outcome.stuck) > 2 else 0.5) if blocks else 0.06
    if steps > unhindered(puzzle):
        excess = puzzle.positions(steps) * (steps + 1) / SMALL_MODEL
        return excess**-2.5 if recipe.small and not recipe.size else 1
    if not blocks and len(puzzle.names) > 3:
        return 0.3  # A crowd may rotate without losing a step.
    if recipe.small:
        return 0.04
    return 0.1 if steps else 0.3  # Programs often mistake pieces that start apart.


def _is_allowed(recipe: Recipe, puzzle: Puzzle, status: str) -> bool:
    if recipe.wild or isinstance(puzzle, Blocks) or status == "optimal":
        return True
    # A Moving AI scenario promises nothing, so one of a size that was asked for needs no proof.
    asked_for = recipe.format == "mapf" and bool(recipe.size or recipe.count or recipe.rows)
    return status == "unknown" and (asked_for or guarantees.has_room_to_pass(puzzle))
