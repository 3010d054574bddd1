"""Each agent's distance to its goal from every state, which is all that guides the searches."""

from collections import Counter
from copy import copy
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from cpsolve.core.grid import Cell
from cpsolve.puzzles.agents.graph import sipp
from cpsolve.puzzles.agents.graph.motion import FOR_GOOD, Motion
from cpsolve.puzzles.agents.graph.spreading import spread, spread_from, spread_to
from cpsolve.puzzles.agents.graph.states import FAR, NOWHERE, Graph, Ints, slot_of
from cpsolve.runtime.kernels import helper, kernel


class AgentArrays(NamedTuple):
    """All the agents' starts, goals and distances, in the form that kernels can read."""

    starts: memoryview  # These are states.
    goals: memoryview  # These are cells. An agent that has several has NOWHERE, and a kept table.
    lengths: memoryview  # Each agent's distance from its start to its goal.
    releases: memoryview
    deadlines: memoryview
    layers: memoryview  # The agents' layers end to end.
    first_layers: memoryview  # Where each agent's begin, and then where the last one's end.
    tables: memoryview  # The agents' tables end to end, or room for one if they are not kept.
    first_slots: memoryview  # Where each agent's begins if they are, and then their total size.
    queue: memoryview


class Distances:
    """The agents' tables of distances, by slot. They are all kept if they fit in `most_bytes`.

    Otherwise a table is searched again whenever it is needed, and only as far as is asked for.
    """

    def __init__(self, motion: Motion, most_bytes: int) -> None:
        self.motion = motion
        self._first_slots = [0, *accumulate(states.size for states in motion.states)]
        self.are_kept = 4 * self._first_slots[-1] <= most_bytes
        slots = self._first_slots[-1] if self.are_kept else motion.most_slots
        self.tables, self._queue = (
            np.empty(slots, np.int32),
            np.empty(2 * motion.most_slots + 2, np.int32),
        )
        self._moves: dict[int, int] = {}
        self._steps: dict[int, int] = {}

    def distance(self, agent: int) -> int:
        """The steps that the agent needs alone, with any waiting. It is FAR if there is no way."""
        if agent not in self._steps:
            motion, steps = self.motion, self.fewest_moves(agent)
            if steps < FAR and (len(motion.closures) or len(motion.until_release(agent)) > 1):
                path = self.earliest_path(agent)
                steps = FAR if path is None else len(path) - 1
            elif 0 < steps < FAR:
                steps += motion.releases[agent]
            self._steps[agent] = steps
        return self._steps[agent]

    def fewest_moves(self, agent: int) -> int:
        """The agent's distance if it never had to wait. Turns and steps of service count too."""
        if agent not in self._moves:
            self.to_goal(agent, -1)  # With no walk to cover, the search ends at the start.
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

    def exchanged(self, one: int, other: int) -> "Distances":
        """The distances once two agents of a team have exchanged their goals. Tables are shared."""
        new, order = copy(self), list(self.motion.agents)
        order[one], order[other] = other, one
        new.motion = self.motion.with_goals(self.motion.goals[order])
        new._first_slots = [self._first_slots[agent] for agent in (*order, -1)]
        new._moves, new._steps = dict(self._moves), dict(self._steps)
        for agent in (one, other):
            start = slot_of(
                new.motion.graph, new.motion.states[agent].layers, new.motion.start(agent)
            )
            new._moves[agent] = int(self.to_goal(order[agent])[start])
            new._steps.pop(agent, None)
        return new

    def roomy_horizon(self) -> int:
        """A horizon that seldom gets in the way of a cheap plan for the sum of costs."""
        longest, queues = max(map(self.distance, self.motion.agents)), Counter[Cell]()
        for cell, dwell in chain.from_iterable(self.motion.puzzle.stops):
            queues[cell] += dwell + 2
        return longest + min(longest // 2, 150) + 20 + max(queues.values(), default=0)

    def arrays(self) -> AgentArrays:
        """What a kernel needs to route any agent. Another thread may use the result."""
        motion, lengths = self.motion, list(map(self.distance, self.motion.agents))
        layers = [np.asarray(states.layers) for states in motion.states]
        return AgentArrays(
            starts=np.array(list(map(motion.start, motion.agents)), np.int64).data,
            goals=motion.sole_goals.astype(np.int64).data,
            lengths=np.array(lengths, np.int64).data,
            releases=np.array(motion.releases, np.int64).data,
            deadlines=np.array(motion.deadlines, np.int64).data,
            layers=np.concatenate(layers).data,
            first_layers=np.array([0, *accumulate(map(len, layers))], np.int64).data,
            tables=(self.tables if self.are_kept else self.tables.copy()).data,
            first_slots=np.array(self._first_slots, np.int64).data,
            queue=self._queue.copy().data,
        )

    def to_goal(self, agent: int, detour: int = FOR_GOOD) -> Ints:
        """The steps from each slot to the agent's nearest goal. The next call may overwrite them.

        It is exact on every walk from the start that is at most `detour` longer than the shortest.
        """
        motion, first = self.motion, self._first_slots[agent] if self.are_kept else 0
        states, goals = motion.states[agent], motion.choices[agent]
        table: Ints = self.tables[first : first + states.size]
        if not (self.are_kept and agent in self._moves):
            start = np.array([motion.start(agent)])
            slot, reach = int(states.slots(start)[0]), FOR_GOOD if self.are_kept else detour
            if states.is_plain:
                self._search(table, motion.moves_back, goals, start, reach)
            else:
                table.fill(FAR)
                search = motion.graph, states.layers, self._queue.data, table.data
                motion.run(spread_to, search, goals.data, slot, reach)
            self._moves[agent] = int(table[slot])
        return table

    def from_start(self, agent: int, detour: int = FOR_GOOD) -> Ints:
        """The steps to each slot after the agent's release, which are exact on the same walks."""
        motion, states = self.motion, self.motion.states[agent]
        table, start = np.full(states.size, FAR, np.int32), motion.until_release(agent)[-1:]
        if states.is_plain:
            self._search(table, motion.moves, start, motion.choices[agent], detour)
        else:
            ends = self._queue.data, int(start[0]), table.data
            motion.run(spread_from, motion.graph, states.layers, *ends)
        return table

    def first_steps(self, agent: int, detour: int = FOR_GOOD) -> Ints:
        """Like `from_start`, but with the steps that the agent waits for its release."""
        steps = self.from_start(agent, detour) + self.motion.releases[agent]
        waiting = self.motion.states[agent].slots(self.motion.until_release(agent))
        steps[waiting] = range(len(waiting))
        return steps

    def left_by_cell(self, agent: int) -> dict[Cell, int]:
        """The least distance to the agent's goal of any state on each cell, from the nearest on."""
        table, states = self.to_goal(agent), self.motion.states[agent]
        slots = np.argsort(table, kind="stable")[: np.count_nonzero(table < FAR)]
        cells = states.cells_of(states.by_slot()[slots])
        nearest = np.sort(np.unique(cells, return_index=True)[1])
        steps = table[slots[nearest]].tolist()
        return dict(zip(self.motion.cells(cells[nearest]), steps, strict=True))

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
def layers_of(agents: AgentArrays, agent: int) -> memoryview:
    return agents.layers[agents.first_layers[agent] : agents.first_layers[agent + 1]]


@helper
def table_of(graph: Graph, agents: AgentArrays, agent: int) -> tuple[memoryview, int]:
    """An agent's table, which the next call may overwrite, and the nodes that it is worth."""
    if len(agents.tables) == agents.first_slots[len(agents.goals)]:
        return agents.tables[agents.first_slots[agent] :], 0
    for slot in range(len(agents.tables)):
        agents.tables[slot] = FAR
    layers = layers_of(agents, agent)
    if len(layers):
        search = graph, layers, agents.queue, agents.tables
        return agents.tables, spread_to(search, agents.goals[agent : agent + 1], 0, FAR)
    agents.queue[0] = agents.goals[agent]
    return agents.tables, spread(graph.moves_back, agents.queue, 1, agents.tables) // 4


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
