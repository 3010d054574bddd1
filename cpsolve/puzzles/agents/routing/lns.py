"""Large neighbourhood search (LNS), which makes a legal plan cheaper a few agents at a time.

A *neighbourhood* is a delayed agent and some of those in its way, as in MAPF-LNS (Li et al., 2021).
They lose their paths, and take their earliest ones round all the others in a random order. The
new paths stay if their delays add up to no more than before. As in simulated annealing they may
now and then be a little worse, with a chance that falls as the search *cools*.

Two members of a team may exchange their goals before they are rerouted. The plan may also be one
that misses deadlines, since each step past a deadline counts as many steps of delay.

The inner loop is one kernel, which lets go of Python's lock, so that it can have a core to itself.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cpsolve.core.grid import Plan
from cpsolve.puzzles.agents.graph.distances import AgentArrays, Distances, layers_of, table_of
from cpsolve.puzzles.agents.graph.motion import PLACES, Motion
from cpsolve.puzzles.agents.graph.states import NOWHERE, WAIT, Graph, Ints, after, cell_of, slot_of
from cpsolve.puzzles.agents.routing import router
from cpsolve.puzzles.agents.routing.prices import (
    NO_TOLLS,
    USER,
    Prices,
    Tolls,
    add_claims,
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
EXCHANGES = 400
"""The chance that the first member, if it is in a team, exchanges its goal with a second."""
FORBIDDING = 1 << 20
"""No neighbourhood could gain enough to pay this penalty."""
TEMPERATURE = 3.0
"""When it is hottest, a neighbourhood may get about this many steps worse."""
FIRST_COOLING, COOLING_GROWTH = 0.2, 1.6
"""The first cooling takes about this effort, and each is so many times as long as the last."""


class Board(NamedTuple):
    """The plan and the neighbourhood at hand, in the form that kernels can read."""

    paths: memoryview  # They lie end to end.
    arrivals: memoryview
    penalties: memoryview  # What each agent pays besides, for each step past its deadline.
    teams: memoryview  # The next agent of each one's team, in a ring. One with no team is its own.
    members: memoryview
    new_paths: memoryview  # One for each member.
    new_arrivals: memoryview
    random: memoryview  # Its one number is the state of the random generator.


class Lns:
    """Improves a legal plan, and remembers the best that it has seen."""

    def __init__(self, distances: Distances, plan: Plan, memory_limit: int) -> None:
        self.distances, self.memory_limit = distances, memory_limit
        self.best: Ints = distances.motion.paths(plan)
        self.cost = sum(map(arrival_of, self.best))
        self.effort = self.effort_at_best = 0.0
        self.penalties = np.full(len(self.best), FORBIDDING, np.int64)
        self._teams = _rings(distances.motion)
        self._agents = distances.arrays()  # An exchange of goals changes these.
        has_teams = np.any(self._teams != distances.motion.agents)
        self.least = 0 if has_teams else distances.total()
        """A cost that this search cannot beat."""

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
        routes, motion, until = self.routes, self.distances.motion, self.effort + effort
        routes.set_horizon(max(self.distances.roomy_horizon(), int(routes.arrivals.max()) + 2))
        routes.add_tolls(tolls)
        workspace = router.new_workspace(BEAM, motion.most_slots, routes.horizon)
        board, enough = self._board(), max(enough, self.least)
        while self.effort < until and self.cost > enough:
            if is_full(routes.prices):
                routes.forget_tolls()
                routes.add_tolls(tolls)
            tables = motion.graph, routes.prices, self._agents, workspace, board
            most = int(min((until - self.effort) * motion.nodes_per_effort, NODES_PER_SLICE)) + 1
            nodes = motion.run(_improve, *tables, self._heat(), most, enough)
            self.effort += nodes / motion.nodes_per_effort
            if (cost := int(routes.arrivals.sum())) < self.cost:
                self.best = routes.paths[:, : routes.arrivals.max() + 1].copy()
                self.cost, self.effort_at_best = cost, self.effort

    @cached_property
    def routes(self) -> Routes:
        """The latest paths, which may cost more than the best."""
        routes = Routes(self.distances, self.best.shape[1] - 1, self.memory_limit)
        routes.put_all(self.best)
        return routes

    def _board(self) -> Board:
        routes, most = self.routes, LARGEST_NEIGHBOURHOOD
        return Board(
            paths=routes.paths.ravel().data,
            arrivals=routes.arrivals.data,
            penalties=self.penalties.data,
            teams=self._teams.data,
            members=np.zeros(most, np.int32).data,
            new_paths=np.zeros(most * (routes.horizon + 1), np.int32).data,
            new_arrivals=np.zeros(most, np.int32).data,
            random=np.array([routes.random.getrandbits(31)], np.int64).data,
        )

    def _heat(self) -> int:
        """The search cools again and again, each time more slowly, since no end is known."""
        cooled = math.log(1 + self.effort / FIRST_COOLING, COOLING_GROWTH) % 1
        return int(CERTAIN * math.exp(-1 / (TEMPERATURE * (1 - cooled))))


def _rings(motion: Motion) -> Ints:
    """The next agent of each one's team."""
    rings = np.arange(len(motion.agents))
    for agent, team in enumerate(motion.teams):
        if agent == team[0]:
            rings[team] = np.roll(team, 1)
    return rings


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

    Without teams, `enough` must be at least the sum of the distances, so that someone is delayed.
    `heat` is the chance that a neighbourhood may get one step worse, and then one more, and so on.
    """
    nodes = 0
    while nodes < most_nodes and not is_full(prices):
        cost = chances = 0
        for agent in range(len(board.arrivals)):
            cost += board.arrivals[agent]
            chances += _chance(agents, board, agent)
        if cost <= enough:
            break
        leader, left = NOWHERE, _below(board, chances)
        while left >= 0:
            leader += 1
            left -= _chance(agents, board, leader)
        partner = _partner(board, leader)
        worse = 0
        while _below(board, CERTAIN) < heat:
            worse += 1
        nodes += _exchange(graph, agents, leader, partner)
        size, finding = _gather(graph, prices, agents, board, leader, partner)
        is_kept, routing = _reroute(graph, prices, agents, workspace, board, size, worse)
        nodes += finding + routing
        if not is_kept:
            nodes += _exchange(graph, agents, leader, partner)
    return nodes


@helper
def _chance(agents: AgentArrays, board: Board, agent: int) -> int:
    """An agent is drawn as the first member in proportion to this, which is mostly its delay."""
    return _delay(agents, board, agent, board.arrivals[agent]) + (board.teams[agent] != agent)


@helper
def _delay(agents: AgentArrays, board: Board, agent: int, arrival: int) -> int:
    """The steps by which an arrival is later than the agent's distance, with any penalty."""
    late = max(0, arrival - agents.deadlines[agent])
    return arrival - agents.lengths[agent] + board.penalties[agent] * late


@helper
def _partner(board: Board, leader: int) -> int:
    """A random agent of the leader's team to exchange goals with, or else the leader itself."""
    partner = leader
    if board.teams[leader] != leader and _below(board, CERTAIN) < EXCHANGES:
        for _ in range(_below(board, len(board.teams))):
            partner = board.teams[partner]
    return partner


@helper
def _exchange(graph: Graph, agents: AgentArrays, one: int, other: int) -> int:
    """Exchange the goals of two agents of a team, and return the nodes searched."""
    if one == other:
        return 0
    goals, first_slots, nodes = agents.goals, agents.first_slots, 0
    goals[one], goals[other] = goals[other], goals[one]
    first_slots[one], first_slots[other] = first_slots[other], first_slots[one]
    for agent in (one, other):
        (to_goal, searching), layers = table_of(graph, agents, agent), layers_of(agents, agent)
        steps = to_goal[slot_of(graph, layers, agents.starts[agent])]
        # A length must never be too long, and an agent may serve a stop before its release.
        agents.lengths[agent] = steps + (agents.releases[agent] if steps and not len(layers) else 0)
        nodes += searching
    return nodes


@helper
def _below(board: Board, limit: int) -> int:
    """A random number from 0 to just below the limit."""
    board.random[0] = (board.random[0] * 1103515245 + 12345) & 0x7FFFFFFF
    return (board.random[0] * limit) >> 31


@helper
def _gather(
    graph: Graph, prices: Prices, agents: AgentArrays, board: Board, leader: int, partner: int
) -> tuple[int, int]:
    """Choose and shuffle the members, and return their number and the nodes searched.

    Each walk leaves a member's path at random, on a way that would be sooner. Whoever it meets
    becomes a member too.
    """
    steps, members = len(board.paths) // len(board.arrivals), board.members
    members[0], members[1], size = leader, partner, 1 + (partner != leader)
    wanted, nodes = 2 + _below(board, len(members) - 1), 0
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
    if entry(prices, step, PLACES * cell) >= USER:
        for agent in range(len(board.arrivals)):
            if _cell(graph, board, agent, step) == cell:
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
) -> tuple[bool, int]:
    """Give the members new paths that cost at most `worse` more. Say if it did, and the nodes."""
    steps, spare = len(board.paths) // len(board.arrivals), worse
    for index in range(size):
        agent = board.members[index]
        spare += _delay(agents, board, agent, board.arrivals[agent])
        add_claims(prices, graph, _row(board.paths, agent, steps), board.arrivals[agent], -1)

    done, nodes = 0, size * steps
    while done < size and spare >= 0:
        agent, path = board.members[done], _row(board.new_paths, done, steps)
        to_goal, searching = table_of(graph, agents, agent)
        late = max(0, agents.lengths[agent] + spare - agents.deadlines[agent])
        too_dear = late - late // (1 + board.penalties[agent])
        deadline = min(agents.lengths[agent] + spare - too_dear, steps - 1)
        seed = _below(board, 1 << 20)
        query = query_for(agents, agent, deadline, to_goal, EARLIEST.claim, BEAM, seed)
        arrival, _, searched, _ = route(graph, prices, query, EARLIEST, workspace, path)
        nodes += searching + searched
        if arrival == NO_PATH:
            break
        add_claims(prices, graph, path, arrival, 1)
        board.new_arrivals[done] = arrival
        spare -= _delay(agents, board, agent, arrival)
        done += 1

    if done == size:
        for index in range(size):
            agent = board.members[index]
            board.arrivals[agent] = board.new_arrivals[index]
            for step in range(steps):
                board.paths[agent * steps + step] = board.new_paths[index * steps + step]
        return True, nodes
    for index in range(size):
        if index < done:
            path = _row(board.new_paths, index, steps)
            add_claims(prices, graph, path, board.new_arrivals[index], -1)
        agent = board.members[index]
        add_claims(prices, graph, _row(board.paths, agent, steps), board.arrivals[agent], 1)
    return False, nodes


@helper
def _row(paths: memoryview, index: int, steps: int) -> memoryview:
    return paths[index * steps : (index + 1) * steps]
