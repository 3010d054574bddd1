"""Searches over the relative positions of two or more pieces."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

from cpsolve.core.grid import DIRECTIONS, Cell, neighbours, spread
from cpsolve.core.limits import checkpoint
from cpsolve.models import Pair
from cpsolve.puzzles.blocks.puzzle import Blocks

Offsets = tuple[Cell, ...]  # The offset of each pair in a subset.


class PairDistances:
    """The distances of two pieces alone on the plane, by their offset.

    Without `shapes` they slide through each other.
    """

    def __init__(self, puzzle: Blocks, pair: Pair, shapes: bool) -> None:
        self.puzzle, self.pair, self.shapes = puzzle, pair, shapes
        self.box = box = puzzle.box_offsets(*pair)
        self._inside: dict[Cell, int] = {}
        if shapes:
            xs, ys = box.span(0), box.span(1)
            rim = [(x, y) for x in xs for y in (box.min_y - 1, box.max_y + 1)]
            rim += [(x, y) for y in ys for x in (box.min_x - 1, box.max_x + 1)]
            self._inside = spread(rim, lambda offset, _: filter(box.holds, self._around(offset)))

    def _around(self, offset: Cell) -> list[Cell]:
        around = neighbours(offset)
        return [o for o in around if not (self.shapes and self.puzzle.overlap(*self.pair, o))]

    def remaining(self, offset: Cell) -> int | None:
        """The fewest slides that part the boxes; None if that cannot be done from here."""
        (x, y), (min_x, min_y, max_x, max_y) = offset, self.box
        if not (min_x <= x <= max_x and min_y <= y <= max_y):
            return 0
        if self.shapes:
            return self._inside.get(offset)
        return 1 + min(x - min_x, max_x - x, y - min_y, max_y - y)

    def windows(self, horizon: int) -> dict[Cell, tuple[int, int]]:
        """The first and last step at which some plan of the pair has each offset."""

        def in_time(offset: Cell, t: int) -> bool:
            remaining = self.remaining(offset)
            return remaining is not None and t + remaining <= horizon

        def onward(offset: Cell, t: int) -> list[Cell]:
            return [near for near in self._around(offset) if in_time(near, t + 1)]

        first = spread([(0, 0)] if in_time((0, 0), 0) else [], onward)
        return {offset: (t, horizon - (self.remaining(offset) or 0)) for offset, t in first.items()}


def fewest_steps(remaining: list[int], pieces: int) -> int:
    """A lower bound on the steps, given the slides that each pair needs.

    A step helps each pair by at most one slide, and it helps only the pairs that hold its piece.
    """
    return max(*remaining, -(-sum(remaining) // (pieces - 1))) if remaining else 0


class PieceSubset:
    """Three or more pieces alone on the plane, searched by A* with their pairs' distances.

    If no smaller subset is locked, the search ends although the plane does not: pieces that
    could wander without bound would split into two distant parts, each of them solvable.
    """

    def __init__(self, members: tuple[int, ...], distances: Mapping[Pair, PairDistances]) -> None:
        self.pieces = len(members)
        self.pairs: list[Pair] = list(combinations(members, 2))
        self._remaining = [distances[pair].remaining for pair in self.pairs]
        self._slides = [
            [
                (sign * dx, sign * dy)
                for a, b in self.pairs
                for sign in [{a: -1, b: 1}.get(piece, 0)]
            ]
            for piece in members
            for dx, dy in DIRECTIONS
        ]
        start: Offsets = ((0, 0),) * len(self.pairs)
        self.closed: dict[Offsets, int] = {}
        self.goals: list[Offsets] = []
        self.states_to_goal = 0
        self.level = self._estimate(start) or 0
        """Every state whose distance plus estimate is below this has been closed."""
        self._open = defaultdict(list, {self.level: [(start, 0)]})
        self._best = {start: 0}

    @property
    def locked(self) -> bool:
        """Whether the search has run out of states without finding a goal."""
        return not self._open and not self.goals

    def search(self, state_budget: int, horizon: int | None = None) -> None:
        """Go on to the first goal, or through all states within a horizon, as the budget lets."""
        while self._open and len(self._best) < state_budget:
            checkpoint()
            if not self._open[self.level]:
                del self._open[self.level]
                self.level = min(self._open, default=self.level + 1)
            elif self.goals if horizon is None else self.level > horizon:
                return
            else:
                self._close(*self._open[self.level].pop())

    def windows(self, horizon: int) -> Iterator[tuple[Offsets, int, int]]:
        """Each closed state on some plan, with the first and last step at which it can be."""
        closed = self.closed

        def onward(state: Offsets, remaining: int) -> list[Offsets]:
            return [s for s in self._around(state) if closed.get(s, horizon) + remaining < horizon]

        goals = [goal for goal in self.goals if closed[goal] <= horizon]
        for state, remaining in spread(goals, onward).items():
            yield state, closed[state], horizon - remaining

    def _close(self, state: Offsets, distance: int) -> None:
        """Record a state's distance, and put its successors on the open list."""
        if state in self.closed:
            return
        self.closed[state] = distance
        if distance == self.level:
            self.goals.append(state)
            self.states_to_goal = self.states_to_goal or len(self._best)
        for near in self._around(state):
            if self._best.get(near, distance + 2) > distance + 1:
                estimate = self._estimate(near)
                if estimate is not None:
                    self._best[near] = distance + 1
                    self._open[distance + 1 + estimate].append((near, distance + 1))

    def _around(self, state: Offsets) -> list[Offsets]:
        return [
            tuple([(x + dx, y + dy) for (x, y), (dx, dy) in zip(state, slide, strict=True)])
            for slide in self._slides
        ]

    def _estimate(self, state: Offsets) -> int | None:
        """A lower bound on the steps that remain, or None if two pieces overlap."""
        slides = []
        for remaining, offset in zip(self._remaining, state, strict=True):
            if (needed := remaining(offset)) is None:
                return None
            slides.append(needed)
        return fewest_steps(slides, self.pieces)
