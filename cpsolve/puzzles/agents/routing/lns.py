"""Large neighbourhood search (LNS), which makes a legal plan cheaper a few agents at a time.

A *neighbourhood* is a delayed agent and some of those in its way, as in MAPF-LNS (Li et al., 2021).
They lose their paths, and take their earliest ones round all the others in a random order. The
new paths stay if their delays add up to no more than before. As in simulated annealing they may
now and then be a little worse, with a chance that falls as the search *cools*.

The inner loop is one kernel, which lets go of Python's lock, so that it can have a core to itself.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpsolve.core.grid import Plan
from cpsolve.puzzles.agents.graph.distances import AgentArrays, Distances, layers_of, table_of
from cpsolve.puzzles.agents.graph.motion import PLACES
from cpsolve.puzzles.agents.graph.states import NOWHERE, WAIT, Graph, Ints, after, cell_of, slot_of
from cpsolve.puzzles.agents.routing import router
from cpsolve.puzzles.agents.routing.prices import (
    NO_TOLLS,
    USER,
    Prices,
    Tolls,
    add_claims,
    add_tolls,
    entry,
    is_full,
)
from cpsolve.puzzles.agents.routing.router import (
    NO_PATH,
    NODES_PER_SLICE,
    Costs,
    Workspace,
    query_for,
    route,
)
from cpsolve.puzzles.agents.routing.routes import Routes, arrival_of
from cpsolve.runtime.kernels import helper, kernel

CERTAIN = 1000  # Chances are whole numbers up to this.
EARLIEST = Costs(step=1024, move=0, claim=router.NO_LIMIT, noise=3, greed=30)
"""Another's claim is forbidden. A step is four times that of the Lagrangian bound, so its prices
count for a quarter. That makes a crowd's plan 2% cheaper, while the full prices gain less."""
BEAM = 28
"""A narrower beam misses too many ways round, and a wider one is too slow in a crowd."""
LARGEST_NEIGHBOURHOOD, WALKS = 7, 10
"""The most agents that are rerouted together, and the most walks that look for them."""
TEMPERATURE = 3.0
"""When it is hottest, a neighbourhood may get about this many steps worse."""
FIRST_COOLING, COOLING_GROWTH = 0.2, 1.6
"""The first cooling takes about this effort, and each is so many times as long as the last."""


class Board(NamedTuple):
    """The plan and the neighbourhood at hand, in the form that kernels can read."""

    paths: memoryview  # They lie end to end.
    arrivals: memoryview
    members: memoryview
    new_paths: memoryview  # One for each member.
    new_arrivals: memoryview
    random: memoryview  # Its one number is the state of the random generator.


class Lns:
    """Improves a legal plan, and remembers the best that it has seen."""

    def __init__(
        self,
        distances: Distances,
        plan: Plan,
        memory_limit: int,
        temperature: float = TEMPERATURE,
    ) -> None:
        self.distances, self.memory_limit, self.temperature = distances, memory_limit, temperature
        self.best: Ints = distances.motion.paths(plan)
        self.cost = sum(map(arrival_of, self.best))
        self.effort = self.effort_at_best = 0.0

    @property
    def has_stalled(self) -> bool:
        """Whether most of the effort so far has come since the best plan was found."""
        return self.effort > FIRST_COOLING + 2 * self.effort_at_best

    def plan(self) -> Plan:
        return self.distances.motion.plan(self.best)

    def improve(self, effort: float, enough: int, tolls: Tolls = NO_TOLLS) -> None:
        """Search with about this effort, or until the best plan costs at most `enough`.

        An agent tries to avoid the `tolls`, but only the true cost decides what is kept.
        """
        routes, motion, until = self._routes, self.distances.motion, self.effort + effort
        routes.set_horizon(max(self.distances.roomy_horizon(), int(routes.arrivals.max()) + 2))
        most_tolls = routes.paths.size // 2  # A hash table has room for only so many.
        motion.run(add_tolls, routes.prices, tolls, most_tolls)
        workspace = router.new_workspace(BEAM, motion.most_slots, routes.horizon)
        agents, board = self.distances.arrays(), self._board()
        enough = max(enough, self.distances.total())
        while self.effort < until and self.cost > enough:
            if is_full(routes.prices):
                routes.forget_tolls()
                motion.run(add_tolls, routes.prices, tolls, most_tolls)
            tables = motion.graph, routes.prices, agents, workspace, board
            most = int(min((until - self.effort) * motion.nodes_per_effort, NODES_PER_SLICE)) + 1
            nodes = motion.run(_improve, *tables, self._heat(), most, enough)
            self.effort += nodes / motion.nodes_per_effort
            if (cost := int(routes.arrivals.sum())) < self.cost:
                self.best = routes.paths[:, : routes.arrivals.max() + 1].copy()
                self.cost, self.effort_at_best = cost, self.effort

    @cached_property
    def _routes(self) -> Routes:
        routes = Routes(self.distances, self.best.shape[1] - 1, self.memory_limit)
        routes.put_all(self.best)
        return routes

    def _board(self) -> Board:
        routes, most = self._routes, LARGEST_NEIGHBOURHOOD
        return Board(
            paths=routes.paths.ravel().data,
            arrivals=routes.arrivals.data,
            members=np.zeros(most, np.int32).data,
            new_paths=np.zeros(most * (routes.horizon + 1), np.int32).data,
            new_arrivals=np.zeros(most, np.int32).data,
            random=np.array([routes.random.getrandbits(31)], np.int64).data,
        )

    def _heat(self) -> int:
        """The search cools again and again, each time more slowly, since no end is known."""
        cooled = math.log(1 + self.effort / FIRST_COOLING, COOLING_GROWTH) % 1
        return int(CERTAIN * math.exp(-1 / (self.temperature * (1 - cooled))))


@kernel
def _improve(
    graph: Graph,
    prices: Prices,
    agents: AgentArrays,
    workspace: Workspace,
    board: Board,
    heat: int,
    most_nodes: int,
    enough: int,
) -> int:
    """Try one neighbourhood after another, and return the nodes searched.

    `enough` must be at least the sum of the distances, so that some agent is delayed.
    `heat` is the chance that a neighbourhood may get one step worse, and then one more, and so on.
    """
    nodes = cost = least = 0
    for agent in range(len(board.arrivals)):
        cost += board.arrivals[agent]
        least += agents.lengths[agent]
    while nodes < most_nodes and cost > enough and not is_full(prices):
        # The first member is drawn with a chance in proportion to its delay.
        leader, left = NOWHERE, _below(board, cost - least)
        while left >= 0:
            leader += 1
            left -= board.arrivals[leader] - agents.lengths[leader]
        size, finding = _gather(graph, prices, agents, board, leader)
        worse = 0
        while _below(board, CERTAIN) < heat:
            worse += 1
        gain, routing = _reroute(graph, prices, agents, workspace, board, size, worse)
        cost -= gain
        nodes += finding + routing
    return nodes


@helper
def _below(board: Board, limit: int) -> int:
    """A random number from 0 to just below the limit."""
    board.random[0] = (board.random[0] * 1103515245 + 12345) & 0x7FFFFFFF
    return (board.random[0] * limit) >> 31


@helper
def _gather(
    graph: Graph, prices: Prices, agents: AgentArrays, board: Board, leader: int
) -> tuple[int, int]:
    """Choose and shuffle the members, and return their number and the nodes searched.

    Each walk leaves a member's path at random, on a way that would be sooner. Whoever it meets
    becomes a member too.
    """
    steps, members = len(board.paths) // len(board.arrivals), board.members
    members[0], size, wanted, nodes = leader, 1, 2 + _below(board, len(members) - 1), 0
    for _ in range(WALKS):
        agent = members[_below(board, size)]
        to_goal, searching = table_of(graph, agents, agent)
        arrival, layers = board.arrivals[agent], layers_of(agents, agent)
        step = _below(board, arrival)
        state = board.paths[agent * steps + step]
        nodes += searching + 1
        while size < wanted:
            step += 1
            onward, turn = NOWHERE, _below(board, WAIT + 1)
            for each in range(WAIT + 1):
                near = after(graph, layers, state, (turn + each) % (WAIT + 1))
                if near != NOWHERE and step + to_goal[slot_of(graph, layers, near)] < arrival:
                    onward = near
            if onward == NOWHERE:
                break
            here, there = cell_of(graph, state), cell_of(graph, onward)
            other = _in_the_way(graph, prices, board, step, here, there)
            for index in range(size):
                other = NOWHERE if other == members[index] else other
            if other != NOWHERE:
                members[size] = other
                size += 1
            state, nodes = onward, nodes + 2
        if size == wanted:
            break
    first = _below(board, 2)  # Half of the time, the delayed agent goes first.
    for index in range(first, size):
        chosen = index + _below(board, size - index)
        members[index], members[chosen] = members[chosen], members[index]
    return size, nodes


@helper
def _in_the_way(
    graph: Graph, prices: Prices, board: Board, step: int, here: int, there: int
) -> int:
    """An agent that a step from one cell to another would conflict with, or NOWHERE."""
    other = _occupant(graph, prices, board, step, there)
    if other == NOWHERE and there != here:
        other = _occupant(graph, prices, board, step - 1, there)
        if other != NOWHERE and not graph.lingers and _cell(graph, board, other, step) != here:
            return NOWHERE
    return other


@helper
def _cell(graph: Graph, board: Board, agent: int, step: int) -> int:
    return cell_of(graph, board.paths[agent * (len(board.paths) // len(board.arrivals)) + step])


@helper
def _occupant(graph: Graph, prices: Prices, board: Board, step: int, cell: int) -> int:
    """An agent that is on this cell at this step, or NOWHERE."""
    steps = len(board.paths) // len(board.arrivals)
    if entry(prices, step, PLACES * cell) >= USER:
        for agent in range(len(board.arrivals)):
            if cell_of(graph, board.paths[agent * steps + step]) == cell:
                return agent
    return NOWHERE


@helper
def _reroute(
    graph: Graph,
    prices: Prices,
    agents: AgentArrays,
    workspace: Workspace,
    board: Board,
    size: int,
    worse: int,
) -> tuple[int, int]:
    """Give the members new paths if those cost at most `worse` more. Return the gain and nodes."""
    steps, spare = len(board.paths) // len(board.arrivals), worse
    for index in range(size):
        agent = board.members[index]
        spare += board.arrivals[agent] - agents.lengths[agent]
        add_claims(prices, graph, _row(board.paths, agent, steps), board.arrivals[agent], -1)

    done, nodes = 0, size * steps
    while done < size:
        agent, path = board.members[done], _row(board.new_paths, done, steps)
        to_goal, searching = table_of(graph, agents, agent)
        deadline = min(agents.lengths[agent] + spare, agents.deadlines[agent], steps - 1)
        seed = _below(board, 1 << 20)
        query = query_for(agents, agent, deadline, 0, to_goal, EARLIEST.claim, BEAM, seed)
        arrival, _, searched, _ = route(graph, prices, query, EARLIEST, workspace, path)
        nodes += searching + searched
        if arrival == NO_PATH:
            break
        add_claims(prices, graph, path, arrival, 1)
        board.new_arrivals[done] = arrival
        spare -= arrival - agents.lengths[agent]
        done += 1

    if done == size:
        for index in range(size):
            agent = board.members[index]
            board.arrivals[agent] = board.new_arrivals[index]
            for step in range(steps):
                board.paths[agent * steps + step] = board.new_paths[index * steps + step]
        return spare - worse, nodes
    for index in range(size):
        if index < done:
            path = _row(board.new_paths, index, steps)
            add_claims(prices, graph, path, board.new_arrivals[index], -1)
        agent = board.members[index]
        add_claims(prices, graph, _row(board.paths, agent, steps), board.arrivals[agent], 1)
    return 0, nodes


@helper
def _row(paths: memoryview, index: int, steps: int) -> memoryview:
    return paths[index * steps : (index + 1) * steps]
