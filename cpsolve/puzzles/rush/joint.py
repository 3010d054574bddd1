"""Searches that tell whether a board can be solved at all, and do not look for short plans.

A set of cells is an integer with a bit for each.
"""

from collections.abc import Generator, Iterator, Sequence
from heapq import heappop, heappush
from itertools import pairwise

from cpsolve.core.grid import Cell
from cpsolve.puzzles.rush.puzzle import Rush

Places = tuple[int, ...]  # Where in its lane each car of a subset is.
Cars = list[int]  # The target car, and then some others.


class CarStates:
    """The slides of a subset of cars, with the other cars taken away."""

    def __init__(self, puzzle: Rush, subset: Sequence[int]) -> None:
        cars = [puzzle.cars[car] for car in subset]
        self.walls = bits(puzzle, [*puzzle.walls])
        self.covers = [
            [bits(puzzle, lane[p : p + length]) for p in range(len(lane) - length + 1)]
            for lane, _, length in cars
        ]
        self.start: Places = tuple(car.place for car in cars)
        self.exit = len(self.covers[0]) - 1
        self._ahead = [bits(puzzle, cars[0].lane[p:]) for p in range(self.exit + 1)]

    def taken(self, state: Places) -> int:
        """The cells that the cars cover in this state."""
        return sum([covers[place] for covers, place in zip(self.covers, state, strict=True)])

    def successors(self, state: Places) -> Iterator[Places]:
        taken = self.taken(state) | self.walls
        for car, (covers, place) in enumerate(zip(self.covers, state, strict=True)):
            others = taken ^ covers[place]
            for places in (range(place + 1, len(covers)), range(place - 1, -1, -1)):
                for onward in places:
                    if covers[onward] & others:
                        break
                    yield (*state[:car], onward, *state[car + 1 :])

    def search(self) -> Generator[None, None, list[Places] | None]:
        """Search for any plan, and return it or None. It pauses at each new state.

        The states in which the first car's road is clearest are tried first.
        """
        parent: dict[Places, Places] = {self.start: self.start}
        queue = [(0, 0, self.start)]
        while queue:
            _, depth, state = heappop(queue)
            if state[0] == self.exit:
                path = [state]
                while path[-1] != self.start:
                    path.append(parent[path[-1]])
                return path[::-1]
            for onward in self.successors(state):
                if onward not in parent:
                    yield
                    parent[onward] = state
                    in_the_way = (self.taken(onward) & self._ahead[onward[0]]).bit_count()
                    heappush(queue, (in_the_way - onward[0], depth + 1, onward))
        return None

    def swept(self, path: list[Places]) -> int:
        """The cells that any car passes over along this plan."""
        cells = 0
        for before, after in pairwise(path):
            for covers, old, new in zip(self.covers, before, after, strict=True):
                for place in range(min(old, new), max(old, new) + 1):
                    cells |= covers[place]
        return cells


def bits(puzzle: Rush, cells: Sequence[Cell]) -> int:
    return sum(1 << y * len(puzzle.rows) + x for x, y in cells)


def find_stuck(puzzle: Rush, subset: Cars, most: int) -> Generator[None, None, Cars | None]:
    """Add cars that stand in the way of the subset's plan, until it has no plan.

    None means that nothing more is in the way, or that it would take more than `most` cars.
    """
    covering = [bits(puzzle, car.cells) for car in puzzle.cars]
    while len(subset) <= most:
        space = CarStates(puzzle, subset)
        if (path := (yield from space.search())) is None:
            return subset
        swept = space.swept(path)
        met = [car for car, cells in enumerate(covering) if cells & swept and car not in subset]
        if not met:
            break
        subset = [*subset, met[0]]
    return None
