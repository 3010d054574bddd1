"""One team's walks as a maximum flow in the time-expanded graph (Yu and LaValle, 2013).

Agents with the same goals and deadline form a *team*, in which it does not matter who goes where.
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
from typing import NamedTuple

import numpy as np

from cpsolve.core.evidence import Evidence
from cpsolve.core.result import Proof
from cpsolve.core.words import count
from cpsolve.engine.pruning import Bound, NoPlanError
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.evidence import as_pairs, priced
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import FAR, NOWHERE, Bools, Ints
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.runtime.kernels import kernel

UNUSED, ENTRY = -1, -2  # In place of the node that an agent comes from.
UNSEEN, BARRED, FIRST_SEARCH = 0, 1, 2  # A node's mark is one of these, or a later search's number.
BYTES_PER_NODE = 20
MOST_NODES = np.iinfo(np.int32).max  # A node's number is stored in 32 bits.
REACH = 4
"""Flows are given up once the bound is this many times the first one plus the number of agents."""


def longest_horizon(cells: int, memory_limit: int) -> int:
    """The longest horizon whose graph can be held."""
    return min(MOST_NODES, memory_limit // 2 // BYTES_PER_NODE) // cells - 1


def raise_by_flows(search: Search) -> Turns:
    """Raise the bound until each team has a flow within it, and submit a lone team's as a plan.

    It gives up on a graph that is too large, and on a bound that only keeps rising.
    """
    state, motion, teams = search.state, search.pruning.motion, search.puzzle.teams
    furthest = min(
        REACH * (state.bound.value + len(motion.agents)),
        longest_horizon(motion.size, search.settings.memory_limit),
    )
    for team in teams:
        while len(team) > 1 and state.bound.value <= furthest:
            horizon = min(state.bound.value, motion.deadlines[team[0]])
            state.report(f"the flow of a team of {len(team)}", horizon)
            flow = TeamFlow(motion, search.distances, team, horizon)
            if not flow.missing:
                if len(teams) == 1 and not motion.lingers:
                    search.submit(motion.plan(flow.paths()))
                break
            is_final = horizon == motion.deadlines[team[0]]
            cut = flow.cut(None if is_final else horizon) if search.settings.certificate else None
            if is_final:
                raise NoPlanError(motion.puzzle.why_unsolvable(team), Proof.FLOW, cut)
            # In each further step, at most one more agent can arrive on each goal. The cut does not
            # show that, so a certificate needs a flow for each horizon.
            later = 1 if cut else -(-flow.missing // len(motion.choices[team[0]]))
            source = f"a flow of {count(horizon, 'step')} leaves out {count(flow.missing, 'agent')}"
            state.raise_bound(Bound(horizon + later, Proof.FLOW, source, cut))
            yield 0


class Network(NamedTuple):
    """The time-expanded graph and its flow, in the form that kernels can read."""

    moves: memoryview
    ends: memoryview  # For each node, whether an agent may end there.
    sources: memoryview
    marks: memoryview  # For each node, the latest search that has seen it.
    is_spent: memoryview  # For each mark, whether its nodes are known to lead to no end.
    standing: memoryview  # At each depth of a search, the node where an agent stands.
    taking: memoryview  # At each depth, the node which that agent takes.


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
        network = Network(
            moves=motion.graph.moves,
            ends=ends.ravel().data,
            sources=self.sources.data,
            marks=marks.data,
            is_spent=is_spent.data,
            standing=np.empty(usable.size + 1, np.int32).data,
            taking=np.empty(usable.size + 1, np.int32).data,
        )
        for search, (agent, entry) in enumerate(zip(team, entries, strict=True), FIRST_SEARCH):
            guide = assigned.to_goal(agent).data
            # What a failed search has seen leads to no end, whatever later searches change.
            is_spent[search] = not motion.run(_augment, network, guide, search, entry)
        self.missing = int(is_spent[FIRST_SEARCH:].sum())
        """How many of the agents reach no goal."""
        self._marks, self._is_spent = marks, is_spent

    def cut(self, horizon: int | None) -> Evidence:
        """A price of 1 on each node of a minimum cut, which has too few for those who must pass.

        These are the last nodes of each path that the failed searches have seen. The starts that
        were taken out get a price too, which those who wait there pay.
        """
        motion, sources = self.motion, self.sources
        seen = (self._marks >= FIRST_SEARCH) & (self._is_spent[self._marks] > 0) & (sources >= 0)
        seen[sources[seen]] = False
        steps, cells = np.divmod(np.flatnonzero(seen), motion.size)
        waiting = [agent for agent in motion.agents if self._waits(agent)]
        waits = list(map(self._waits, waiting))
        steps = np.concatenate([steps, *(np.arange(1, last + 1) for last in waits)])
        cells = np.concatenate([cells, np.repeat(motion.starts[waiting], waits)])
        table = steps, as_pairs(motion, cells), np.ones_like(steps)
        return priced(motion, {*self.team, *waiting}, 0, horizon, cells=table)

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
def _augment(network: Network, guide: memoryview, search: int, entry: int) -> bool:
    """Bring one more agent from its entry to an end, by a depth-first search, if that can be done.

    An agent may take a node that is in use. The search then goes on for the agent that it has
    displaced, a step earlier. That one may take another node, or give up its own and so go further
    back.
    """
    moves, ends, sources, marks, is_spent, standing, taking = network
    cells, top = len(guide), 0
    standing[0] = entry
    while top >= 0 and not ends[standing[top]]:
        node, taken, nearest = standing[top], NOWHERE, FAR + 1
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
            top -= 1
        else:
            marks[taken], taking[top] = search, taken
            top += 1
            standing[top] = taken if sources[taken] == UNUSED else sources[taken]
    for depth in range(top):
        sources[taking[depth]] = UNUSED if taking[depth] == standing[depth] else standing[depth]
    return top >= 0
