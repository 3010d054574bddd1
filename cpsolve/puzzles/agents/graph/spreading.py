"""The breadth-first searches that fill in tables of distances, over cells or over states."""

from cpsolve.puzzles.agents.graph.states import (
    ANY,
    COLUMNS,
    FAR,
    HEADING,
    IS_FINAL,
    NOWHERE,
    OFF_STOP,
    OFFSET,
    STOP,
    WAIT,
    Graph,
    after,
    cell_of,
    slot_of,
    stage_before,
)
from cpsolve.runtime.kernels import helper, kernel

Spreading = tuple[Graph, memoryview, memoryview, memoryview]
"""What `spread_to` works on: the graph, an agent's layers, a queue, and the table to fill in."""


@kernel
@helper
def spread(moves: memoryview, queue: memoryview, sources: int, table: memoryview) -> int:
    """Fill in each cell's distance from the first few in the queue, and count the cells reached.

    This is a breadth-first search. The table must be all FAR, and the queue one cell longer.
    """
    for index in range(sources):
        table[queue[index]] = 0
    done, end = 0, sources
    while done < end:
        cell = queue[done]
        onward = table[cell] + 1
        for direction in range(4):  # To compute in place of a branch triples the speed.
            near = moves[4 * cell + direction]
            near = cell if near == NOWHERE else near
            known = table[near]
            queue[end], table[near] = near, min(known, onward)
            end += known == FAR
        done += 1
    return end


@kernel
def spread_from(
    graph: Graph, layers: memoryview, queue: memoryview, source: int, table: memoryview
) -> None:
    """Like `spread`, but it fills in the steps from one state to each other."""
    queue[0], table[slot_of(graph, layers, source)] = source, 0
    done, end = 0, 1
    while done < end:
        steps = table[slot_of(graph, layers, queue[done])] + 1
        for action in range(WAIT + 1):
            near = after(graph, layers, queue[done], action)
            if near != NOWHERE and table[slot_of(graph, layers, near)] == FAR:
                queue[end], table[slot_of(graph, layers, near)] = near, steps
                end += 1
        done += 1


@kernel
@helper
def spread_to(search: Spreading, goals: memoryview, start: int, detour: int) -> int:
    """Like `spread`, but it fills in the steps from each state to a final one on these goals.

    It goes only `detour` steps further than to the slot `start`. It leaves out the steps that break
    off a service, as those are on no shortest path.
    """
    graph, layers, queue, table = search
    done = end = 0
    for layer in range(len(layers) // COLUMNS):
        for index in range(len(goals) if layers[COLUMNS * layer + IS_FINAL] else 0):
            end = _push(search, end, layer, goals[index], 0)
    while done < end:
        state = queue[done]
        layer, cell = state >> graph.cell_bits, cell_of(graph, state)
        steps = table[layers[COLUMNS * layer + OFFSET] + cell] + 1
        if steps > table[start] + detour:
            break
        if cell != layers[COLUMNS * layer + STOP]:
            end = _push_sources(search, end, layer, cell, steps)
        # A step that serves a stop begins in one of the stages just before, and may be a wait.
        earlier = stage_before(graph, layers, state, state)
        while earlier != NOWHERE:
            end = _push(search, end, earlier >> graph.cell_bits, cell, steps)
            end = _push_sources(search, end, earlier >> graph.cell_bits, cell, steps)
            earlier = stage_before(graph, layers, earlier, state)
        done += 1
    return end


@helper
def _push_sources(search: Spreading, end: int, layer: int, cell: int, steps: int) -> int:
    """Push each state from which a move or a turn leads to this cell and layer."""
    graph, layers, _, _ = search
    heading = layers[COLUMNS * layer + HEADING]
    if layers[COLUMNS * layer + OFF_STOP] == layer:  # The middle of a service has only one cell.
        for way in range(4 if heading == ANY else 1):
            near = graph.moves_back[4 * cell + (way if heading == ANY else heading ^ 1)]
            if near != NOWHERE:
                end = _push(search, end, layer, near, steps)
    if heading != ANY:  # These layers have the two headings beside this one.
        end = _push(search, end, layer ^ 2, cell, steps)
        end = _push(search, end, layer ^ 3, cell, steps)
    return end


@helper
def _push(search: Spreading, end: int, layer: int, cell: int, steps: int) -> int:
    """Give a state its steps and queue it, unless it has some. Return the queue's new end."""
    graph, layers, queue, table = search
    slot = layers[COLUMNS * layer + OFFSET] + cell
    if table[slot] != FAR:
        return end
    queue[end], table[slot] = layer << graph.cell_bits | cell, steps
    return end + 1
