"""A joint search back from the goal, which gives some agents' fewest steps and candidates."""

from collections.abc import Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import Bools, Ints
from cpsolve.puzzles.agents.pruning.joint import JointSearch, JointSpace

BEAM_WIDTH = 4
"""So narrow a beam mostly finds a plan when the smaller subsets' bound is the answer."""

Subsets = Mapping[tuple[int, ...], "JointSubset"]
"""By their members, which are agents' numbers."""


class _Layer(NamedTuple):
    """The states first reached at one step, and at least how many steps each still needs."""

    states: Ints
    remaining: Ints


class JointSubset:
    """A subset of the agents, searched jointly as if they were alone on the map."""

    def __init__(self, space: JointSpace, starts: Ints, goals: Ints) -> None:
        self.goals = goals
        # Every move can be undone, so a search from the goal gives distances to it.
        self.space = backwards = space
        self.extra = 0
        """The steps that the search takes after the plan has ended."""
        if space.motion.leaves:  # Leaving cannot be undone. The search ends when all are gone.
            motion, self.extra = space.motion, 1
            self.space, backwards = (
                JointSpace(motion, len(goals), moves)
                for moves in zip(*(_moves_until_gone(motion, goal) for goal in goals), strict=True)
            )
            goals = np.full(len(goals), motion.size)
        self.start, self.goal = self.space.state(starts), self.space.state(goals)
        self.back = JointSearch(backwards, self.goal)
        self._beam: list[_Layer] = []

    def distance(self) -> int | None:
        """The fewest steps, or None if there is no plan."""
        while not self.back.marks[self.start]:
            if not len(self.back.frontier):
                return None
            self.back.advance()
        return int(self.back.marks[self.start]) - 1 - self.extra

    def beam_search(self, horizon: int, parts: Subsets) -> bool:
        """Whether a beam, led by the distances of these parts of the subset, finds a plan.

        It mostly does if their bound is the answer, and costs far less than `distance`.
        """
        layers = self._layers(horizon, parts, BEAM_WIDTH)
        self._beam = layers if any(self.goal in layer.states for layer in layers) else []
        return bool(self._beam)

    def visits(self, horizon: int, beam_only: bool) -> list[Bools]:
        """For each agent, `[t * motion.size + v]`: whether a plan of the subset has it on v at t.

        With `beam_only` only a beam is followed. That keeps some plans, not all, and is safe only
        when the horizon is the subset's distance.
        """
        itself = {tuple(range(len(self.goals))): self}
        if beam_only:
            layers = self._beam or self._layers(horizon, itself, BEAM_WIDTH)
        else:
            layers = self._layers(horizon, itself, None)
        horizon += self.extra
        states, remaining = map(np.concatenate, zip(*layers, strict=True))
        # A state can be held from its distance from the start until its last chance to leave.
        first = np.repeat(np.arange(len(layers)), [len(layer.states) for layer in layers])
        too_late = horizon + 1 - remaining.astype(np.int64)
        size = self.space.motion.size
        visits = []
        for agent in range(len(self.space.weights)):
            cells = self.space.cells(states, agent)
            cells[cells == size] = self.goals[agent]
            change = np.bincount(first * size + cells, minlength=(horizon + 2) * size)
            change -= np.bincount(too_late * size + cells, minlength=(horizon + 2) * size)
            visits.append(change.reshape(-1, size).cumsum(axis=0).ravel() > 0)
        return visits

    def _layers(self, horizon: int, parts: Subsets, width: int | None) -> list[_Layer]:
        """Search forwards, through the states from which every part can finish in time."""
        horizon += self.extra
        for part in parts.values():
            while part.back.depth < horizon and len(part.back.frontier):
                part.back.advance()
        forward, layers = JointSearch(self.space, self.start), []
        while len(states := forward.frontier):
            needs = [part._remaining(self.space, states, who) for who, part in parts.items()]
            remaining = reduce(np.maximum, needs)
            kept = np.flatnonzero(remaining <= horizon - forward.depth)
            if width and len(kept) > width:
                kept = kept[np.sum(needs, axis=0)[kept].argsort(kind="stable")[:width]]
            forward.frontier = states[kept]
            layers.append(_Layer(forward.frontier, remaining[kept]))
            forward.advance()
        return layers

    def _remaining(self, space: JointSpace, states: Ints, members: tuple[int, ...]) -> Ints:
        """The steps that this subset still needs from states of `space`, where it is `members`."""
        if space is not self.space:
            states = self.space.weights @ np.array([space.cells(states, each) for each in members])
        remaining: Ints = self.back.marks.take(states) - np.uint16(1)  # Unseen wraps to the most.
        return remaining


def _moves_until_gone(motion: Motion, goal: int) -> tuple[Ints, Ints]:
    """Tables like `motion.neighbours`, forwards and backwards in time, with a row for "gone"."""
    gone = motion.size
    forwards = np.pad(motion.neighbours, ((0, 1), (0, 1)), constant_values=-1)
    backwards = np.where(forwards == goal, -1, forwards)
    backwards[gone, :2] = gone, goal
    forwards[goal] = -1
    forwards[[goal, gone], 0] = gone
    return forwards, backwards
