"""A joint search from the start alone, which honours a site's rules.

The search in `backward.py` works back from the goal, which needs one goal state, moves that can be
undone, and rules that are the same at every step. This one needs none of that. It finds only the
fewest steps, and so leaves the candidates as they are.

The steps fall into *periods*, in each of which the same rules hold. An agent can wait out a period,
so a state is visited once in each, and the next period begins with every state that was reached.
(To wait may carry a service on, but a later stage is never worse.)
The last period has no end, so a search that runs out of states there proves that there is no plan.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import (
    FAR,
    NOWHERE,
    WAIT,
    Bools,
    Graph,
    Ints,
    after,
    slot_of,
)
from cpsolve.puzzles.agents.pruning.joint import JointSearch, JointSpace
from cpsolve.runtime.kernels import kernel


def periods(motion: Motion, agents: Sequence[int]) -> list[range]:
    """The steps from 1 on, in runs that have the same rules for these agents."""
    _, first, last = motion.closures.T
    changes = {1, FAR, *first.tolist(), *(last + 1).tolist()}
    changes.update(motion.releases[agent] + 1 for agent in agents)
    changes.update(motion.deadlines[agent] + 1 for agent in agents)
    return [range(*ends) for ends in pairwise(sorted(changes - {0}))]


def fewest_steps(motion: Motion, agents: Sequence[int]) -> int | None:
    """The least makespan of these agents alone, or None if they have no plan.

    No start may be closed at step 0.
    """
    members = [_Member(motion, agent) for agent in agents]
    starts, reached = np.array([member.start for member in members]), None
    if all(member.may_end(0)[member.start] for member in members):
        return 0
    for period in periods(motion, agents):
        moves = [member.moves(period[0]) for member in members]
        space = JointSpace(motion, len(agents), moves, [member.cells for member in members])
        ends = [member.may_end(period[0]) for member in members]
        search = JointSearch(space, space.state(starts))
        search.marks[search.frontier] = 0  # A state counts only once it is legal in this period.
        if reached is not None:
            search.frontier = reached
        for step in period:
            search.advance()
            if not len(states := search.frontier):
                break
            for member, may_end in enumerate(ends):
                states = states[may_end[space.cells(states, member)]]
            if len(states):
                return step
        reached = np.flatnonzero(search.marks)
    return None


class _Member:
    """One agent of the search. Its digits are its slots, and a last one for "gone" if it leaves."""

    def __init__(self, motion: Motion, agent: int) -> None:
        self.motion, self.agent, states = motion, agent, motion.states[agent]
        self.start = slot_of(motion.graph, states.layers, motion.start(agent))
        self.finals = states.slots(states.final(motion.choices[agent])).ravel()
        self.cells = np.full(motion.most_slots + motion.leaves, motion.size)
        self.cells[: states.size] = states.cells_of(states.by_slot())
        onward = np.empty((states.size, WAIT + 1), np.int64)
        motion.run(
            _list_steps, motion.graph, states.layers, states.by_slot().data, onward.ravel().data
        )
        # The first column is the wait. The others are sorted, so that empty ones can be left out.
        onward = np.column_stack([onward[:, WAIT], -np.sort(-onward[:, :WAIT])])
        self.onward = onward[:, (onward != NOWHERE).any(axis=0)]

    def may_end(self, step: int) -> Bools:
        """For each digit, whether a plan may end at this step with the agent there."""
        ends: Bools = self.cells == self.motion.size
        ends[self.finals] = self.motion.settles_from[self.cells[self.finals]] <= step
        return ends

    def moves(self, step: int) -> Ints:
        """For each digit, those that it leads to in this step, and then NOWHERE."""
        motion, finals, gone = self.motion, self.finals, len(self.cells) - 1
        padding = (0, len(self.cells) - len(self.onward)), (0, 0)
        moves = np.pad(self.onward, padding, constant_values=NOWHERE)
        if step <= motion.releases[self.agent]:
            moves[:, 1:] = NOWHERE
        if step > motion.deadlines[self.agent]:
            moves[:] = NOWHERE
            moves[finals, 0] = finals
        cells, first, last = motion.closures.T
        moves[np.isin(self.cells[moves], cells[(first <= step) & (step <= last)])] = NOWHERE
        if motion.leaves:
            moves[finals] = NOWHERE
            moves[[*finals, gone], 0] = gone
        return moves


@kernel
def _list_steps(graph: Graph, layers: memoryview, states: memoryview, onward: memoryview) -> None:
    """Fill in the slot that each action leads to from each of these states."""
    for at in range(len(onward)):
        index, action = divmod(at, WAIT + 1)
        onward[at] = slot_of(graph, layers, after(graph, layers, states[index], action))
