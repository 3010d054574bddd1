"""The numbering that paths and prices use.

A *spot* is a cell as one number, line by line with a wall between lines, so that a move is an
addition. A *key* is (step * 5 + way) * spot_count + spot: way 0 is standing on the spot at that
step, and ways 1 to 4 are arriving on it from each neighbour.
"""

import numpy as np

from cpsolve.core.grid import Cell
from cpsolve.puzzles.agents.bounds.pruning import AgentPruning
from cpsolve.puzzles.agents.paths.graph import Ints


class Layout:
    """The spots of one puzzle's map, with its starts and goals as spots."""

    def __init__(self, pruning: AgentPruning) -> None:
        self.pruning = pruning
        puzzle, graph = pruning.puzzle, pruning.graph
        self.stride = graph.stride
        self.spot_count = self.stride * max(puzzle.width, puzzle.height)
        self.spots = graph.spots
        """The spot of each of the graph's cells."""
        self._numbers = np.zeros(self.spot_count, int)
        self._numbers[self.spots] = np.arange(graph.size)
        self.starts: list[int] = self.spots[pruning.starts].tolist()
        self.goals: list[int] = self.spots[pruning.goals].tolist()
        self.sides = (-self.stride, -1, 1, self.stride)
        """Way k arrives on a spot from spot + sides[k - 1]."""

    def cells(self, spots: Ints) -> list[Cell]:
        return self.pruning.graph.cells(self._numbers[spots])

    def keys(self, steps: Ints, origins: Ints, targets: Ints) -> Ints:
        """The keys of moving from origins to targets or, where those are equal, of standing."""
        change = origins - targets
        ways = np.where(change == 0, 0, 1 + np.searchsorted(self.sides, change))
        keys: Ints = (steps * 5 + ways) * self.spot_count + targets
        return keys
