"""The rules as the solvers read them: where an agent may move, and what a path claims.

A path *claims* places at each step, and a plan is legal when no place is claimed twice.

- Standing on a cell claims that cell.
- A move claims the way back along its edge, which forbids a swap. Under `no_following` it claims
  the cell that it leaves instead, which forbids following as well.
- After its arrival an agent goes on claiming its goal, for good or, if it leaves there, only for as
  long as any other cell that it leaves.

A site's rules are data here. A one-way aisle is a missing move. Closures, releases and deadlines
limit the steps at which one agent may be on a cell, whatever the others do. Headings and stops
make an agent's *state* more than its cell, as `states.py` says. A path is a state for each step.

The solvers read the rules from here. The checker, the BFS and the model files read the puzzle
itself, so that they remain independent of this file.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from functools import cache, cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cpsolve.core.grid import DIRECTIONS, HEADINGS, NEVER, Cell, Plan, Pose, heading_of
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.graph import MOST_PLAIN_POSITIONS
from cpsolve.puzzles.agents.graph.spreading import spread
from cpsolve.puzzles.agents.graph.states import (
    FAR,
    NOWHERE,
    WAIT,
    Bools,
    Graph,
    Ints,
    States,
    after,
    cell_of,
    served,
)
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.runtime.kernels import PLAIN_SECONDS, Runner, helper

FOR_GOOD = 1 << 40
PLACES = 5
"""Each cell has this many places to claim: the cell itself, and the way out in each direction."""
SURELY_COMPILED_POSITIONS = 150_000
"""From so many agents times cells on, plain Python would take longer than to import Numba."""
NODES_PER_EFFORT, PLAIN_NODES_PER_EFFORT = 10_000_000, 100_000
"""The router's nodes in one unit of effort, when it is compiled and when it is plain Python."""


class Motion:
    """One puzzle's map, agents and rules. Its floor cells are numbered in reading order.

    Floor that no agent can reach gets no number, since a joint search is sized by the floor.
    """

    def __init__(self, puzzle: Agents) -> None:
        self.puzzle, self.agents = puzzle, range(len(puzzle.names))
        self.run = Runner(_plain_seconds(puzzle))
        is_tiny = puzzle.positions(0) <= MOST_PLAIN_POSITIONS
        self.nodes_per_effort = PLAIN_NODES_PER_EFFORT if is_tiny else NODES_PER_EFFORT
        text = np.frombuffer("".join(puzzle.rows).encode(), np.uint8)
        floor = text.reshape(puzzle.height, -1) == ord(".")
        self._number(floor)
        ends = np.union1d(self.starts, self.numbers(set().union(*set(puzzle.allowed_goals))))
        ends = np.union1d(ends, self.numbers(stop.cell for own in puzzle.stops for stop in own))
        queue, table = np.resize(ends, self.size + 1), np.full(self.size, FAR, np.int32)
        if self.run(spread, self.moves.ravel().data, queue.data, len(ends), table.data) < self.size:
            floor[self.ys, self.xs] = table < FAR
            self._number(floor)
        self._bar_wrong_ways()
        self._list_closures()
        self._list_states()
        self.releases = puzzle.release or (0,) * len(self.agents)
        deadlines = puzzle.deadline or (None,) * len(self.agents)
        self.deadlines = [FAR - 1 if step is None else step for step in deadlines]
        numbered = {goals: self.numbers(sorted(goals)) for goals in set(puzzle.allowed_goals)}
        self.choices = [numbered[goals] for goals in puzzle.allowed_goals]
        """For each agent, the goals that it may take."""
        self._allowed = self.choices
        self.has_choice = puzzle.has_choice
        """Whether the agents have yet to be assigned their goals."""

        self.lingers = puzzle.no_following
        """Whether a cell stays claimed for one step after it has been left."""
        self.leaves = puzzle.leave_at_goal
        self.constraints_per_candidate = 4 + 3 * self.lingers + 9 * bool(puzzle.heading)
        """About how many the Boolean model has."""
        self.goal_held_for = int(self.lingers) if self.leaves else FOR_GOOD
        self.graph = Graph(
            moves=self.moves.ravel().data,
            moves_back=self.moves_back.ravel().data,
            cell_bits=self.states[0].cell_bits,
            lingers=self.lingers,
            leaves=self.leaves,
            goal_held_for=self.goal_held_for,
            first_closures=np.searchsorted(self.closures[:, 0], np.arange(self.size + 1)).data,
            closed_from=self.closures[:, 1].copy().data,
            closed_until=self.closures[:, 2].copy().data,
        )

    def _number(self, floor: Bools) -> None:
        """Number these cells, and find the moves between them."""
        self.ys, self.xs = (axis.astype(np.int32) for axis in np.nonzero(floor))
        self.size = len(self.xs)
        self._numbers = np.full((floor.shape[0] + 2, floor.shape[1] + 2), NOWHERE, np.int32)
        self._numbers[self.ys + 1, self.xs + 1] = np.arange(self.size)
        self.starts = self.numbers(self.puzzle.starts)
        around = [self._numbers[self.ys + 1 + dy, self.xs + 1 + dx] for dx, dy in DIRECTIONS]
        self.moves: Ints = np.stack(around, axis=1)
        """`moves[cell, direction]` is the cell that a move leads to, or NOWHERE."""
        self.moves_back: Ints = self.moves
        """`moves_back[cell, direction]` is the neighbour there, if a move leads from it to here."""

    def _bar_wrong_ways(self) -> None:
        """Take out each move that goes against a one-way move."""
        pairs = self.numbers(chain.from_iterable(self.puzzle.one_way)).reshape(-1, 2)
        if len(pairs := pairs[pairs[:, 0] != NOWHERE]):
            first, second = pairs.T
            direction = (self.moves[first] == second[:, None]).argmax(axis=1)
            self.moves_back = self.moves.copy()
            self.moves[second, direction ^ 1] = self.moves_back[first, direction] = NOWHERE

    def _list_closures(self) -> None:
        closed = self.puzzle.closed
        steps = np.array([closure[1:] for closure in closed], np.int32).reshape(-1, 2)
        rows = np.column_stack([self.numbers(closure.cell for closure in closed), steps])
        self.closures: Ints = np.unique(rows[rows[:, 0] != NOWHERE], axis=0)
        """A row for each closure, in order: its cell, its first step and its last step."""
        self.settles_from: Ints = np.zeros(self.size, np.int32)
        """For each cell, the first step at which a path may end there."""
        if not self.puzzle.leave_at_goal:
            np.maximum.at(self.settles_from, self.closures[:, 0], self.closures[:, 2] + 1)
        # A cell that nobody may ever enter is as good as a wall, so the distances go round it.
        cells, first, last = self.closures.T
        if len(walls := cells[(first <= 1) & (last == NEVER)]):
            self.moves_back = self.moves_back.copy()
            self.moves[np.isin(self.moves, walls)] = self.moves_back[walls] = NOWHERE

    def _list_states(self) -> None:
        puzzle, shared = self.puzzle, cache(States)
        self.states: list[States] = []
        """The layers of each agent."""
        for agent in self.agents:
            own = puzzle.stops[agent] if puzzle.stops else ()
            stops = tuple((int(self._numbers[y + 1, x + 1]), dwell) for (x, y), dwell in own)
            turns = bool(puzzle.heading and puzzle.heading[agent])
            goal_heading = puzzle.goal_heading[agent] if puzzle.goal_heading else None
            self.states.append(shared(self.size, turns, goal_heading, stops))
        self.most_slots = max(states.size for states in self.states)

    def start(self, agent: int) -> int:
        """The agent's state at step 0."""
        states, cell = self.states[agent], int(self.starts[agent])
        if states.is_plain:
            return cell
        layer = _direction(self.puzzle.heading[agent]) if states.turns else 0
        return served(self.graph, states.layers, layer << states.cell_bits | cell)

    def until_release(self, agent: int) -> Ints:
        """The agent's states from step 0 to its release, for as long as they change by service."""
        path, layers = [self.start(agent)], self.states[agent].layers
        while len(path) <= self.releases[agent]:
            if (state := after(self.graph, layers, path[-1], WAIT)) == path[-1]:
                break
            path.append(state)
        return np.array(path, np.int32)

    @property
    def goals(self) -> Ints:
        """Each agent's one goal."""
        assert not self.has_choice, "the goals must be assigned first"
        return self.sole_goals

    @cached_property
    def sole_goals(self) -> Ints:
        """Each agent's one goal, or NOWHERE for an agent that has several."""
        return np.array([own[0] if len(own) == 1 else NOWHERE for own in self.choices], np.int32)

    @cached_property
    def teams(self) -> list[list[int]]:
        """For each agent, those that it may exchange goals with, itself included.

        They have the same goals to choose from, and the same states.
        """
        teams, own = defaultdict[object, list[int]](list), []
        for agent, goals in enumerate(self.puzzle.allowed_goals):
            own.append(teams[goals, self.states[agent]] if len(goals) > 1 else [])
            own[-1].append(agent)
        return own

    def with_goals(self, goals: Ints) -> "Motion":
        """The same motion, in which each agent is assigned this one of its goals."""
        assigned = copy(self)
        assigned.choices, assigned.sole_goals = list(goals[:, None].copy()), goals.astype(np.int32)
        assigned.has_choice = False
        return assigned

    @cached_property
    def neighbours(self) -> Ints:
        """`neighbours[cell]` is the cell itself, then those that it leads to, then NOWHERE."""
        table = np.column_stack([np.arange(self.size), -np.sort(-self.moves)])
        return np.ascontiguousarray(table[:, (table != NOWHERE).any(axis=0)])

    def numbers(self, cells: Iterable[Cell]) -> Ints:
        checkpoint()
        xs, ys = np.fromiter(chain.from_iterable(cells), int).reshape(-1, 2).T
        numbers: Ints = self._numbers[ys + 1, xs + 1]
        return numbers

    def cells(self, numbers: Ints) -> list[Cell]:
        cells: list[Cell] = self._cells[numbers].tolist()
        return cells

    def plan(self, paths: Ints, agents: Iterable[int] | None = None) -> Plan:
        """The plan in which the agents, or only these, are in the states `paths[agent, step]`."""
        chosen = self.agents if agents is None else agents
        return tuple(zip(*(self._positions(agent, paths[agent]) for agent in chosen), strict=True))

    def _positions(self, agent: int, path: Ints) -> list[Cell]:
        """The cells of an agent's path, or its poses if it turns."""
        checkpoint()
        states = self.states[agent]
        if self.leaves and self.puzzle.has_choice:
            # An agent that crosses another of its goals leaves there.
            is_final = np.isin(path, states.final(self._allowed[agent]))
            is_gone = np.logical_or.accumulate(is_final)
            path = np.where(is_gone, path[is_final.argmax()], path)
        if not states.turns:
            return self.cells(states.cells_of(path))
        distinct, index = np.unique(path, return_inverse=True)
        headings = np.array(list(HEADINGS))[states.headings_of(distinct)].tolist()
        poses = list(map(Pose, self.cells(states.cells_of(distinct)), headings))
        return [poses[each] for each in index.tolist()]

    def paths(self, plan: Plan) -> Ints:
        """A legal plan as `paths[agent, step]`. Turns after an agent's arrival are left out."""
        paths = np.stack([self.numbers(now) for now in plan], axis=1)
        for agent, states in enumerate(self.states):
            if not states.is_plain:
                path, layer = paths[agent], 0
                for step, cell in enumerate(path.tolist()):
                    if states.turns:
                        layer += _direction(heading_of(plan[step][agent])) - layer % 4
                    path[step] = served(self.graph, states.layers, layer << states.cell_bits | cell)
                    layer = int(path[step]) >> states.cell_bits
                is_away = ~np.isin(path, states.final(states.cells_of(path[-1:])))
                arrival = np.flatnonzero(is_away).max(initial=-1) + 1
                path[arrival:] = path[min(arrival, len(path) - 1)]
        return paths

    @cached_property
    def _cells(self) -> NDArray[Any]:
        """Each cell as a tuple. A large plan shares these, which saves most of its memory."""
        return np.fromiter(zip(self.xs.tolist(), self.ys.tolist(), strict=True), object, self.size)


def _direction(heading: str | None) -> int:
    return list(HEADINGS).index(str(heading))


def _plain_seconds(puzzle: Agents) -> float:
    """For how long a puzzle's kernels run as plain Python before they are compiled."""
    positions = puzzle.positions(0)
    if positions <= MOST_PLAIN_POSITIONS:
        return math.inf
    return PLAIN_SECONDS if positions <= SURELY_COMPILED_POSITIONS else 0


@helper
def is_closed(graph: Graph, cell: int, step: int) -> bool:
    if len(graph.closed_from):
        closure = graph.first_closures[cell]
        while closure < graph.first_closures[cell + 1]:
            if graph.closed_from[closure] <= step <= graph.closed_until[closure]:
                return True
            closure += 1
    return False


@helper
def crossing(graph: Graph, cell: int, direction: int) -> int:
    """The place that must be free for a move from this cell, besides the cell that it enters."""
    return PLACES * cell if graph.lingers else PLACES * cell + 1 + direction


@helper
def claims(graph: Graph, paths: memoryview, at: int, past_arrival: int) -> tuple[int, int, int]:
    """The places of the step that ends at `paths[at]`, each of which may be NOWHERE.

    They are the cell that the agent claims, the place that its move claims, and the place that its
    move needs free. `past_arrival` is how long before this step the agent arrived.
    """
    before, now = cell_of(graph, paths[at - 1]), cell_of(graph, paths[at])
    if past_arrival > graph.goal_held_for:
        return NOWHERE, NOWHERE, NOWHERE
    if before == now:
        return PLACES * now, NOWHERE, NOWHERE
    direction = 0
    while graph.moves[4 * before + direction] != now:
        direction += 1
    needed = crossing(graph, before, direction)
    # Opposite directions differ in their last bit.
    return PLACES * now, needed if graph.lingers else crossing(graph, now, direction ^ 1), needed
