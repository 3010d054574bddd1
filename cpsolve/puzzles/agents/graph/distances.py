"""Each agent's distance to its goal from every cell, which is all that guides the searches."""

from typing import NamedTuple

import numpy as np

from cpsolve.core.grid import Cell
from cpsolve.puzzles.agents.graph import sipp
from cpsolve.puzzles.agents.graph.motion import FAR, FOR_GOOD, NOWHERE, Ints, Motion, spread
from cpsolve.runtime.kernels import helper, kernel


class AgentArrays(NamedTuple):
    """All the agents' starts, goals and distances, in the form that kernels can read."""

    starts: memoryview
    goals: memoryview
    lengths: memoryview  # Each agent's distance from its start to its goal.
    releases: memoryview
    deadlines: memoryview
    tables: memoryview  # The agents' tables end to end, or room for one if they are not kept.
    moves_back: memoryview
    queue: memoryview


class Distances:
    """The agents' tables of distances. They are all kept if they fit in `most_bytes`.

    Otherwise a table is searched again whenever it is needed, and only as far as is asked for.
    """

    def __init__(self, motion: Motion, most_bytes: int) -> None:
        self.motion = motion
        self.are_kept = 4 * motion.size * len(motion.agents) <= most_bytes
        self.tables = np.empty((len(motion.agents) if self.are_kept else 1, motion.size), np.int32)
        self._queue = np.empty(2 * motion.size + 2, np.int32)
        self._moves: dict[int, int] = {}
        self._steps: dict[int, int] = {}

    def distance(self, agent: int) -> int:
        """The steps that the agent needs alone, with any waiting. It is FAR if there is no way."""
        if agent not in self._steps:
            steps = self.fewest_moves(agent)
            if steps < FAR and len(self.motion.closures):
                path = self.earliest_path(agent)
                steps = FAR if path is None else len(path) - 1
            elif 0 < steps < FAR:
                steps += self.motion.releases[agent]
            self._steps[agent] = steps
        return self._steps[agent]

    def fewest_moves(self, agent: int) -> int:
        if agent not in self._moves:
            self.to_goal(agent, 0)
        return self._moves[agent]

    def detour(self, agent: int, arrival: int) -> int:
        """The most needless moves that the agent has time for, if it arrives by this step."""
        return max(0, arrival - self.motion.releases[agent] - self.fewest_moves(agent))

    def earliest_path(self, agent: int) -> Ints | None:
        """A path that takes as many steps as the agent's distance."""
        return sipp.earliest_path(self.motion, agent, self.to_goal(agent))

    def total(self) -> int:
        """The sum of all the agents' distances."""
        return sum(map(self.distance, self.motion.agents))

    def longest_first(self) -> list[int]:
        """The agents, from the longest distance to the shortest."""
        return sorted(self.motion.agents, key=lambda agent: -self.distance(agent))

    def roomy_horizon(self) -> int:
        """A horizon that seldom gets in the way of a cheap plan for the sum of costs."""
        longest = max(map(self.distance, self.motion.agents))
        return longest + min(longest // 2, 150) + 20

    def arrays(self) -> AgentArrays:
        """What a kernel needs to route any agent. Another thread may use the result."""
        motion, lengths = self.motion, list(map(self.distance, self.motion.agents))
        return AgentArrays(
            starts=motion.starts.data,
            goals=motion.goals.data,
            lengths=np.array(lengths, np.int64).data,
            releases=np.array(motion.releases, np.int64).data,
            deadlines=np.array(motion.deadlines, np.int64).data,
            tables=(self.tables if self.are_kept else self.tables.copy()).ravel().data,
            moves_back=motion.moves_back.ravel().data,
            queue=self._queue.copy().data,
        )

    def to_goal(self, agent: int, detour: int = FOR_GOOD) -> Ints:
        """The moves from each cell to the agent's nearest goal. The next call may overwrite them.

        It is exact on every walk from the start that is at most `detour` longer than the shortest.
        """
        motion = self.motion
        table: Ints = self.tables[agent if self.are_kept else 0]
        if not (self.are_kept and agent in self._moves):
            start, reach = motion.starts[agent : agent + 1], FOR_GOOD if self.are_kept else detour
            self._search(table, motion.moves_back, motion.choices[agent], start, reach)
            self._moves[agent] = int(table[start[0]])
        return table

    def from_start(self, agent: int, detour: int = FOR_GOOD) -> Ints:
        """The distances from the agent's start, which are exact on the same walks."""
        motion, table = self.motion, np.empty(self.motion.size, np.int32)
        start = motion.starts[agent : agent + 1]
        self._search(table, motion.moves, start, motion.choices[agent], detour)
        return table

    def first_steps(self, agent: int, detour: int = FOR_GOOD) -> Ints:
        """Like `from_start`, but with the steps that the agent waits for its release."""
        steps = self.from_start(agent, detour).astype(np.int64)
        steps[steps > 0] += self.motion.releases[agent]
        return steps

    def by_cell(self, table: Ints) -> dict[Cell, int]:
        """A table's entries for the cells that it reaches, from the nearest on."""
        cells = np.argsort(table, kind="stable")[: np.count_nonzero(table < FAR)]
        return dict(zip(self.motion.cells(cells), table[cells].tolist(), strict=True))

    def from_nearest(self, cells: Ints, moves: Ints) -> Ints:
        """The number of these moves from the nearest of these cells to each other."""
        table = np.empty(self.motion.size, np.int32)
        self._search(table, moves, cells, cells, FOR_GOOD)
        return table

    def _search(self, table: Ints, moves: Ints, sources: Ints, targets: Ints, detour: int) -> None:
        motion = self.motion
        table.fill(FAR)
        flat, queue = moves.ravel().data, self._queue.data
        # To aim pays only at one target, and where the walks do not cover most of the map.
        if len(sources) + len(targets) > 2 or detour**2 >= motion.size:
            self._queue[: len(sources)] = sources
            motion.run(spread, flat, queue, len(sources), table.data)
        else:
            ends = int(sources[0]), int(targets[0]), detour
            motion.run(
                _spread_towards, flat, motion.xs.data, motion.ys.data, queue, table.data, *ends
            )


@helper
def table_of(agents: AgentArrays, agent: int) -> tuple[memoryview, int]:
    """An agent's table, which the next call may overwrite, and the nodes that it is worth."""
    cells = len(agents.moves_back) // 4
    if len(agents.tables) == cells * len(agents.goals):
        return agents.tables[agent * cells : (agent + 1) * cells], 0
    for cell in range(cells):
        agents.tables[cell] = FAR
    agents.queue[0] = agents.goals[agent]
    return agents.tables, spread(agents.moves_back, agents.queue, 1, agents.tables) // 4


@kernel
def _spread_towards(
    moves: memoryview,
    xs: memoryview,
    ys: memoryview,
    queue: memoryview,
    table: memoryview,
    source: int,
    target: int,
    detour: int,
) -> None:
    """Fill in the distances from the source, as far as walks to the target with this detour go.

    This is an A* search, led by the Manhattan distance to the target. A move adds 0 or 2 to a
    cell's estimate, so a queue with two ends keeps the cells in order.
    """
    x, y, head = xs[target], ys[target], len(table)
    queue[head], table[source], tail = source, 0, head + 1
    while head < tail:
        cell = queue[head]
        head += 1
        left, onward = abs(xs[cell] - x) + abs(ys[cell] - y), table[cell] + 1
        if table[cell] + left > table[target] + detour:
            return
        for direction in range(4):
            near = moves[4 * cell + direction]
            if near != NOWHERE and onward < table[near]:
                table[near] = onward
                if abs(xs[near] - x) + abs(ys[near] - y) < left:
                    head -= 1
                    queue[head] = near
                else:
                    queue[tail] = near
                    tail += 1
