"""Ways to make a board a little smaller, the largest reduction first."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from cpsolve.core.grid import parts_of
from cpsolve.puzzles.rush.puzzle import Rush, drawn


def smaller(puzzle: Rush) -> Iterator[Rush]:
    side, (first, *others) = len(puzzle.rows), (car.cells for car in puzzle.cars)
    redrawn = partial(drawn, side, target=puzzle.target)
    for kept in [[], *parts_of(len(others))] if others else []:
        yield redrawn([first, *(others[car] for car in kept)], puzzle.walls)
    for wall in sorted(puzzle.walls):
        yield redrawn([first, *others], puzzle.walls - {wall})
    for x, y in product(range(side), repeat=2):
        with suppress(ValueError):
            rows = puzzle.rows[:y] + puzzle.rows[y + 1 :]
            yield Rush(tuple(row[:x] + row[x + 1 :] for row in rows), target=puzzle.target)
    cars = [first, *others]
    for index, cells in enumerate(cars):
        for shorter in (cells[1:], cells[:-1]) if len(cells) > 2 else ():
            yield redrawn([*cars[:index], shorter, *cars[index + 1 :]], puzzle.walls)
