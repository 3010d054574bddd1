"""What a joint search shows about some agents: their fewest steps, and where they can be."""

import numpy as np

from cpsolve.puzzles.agents.graph import Bools, Graph, Ints
from cpsolve.puzzles.agents.joint import Search, Space


class Group:
    """Some agents, searched as if they were alone on the map."""

    def __init__(self, space: Space, starts: Ints, goals: Ints, leave_at_goal: bool) -> None:
        self.goals = goals
        # Every move can be undone, so a search from the goal gives distances to it.
        self.space = backwards = space
        self.extra = 0
        """The steps that the search takes after the plan has ended."""
        if leave_at_goal:  # Leaving cannot be undone. The search ends when all are gone.
            graph, self.extra = space.graph, 1
            self.space, backwards = (
                Space(graph, len(goals), space.no_following, moves)
                for moves in zip(*(_moves_until_gone(graph, goal) for goal in goals), strict=True)
            )
            goals = np.full(len(goals), graph.size)
        self.start = self.space.state(starts)
        self.back = Search(backwards, backwards.state(goals))

    def distance(self) -> int | None:
        """The group's fewest steps, or None if it has no plan."""
        while not self.back.marks[self.start]:
            if not len(self.back.frontier):
                return None
            self.back.advance()
        return int(self.back.marks[self.start]) - 1 - self.extra

    def visits(self, horizon: int, width: int | None) -> list[Bools]:
        """For each agent, `[t * graph.size + v]`: whether a plan of the group has it on v at t.

        With a width only so many states a step are followed. That keeps some plans, not all,
        and is safe only when the horizon is the group's distance.
        """
        horizon += self.extra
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
            cells[cells == size] = self.goals[agent]
            change = np.bincount(first * size + cells, minlength=(horizon + 2) * size)
            change -= np.bincount(too_late * size + cells, minlength=(horizon + 2) * size)
            visits.append(change.reshape(-1, size).cumsum(axis=0).ravel() > 0)
        return visits


def _moves_until_gone(graph: Graph, goal: int) -> tuple[Ints, Ints]:
    """Tables like `graph.neighbours`, forwards and backwards in time, with a row for "gone"."""
    gone = graph.size
    forwards = np.pad(graph.neighbours, ((0, 1), (0, 1)), constant_values=-1)
    backwards = np.where(forwards == goal, -1, forwards)
    backwards[gone, :2] = gone, goal
    forwards[goal] = -1
    forwards[[goal, gone], 0] = gone
    return forwards, backwards
