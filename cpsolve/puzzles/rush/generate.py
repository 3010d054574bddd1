"""Boards that are worth testing."""

import itertools
from collections.abc import Iterable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from bfs_reference import Outcome
from cpsolve.core.grid import Cell, rectangle, spread
from cpsolve.formats.format import Recipe
from cpsolve.puzzles.generating import QUICK_STATES, climb, draw_until_interesting
from cpsolve.puzzles.rush.joint import CarStates, Places, find_stuck
from cpsolve.puzzles.rush.puzzle import LETTERS, Rush, drawn, reference_search

USUAL_SIDE = 6
TRIES_PER_CAR = 200
MOST_REARRANGED = 4000  # States. A board with more is searched only from where it stands.


class _Arranged(NamedTuple):
    """A board in a climb, with its measure."""

    puzzle: Rush
    steps: int  # That it surely needs; -1 if it may be unsolvable.
    states: int  # Searched to find that out.


def generate(recipe: Recipe, rng: Random) -> Rush:
    """Make one board for the recipe."""
    draw = partial(_draw, recipe, rng)

    def propose(best: _Arranged | None) -> _Arranged | None:
        afresh = rng.random() < 0.2
        puzzle = draw() if best is None or afresh else _changed(recipe, rng, best.puzzle)
        return _hardest_arrangement(puzzle) if puzzle else None

    if recipe.min_steps:
        puzzle = climb(recipe.min_steps, propose, lambda each, _: (each.steps, each.states)).puzzle
    else:
        interest = partial(_interest, recipe)
        puzzle = draw_until_interesting(recipe, rng, draw, reference_search, interest, len(LETTERS))
    cars = [car.cells for car in puzzle.cars]
    return drawn(len(puzzle.rows), cars, puzzle.walls, recipe.variant.get("target", "A"))


def _draw(recipe: Recipe, rng: Random) -> Rush | None:
    """One random board, or None if its cars did not fit."""
    side = recipe.size or (rng.choice((4, 5, 5, 6, 6)) if recipe.small else USUAL_SIDE)
    if recipe.count and not recipe.size:
        side = max(side, round((3.2 * recipe.count) ** 0.5))
    count = recipe.count or min(len(LETTERS), round(side * side * rng.uniform(0.22, 0.36)))
    length = rng.choice((2, 2, 2, 2, 3))
    left, row = rng.randint(0, (side - length) // 2), rng.randrange(side)
    if rng.random() < 0.7:
        row = (side - 1) // 2
    elif rng.random() < 0.1:
        left = side - length  # Programs often mistake a board that starts solved.
    first = [(left + k, row) for k in range(length)]
    spare = [cell for cell in rectangle(side, side) if cell not in first]
    may_have_walls = recipe.variant.get("target") != "x"
    walls = rng.sample(spare, rng.choice((0, 0, 1, 2))) if may_have_walls else []
    return _filled(rng, side, [first], walls, count)


def _filled(
    rng: Random, side: int, cars: list[Sequence[Cell]], walls: Sequence[Cell], count: int
) -> Rush | None:
    """The board with cars added up to `count`, if they fit. None is put ahead of A in its lane."""
    empty = set(rectangle(side, side)).difference(walls, *cars)
    for _ in range(TRIES_PER_CAR * count):
        if len(cars) == count:
            break
        x, y, across = rng.randrange(side), rng.randrange(side), rng.random() < 0.5
        length = rng.choice((2, 2, 2, 3) if rng.random() < 0.97 else (4,))
        cells = [(x + k, y) if across else (x, y + k) for k in range(length)]
        blocks_for_good = across and y == cars[0][0][1] and x > cars[0][0][0]
        if empty.issuperset(cells) and not blocks_for_good:
            cars.append(cells)
            empty.difference_update(cells)
    return drawn(side, cars, walls) if len(cars) == count else None


def _interest(recipe: Recipe, puzzle: Rush, outcome: Outcome) -> float | None:
    """The chance of keeping a draw, or None to rule it out.

    Most draws are unsolvable or take a step or two, so few of those are kept.
    """
    if outcome.status == "unsolvable":
        return 0.03 if recipe.wild else None
    if outcome.status == "unknown":
        return 1 if recipe.wild or _surely_solvable(puzzle) else None
    return max(0.02, (outcome.lower_bound / 7) ** 2) if outcome.lower_bound else 0.3


def _surely_solvable(puzzle: Rush) -> bool:
    """Whether a short search finds some plan."""
    proof = find_stuck(puzzle, [0], len(puzzle.cars))
    try:
        for _ in range(QUICK_STATES):
            next(proof)
    except StopIteration as end:
        return end.value is None
    return False


def _changed(recipe: Recipe, rng: Random, puzzle: Rush) -> Rush | None:
    """The board with a few cars taken away, and about as many put elsewhere."""
    first, *others = (car.cells for car in puzzle.cars)
    kept = rng.sample(others, max(0, len(others) - rng.randint(0, 3)))
    count = recipe.count or min(len(LETTERS), len(kept) + 1 + rng.randint(1, 3))
    return _filled(rng, len(puzzle.rows), [first, *kept], sorted(puzzle.walls), count)


def _hardest_arrangement(puzzle: Rush) -> _Arranged:
    """Of the states that the cars can slide to, the one farthest from any goal."""
    space = CarStates(puzzle, range(len(puzzle.cars)))
    turns = itertools.count()

    def within_budget(state: Places, _: int) -> Iterable[Places]:
        return space.successors(state) if next(turns) < MOST_REARRANGED else ()

    states = spread([space.start], within_budget)
    goals = [state for state in states if state[0] == space.exit]
    if not goals or len(states) > MOST_REARRANGED:
        return _Arranged(puzzle, states[goals[0]] if goals else -1, len(states))
    *_, (farthest, steps) = spread(goals, lambda state, _: space.successors(state)).items()
    cars = [car._replace(place=p).cells for car, p in zip(puzzle.cars, farthest, strict=True)]
    return _Arranged(drawn(len(puzzle.rows), cars, puzzle.walls), steps, len(states))
