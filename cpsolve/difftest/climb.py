"""Hill climbing towards a case that needs many steps."""

from itertools import combinations
from random import Random

from cpsolve.difftest import guarantees
from cpsolve.difftest.cells import floor_of, is_connected, neighbours, rectangle, rows_of
from cpsolve.difftest.recipe import NotFoundError, Recipe, draw
from cpsolve.difftest.reference import MOST_SEARCHED, QUICK_STATES, search, unhindered
from cpsolve.puzzles import Agents, Blocks, Puzzle

# The work allowed is counted in BFS states, so that a seed ends alike on every machine.
BUDGET = 1_500_000
STATES_PER_TRY = 100
MOST_STATES = 150_000


def climb(recipe: Recipe, rng: Random) -> Puzzle:
    """A solvable case whose answer is at least `recipe.min_steps`."""
    best: Puzzle | None = None
    best_steps = spent = 0
    while spent < BUDGET:
        # On a map the long answers come from its layout, which small changes seldom improve.
        afresh = rng.random() < (0.4 if isinstance(best, Blocks) else 0.9)
        puzzle = draw(recipe, rng) if best is None or afresh else _changed(recipe, rng, best)
        spent += STATES_PER_TRY
        if puzzle is None or puzzle == best:
            continue
        steps, states = _measure(puzzle, best_steps)
        spent += states
        if steps >= recipe.min_steps:
            return puzzle
        if steps >= best_steps:
            best, best_steps = puzzle, steps
    raise NotFoundError(
        f"found no case that needs {recipe.min_steps} steps, and the hardest needs {best_steps}; "
        "try fewer steps, another seed or a greater size"
    )


def _measure(puzzle: Puzzle, to_beat: int) -> tuple[int, int]:
    """Steps that the case surely needs (-1 if it may be unsolvable), and the work it took."""
    count = len(puzzle.names)
    cells = len(floor_of(puzzle)) if isinstance(puzzle, Agents) else 0
    if cells and count > MOST_SEARCHED:  # Like a benchmark's scenario, it is taken on trust.
        return unhindered(puzzle), count * cells // 10
    pairs = [search(puzzle.subset(pair), MOST_STATES) for pair in combinations(range(count), 2)]
    states, steps = sum(pair.states for pair in pairs), [pair.lower_bound for pair in pairs]
    if any(pair.status == "unsolvable" for pair in pairs):
        return -1, states
    # The joint search is dear. A pair's answer is a lower bound, and their sum is seldom passed.
    if steps and isinstance(puzzle, Agents) and cells**count > 2 * QUICK_STATES:
        if guarantees.has_room_to_pass(puzzle):
            return max(steps), states
    elif steps and not cells and sum(steps) < to_beat:
        return -1, states
    price = max(1, count * count // 6)  # A state of many pieces takes longer to expand.
    outcome = search(puzzle, MOST_STATES // price)
    return outcome.lower_bound if outcome.plan else -1, states + price * outcome.states


def _changed(recipe: Recipe, rng: Random, puzzle: Puzzle) -> Puzzle | None:
    """The case with one small random change, or None if that spoiled it."""
    if isinstance(puzzle, Blocks):
        return _with_a_cell_changed(rng, puzzle)
    floor, starts, goals = floor_of(puzzle), list(puzzle.starts), list(puzzle.goals)
    change = rng.choice(("move", "trade", "toggle") if recipe.rows is None else ("move", "trade"))
    cells = rng.choice((starts, goals))
    a, b = rng.randrange(len(cells)), rng.randrange(len(cells))
    if change == "move":
        cells[a] = rng.choice(rng.choice((floor, neighbours(rng.choice(starts + goals)))))
    elif change == "trade":
        cells[a], cells[b] = cells[b], cells[a]
    else:
        margin = int(recipe.format == "halloween")
        floor = list(set(floor) ^ {rng.choice(rectangle(puzzle.width, puzzle.height, margin))})
    try:
        changed = Agents(rows_of(floor, puzzle.width, puzzle.height), tuple(starts), tuple(goals))
    except ValueError:
        return None
    if recipe.format == "mapf":
        return changed
    spoiled = set(starts) & set(goals) or (not recipe.wild and any(guarantees.breaches(changed)))
    return None if spoiled else changed


def _with_a_cell_changed(rng: Random, puzzle: Blocks) -> Blocks | None:
    """Give one cell of the pieces' common box to another piece or to none, or move a piece."""
    xs, ys = zip(*sorted(frozenset().union(*puzzle.pieces)), strict=True)
    cell = rng.randint(min(xs), max(xs)), rng.randint(min(ys), max(ys))
    pieces = [piece - {cell} for piece in puzzle.pieces]
    if (owner := rng.randrange(-1, len(pieces))) >= 0:
        # A single cell jumps to a place that it does not touch.
        jumps = len(pieces[owner]) == 1 and pieces[owner].isdisjoint(neighbours(cell))
        pieces[owner] = frozenset([cell, *([] if jumps else pieces[owner])])
    return Blocks(tuple(pieces)) if all(pieces) and all(map(is_connected, pieces)) else None
