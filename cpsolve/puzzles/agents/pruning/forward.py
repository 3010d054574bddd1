"""A joint search from the start alone, which honours a site's rules.

The search in `backward.py` works back from the goal, which needs one goal state, moves that can be
undone, and rules that are the same at every step. This one needs none of that. It finds only the
fewest steps, and so leaves the candidates as they are.

The steps fall into *periods*, in each of which the same rules hold. An agent can wait out a period,
so a state is visited once in each, and the next period begins with every state that was reached.
The last period has no end, so a search that runs out of states there proves that there is no plan.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cpsolve.puzzles.agents.graph.motion import FAR, NOWHERE, Bools, Ints, Motion
from cpsolve.puzzles.agents.pruning.joint import JointSearch, JointSpace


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
    starts, reached = motion.starts[list(agents)], None
    if all(_may_end(motion, agent, 0)[start] for agent, start in zip(agents, starts, strict=True)):
        return 0
    for period in periods(motion, agents):
        space = JointSpace(motion, len(agents), [_moves(motion, a, period[0]) for a in agents])
        ends = [_may_end(motion, agent, period[0]) for agent in agents]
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


def _may_end(motion: Motion, agent: int, step: int) -> Bools:
    """For each cell and for "gone", whether a plan may end at this step with the agent there."""
    ends = np.zeros(motion.size + 1, bool)
    goals = motion.choices[agent]
    ends[goals], ends[-1] = motion.settles_from[goals] <= step, True
    return ends


def _moves(motion: Motion, agent: int, step: int) -> Ints:
    """A table like `motion.neighbours` for one agent and step, with a row for "gone" if need be."""
    moves, goals, gone = motion.neighbours.copy(), motion.choices[agent], motion.size
    if step <= motion.releases[agent]:
        moves[:, 1:] = NOWHERE
    if step > motion.deadlines[agent]:
        moves[:] = NOWHERE
        moves[goals, 0] = goals
    cells, first, last = motion.closures.T
    moves[np.isin(moves, cells[(first <= step) & (step <= last)])] = NOWHERE
    if motion.leaves:
        moves = np.pad(moves, ((0, 1), (0, 0)), constant_values=NOWHERE)
        moves[goals] = NOWHERE
        moves[[*goals, gone], 0] = gone
    return moves
