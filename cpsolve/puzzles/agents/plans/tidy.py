"""Makes a plan tidy: no agent could arrive sooner while the others keep their paths.

A solver for the makespan lets the agents wander that have time to spare. Here each in turn takes
its earliest path round the others, until none gains. No agent ever arrives later than it did.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cpsolve.core.errors import LimitError
from cpsolve.core.grid import Plan
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import PLACES, Motion, crossing, is_closed
from cpsolve.puzzles.agents.graph.states import (
    FAR,
    NOWHERE,
    WAIT,
    Graph,
    before,
    cell_of,
    served,
    slot_of,
    stage_before,
)
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.routing.prices import USER, Prices, entry
from cpsolve.puzzles.agents.routing.router import NO_LIMIT, Costs
from cpsolve.puzzles.agents.routing.routes import Routes
from cpsolve.runtime.kernels import helper, kernel

STRAIGHTENING_ROUNDS, STRAIGHT_BEAM = 3, 8
"""In these first rounds a narrow beam looks for a path that is sooner or has fewer moves."""
TIDYING_BEAMS = (16, 128, 1024, 1 << 20)
"""The narrowest finds four in five of the sooner paths. The last is wide enough to be exact."""
PROOF_WIDTH = 4
"""A proof that no path is sooner may be this many times as wide, since it mostly ends early."""
EFFORT_PER_POSITION = 3e-6
"""Replaying a plan takes this effort for each of its positions."""


class Arrival(NamedTuple):
    """The arrival that an agent is asked to make."""

    layers: memoryview
    finals: memoryview  # The states in which it may end.
    first_steps: memoryview  # For each slot, a step before which the agent cannot be there.
    release: int
    deadline: int


def tidied(puzzle: Agents, plan: Plan, memory_limit: int) -> Iterator[Plan]:
    """Yield ever better plans, so that a limit leaves some gain. The last one is tidy.

    Each agent keeps its goal. If the router had no room for some search, this ends by raising
    `LimitError`.
    """
    motion = Motion(puzzle)
    if motion.has_choice:
        motion = motion.with_goals(motion.numbers(plan[-1]))
    routes = Routes(Distances(motion, memory_limit // 4), len(plan) - 1, memory_limit)
    routes.put_all(motion.paths(plan))
    tidying, is_new = Tidying(routes), False
    due = EFFORT_PER_POSITION * routes.paths.size
    for _ in tidying.rounds():
        is_new = routes.effort < due
        if not is_new:  # Handing a plan in takes a replay, so that is done ever more rarely.
            due = 2 * routes.effort
            yield routes.plan()
    if is_new:
        yield routes.plan()
    if tidying.is_stuck:
        raise LimitError("the search for a sooner path would not fit in memory")


class Tidying:
    """Improves routes that have no conflict, one agent at a time."""

    def __init__(self, routes: Routes) -> None:
        self.routes, self.motion = routes, routes.motion
        self.is_stuck = False
        """Whether the latest round has left an agent that could arrive sooner."""
        # A step is dearer than any number of moves, and another's claim is forbidden.
        self.costs = Costs(step=routes.horizon + 1, move=1, claim=NO_LIMIT, noise=0, greed=2)
        # Those with far to go cross many goals, whose owners cannot settle until they have passed.
        self.order = routes.distances.longest_first()

    def rounds(self) -> Iterator[None]:
        """Run round after round until the routes are tidy, and pause after each that gains."""
        for _ in range(STRAIGHTENING_ROUNDS):
            if not sum(map(self._straighten, self.order)):
                break
            yield
        while sum(map(self._hasten, self.order)):
            self.is_stuck = False
            yield

    def _straighten(self, agent: int) -> bool:
        """Look briefly for a path that arrives sooner, or as soon with fewer moves."""
        routes = self.routes
        path, arrival = routes.paths[agent], int(routes.arrivals[agent])
        states, fewest = self.motion.states[agent], routes.distances.fewest_moves(agent)
        moves = int(
            np.count_nonzero(np.diff(states.cells_of(path)) | np.diff(states.headings_of(path)))
        )
        may_gain = np.count_nonzero(np.diff(path)) > fewest or arrival > routes.earliest(agent)
        return may_gain and self._improve(agent, moves, STRAIGHT_BEAM)

    def _hasten(self, agent: int) -> bool:
        """Give the agent a path that arrives sooner, if there is one.

        The search for such a path and the search for a proof that there is none widen in turn.
        """
        routes, deadline = self.routes, int(self.routes.arrivals[agent]) - 1
        if deadline < routes.earliest(agent):
            return False
        states, detour = self.motion.states[agent], routes.distances.detour(agent, deadline)
        arrival = Arrival(
            layers=states.layers,
            finals=states.final(self.motion.choices[agent]).ravel().data,
            first_steps=routes.distances.first_steps(agent, detour).data,
            release=self.motion.releases[agent],
            deadline=deadline,
        )
        for width in TIDYING_BEAMS:
            if not self._may_arrive(agent, arrival, PROOF_WIDTH * width):
                return False
            if self._improve(agent, 0, width):
                return True
        self.is_stuck = True
        return False

    def _may_arrive(self, agent: int, arrival: Arrival, width: int) -> bool:
        """False if a search of this width proves that the agent cannot make the arrival."""
        routes, motion, slots = self.routes, self.motion, len(arrival.first_steps)
        scratch = np.empty(2 * slots + 2, np.int32).data, np.zeros(slots, np.int32).data
        path = routes.paths[agent].copy()
        routes.lift(agent)
        may = motion.run(_search_back, motion.graph, routes.prices, arrival, width, *scratch)
        routes.put(agent, path)
        return may

    def _improve(self, agent: int, moves: int, width: int) -> bool:
        """Look for a path that arrives sooner, or as soon with under so many moves, and take it."""
        routes, arrival = self.routes, int(self.routes.arrivals[agent])
        old, limit = routes.paths[agent].copy(), self.costs.step * arrival + moves
        routes.lift(agent)
        new, _ = routes.route(
            agent, self.costs, deadline=arrival, width=width, detour=width, limit=limit
        )
        routes.put(agent, old if new is None else new)
        return new is not None


@kernel
def _search_back(
    graph: Graph,
    prices: Prices,
    arrival: Arrival,
    width: int,
    queue: memoryview,
    seen_at: memoryview,
) -> bool:
    """Whether a lifted agent may be on its goal by the deadline without any conflict.

    This searches backwards in time, through the states from which the goal can still be reached,
    and gives up with True if one step has more than `width` of them.
    What holds an agent up is mostly near its goal, so it ends far sooner than the router would.
    The deadline must be after others have last passed the goal.
    """
    layers, slots, count = arrival.layers, len(seen_at), 0
    goal = cell_of(graph, arrival.finals[0])
    for step in range(arrival.deadline, 0, -1):
        now, earlier, found = slots * (step % 2), slots * (1 - step % 2), 0
        may_end = step == arrival.deadline or graph.leaves
        is_held = graph.leaves and graph.lingers and entry(prices, step + 1, PLACES * goal) >= USER
        for final in arrival.finals:
            if may_end and not is_held:
                queue[now + count] = final
                count += 1
        for index in range(now, now + count):
            state = moved = queue[index]
            cell = cell_of(graph, state)
            if entry(prices, step, PLACES * cell) >= USER or is_closed(graph, cell, step):
                continue
            while moved != NOWHERE:
                for action in range(0 if step > arrival.release else WAIT, WAIT + 1):
                    source = before(graph, layers, moved, action)
                    if source == NOWHERE or seen_at[slot_of(graph, layers, source)] == step:
                        continue
                    near = cell_of(graph, source)
                    is_free = (
                        near == cell or entry(prices, step, crossing(graph, near, action)) < USER
                    )
                    if is_free and _may_go_on(graph, arrival, source, step):
                        seen_at[slot_of(graph, layers, source)], queue[earlier + found] = (
                            step,
                            source,
                        )
                        found += 1
                moved = stage_before(graph, layers, moved, state)
        count = found
        if count > width or not (count or graph.leaves):
            break
    return count > 0


@helper
def _may_go_on(graph: Graph, arrival: Arrival, state: int, step: int) -> bool:
    """Whether the agent can be in this state before this step, and has not left the map there."""
    for final in arrival.finals:
        if graph.leaves and state == final:
            return False
    layers, first_steps = arrival.layers, arrival.first_steps
    # Here a step on a stop need not count towards it, which stands for a service broken off.
    if len(layers) and first_steps[slot_of(graph, layers, state)] >= FAR:
        state = served(graph, layers, state)
    return first_steps[slot_of(graph, layers, state)] < step
