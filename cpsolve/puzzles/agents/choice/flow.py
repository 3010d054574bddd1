"""One team's walks as a maximum flow in the time-expanded graph (Yu and LaValle, 2013).

The graph has a *node* for each cell and step, which one agent at most may pass, and an arc for each
wait and move. The team's part of any plan is such a flow. So if the flow cannot bring all of the
team to goals within a horizon, no plan can.

A flow may have two agents swap. They are alike, so both can wait instead and carry on for each
other. That makes a lone team's flow a plan, except under `no_following`, which a flow cannot state.

The flow grows by one augmenting path for each agent, as in Ford and Fulkerson's method. The search
for it heads for the agent's assigned goal, and so mostly finds its way at once. OR-Tools' maximum
flow takes minutes on a large map, and a time limit cannot stop it.
"""

from collections.abc import Sequence

import numpy as np

from cpsolve.core.result import Proof
from cpsolve.core.words import count
from cpsolve.engine.pruning import Bound, NoPlanError
from cpsolve.engine.sat import Sat
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.motion import FAR, NOWHERE, Bools, Ints, Motion, Trait
from cpsolve.puzzles.agents.paths.distances import Distances
from cpsolve.runtime.kernels import kernel

HONOURS = Trait.LINGERING | Trait.LEAVING | Trait.ONE_WAY | Trait.TIMED | Trait.CHOICE
UNUSED, ENTRY = -1, -2  # In place of the node that an agent comes from.
UNSEEN, BARRED, FIRST_SEARCH = 0, 1, 2  # A node's mark is one of these, or a later search's number.
BYTES_PER_NODE = 20


def solve_teams_alone(motion: Motion, assigned: Distances, sat: Sat) -> None:
    """Raise the bound until each team has a flow within it, and submit a lone team's as a plan.

    It gives up on a graph that is too large, and on a bound that only keeps rising.
    """
    state, teams = sat.state, motion.puzzle.teams
    furthest = min(
        params.FLOW_REACH * (state.bound.value + len(motion.agents)),
        sat.settings.memory_limit // 2 // (BYTES_PER_NODE * motion.size),
    )
    for team in teams if motion.suits(HONOURS) else ():
        while len(team) > 1 and state.bound.value <= furthest and not state.is_done:
            horizon = min(state.bound.value, motion.deadlines[team[0]])
            state.report(f"the flow of a team of {len(team)}", horizon)
            flow = TeamFlow(motion, assigned, team, horizon)
            if not flow.missing:
                if len(teams) == 1 and not motion.lingers:
                    sat.submit_plan(motion.plan(flow.paths()), required=False)
                break
            if horizon == motion.deadlines[team[0]]:
                raise NoPlanError(motion.puzzle.why_unsolvable(team), Proof.FLOW)
            # In each further step, at most one more agent can arrive on each goal.
            later = -(-flow.missing // len(motion.choices[team[0]]))
            source = f"a flow of {count(horizon, 'step')} leaves out {count(flow.missing, 'agent')}"
            state.raise_bound(Bound(horizon + later, Proof.FLOW, source))


class TeamFlow:
    """The maximum flow of one team within one horizon, in which each agent alone has a way.

    A node is the number `step * motion.size + cell`. The assigned goals only lead the search.
    """

    def __init__(
        self, motion: Motion, assigned: Distances, team: Sequence[int], horizon: int
    ) -> None:
        self.motion, self.team, self.horizon = motion, list(team), horizon
        goals = motion.choices[team[0]]
        to_goal = assigned.from_nearest(goals, motion.moves_back)
        usable = to_goal <= np.arange(horizon, -1, -1)[:, None]
        self._bar_what_is_taken(usable)
        marks = np.where(usable, np.int32(UNSEEN), np.int32(BARRED)).ravel()
        ends = np.zeros_like(usable, np.int8)
        ends[0 if motion.leaves else -1 :, goals] = motion.settles_from[goals] <= horizon

        entries = [self._waits(agent) * motion.size + int(motion.starts[agent]) for agent in team]
        self.sources = np.full(usable.size, UNUSED, np.int32)
        """For each node in use, the node that its agent comes from."""
        self.sources[entries] = ENTRY
        is_spent = np.zeros(FIRST_SEARCH + len(team), np.int8)
        is_spent[BARRED] = True
        stack = np.empty(2 * usable.size + 2, np.int32)
        graph = motion.ways.moves, ends.ravel().data, self.sources.data, marks.data, is_spent.data
        for search, (agent, entry) in enumerate(zip(team, entries, strict=True), FIRST_SEARCH):
            guide = assigned.to_goal(agent).data
            # What a failed search has seen leads to no end, whatever later searches change.
            is_spent[search] = not motion.run(_augment, *graph, stack.data, guide, search, entry)
        self.missing = int(is_spent[FIRST_SEARCH:].sum())
        """How many of the agents reach no goal."""

    def paths(self) -> Ints:
        """A full flow as `paths[agent, step]`, with waits in place of swaps."""
        cells, paths = np.arange(self.motion.size), [self.motion.starts[self.team]]
        for sources in self.sources.reshape(-1, len(cells))[1:]:
            onward = cells.copy()
            onward[sources[sources >= 0] % len(cells)] = cells[sources >= 0]
            paths.append(np.where(onward[onward] == cells, cells, onward)[paths[-1]])
        return np.stack(paths, axis=1)

    def _waits(self, agent: int) -> int:
        """The last step of the horizon at which an agent must still fill its start."""
        motion = self.motion
        is_gone = motion.leaves and motion.starts[agent] in motion.choices[agent]
        return 0 if is_gone else min(motion.releases[agent], self.horizon)

    def _bar_what_is_taken(self, usable: Bools) -> None:
        """Take out closed cells, and the start of any team's agent until its release."""
        for cell, first, last in self.motion.closures.tolist():
            usable[first : last + 1, cell] = False
        for agent, start in enumerate(self.motion.starts.tolist()):
            usable[: self._waits(agent) + 1, start] = False


@kernel
def _augment(
    moves: memoryview,
    ends: memoryview,
    sources: memoryview,
    marks: memoryview,
    is_spent: memoryview,
    stack: memoryview,
    guide: memoryview,
    search: int,
    entry: int,
) -> bool:
    """Bring one more agent from its entry to an end, by a depth-first search, if that can be done.

    An agent may take a node that is in use. The search then goes on for the agent that it has
    displaced, a step earlier. That one may take another node, or give up its own and so go further
    back. The stack holds pairs of the node where an agent stands and the node that it takes.
    """
    cells, top = len(guide), 0
    stack[0] = entry
    while top >= 0 and not ends[stack[top]]:
        node, taken, nearest = stack[top], NOWHERE, FAR + 1
        cell = node % cells
        for side in range(-1, 4 if node + cells < len(marks) else -1):
            near = cell if side < 0 else moves[4 * cell + side]
            if near != NOWHERE and guide[near] < nearest:
                mark = marks[node + cells + near - cell]
                if mark != search and not is_spent[mark]:
                    taken, nearest = node + cells + near - cell, guide[near]
        if taken == NOWHERE and marks[node] != search and not is_spent[marks[node]]:
            taken = node
        if taken == NOWHERE:
            top -= 2
        else:
            marks[taken], stack[top + 1] = search, taken
            top += 2
            stack[top] = taken if sources[taken] == UNUSED else sources[taken]
    for at in range(0, top, 2):
        sources[stack[at + 1]] = UNUSED if stack[at + 1] == stack[at] else stack[at]
    return top >= 0
