"""A map's floor as arrays, for searches that NumPy can run."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpsolve.core.grid import DIRECTIONS, Cell
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.puzzle import Agents

Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# Searches from several sources share each NumPy call, until they would outgrow the cache.
BATCH_CELLS = 1 << 20
FEW_CELLS = 32


class Graph:
    """Floor cells are numbered in reading order.

    `moves[d, v]` is where direction d leads from cell v, or v itself if that is a wall.
    """

    def __init__(self, floor: Bools) -> None:
        self.ys, self.xs = np.nonzero(floor)
        self.size = len(self.xs)
        self.height, self.width = floor.shape
        own = np.arange(self.size)
        self._numbers = np.full((floor.shape[0] + 2, floor.shape[1] + 2), -1)
        self._numbers[self.ys + 1, self.xs + 1] = own
        moves = np.array([self._numbers[self.ys + 1 + y, self.xs + 1 + x] for x, y in DIRECTIONS])
        self.moves: Ints = np.where(moves < 0, own, moves)
        self._dtype = np.int16 if self.size < 1 << 13 else np.int32
        self.far = int(np.iinfo(self._dtype).max) // 2
        """The distance of a cell that cannot be reached."""

    @classmethod
    def of(cls, puzzle: Agents) -> "Graph":
        """The graph of a puzzle's floor, without the parts that hold no start or goal.

        A joint search is sized by the floor, and agents that are stuck are mostly in a small part.
        """
        text = np.frombuffer("".join(puzzle.rows).encode(), np.uint8)
        floor = text.reshape(puzzle.height, -1) == ord(".")
        graph = cls(floor)
        if graph.size <= FEW_CELLS:
            return graph
        sources = graph.numbers({*puzzle.starts, *puzzle.goals})
        unused = graph._spread(sources, tables=1)[0] == graph.far
        floor[graph.ys[unused], graph.xs[unused]] = False
        return cls(floor) if unused.any() else graph

    def numbers(self, cells: Iterable[Cell]) -> Ints:
        xs, ys = np.array(list(cells)).T
        numbers: Ints = self._numbers[ys + 1, xs + 1]
        return numbers

    def cells(self, numbers: Ints) -> list[Cell]:
        return list(zip(self.xs[numbers].tolist(), self.ys[numbers].tolist(), strict=True))

    @cached_property
    def neighbours(self) -> Ints:
        """`neighbours[v]` is v, then its free neighbours, padded with -1."""
        own = np.arange(self.size)
        others = -np.sort(-np.where(self.moves == own, -1, self.moves), axis=0)
        table = np.vstack([own, others])
        return np.ascontiguousarray(table[(table >= 0).any(axis=1)].T)

    @property
    def stride(self) -> int:
        """What a move to the next line adds to a spot."""
        return int(min(self.width, self.height)) + 1

    @cached_property
    def spots(self) -> Ints:
        """Each cell as a number to which a move adds 1 or `stride`, with a wall between lines.

        Lines run the short way, so that a range of spots can hug a path more closely.
        """
        along, across = (self.xs, self.ys) if self.width <= self.height else (self.ys, self.xs)
        return along + across * self.stride

    def distances(self, sources: Ints) -> Ints:
        """`distances(sources)[i, v]` is the length of the shortest walk from source i to v."""
        return self._spread(sources + np.arange(len(sources)) * self.size, len(sources))

    def _spread(self, frontier: Ints, tables: int) -> Ints:
        """Breadth-first distances for several tables at once, which lie end to end in one array."""
        table: Ints = np.full(tables * self.size, self.far, self._dtype)
        table[frontier] = depth = 0
        jumps = self.moves - np.arange(self.size)
        while len(frontier):
            checkpoint()
            depth += 1
            cells = frontier % self.size
            found = []
            for jump in jumps:  # One direction at a time never finds a cell twice.
                reached = frontier + jump[cells]
                found.append(reached[table[reached] == self.far])
                table[found[-1]] = depth
            frontier = np.concatenate(found)
        return table.reshape(tables, self.size)


class Distances:
    """The distances from each of many sources, as `distances[i][v]`.

    Each table is found when it is first asked for, and is kept while there is room.
    """

    def __init__(self, graph: Graph, sources: Ints, most_bytes: int) -> None:
        self.graph, self.sources = graph, sources
        self._batch = max(1, BATCH_CELLS // graph.size)
        self._room = max(1, most_bytes // (4 * self._batch * graph.size))
        self._tables: dict[int, Ints] = {}

    def __getitem__(self, index: int) -> Ints:
        first = index - index % self._batch
        if first not in self._tables:
            if len(self._tables) == self._room:
                self._tables.popitem()
            self._tables[first] = self.graph.distances(self.sources[first : first + self._batch])
        row: Ints = self._tables[first][index - first]
        return row
