"""Breadth-first search over the joint positions of a few agents, a whole layer at a time.

A state is one integer whose digits, in base `graph.size`, are the agents' cells.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from cpsolve.limits import checkpoint
from cpsolve.puzzles.agents.graph import Bools, Graph, Ints

TABULATED_STATES = 1 << 16
SUCCESSORS_AT_ONCE = 1 << 21
WIDE_LAYER = 200


class Space:
    """The joint moves of any `agents` agents on one map."""

    def __init__(self, graph: Graph, agents: int) -> None:
        self.graph = graph
        self.size: int = graph.size**agents
        self.weights = [graph.size**i for i in range(agents)]
        self.table: Ints | None = None
        if agents == 2 and self.size <= TABULATED_STATES:
            # Every pair searches the same small space, in many thin layers.
            rows, reached = self._legal_moves(np.arange(self.size))
            column = np.arange(len(rows)) - np.searchsorted(rows, np.arange(self.size))[rows]
            self.table = np.repeat(np.arange(self.size)[:, None], column.max() + 1, axis=1)
            self.table[rows, column] = reached

    def state(self, cells: Ints) -> int:
        return int(cells @ self.weights)

    def cells(self, states: Ints, agent: int) -> Ints:
        higher = states // self.weights[agent]
        cells: Ints = higher - higher // self.graph.size * self.graph.size
        return cells

    def successors(self, states: Ints) -> Iterator[Ints]:
        """Batches of the states one legal step away, with repeats."""
        if self.table is not None:
            yield self.table.take(states, axis=0).ravel()
            return
        batch = max(1, SUCCESSORS_AT_ONCE // 4 ** len(self.weights))
        for first in range(0, len(states), batch):
            checkpoint()
            yield self._legal_moves(states[first : first + batch])[1]

    def _legal_moves(self, states: Ints) -> tuple[Ints, Ints]:
        """Each joint move, as the index of its state and the state that it reaches."""
        old = [self.cells(states, agent) for agent in range(len(self.weights))]
        rows = np.arange(len(states))
        new: list[Ints] = []
        for agent in range(len(old)):
            here = old[agent][rows]
            there = self.graph.neighbours.take(here, axis=0)
            legal = there >= 0
            for other in range(agent):
                swap = np.where(new[other] == here, old[other][rows], -1)
                legal &= (there != new[other][:, None]) & (there != swap[:, None])
            chosen = np.flatnonzero(legal)
            kept = chosen // there.shape[1]
            rows = rows[kept]
            new = [*(cells[kept] for cells in new), there.ravel()[chosen]]
        return rows, sum((c * w for c, w in zip(new[1:], self.weights[1:], strict=True)), new[0])


class Search:
    """Distances from one state, found as far as they are asked for."""

    def __init__(self, space: Space, source: int) -> None:
        self.space = space
        # Depth + 1, so that zero means unseen and untouched pages take no memory.
        self.marks = np.zeros(space.size, np.uint16)
        self.marks[source] = 1
        self.frontier: Ints = np.array([source])
        self.depth = 0
        self._halfway: list[Bools] = []

    def advance(self) -> None:
        checkpoint()
        self.depth += 1
        found = []
        crowded = self.frontier
        if len(crowded) >= WIDE_LAYER and self.space.table is None:
            crowded, spread = self._split(crowded)
            found.append(self._move_in_turn(spread))
        for reached in self.space.successors(crowded):
            found.append(_distinct(reached[self.marks.take(reached) == 0]))
            self.marks[found[-1]] = self.depth + 1
        self.frontier = np.concatenate(found) if found else crowded

    def _split(self, states: Ints) -> tuple[Ints, Ints]:
        """The states where two agents are neighbours, and the rest."""
        graph, agents = self.space.graph, range(len(self.space.weights))
        cells = [self.space.cells(states, agent) for agent in agents]
        places = [(graph.xs[cell], graph.ys[cell]) for cell in cells]
        touching = np.zeros(len(states), bool)
        for (ax, ay), (bx, by) in combinations(places, 2):
            touching |= abs(ax - bx) + abs(ay - by) == 1
        return states[touching], states[~touching]

    def _move_in_turn(self, states: Ints) -> Ints:
        """Agents that are not neighbours cannot swap, so they may as well move one by one.

        Each halfway state is then expanded once ever, which costs 5k moves a state, not 5^k.
        """
        space, last = self.space, len(self.space.weights) - 1
        if not self._halfway:
            self._halfway = [np.zeros(space.size, bool) for _ in range(last + 1)]
        for agent, seen in enumerate(self._halfway):
            checkpoint()
            here = space.cells(states, agent)
            rest = states - here * space.weights[agent]
            found = []
            for there in (here, *(move[here] for move in space.graph.moves)):
                reached = rest + there * space.weights[agent]
                if there is not here:
                    reached = reached[there != here]
                found.append(reached[~seen.take(reached)])
                seen[found[-1]] = True
            states = np.concatenate(found)
        states = states[self.marks.take(states) == 0]
        cells = [space.cells(states, agent) for agent in range(last + 1)]
        fresh: Ints = states[np.all([a != b for a, b in combinations(cells, 2)], axis=0)]
        self.marks[fresh] = self.depth + 1
        return fresh


class Group:
    """Some agents, searched as if they were alone on the map."""

    def __init__(self, space: Space, starts: Ints, goals: Ints) -> None:
        self.space = space
        self.start = space.state(starts)
        # Every move can be undone, so a search from the goal gives distances to it.
        self.back = Search(space, space.state(goals))

    def distance(self) -> int | None:
        """The group's fewest steps, or None if it has no plan."""
        while not self.back.marks[self.start]:
            if not len(self.back.frontier):
                return None
            self.back.advance()
        return int(self.back.marks[self.start]) - 1

    def visits(self, horizon: int, width: int | None) -> list[Bools]:
        """For each agent, `[t * graph.size + v]`: whether a plan of the group has it on v at t.

        With a width only so many states a step are followed. That keeps some plans, not all,
        and is safe only when the horizon is the group's distance.
        """
        while self.back.depth < horizon and len(self.back.frontier):
            self.back.advance()
        forward = Search(self.space, self.start)
        layers = []
        while len(forward.frontier):
            marks = self.back.marks.take(forward.frontier)
            forward.frontier = forward.frontier[
                (marks > 0) & (marks <= horizon - forward.depth + 1)
            ]
            forward.frontier = forward.frontier[:width]
            layers.append(forward.frontier)
            forward.advance()
        states = np.concatenate(layers)
        # A state can be held from its distance from the start until its last chance to leave.
        first = np.repeat(np.arange(len(layers)), [len(layer) for layer in layers])
        too_late = horizon + 2 - self.back.marks[states].astype(np.int64)
        size = self.space.graph.size
        visits = []
        for agent in range(len(self.space.weights)):
            cells = self.space.cells(states, agent)
            change = np.bincount(first * size + cells, minlength=(horizon + 2) * size)
            change -= np.bincount(too_late * size + cells, minlength=(horizon + 2) * size)
            visits.append(change.reshape(-1, size).cumsum(axis=0).ravel() > 0)
        return visits


def _distinct(states: Ints) -> Ints:
    if len(states) < 2:
        return states
    states.sort()
    keep = np.empty(len(states), bool)
    keep[0] = True
    np.not_equal(states[1:], states[:-1], out=keep[1:])
    return states[keep]
