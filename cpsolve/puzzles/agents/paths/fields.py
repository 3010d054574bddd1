"""Each agent's distances to its goal, on maps too large to hold or to search in full for each.

A *field* reaches only a little farther from the goal than the agent's start, and keeps two bits
for each spot: 0 for a wall or out of reach, or else 1 + the distance modulo 3. That is enough for
a search that knows its own distance, since a neighbour's differs by one.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.paths.graph import Ints

MARGIN = 32  # How far a field reaches past the start, unless more is asked for.
BATCH_SPOTS = 1 << 24  # Agents share each NumPy call, as long as their fields stay in the cache.
UNSEEN = 4

CHANGE = [[(there - here + 1) % 3 - 1 for there in range(4)] for here in range(4)]
"""`CHANGE[field[here]][field[there]]` is what a step adds to the distance."""


class DistanceFields:
    """The fields of all the agents, found on demand and kept while there is room.

    Spots are numbered line by line, `stride` to a line, with a wall at the end of each.
    """

    def __init__(
        self, spots: Ints, stride: int, starts: Sequence[int], goals: Sequence[int], most_bytes: int
    ) -> None:
        self._starts, self._goals = np.array(starts), np.array(goals)
        self._moves = (-stride, -1, 1, stride)
        # One more line of wall serves both above the map and below it.
        self._blank = np.zeros(spots.max() + 1 + stride, np.uint8)
        self._blank[spots] = UNSEEN
        self._batch = max(1, min(BATCH_SPOTS, most_bytes // 2) // len(self._blank))
        self._room = most_bytes * 4 // len(self._blank)
        self._distances: dict[int, int | None] = {}
        self._kept: dict[int, tuple[int, NDArray[np.uint8]]] = {}

    def distance(self, agent: int) -> int | None:
        """The distance from the start, or None if there is no way. Ask for the agents in order."""
        if agent not in self._distances:
            self._search(range(len(self._starts))[agent : agent + self._batch], MARGIN)
        return self._distances[agent]

    def field(self, agent: int, margin: int) -> memoryview:
        """The agent's field, which reaches at least `margin` steps farther than its start."""
        if agent not in self._kept or self._kept[agent][0] < margin:
            self._search(range(agent, agent + 1), max(MARGIN, 2 * margin))
        low, high = np.unpackbits(self._kept[agent][1], axis=1)
        return memoryview(low + high + high)

    def _search(self, agents: range, margin: int) -> None:
        """Find the fields and distances of several agents in one breadth-first search."""
        size = len(self._blank)
        table, offsets = np.tile(self._blank, len(agents)), size * np.arange(len(agents))
        starts, frontier = self._starts[agents] + offsets, self._goals[agents] + offsets
        table[frontier], depth = 1, 0
        away = np.zeros(len(agents), int)  # For how many steps each start has stayed unseen.
        while len(frontier):
            checkpoint()
            away += table[starts] == UNSEEN
            if (done := away + margin == depth).any():
                frontier = frontier[~done[frontier // size]]
            depth += 1
            found = []
            for move in self._moves:  # One direction at a time never finds a spot twice.
                reached = frontier + move
                found.append(reached.compress(table.take(reached) == UNSEEN))
                table[found[-1]] = 1 + depth % 3
            frontier = np.concatenate(found)

        for agent, start, distance, field in zip(
            agents, starts, away.tolist(), table.reshape(-1, size), strict=True
        ):
            self._distances[agent] = None if table[start] == UNSEEN else distance
            if self._kept and len(self._kept) >= self._room and agent not in self._kept:
                self._kept.popitem()
            self._kept[agent] = margin, np.packbits([field & 1, field & 2], axis=1)
