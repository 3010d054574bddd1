"""The states of one agent, and the steps between them. The searches go through these, not cells.

A *state* is a cell in a *layer*. The layer says all else that matters for what the agent may do
next: its heading if it turns, and its *stage*, which counts the steps of service that it has done.
An agent that neither turns nor has stops needs only one layer, so its states are just the cells.

    stops: [A, {cell: B, dwell: 2}]

    stage     0           1           2        3        4
    meaning   bound for A bound for B on B     on B     bound for its goal
                                      1 step   2 steps

To stand on the next stop's cell leads to the next stage, and to leave it too soon leads back. A
later stage is never worse than an earlier one, so an agent loses nothing by serving at once.

A state is the number `layer << cell_bits | cell`, and its steps are computed, since tables of them
would not fit on a large map. Tables of distances are indexed by *slots*, which number the states
without gaps: a layer in the middle of a service has only one cell.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpsolve.core.errors import LimitError
from cpsolve.core.grid import HEADINGS, NEVER
from cpsolve.runtime.kernels import helper

Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

NOWHERE = -1
FAR = NEVER + 1
"""The distance of a state that cannot be reached, or that was not searched."""
WAIT = 4
"""An *action* is this, or one of the four directions. An agent that turns moves only in the
direction that it faces, and turns to face either of those beside it."""
ANY = -1
"""The heading of an agent that does not turn."""

# The table of an agent's layers has a row for each, with these columns.
COLUMNS = 6
HEADING = 0  # A direction, or ANY.
STOP = 1  # The cell of the next stop, or NOWHERE.
ON_STOP = 2  # The layer after a step that ends on that cell.
OFF_STOP = 3  # The layer after a step that ends elsewhere.
OFFSET = 4  # A state's slot is this plus its cell.
IS_FINAL = 5  # Whether the agent may end in this layer.


class Graph(NamedTuple):
    """A motion in the form that kernels can read."""

    moves: memoryview  # `moves[4 * cell + direction]` is the next cell, or NOWHERE.
    moves_back: memoryview  # The neighbour in that direction, if a move leads from it to the cell.
    cell_bits: int
    lingers: bool
    leaves: bool
    goal_held_for: int  # For how many steps after its arrival an agent claims its goal.
    first_closures: memoryview  # The number of each cell's first closure, and then their count.
    closed_from: memoryview  # The first step of each closure, in the order of the cells.
    closed_until: memoryview  # The last step of each.


class States:
    """The layers of one agent, or of all those that have the same stops and goal heading."""

    def __init__(
        self, cells: int, turns: bool, goal_heading: str | None, stops: Sequence[tuple[int, int]]
    ) -> None:
        """Each of the stops is a cell's number and a dwell."""
        self.cell_bits, self.turns = cells.bit_length(), turns
        self.is_plain = not (turns or stops)
        headings = np.arange(4) if turns else np.array([ANY])
        stop, on_stop, off_stop = np.repeat(_stages(stops), len(headings), axis=0).T
        if len(stop) << self.cell_bits >= 1 << 31:
            raise LimitError("an agent's stops take too many steps to search on so large a map")
        layers = np.arange(len(stop))
        within = layers % len(headings)
        on_stop, off_stop = len(headings) * on_stop + within, len(headings) * off_stop + within
        self._sizes = np.where(off_stop == layers, cells, 1)
        offset = self._sizes.cumsum() - self._sizes - np.where(off_stop == layers, 0, stop)
        is_final = stop == NOWHERE
        if goal_heading:
            is_final &= within == list(HEADINGS).index(goal_heading)
        columns = headings[within], stop, on_stop, off_stop, offset, is_final
        self.table: Ints = np.column_stack(columns).astype(np.int32)
        self.layers = self.table.ravel()[: 0 if self.is_plain else None].data
        """The table as kernels read it. It is empty if the states are just the cells."""
        self.size = int(self._sizes.sum())
        """The number of slots."""

    def slots(self, states: Ints) -> Ints:
        slots: Ints = self.table[states >> self.cell_bits, OFFSET] + self.cells_of(states)
        return slots

    def cells_of(self, states: Ints) -> Ints:
        return states & (1 << self.cell_bits) - 1

    def headings_of(self, states: Ints) -> Ints:
        headings: Ints = self.table[states >> self.cell_bits, HEADING]
        return headings

    def by_slot(self) -> Ints:
        """The state in each slot."""
        if self.is_plain:
            return np.arange(self.size)
        layers = np.repeat(np.arange(len(self.table)), self._sizes)
        states: Ints = layers << self.cell_bits | np.arange(self.size) - self.table[layers, OFFSET]
        return states

    def served(self) -> Ints:
        """The states in which each stop has just been served, with a row for each stop."""
        layers = np.flatnonzero(self.table[:, OFF_STOP] == np.arange(len(self.table)))
        headings = 4 if self.turns else 1
        last = self.table[layers[headings:] - headings]  # The last stage of each stop's service.
        states: Ints = last[:, ON_STOP] << self.cell_bits | last[:, STOP]
        return states.reshape(-1, headings)

    def final(self, goals: Ints) -> Ints:
        """The states in which the agent may end, with a row for each of these goals."""
        states: Ints = goals[:, None] | np.flatnonzero(self.table[:, IS_FINAL]) << self.cell_bits
        return states


def _stages(stops: Sequence[tuple[int, int]]) -> Ints:
    """A row for each stage: the next stop's cell, and the stages after a step on it and off it."""
    rows: list[list[int]] = []
    for cell, dwell in (*stops, (NOWHERE, 0)):
        first = len(rows)
        rows += [[cell, stage + 1, first] for stage in range(first, first + dwell + 1)]
    rows[-1][1] -= 1
    for stage in reversed(range(len(rows) - 1)):
        cell, following, off_stop = rows[stage + 1]
        # The step that ends one stop also begins the next, if that has the same cell.
        if off_stop == stage + 1 and cell == rows[stage][0]:
            rows[stage][1] = following
    return np.array(rows)


@helper
def cell_of(graph: Graph, state: int) -> int:
    return state & (1 << graph.cell_bits) - 1


@helper
def slot_of(graph: Graph, layers: memoryview, state: int) -> int:
    """The index of a state in an agent's tables. That of NOWHERE is NOWHERE."""
    if not len(layers) or state == NOWHERE:
        return state
    return layers[COLUMNS * (state >> graph.cell_bits) + OFFSET] + cell_of(graph, state)


@helper
def after(graph: Graph, layers: memoryview, state: int, action: int) -> int:
    """The state after a step with this action, or NOWHERE if the agent cannot take it."""
    if not len(layers):
        return state if action == WAIT else graph.moves[4 * state + action]
    heading, cell = layers[COLUMNS * (state >> graph.cell_bits) + HEADING], cell_of(graph, state)
    if action == WAIT:
        moved = state
    elif heading in (ANY, action):
        near = graph.moves[4 * cell + action]
        moved = NOWHERE if near == NOWHERE else state - cell + near
    else:  # Opposite directions differ in their last bit.
        moved = NOWHERE if action == heading ^ 1 else state + (action - heading << graph.cell_bits)
    return NOWHERE if moved == NOWHERE else served(graph, layers, moved)


@helper
def served(graph: Graph, layers: memoryview, state: int) -> int:
    """The state once a step on its cell has been counted towards the next stop."""
    row, cell = COLUMNS * (state >> graph.cell_bits), cell_of(graph, state)
    layer = layers[row + (ON_STOP if cell == layers[row + STOP] else OFF_STOP)]
    return layer << graph.cell_bits | cell


@helper
def before(graph: Graph, layers: memoryview, state: int, action: int) -> int:
    """The state of the same stage from which this action leads here, or NOWHERE.

    For an agent that turns, a direction beside its heading stands for a turn from that direction.
    """
    if action == WAIT:
        return state
    layer, cell = state >> graph.cell_bits, cell_of(graph, state)
    heading = layers[COLUMNS * layer + HEADING] if len(layers) else ANY
    if heading not in (ANY, action):
        return NOWHERE if action == heading ^ 1 else state + (action - heading << graph.cell_bits)
    near = graph.moves_back[4 * cell + (action ^ 1)]
    is_serving = len(layers) and layers[COLUMNS * layer + OFF_STOP] != layer
    return NOWHERE if near == NOWHERE or is_serving else state - cell + near


@helper
def stage_before(graph: Graph, layers: memoryview, state: int, target: int) -> int:
    """The state one stage earlier if its step of service gets as far as `target`, or NOWHERE."""
    if not len(layers):
        return NOWHERE
    earlier = state - ((1 if layers[HEADING] == ANY else 4) << graph.cell_bits)
    return earlier if earlier >= 0 and served(graph, layers, earlier) >= target else NOWHERE
