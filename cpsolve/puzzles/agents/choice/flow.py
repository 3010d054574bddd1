"""One team's walks as a maximum flow in the time-expanded graph (Yu and LaValle, 2013).

The graph has a node for each cell and step, which one agent at most may pass, and an arc for each
wait and move. The team's part of any plan is such a flow. So if the flow cannot bring all of the
team to goals within a horizon, no plan can.

A flow may have two agents swap. They are alike, so both can wait instead and carry on for each
other. That makes a lone team's flow a plan, except under `no_following`, which a flow cannot state.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from ortools.graph.python.max_flow import SimpleMaxFlow  # type: ignore[import-untyped]

from cpsolve.core.errors import LimitError
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Proof
from cpsolve.core.words import count
from cpsolve.engine.pruning import Bound, NoPlanError
from cpsolve.engine.sat import Sat
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.motion import NOWHERE, Bools, Ints, Trait
from cpsolve.puzzles.agents.paths.distances import Distances

HONOURS = Trait.LINGERING | Trait.LEAVING | Trait.ONE_WAY | Trait.TIMED | Trait.CHOICE
SOURCE, SINK = 0, 1


def solve_teams_alone(distances: Distances, sat: Sat) -> None:
    """Raise the bound until each team has a flow within it, and submit a lone team's as a plan.

    It gives up on a graph that is too large, and on a bound that only keeps rising.
    """
    state, motion = sat.state, distances.motion
    teams, furthest = (
        motion.puzzle.teams,
        params.FLOW_REACH * (state.bound.value + len(motion.agents)),
    )
    for team in teams if motion.suits(HONOURS) else ():
        while len(team) > 1 and state.bound.value <= furthest and not state.is_done:
            horizon = min(state.bound.value, motion.deadlines[team[0]])
            state.report(f"the flow of a team of {len(team)}", horizon)
            try:
                flow = TeamFlow(distances, team, horizon, sat.settings.memory_limit)
            except LimitError:
                break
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
    """The maximum flow of one team within one horizon. Each agent alone must have a way."""

    def __init__(
        self, distances: Distances, team: Sequence[int], horizon: int, memory_limit: int
    ) -> None:
        """This raises `LimitError` if the graph is too large."""
        self.motion = motion = distances.motion
        self.starts, self.goals = motion.starts[list(team)], motion.choices[team[0]]
        self.waits = np.minimum([self._waits(agent) for agent in team], horizon)
        from_start = distances.from_nearest(self.starts, motion.moves)
        to_goal = distances.from_nearest(self.goals, motion.moves_back)
        nodes = (horizon + 1 - from_start.astype(np.int64) - to_goal).clip(0).sum()
        if nodes * params.BYTES_PER_FLOW_NODE + 8 * horizon * motion.size > memory_limit:
            raise LimitError("the flow's graph would not fit in the memory limit")
        steps = np.arange(horizon + 1)[:, None]
        usable = (from_start <= steps) & (to_goal <= horizon - steps)
        self._block(usable, team)
        self.numbers = np.full((horizon + 1, motion.size + 1), NOWHERE, np.int32)
        """The node by which a cell is entered at a step. It is left by the next one."""
        self.numbers[:, :-1][usable] = 2 + 2 * np.arange(np.count_nonzero(usable))
        self.flow = SimpleMaxFlow()
        self._add_arcs()
        checkpoint()
        self.flow.solve(SOURCE, SINK)
        self.missing: int = len(team) - self.flow.optimal_flow()
        """How many of the agents reach no goal."""

    def paths(self) -> Ints:
        """A full flow as `paths[agent, step]`, with waits in place of swaps."""
        paths = [self.starts]
        for here, there, arcs in self._moves:
            used = self.flow.flows(arcs) > 0
            cells = np.arange(self.motion.size)
            onward = cells.copy()
            onward[here[used]] = there[used]
            onward = np.where(onward[onward] == cells, cells, onward)
            paths.append(onward[paths[-1]])
        return np.stack(paths, axis=1)

    def _waits(self, agent: int) -> int:
        """The last step at which an agent must still fill its start."""
        motion = self.motion
        is_gone = motion.leaves and motion.starts[agent] in motion.choices[agent]
        return 0 if is_gone else motion.releases[agent]

    def _block(self, usable: Bools, team: Sequence[int]) -> None:
        """Take out closed cells, and starts until their release. Only then do our agents enter."""
        motion, members = self.motion, set(team)
        for cell, first, last in motion.closures.tolist():
            usable[first : last + 1, cell] = False
        for agent, start in enumerate(motion.starts.tolist()):
            waits = min(self._waits(agent), len(usable) - 1)
            usable[: waits + (agent not in members), start] = False

    def _add_arcs(self) -> None:
        motion, numbers, goals = self.motion, self.numbers, self.goals
        entered = numbers[numbers != NOWHERE]
        self._join(entered, entered + 1)
        entries = numbers[self.waits, self.starts]
        self._join(np.full(len(entries), SOURCE), entries)
        if motion.leaves:
            ends = numbers[:, goals]
        else:
            ends = numbers[-1, goals[motion.settles_from[goals] < len(numbers)]]
        ends = ends[ends != NOWHERE]
        self._join(ends + 1, np.full(len(ends), SINK))

        self._moves: list[tuple[Ints, Ints, Ints]] = []
        for now, then in pairwise(numbers):
            checkpoint()
            cells = np.flatnonzero(now != NOWHERE)
            cells = np.setdiff1d(cells, goals) if motion.leaves else cells
            rows, columns = np.nonzero(then[motion.neighbours[cells]] != NOWHERE)
            here, there = cells[rows], motion.neighbours[cells[rows], columns]
            self._moves.append((here, there, self._join(now[here] + 1, then[there])))

    def _join(self, tails: Ints, heads: Ints) -> Ints:
        """Add arcs that carry one agent each, and return their numbers."""
        arcs: Ints = self.flow.add_arcs_with_capacity(tails, heads, np.ones(len(tails), np.int64))
        return arcs
