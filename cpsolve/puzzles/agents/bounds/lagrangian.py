"""The Lagrangian bound on the sum of costs, which is strong in crowds that CP-SAT cannot model.

Put a price of at least 0 on each of the constraints in `constraints.py`, and let each agent find
its cheapest path as if it were alone, paying for its steps and for what it uses. Then

    the sum of those paths' costs - the sum of all prices <= the least sum of costs.

That is because the paths of a legal plan are among those that the agents may choose, and together
they pay each price at most once. It holds for any prices. Good ones are found by the subgradient
method, in which a price rises while its constraint is broken and falls while nobody uses it.

An agent with a choice of goals takes whichever is cheapest for it, as a goal is a place too.

The bound is exact, although floats choose the prices. Each price is rounded to a whole number of
`STEP`ths before it is either charged or subtracted. An agent whose search was not exact counts only
its distance, and one that would cost more than the horizon counts only that much.
"""

from typing import NamedTuple

import numpy as np

from cpsolve.core.limits import require_room
from cpsolve.core.result import Proof
from cpsolve.engine.pruning import Bound
from cpsolve.puzzles.agents.bounds.constraints import EVERYONE, Constraints, Walks, all_constraints
from cpsolve.puzzles.agents.bounds.evidence import of_a_sweep
from cpsolve.puzzles.agents.graph.distances import AgentArrays, Distances, table_of
from cpsolve.puzzles.agents.graph.motion import PLACES, claims
from cpsolve.puzzles.agents.graph.states import NOWHERE, Graph, Ints, cell_of
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.routing import router
from cpsolve.puzzles.agents.routing.prices import (
    NO_TOLLS,
    USER,
    Prices,
    Tolls,
    add_tolls,
    empty_prices,
    entry,
)
from cpsolve.puzzles.agents.routing.router import (
    ARRIVING,
    LEAVING,
    NO_FEE,
    NO_PATH,
    NODES_PER_SLICE,
    Costs,
    Fees,
    Workspace,
    fees_due,
    query_for,
    route,
)
from cpsolve.runtime.kernels import helper, kernel

STEP = 256  # What a path pays for one step.
COSTS = Costs(step=STEP, move=0, claim=0, noise=0, greed=0)
DEAREST = USER - 1  # The most that the price table can hold.
BYTES_PER_POSITION = 64  # For each agent and step, at the peak of a sweep.
RATE, SWEEPS_TO_HALVE_RATE = 0.7, 30
"""The length of the first subgradient step. Later ones shrink inversely with the sweeps."""
MOMENTUM, NUDGE = 0.9, 0.2
"""A step follows the average of the recent sweeps, and a little the latest, which damps swings."""
LEAST_PRICE = 0.02
"""A step grows with the root of this plus the price, which takes a quarter of the sweeps."""
CACHED_BYTES = 4 << 20
"""Few places have a price, so a table larger than this is hashed, and then fits in the cache."""
EFFORT_PER_SWEEP = 0.002
"""Besides its routing, a sweep takes this effort, and one node for each agent and step."""


def raise_by_prices(search: Search) -> Turns:
    """Sweep once in each turn. The prices also lead the search for plans round crowded places."""
    distances, horizon = search.pruning.distances, search.distances.roomy_horizon()
    if distances.motion.has_choice and not distances.are_kept:
        return
    lagrangian = Lagrangian(distances, search.settings.memory_limit, horizon)
    if (of_goals := search.notes.least_costs.prices) is not None:
        lagrangian.start_from(of_goals)
    search.notes.price_bounds = lagrangian.bounds
    kept = lagrangian.multipliers if search.settings.certificate else []
    while True:
        search.state.report("pricing conflicts")
        charged = [(each.constraints, each.keys, each.prices()) for each in kept]
        before, evidence = lagrangian.bound, None
        lagrangian.sweep()
        if charged and lagrangian.bound > before:
            evidence = of_a_sweep(lagrangian.motion, STEP, charged)
        search.notes.tolls = lagrangian.tolls
        source = f"prices on conflicts, after {len(lagrangian.bounds)} sweeps"
        search.state.raise_bound(Bound(lagrangian.bound, Proof.LAGRANGIAN, source, evidence))
        yield lagrangian.effort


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
        momentum += (1 - MOMENTUM) * (excess - momentum)
        values += rate * (momentum + NUDGE * excess) * np.sqrt(LEAST_PRICE + values)
        kept = values > 0
        self.keys, self.values, self.momentum = keys[kept], values[kept], momentum[kept]


class Sweep(NamedTuple):
    """What the kernel needs to give each agent its cheapest path, and where it writes them."""

    graph: Graph
    prices: Prices
    agents: AgentArrays
    workspace: Workspace
    width: int
    first_fees: memoryview  # The number of each agent's first fee, and then their count.
    arrivals: memoryview  # NO_PATH for an agent that has none within the horizon.
    paths: memoryview  # They lie end to end.
    stands: memoryview  # For each step of each path, the first place that `claims` gives.
    claimed: memoryview  # The second.
    needed: memoryview  # The third.


class Lagrangian:
    """The search for prices, and the best bound that any prices so far have given."""

    def __init__(self, distances: Distances, memory_limit: int, horizon: int = 0) -> None:
        self.motion, horizon = distances.motion, horizon or distances.roomy_horizon()
        self.agents, self.steps = distances.arrays(), horizon + 1
        self.memory_limit = memory_limit
        require_room(BYTES_PER_POSITION * len(self.motion.agents) * self.steps, memory_limit)
        self.multipliers = [Multipliers(each) for each in all_constraints(self.motion, self.steps)]
        self.bound = distances.total()
        self.bounds: list[int] = []
        """The best bound after each sweep so far."""
        self.tolls = NO_TOLLS
        """The latest prices of places."""
        self.effort = 0.0
        self._paths = np.zeros((len(self.motion.agents), self.steps), np.int32)
        self._arrivals = np.full(len(self._paths), NO_PATH, np.int64)
        self._places = np.full((3, *self._paths.shape), NOWHERE, np.int32)
        self._width = router.widest(horizon, memory_limit)
        self._workspace = router.new_workspace(self._width, self.motion.most_slots, horizon)

    def start_from(self, of_goals: Ints) -> None:
        """Begin with an assignment's prices, which each cell then has at the last step."""
        places, (cells,) = self.multipliers[0], np.nonzero(of_goals)
        places.keys = PLACES * ((self.steps - 1) * self.motion.size + cells)
        places.values, places.momentum = of_goals[cells].astype(float), np.zeros(len(cells))

    def sweep(self) -> None:
        """Find the bound at the present prices, and then improve them."""
        self.bound = max(self.bound, -(-self.value() // STEP))  # Any cost is whole, so round up.
        rate = RATE / (1 + len(self.bounds) / SWEEPS_TO_HALVE_RATE)
        self.bounds.append(self.bound)
        walks = self._walks()
        for each in self.multipliers:
            each.update(walks, rate)
        self.effort += EFFORT_PER_SWEEP + self._paths.size / self.motion.nodes_per_effort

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
        motion, charges = self.motion, charges[np.argsort(charges[:, 0], kind="stable")]
        payers, cells, kinds, firsts, lasts, amounts = np.ascontiguousarray(charges.T)
        common = payers == EVERYONE
        places = PLACES * cells[common] + 1 + kinds[common]
        self.tolls = Tolls(firsts[common].data, places.data, amounts[common].data)
        priced = len(places) // self.steps
        prices = empty_prices(motion.size, self.steps, priced, CACHED_BYTES, self.memory_limit)
        motion.run(add_tolls, prices, self.tolls, len(places))

        following = np.empty_like(cells).data
        fees = Fees(cells.data, kinds.data, firsts.data, lasts.data, amounts.data, following)
        stands, claimed, needed = (each.ravel().data for each in self._places)
        sweep = Sweep(
            graph=motion.graph,
            prices=prices,
            agents=self.agents,
            workspace=self._workspace._replace(fees=fees),
            width=self._width,
            first_fees=np.searchsorted(payers, range(len(motion.agents) + 1)).data,
            arrivals=self._arrivals.data,
            paths=self._paths.ravel().data,
            stands=stands,
            claimed=claimed,
            needed=needed,
        )
        total = agent = 0
        while agent < len(motion.agents):
            agent, paid, nodes = motion.run(_route_from, sweep, agent)
            total += paid
            self.effort += nodes / motion.nodes_per_effort
        return total

    def _walks(self) -> Walks:
        stands, claimed, needed = self._places
        offsets = PLACES * self.motion.size * np.arange(self.steps)
        stands = np.sort(stands.T)
        movers, steps = np.nonzero(needed != NOWHERE)
        keys = offsets[steps] + needed[movers, steps]
        order = np.argsort(keys * len(self._paths) + movers)  # No ties, so that runs repeat.
        return Walks(
            arrivals=np.where(self._arrivals == NO_PATH, self.steps, self._arrivals),
            stands=(stands + offsets[:, None])[stands != NOWHERE],
            needed=keys[order],
            claimed=(offsets[steps] + claimed[movers, steps])[order],
            movers=movers[order],
        )


@kernel
def _route_from(sweep: Sweep, agent: int) -> tuple[int, int, int]:
    """Route the agents from this one on, for one slice of nodes.

    Return the next agent, a lower bound on what those before it pay, and the nodes searched.
    """
    agents, arrivals, workspace = sweep.agents, sweep.arrivals, sweep.workspace
    steps, paid, nodes = len(sweep.paths) // len(arrivals), 0, 0
    while agent < len(arrivals) and nodes < NODES_PER_SLICE:
        own_fees = range(sweep.first_fees[agent], sweep.first_fees[agent + 1])
        for fee in own_fees:
            cell = workspace.fees.cells[fee]
            workspace.fees.following[fee] = workspace.first_fees[cell]
            workspace.first_fees[cell] = fee

        # Any limit is sound, since the agent pays no more than it. A tight one is far quicker.
        limit, least = STEP * steps, STEP * agents.lengths[agent]
        if arrivals[agent] != NO_PATH:
            limit = min(limit, _walk(sweep, agent, steps))
        elif not len(workspace.fees.cells):
            limit = least + 1
        to_goal, searching = table_of(sweep.graph, agents, agent)
        deadline = min(agents.deadlines[agent], steps - 1)
        query = query_for(agents, agent, deadline, to_goal, limit, sweep.width, agent)
        path = sweep.paths[agent * steps : (agent + 1) * steps]
        arrival, cost, searched, is_exact = route(
            sweep.graph, sweep.prices, query, COSTS, workspace, path
        )
        paid += cost if is_exact else least
        nodes += searching + searched

        if arrival != NO_PATH:
            arrivals[agent] = arrival
            _walk(sweep, agent, steps)
        elif cost == STEP * steps:  # It would rather arrive after the horizon, and uses nothing.
            arrivals[agent] = NO_PATH
            for at in range(agent * steps, (agent + 1) * steps):
                sweep.stands[at] = sweep.claimed[at] = sweep.needed[at] = NOWHERE
        for fee in own_fees:
            workspace.first_fees[workspace.fees.cells[fee]] = NO_FEE
        agent += 1
    return agent, paid, nodes


@helper
def _walk(sweep: Sweep, agent: int, steps: int) -> int:
    """Note the places that an agent's path uses, and return what the router would charge for it."""
    fees, first_fees = sweep.workspace.fees, sweep.workspace.first_fees
    arrival = sweep.arrivals[agent]
    goal = cell_of(sweep.graph, sweep.paths[agent * steps + arrival])
    cost = STEP * arrival + fees_due(fees, first_fees[goal], ARRIVING, arrival)
    for step in range(1, steps):
        at = agent * steps + step
        cell, move, needed = claims(sweep.graph, sweep.paths, at, step - arrival)
        fee = first_fees[cell_of(sweep.graph, sweep.paths[at - 1])] if step <= arrival else NO_FEE
        leaving = fees_due(fees, fee, LEAVING, step)
        if needed != NOWHERE:
            cost += entry(sweep.prices, step, needed) + leaving
            cost += fees_due(fees, fee, needed % PLACES - 1, step)
        elif leaving:
            cell = NOWHERE
        if cell != NOWHERE:
            cost += entry(sweep.prices, step, cell)
        sweep.stands[at], sweep.claimed[at], sweep.needed[at] = cell, move, needed
    return cost
