"""The Lagrangian bound on the sum of costs, which is strong in crowds that CP-SAT cannot model.

Put a price of at least 0 on each of the constraints in `constraints.py`, and let each agent find
its cheapest path as if it were alone, paying for its steps and for what it uses. Then

    the sum of those paths' costs - the sum of all prices <= the least sum of costs.

That is because the paths of a legal plan are among those that the agents may choose, and together
they pay each price at most once. It holds for any prices. Good ones are found by the subgradient
method, in which a price rises while its constraint is broken and falls while nobody uses it.

The bound is exact, although floats choose the prices. Each price is rounded to a whole number of
`STEP`ths before it is either charged or subtracted. An agent whose search was not exact counts only
its distance, and one that would cost more than the horizon counts only that much.
"""

from typing import NamedTuple

import numpy as np

from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.motion import NOWHERE, PLACES, Ints, Motion, Trait, Ways, claims
from cpsolve.puzzles.agents.params import Costs
from cpsolve.puzzles.agents.paths import router
from cpsolve.puzzles.agents.paths.distances import Distances, Errands, table_of
from cpsolve.puzzles.agents.paths.prices import USER, Prices, add_tolls, empty_prices, entry
from cpsolve.puzzles.agents.paths.router import (
    ARRIVING,
    FEE_FIELDS,
    LEAVING,
    NO_PATH,
    Trip,
    Workspace,
    fee,
    route,
)
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.sum_of_costs.constraints import Constraints, Walks, all_constraints
from cpsolve.runtime.kernels import helper, kernel

HONOURS = Trait.LINGERING | Trait.LEAVING | Trait.ONE_WAY | Trait.TIMED
STEP = 256  # What a path pays for one step.
COSTS = Costs(step=STEP, move=0, claim=0, noise=0, greed=0)
DEAREST = USER - 1  # The most that the price table can hold.


class Multipliers:
    """The prices of one kind of constraint, for those constraints whose price is above 0."""

    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.keys: Ints = np.zeros(0, np.int64)
        self.values, self.momentum = np.zeros(0), np.zeros(0)

    def prices(self) -> Ints:
        return np.rint(STEP * self.values).clip(0, DEAREST).astype(np.int64)

    def update(self, walks: Walks, rate: float) -> None:
        """Take one subgradient step, with momentum. A high price takes longer steps."""
        keys = np.sort(np.concatenate([self.keys, self.constraints.broken(walks)]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        values, momentum = np.zeros((2, len(keys)))
        known = np.searchsorted(keys, self.keys)
        values[known], momentum[known] = self.values, self.momentum
        excess = self.constraints.uses(keys, walks) - 1
        momentum += (1 - params.MOMENTUM) * (excess - momentum)
        values += rate * (momentum + params.NUDGE * excess) * np.sqrt(params.LEAST_PRICE + values)
        kept = values > 0
        self.keys, self.values, self.momentum = keys[kept], values[kept], momentum[kept]


class Choices(NamedTuple):
    """The path that each agent has chosen, in the form that kernels can read."""

    paths: memoryview  # They lie end to end.
    arrivals: memoryview  # NO_PATH for an agent that has none within the horizon.
    places: memoryview  # For each step of each path, the three places that `claims` gives.


class Lagrangian:
    """The search for prices, and the best bound that any prices so far have given."""

    def __init__(self, distances: Distances, memory_limit: int) -> None:
        self.motion, horizon = distances.motion, distances.roomy_horizon()
        self.errands, self.steps = distances.errands(), horizon + 1
        self.multipliers = [Multipliers(each) for each in all_constraints(self.motion, self.steps)]
        self.bound = sum(self.errands.lengths)
        self.bounds: list[int] = []
        """The best bound after each sweep so far."""
        self.tolls: Ints = np.zeros((0, 3), np.int64)
        """The latest prices of places, each as its step, its place and its amount."""
        self.work = 0
        self._paths = np.zeros((len(self.motion.agents), self.steps), np.int32)
        self._arrivals = np.full(len(self._paths), NO_PATH, np.int64)
        self._places = np.full((*self._paths.shape, 3), NOWHERE, np.int32)
        self._width = router.widest(horizon, memory_limit)
        self._room = router.workspace(self._width, self.motion.size, horizon)

    def sweep(self) -> None:
        """Find the bound at the present prices, and then improve them."""
        self.bound = max(self.bound, -(-self.value() // STEP))  # Any cost is whole, so round up.
        rate = params.RATE / (1 + len(self.bounds) / params.SWEEPS_TO_HALVE_RATE)
        self.bounds.append(self.bound)
        walks = self._walks()
        for each in self.multipliers:
            each.update(walks, rate)
        self.work += params.WORK_PER_SWEEP + self._paths.size

    def value(self) -> int:
        """What the agents pay for their cheapest paths at the present prices, less those prices."""
        tables, total = [], 0
        for each in self.multipliers:
            prices = each.prices()
            tables += each.constraints.charges(each.keys, prices)
            total += int(prices.sum())
        return self._route_all(np.concatenate(tables)) - total

    def _route_all(self, charges: Ints) -> int:
        """Give each agent its cheapest path under these charges, and add up what they pay."""
        motion, charges = self.motion, charges[np.argsort(charges[:, -1], kind="stable")]
        firsts = np.searchsorted(charges[:, -1], range(len(motion.agents) + 1))
        cells, directions, steps, _, amounts, _ = charges[: firsts[0]].T  # These are for everyone.
        self.tolls = np.column_stack([steps, PLACES * cells + 1 + directions, amounts])
        table = empty_prices(motion.size, self.steps, len(steps) // self.steps, params.CACHED_BYTES)
        motion.run(add_tolls, table, self.tolls.ravel().data)

        room = self._room._replace(fees=charges.ravel().data)
        choices = Choices(self._paths.ravel().data, self._arrivals.data, self._places.ravel().data)
        given = motion.ways, table, self.errands, room, choices, firsts.data, COSTS, self._width
        total = agent = 0
        while agent < len(motion.agents):
            agent, paid, work = motion.run(_route_from, *given, agent)
            total, self.work = total + paid, self.work + work
        return total

    def _walks(self) -> Walks:
        stands, claimed, needed = self._places.transpose(2, 0, 1)
        offsets = PLACES * self.motion.size * np.arange(self.steps)
        stands = np.sort(stands.T)
        movers, steps = np.nonzero(needed != NOWHERE)
        visits = offsets[steps] + needed[movers, steps]
        order = np.argsort(visits * len(self._paths) + movers)  # No ties, so that runs repeat.
        return Walks(
            arrivals=np.where(self._arrivals == NO_PATH, self.steps, self._arrivals),
            stands=(stands + offsets[:, None])[stands != NOWHERE],
            needed=visits[order],
            claimed=(offsets[steps] + claimed[movers, steps])[order],
            movers=movers[order],
        )


def quick_bound(puzzle: Agents, memory_limit: int) -> int:
    """The bound after a few sweeps, or 0 under a rule that the router does not honour."""
    if not (motion := Motion(puzzle)).suits(HONOURS):
        return 0
    lagrangian = Lagrangian(Distances(motion, memory_limit // 4), memory_limit)
    for _ in range(params.LEAST_SWEEPS):
        lagrangian.sweep()
    return lagrangian.bound


@kernel
def _route_from(
    ways: Ways,
    prices: Prices,
    errands: Errands,
    room: Workspace,
    choices: Choices,
    first_fees: memoryview,
    costs: Costs,
    width: int,
    agent: int,
) -> tuple[int, int, int]:
    """Route the agents from this one on, for one slice of work.

    Return the next agent, a lower bound on what those before it pay, and the work done.
    """
    arrivals, paid, work = choices.arrivals, 0, 0
    steps = len(choices.paths) // len(arrivals)
    while agent < len(arrivals) and work < params.WORK_PER_SLICE:
        fees = range(FEE_FIELDS * first_fees[agent], FEE_FIELDS * first_fees[agent + 1], FEE_FIELDS)
        for at in fees:  # The field that named the agent becomes the link.
            cell = room.fees[at]
            room.fees[at + 5], room.fees_of[cell] = room.fees_of[cell], at + FEE_FIELDS
        path = choices.paths[agent * steps : (agent + 1) * steps]
        used = choices.places[3 * agent * steps : 3 * (agent + 1) * steps]

        # Any limit is sound, since the agent pays no more than it. A tight one is far quicker.
        limit, least = STEP * steps, STEP * errands.lengths[agent]
        if arrivals[agent] != NO_PATH:
            limit = min(limit, _walk(ways, prices, room, path, arrivals[agent], used))
        elif not len(room.fees):
            limit = least + 1
        to_goal, searching = table_of(errands, agent)
        start, goal, release = errands.starts[agent], errands.goals[agent], errands.releases[agent]
        deadline = min(errands.deadlines[agent], steps - 1)
        trip = Trip(start, goal, release, deadline, to_goal, limit, width, agent)
        arrival, cost, nodes, is_exact = route(ways, prices, trip, costs, room, path)
        paid += cost if is_exact else least
        work += searching + nodes

        if arrival != NO_PATH:
            arrivals[agent] = arrival
            _walk(ways, prices, room, path, arrival, used)
        elif cost == STEP * steps:  # It would rather arrive after the horizon, and uses nothing.
            arrivals[agent] = NO_PATH
            for at in range(len(used)):
                used[at] = NOWHERE
        for at in fees:
            room.fees_of[room.fees[at]] = 0
        agent += 1
    return agent, paid, work


@helper
def _walk(
    ways: Ways, prices: Prices, room: Workspace, path: memoryview, arrival: int, used: memoryview
) -> int:
    """Note the places that a path uses, and return what the router would charge for it."""
    cost = STEP * arrival + fee(room, room.fees_of[path[arrival]], ARRIVING, arrival)
    for step in range(1, len(path)):
        cell, move, needed = claims(ways, path, step, step - arrival)
        link = room.fees_of[path[step - 1]] if step <= arrival else 0
        leaving = fee(room, link, LEAVING, step)
        if needed != NOWHERE:
            direction = needed % PLACES - 1
            cost += entry(prices, step, needed) + leaving + fee(room, link, direction, step)
        elif leaving:
            cell = NOWHERE
        if cell != NOWHERE:
            cost += entry(prices, step, cell)
        used[3 * step], used[3 * step + 1], used[3 * step + 2] = cell, move, needed
    return cost
