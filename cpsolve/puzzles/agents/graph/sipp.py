"""One agent's earliest path round the closures, by safe interval path planning (SIPP).

A *safe interval* is a run of steps for which a cell is open. To be on a cell sooner within one
interval is never worse, so an A* search needs one node for each interval, and not for each step
(Phillips and Likhachev, 2011). That keeps it exact and quick however long an agent must wait.
"""

from collections.abc import Iterator
from heapq import heappop, heappush

import numpy as np

from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import FAR, NOWHERE, WAIT, Ints, after, cell_of, slot_of

Node = tuple[int, int]
"""A state, and the last step of one of its cell's safe intervals."""


def earliest_path(motion: Motion, agent: int, to_goal: Ints) -> Ints | None:
    """A path on which the agent, alone on the map, arrives soonest, or None if it has none."""
    graph, layers, start = motion.graph, motion.states[agent].layers, motion.start(agent)
    opens, closes = next(_safe_intervals(motion, cell_of(graph, start)), (FAR, FAR))
    if opens:
        return None
    earliest = int(motion.settles_from[motion.choices[agent]].min())
    # Of two nodes that promise the same arrival, the one nearer to the goal comes first.
    queue: list[tuple[int, int, int, Node, Node | None]] = [(0, 0, 0, (start, closes), None)]
    reached: dict[Node, tuple[int, Node | None]] = {}
    while queue:
        checkpoint()
        _, _, step, node, parent = heappop(queue)
        if node in reached and reached[node][0] <= step:
            continue
        reached[node] = step, parent
        state, closes = node
        if not to_goal.data[slot_of(graph, layers, state)] and (motion.leaves or closes == FAR):
            return _path_to(node, reached)
        # During a service even a wait leads to another state, so each step is a node of its own.
        is_serving = after(graph, layers, state, WAIT) != state
        latest = step + 1 if is_serving else closes + 1
        for action in range(WAIT + is_serving):
            near = after(graph, layers, state, action)
            if near == NOWHERE or (left := to_goal.data[slot_of(graph, layers, near)]) == FAR:
                continue
            soonest = (step if action == WAIT else max(step, motion.releases[agent])) + 1
            for first, last in _safe_intervals(motion, cell_of(graph, near)):
                if (then := max(soonest, first)) <= min(latest, last):
                    heappush(queue, (max(then + left, earliest), left, then, (near, last), node))
    return None


def _safe_intervals(motion: Motion, cell: int) -> Iterator[tuple[int, int]]:
    """The first and last step of each. The last ends at FAR, unless the cell closes for good."""
    graph, opens = motion.graph, 0
    for closure in range(graph.first_closures[cell], graph.first_closures[cell + 1]):
        if opens < graph.closed_from[closure]:
            yield opens, graph.closed_from[closure] - 1
        opens = max(opens, graph.closed_until[closure] + 1)
    if opens < FAR:
        yield opens, FAR


def _path_to(node: Node, reached: dict[Node, tuple[int, Node | None]]) -> Ints:
    step, parent = reached[node]
    path = np.full(step + 1, node[0], np.int32)
    while parent:
        path[:step] = parent[0]
        step, parent = reached[parent]
    return path
