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
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.motion import NOWHERE, PLACES, Ints, Ways
from cpsolve.puzzles.agents.params import Costs
from cpsolve.puzzles.agents.paths import router
from cpsolve.puzzles.agents.paths.distances import Distances, Errands, table_of
from cpsolve.puzzles.agents.paths.prices import USER, Prices, add_claims, add_tolls, entry, is_full
from cpsolve.puzzles.agents.paths.router import NO_PATH, Trip, Workspace, route
from cpsolve.puzzles.agents.paths.routes import Routes, arrival_of
from cpsolve.runtime.kernels import helper, kernel

CERTAIN = 1000  # Chances are whole numbers up to this.
NO_TOLLS = np.zeros((0, 3), np.int64)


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
        temperature: float = params.TEMPERATURE,
    ) -> None:
        self.distances, self.memory_limit, self.temperature = distances, memory_limit, temperature
        self.best: Ints = distances.motion.paths(plan)
        self.cost = sum(map(arrival_of, self.best))
        self.work = self.work_at_best = 0

    @property
    def has_stalled(self) -> bool:
        """Whether most of the work so far has come since the best plan was found."""
        return self.work > params.ROUND + params.STALL * self.work_at_best

    def plan(self) -> Plan:
        return self.distances.motion.plan(self.best)

    def improve(self, work: float, enough: int, tolls: Ints = NO_TOLLS) -> None:
        """Search for about this much work, or until the best plan costs at most `enough`.

        An agent tries to avoid the `tolls`, but only the true cost decides what is kept.
        """
        routes, motion, until = self._routes, self.distances.motion, self.work + work
        routes.set_horizon(max(self.distances.roomy_horizon(), int(routes.arrivals.max()) + 2))
        tolls = tolls[: routes.paths.size // 2]  # A hash table has room for only so many.
        motion.run(add_tolls, routes.prices, tolls.ravel().data)
        room = router.workspace(params.LNS_BEAM, motion.size, routes.horizon)
        errands, board = self.distances.errands(), self._board()
        enough = max(enough, sum(errands.lengths))
        while self.work < until and self.cost > enough:
            if is_full(routes.prices):
                routes.forget_tolls()
                motion.run(add_tolls, routes.prices, tolls.ravel().data)
            tables = motion.ways, routes.prices, errands, room, board
            amount = int(min(until - self.work, params.WORK_PER_SLICE)) + 1
            self.work += motion.run(
                _improve, *tables, params.EARLIEST, params.LNS_BEAM, self._heat(), amount, enough
            )
            if (cost := int(routes.arrivals.sum())) < self.cost:
                self.best = routes.paths[:, : routes.arrivals.max() + 1].copy()
                self.cost, self.work_at_best = cost, self.work

    @cached_property
    def _routes(self) -> Routes:
        routes = Routes(self.distances, self.best.shape[1] - 1, self.memory_limit)
        routes.put_all(self.best)
        return routes

    def _board(self) -> Board:
        routes, most = self._routes, params.LARGEST_NEIGHBOURHOOD
        spare = (np.zeros(size, np.int32) for size in (most, most * (routes.horizon + 1), most))
        random = np.array([routes.random.getrandbits(31)], np.int64)
        return Board(
            *(each.data for each in (routes.paths.ravel(), routes.arrivals, *spare, random))
        )

    def _heat(self) -> int:
        """The search cools again and again, each time more slowly, since no end is known."""
        cooled = math.log(1 + self.work / params.FIRST_COOLING, params.COOLING_GROWTH) % 1
        return int(CERTAIN * math.exp(-1 / (self.temperature * (1 - cooled))))


@kernel
def _improve(
    ways: Ways,
    prices: Prices,
    errands: Errands,
    room: Workspace,
    board: Board,
    costs: Costs,
    width: int,
    heat: int,
    most_work: int,
    enough: int,
) -> int:
    """Try one neighbourhood after another, and return the work done.

    `enough` must be at least the sum of the distances, so that some agent is delayed.
    `heat` is the chance that a neighbourhood may get one step worse, and then one more, and so on.
    """
    work = cost = least = 0
    for agent in range(len(board.arrivals)):
        cost += board.arrivals[agent]
        least += errands.lengths[agent]
    while work < most_work and cost > enough and not is_full(prices):
        # The first member is drawn with a chance in proportion to its delay.
        leader, left = NOWHERE, _below(board, cost - least)
        while left >= 0:
            leader += 1
            left -= board.arrivals[leader] - errands.lengths[leader]
        size, finding = _gather(ways, prices, errands, board, leader)
        worse = 0
        while _below(board, CERTAIN) < heat:
            worse += 1
        gain, routing = _reroute(ways, prices, errands, room, board, costs, width, size, worse)
        cost -= gain
        work += finding + routing
    return work


@helper
def _below(board: Board, limit: int) -> int:
    """A random number from 0 to just below the limit."""
    board.random[0] = (board.random[0] * 1103515245 + 12345) & 0x7FFFFFFF
    return (board.random[0] * limit) >> 31


@helper
def _gather(
    ways: Ways, prices: Prices, errands: Errands, board: Board, leader: int
) -> tuple[int, int]:
    """Choose and shuffle the members, and return their number and the work done.

    Each walk leaves a member's path at random, on a way that would be sooner. Whoever it meets
    becomes a member too.
    """
    steps, members = len(board.paths) // len(board.arrivals), board.members
    members[0], size, wanted, work = leader, 1, 2 + _below(board, len(members) - 1), 0
    for _ in range(params.WALKS):
        agent = members[_below(board, size)]
        to_goal, searching = table_of(errands, agent)
        arrival = board.arrivals[agent]
        step = _below(board, arrival)
        cell = board.paths[agent * steps + step]
        work += searching + 1
        while size < wanted:
            step += 1
            onward, turn = NOWHERE, _below(board, 5)
            for each in range(5):
                direction = (turn + each) % 5
                near = cell if direction == 4 else ways.moves[4 * cell + direction]
                if near != NOWHERE and step + to_goal[near] < arrival:
                    onward = near
            if onward == NOWHERE:
                break
            other = _occupant(prices, board, step, onward)
            if other == NOWHERE and onward != cell:
                other = _occupant(prices, board, step - 1, onward)
                if (
                    other != NOWHERE
                    and not ways.lingers
                    and board.paths[other * steps + step] != cell
                ):
                    other = NOWHERE
            for index in range(size):
                other = NOWHERE if other == members[index] else other
            if other != NOWHERE:
                members[size] = other
                size += 1
            cell, work = onward, work + 2
        if size == wanted:
            break
    first = _below(board, 2)  # Half of the time, the delayed agent goes first.
    for index in range(first, size):
        chosen = index + _below(board, size - index)
        members[index], members[chosen] = members[chosen], members[index]
    return size, work


@helper
def _occupant(prices: Prices, board: Board, step: int, cell: int) -> int:
    """An agent that is on this cell at this step, or NOWHERE."""
    steps = len(board.paths) // len(board.arrivals)
    if entry(prices, step, PLACES * cell) >= USER:
        for agent in range(len(board.arrivals)):
            if board.paths[agent * steps + step] == cell:
                return agent
    return NOWHERE


@helper
def _reroute(
    ways: Ways,
    prices: Prices,
    errands: Errands,
    room: Workspace,
    board: Board,
    costs: Costs,
    width: int,
    size: int,
    worse: int,
) -> tuple[int, int]:
    """Give the members new paths if those cost at most `worse` more. Return the gain and work."""
    steps, spare = len(board.paths) // len(board.arrivals), worse
    for index in range(size):
        agent = board.members[index]
        spare += board.arrivals[agent] - errands.lengths[agent]
        add_claims(prices, ways, _row(board.paths, agent, steps), board.arrivals[agent], -1)

    done, work = 0, size * steps
    while done < size:
        agent, path = board.members[done], _row(board.new_paths, done, steps)
        to_goal, searching = table_of(errands, agent)
        start, goal, release = errands.starts[agent], errands.goals[agent], errands.releases[agent]
        deadline = min(errands.lengths[agent] + spare, errands.deadlines[agent], steps - 1)
        seed = _below(board, 1 << 20)
        trip = Trip(start, goal, release, deadline, to_goal, costs.claim, width, seed)
        arrival, _, nodes, _ = route(ways, prices, trip, costs, room, path)
        work += searching + nodes
        if arrival == NO_PATH:
            break
        add_claims(prices, ways, path, arrival, 1)
        board.new_arrivals[done] = arrival
        spare -= arrival - errands.lengths[agent]
        done += 1

    if done == size:
        for index in range(size):
            agent = board.members[index]
            board.arrivals[agent] = board.new_arrivals[index]
            for step in range(steps):
                board.paths[agent * steps + step] = board.new_paths[index * steps + step]
        return spare - worse, work
    for index in range(size):
        if index < done:
            path = _row(board.new_paths, index, steps)
            add_claims(prices, ways, path, board.new_arrivals[index], -1)
        agent = board.members[index]
        add_claims(prices, ways, _row(board.paths, agent, steps), board.arrivals[agent], 1)
    return 0, work


@helper
def _row(paths: memoryview, index: int, steps: int) -> memoryview:
    return paths[index * steps : (index + 1) * steps]
