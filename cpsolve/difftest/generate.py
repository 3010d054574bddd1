"""Makes a case worth testing, by drawing until one is not dull.

Every choice comes from the seed and from searches that count states, never from the clock.
"""

from itertools import combinations
from random import Random

from cpsolve.difftest import guarantees
from cpsolve.difftest.cells import distances, floor_of
from cpsolve.difftest.climb import climb
from cpsolve.difftest.recipe import NotFoundError, Recipe, draw
from cpsolve.difftest.reference import QUICK_STATES, search
from cpsolve.puzzles import Agents, Blocks, Puzzle

DRAWS = 300
GLANCE_STATES = 1500
MOST_SEARCHED = 8  # With more pieces or agents, a small search shows nothing.
# Beyond these answers a model with weak pruning takes more than a few hundredths of a second.
SMALL_ANSWER = {Agents: 12, Blocks: 6}


def generate(recipe: Recipe, rng: Random, *, judged: bool = False) -> Puzzle:
    """A case. If it is to be `judged`, one that BFS answers quickly is preferred."""
    if recipe.min_steps:
        return climb(recipe, rng)
    fallback, too_hard = None, 0
    dull = 0.04 if recipe.small and recipe.format != "unlock" else 0.12
    for _ in range(DRAWS):
        puzzle = draw(recipe, rng)
        if puzzle is None:
            continue
        if len(puzzle.names) > MOST_SEARCHED:
            return puzzle
        outcome = search(puzzle, QUICK_STATES if judged and not recipe.small else GLANCE_STATES)
        if not _is_allowed(recipe, puzzle, outcome.status):
            continue
        fallback = puzzle
        if outcome.status == "unknown":
            too_hard += 1
            wanted = not judged or too_hard > 10
        elif outcome.status == "unsolvable":
            wanted = rng.random() < (0.08 if isinstance(puzzle, Agents) else 0.5) or (
                isinstance(puzzle, Blocks) and len(outcome.stuck) > 2
            )
        elif recipe.small and not recipe.size and outcome.lower_bound > SMALL_ANSWER[type(puzzle)]:
            wanted = False
        else:
            wanted = outcome.lower_bound > _unhindered(puzzle) or rng.random() < dull
        if wanted:
            return puzzle
    if fallback is None:
        raise NotFoundError("found no such case; ask for a greater size or a smaller count")
    return fallback


def _is_allowed(recipe: Recipe, puzzle: Puzzle, status: str) -> bool:
    if recipe.wild or isinstance(puzzle, Blocks) or status == "optimal":
        return True
    # A Moving AI scenario promises nothing, so one of a size that was asked for needs no proof.
    asked_for = recipe.format == "mapf" and bool(recipe.size or recipe.count or recipe.rows)
    return status == "unknown" and (asked_for or guarantees.has_room_to_pass(puzzle))


def _unhindered(puzzle: Puzzle) -> int:
    """The steps needed if nothing were in the way. The engine's own bound would import NumPy."""
    if isinstance(puzzle, Agents):
        floor = set(floor_of(puzzle))
        return max(distances(a, floor)[b] for a, b in zip(puzzle.starts, puzzle.goals, strict=True))
    count = len(puzzle.pieces)
    boxes = [puzzle.box_offsets(a, b) for a, b in combinations(range(count), 2)]
    slides = [max(0, 1 + min(-box.min_x, -box.min_y, box.max_x, box.max_y)) for box in boxes]
    return max([*slides, -(-sum(slides) // max(1, count - 1))])
