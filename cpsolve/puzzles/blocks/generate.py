"""Cases of blocks that are worth testing."""

from functools import partial
from itertools import combinations
from random import Random

from bfs_reference import Outcome
from cpsolve.core.grid import is_connected, neighbours
from cpsolve.engine.settings import MEMORY_LIMIT
from cpsolve.formats.format import Recipe
from cpsolve.puzzles.blocks import guarantees, pieces
from cpsolve.puzzles.blocks.pruning import BlockPruning
from cpsolve.puzzles.blocks.puzzle import Blocks, reference_search
from cpsolve.puzzles.generating import MOST_STATES, climb, draw_until_interesting, measured

_PIECES = {pieces.hooked: 16, pieces.nested: 14, pieces.caged: 6, pieces.loose: 3, pieces.wedged: 1}


def generate(recipe: Recipe, rng: Random) -> Blocks:
    """Make one case for the recipe."""
    draw = partial(_draw, recipe, rng)

    def propose(best: Blocks | None) -> Blocks | None:
        afresh = rng.random() < 0.4
        return draw() if best is None or afresh else _changed(rng, best)

    if recipe.min_steps:
        return climb(recipe.min_steps, propose, _measure)
    return draw_until_interesting(recipe, rng, draw, reference_search, partial(_interest, recipe))


def _draw(recipe: Recipe, rng: Random) -> Blocks | None:
    """One random case, or None if its pieces did not fit."""
    count = recipe.count or (rng.choice((2, 2, 3, 3, 3, 3, 3, 4)) if recipe.wild else 3)
    if recipe.min_steps:
        size = guarantees.SQUARE
    else:
        size = rng.choice((4, 5, 5, 6) if recipe.small else (4, 5, 6, 7, 8, 9, 10, 10, 10))
    size = recipe.size or max(size, round(2 * count**0.5))
    # Tunnels give by far the longest answers.
    weights = _PIECES | {pieces.caged: _PIECES[pieces.caged] + recipe.min_steps**2 // 10}
    (family,) = rng.choices(list(weights), list(weights.values()))
    drawn = family(rng, size, count)
    if len(drawn) < count or not all(drawn):
        return None
    spare = max(0, guarantees.SQUARE - size)
    reach = (-guarantees.SQUARE, guarantees.SQUARE) if recipe.wild else (0, spare)
    dx, dy = rng.randint(*reach), rng.randint(*reach)
    rng.shuffle(drawn)
    return Blocks(tuple(frozenset((x + dx, y + dy) for x, y in piece) for piece in drawn))


def _interest(recipe: Recipe, puzzle: Blocks, outcome: Outcome) -> float:
    """The chance of keeping a draw. Most draws are trivial, so few of those are kept."""
    if outcome.status == "unsolvable":
        return 1 if len(outcome.stuck) > 2 else 0.5
    unhindered = BlockPruning(puzzle, MEMORY_LIMIT)
    unhindered.strengthen(1)
    if outcome.lower_bound > unhindered.bound.value:
        return 1
    if recipe.small:
        return 0.04
    return 0.1 if outcome.lower_bound else 0.3  # Programs often mistake pieces that start apart.


def _measure(puzzle: Blocks, to_beat: int) -> tuple[int, int]:
    """The steps that a case surely needs (-1 if in doubt), and the states searched to see that."""
    every_pair = combinations(range(len(puzzle.names)), 2)
    pairs = [reference_search(puzzle.subset(pair), MOST_STATES) for pair in every_pair]
    states = sum(pair.states for pair in pairs)
    locked = any(pair.status == "unsolvable" for pair in pairs)
    # The joint search is dear, and the sum of the pairs' answers is seldom passed.
    if locked or (pairs and sum(pair.lower_bound for pair in pairs) < to_beat):
        return -1, states
    steps, more = measured(reference_search, puzzle)
    return steps, states + more


def _changed(rng: Random, puzzle: Blocks) -> Blocks | None:
    """Give one cell of the pieces' common box to another piece or to none, or move a piece."""
    xs, ys = zip(*sorted(frozenset().union(*puzzle.pieces)), strict=True)
    cell = rng.randint(min(xs), max(xs)), rng.randint(min(ys), max(ys))
    shapes = [piece - {cell} for piece in puzzle.pieces]
    if (owner := rng.randrange(-1, len(shapes))) >= 0:
        # A single cell jumps to a place that it does not touch.
        jumps = len(shapes[owner]) == 1 and shapes[owner].isdisjoint(neighbours(cell))
        shapes[owner] = frozenset([cell, *([] if jumps else shapes[owner])])
    return Blocks(tuple(shapes)) if all(shapes) and all(map(is_connected, shapes)) else None
