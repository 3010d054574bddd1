"""The router, which finds one agent's cheapest path under prices.

It knows no other agent, and no rule beyond what `Graph` says. A path pays for each step until its
arrival, for each move, and for each place that it needs, which includes its goal after its arrival.
It may also have *fees*, which are prices for this one agent alone.

The search is dynamic programming over the steps. A *node* is a state at a step, with the cheapest
way to it. Each step's nodes are made from those of the step before, and a node is dropped if no
path through it could cost less than the limit. That much is exact. To be quicker, the search may
keep only the most promising nodes of each step, which makes it a beam search.

A* is the usual choice. But its heap and hash table make each node several times as slow, and where
an agent has time to spare it tries every way of spending that time before it accepts a conflict.
"""

from typing import NamedTuple

import numpy as np

from cpsolve.puzzles.agents.graph.distances import AgentArrays, layers_of
from cpsolve.puzzles.agents.graph.motion import PLACES, crossing, is_closed
from cpsolve.puzzles.agents.graph.states import NOWHERE, WAIT, Graph, after, cell_of, slot_of
from cpsolve.puzzles.agents.routing.prices import Prices, price, record, scrambled
from cpsolve.runtime.kernels import helper, kernel

NO_PATH = -1
NO_LIMIT = 1 << 38
PARENT_BITS = 22  # An offer is a cost, with the index of the node that it comes from in these bits.
PARENTS = 1 << PARENT_BITS
NO_OFFER = 1 << 62
BYTES_PER_NODE = 16
MOST_NODES = 1 << 23  # In one search. A wider beam is narrowed to fit.
NODES_PER_SLICE = 500_000  # A kernel returns after so many, so that a limit can stop it.
# A fee is for a move out of a cell, in one of the directions 0 to 3, or it is one of these.
ARRIVING = 4  # It is paid by a path that ends on the cell.
LEAVING = 5  # It is paid by any move out of the cell. While it holds, to wait there is free.
NO_FEE = -1


class Costs(NamedTuple):
    """What a path pays the router besides tolls, and how its beam is led."""

    step: int
    move: int  # A turn pays this too.
    claim: int  # For each other path that claims a place which this one needs.
    noise: int  # A bit mask. Each node costs a random number within it, which breaks ties.
    greed: int  # What a beam takes each step of distance left to cost.


class Fees(NamedTuple):
    """Prices for single agents. Each field has a number for each fee."""

    cells: memoryview
    kinds: memoryview  # A direction, ARRIVING or LEAVING.
    first_steps: memoryview
    last_steps: memoryview
    amounts: memoryview
    following: memoryview  # The next fee of the same agent and cell, or NO_FEE.


NO_FEES = Fees(*[np.zeros(0, np.int64).data] * len(Fees._fields))


class PathQuery(NamedTuple):
    """The path that is wanted, and how widely to look for it."""

    start: int  # This is a state.
    goal: int  # This is a cell. With NOWHERE, the path may end wherever its distance is 0.
    layers: memoryview
    release: int  # It may not move until this step is over.
    deadline: int
    due: int  # The beam sees no gain in heading for an arrival before this step.
    to_goal: memoryview  # The distance of each slot.
    limit: int  # A path that costs this much is no path.
    width: int  # The most nodes to keep of each step.
    seed: int


class Workspace(NamedTuple):
    """The memory of a search. Nodes are numbered in the order of their steps."""

    states: memoryview
    parents: memoryview  # The index of each node's parent among the nodes of the step before.
    costs: memoryview  # What the way to each node pays, leaving out its steps.
    offers: memoryview  # Each slot's best offer in the step being made. The last is NOWHERE's.
    ranks: memoryview  # For each node of that step, how promising it is. The least is the best.
    scratch: memoryview
    staying: memoryview  # For each step, what the goal costs after an arrival at that step.
    ending: memoryview  # For each step, the least that an arrival then or later adds to a cost.
    firsts: memoryview  # Each step's first node.
    first_fees: memoryview  # For each cell, the first fee that the agent has there, or NO_FEE.
    fees: Fees


def widest(horizon: int, memory_limit: int) -> int:
    """The widest search whose nodes fit in the router's share of the memory."""
    nodes = min(MOST_NODES, memory_limit // 8 // BYTES_PER_NODE)
    return max(1, nodes // (2 * horizon + 2))


def new_workspace(width: int, slots: int, horizon: int) -> Workspace:
    """Room for a search of this width. Only the part that a search touches takes up memory."""
    nodes = min(slots, 2 * width + 1) * (horizon + 1) + slots + 1
    return Workspace(
        states=np.zeros(nodes, np.int32).data,
        parents=np.zeros(nodes, np.int32).data,
        costs=np.zeros(nodes, np.int64).data,
        offers=np.append(np.full(slots, NO_OFFER), 0).data,
        ranks=np.zeros(slots, np.int64).data,
        scratch=np.zeros(slots, np.int64).data,
        staying=np.zeros(horizon + 2, np.int64).data,
        ending=np.zeros(horizon + 2, np.int64).data,
        firsts=np.zeros(horizon + 2, np.int64).data,
        first_fees=np.full(slots, NO_FEE, np.int64).data,
        fees=NO_FEES,
    )


@helper
def query_for(
    agents: AgentArrays,
    agent: int,
    deadline: int,
    to_goal: memoryview,
    limit: int,
    width: int,
    seed: int,
) -> PathQuery:
    """The query for one of the agents, made within a kernel."""
    start, goal, layers = agents.starts[agent], agents.goals[agent], layers_of(agents, agent)
    return PathQuery(
        start, goal, layers, agents.releases[agent], deadline, 0, to_goal, limit, width, seed
    )


@kernel
@helper
def route(
    graph: Graph,
    prices: Prices,
    query: PathQuery,
    costs: Costs,
    workspace: Workspace,
    path: memoryview,
) -> tuple[int, int, int, bool]:
    """Write a cheap path into `path`.

    Return its arrival or NO_PATH, its cost, the number of nodes, and whether the search was exact.
    """
    _price_the_goal(graph, prices, query, costs, workspace, len(path) - 1)
    workspace.states[0], workspace.costs[0] = query.start, 0
    first, end, step, limit, is_exact = 0, 1, 0, query.limit, True
    best, arrival = NOWHERE, NO_PATH
    while first < end:
        workspace.firsts[step] = first
        for node in range(first, end):
            if _is_final(graph, query, workspace.states[node]):
                total = workspace.costs[node] + costs.step * step + workspace.staying[step]
                if total < limit and query.goal == NOWHERE:
                    cell = cell_of(graph, workspace.states[node])
                    total += _price_of_staying(graph, prices, cell, step, len(path) - 1)
                if total < limit:
                    best, arrival, limit = node, step, total
        if step == query.deadline:
            break
        step += 1
        if len(query.layers):
            first, end = end, _expand(graph, prices, query, costs, workspace, step, first, end)
            end = _price_and_drop(graph, prices, query, costs, workspace, step, first, end, limit)
        else:  # This copy is compiled without the work on layers, which saves a sixth of the time.
            first, end = end, _expand(graph, prices, query, costs, workspace, step, first, end)
            end = _price_and_drop(graph, prices, query, costs, workspace, step, first, end, limit)
        if end - first > query.width:
            end, is_exact = _narrow(graph, query, workspace, first, end), False
    if best != NOWHERE:
        _trace(workspace, best, arrival, path)
    return arrival, limit, end, is_exact


@helper
def _left(graph: Graph, query: PathQuery, state: int) -> int:
    return query.to_goal[slot_of(graph, query.layers, state)]


@helper
def _is_final(graph: Graph, query: PathQuery, state: int) -> bool:
    return query.goal in (NOWHERE, cell_of(graph, state)) and not _left(graph, query, state)


@helper
def fees_due(fees: Fees, fee: int, kind: int, step: int) -> int:
    """The sum of a cell's fees of this kind at this step, given the first fee of that cell."""
    total = 0
    while fee != NO_FEE:
        if fees.kinds[fee] == kind and fees.first_steps[fee] <= step <= fees.last_steps[fee]:
            total += fees.amounts[fee]
        fee = fees.following[fee]
    return total


@helper
def _price_the_goal(
    graph: Graph, prices: Prices, query: PathQuery, costs: Costs, workspace: Workspace, horizon: int
) -> None:
    """Fill in `staying` and `ending`, so that the search knows how long its goal is in use."""
    staying, ending = 0, query.limit
    fee = NO_FEE if query.goal == NOWHERE else workspace.first_fees[query.goal]
    workspace.ending[horizon + 1] = ending
    for step in range(horizon, -1, -1):
        workspace.staying[step] = staying + fees_due(workspace.fees, fee, ARRIVING, step)
        if step <= query.deadline:
            ending = min(ending, costs.step * step + workspace.staying[step])
        workspace.ending[step] = ending
        if query.goal == NOWHERE:
            continue
        now = price(prices.entries[record(prices, step, query.goal)], costs.claim)
        if is_closed(graph, query.goal, step) and not graph.leaves:
            now = query.limit
        staying = now * graph.goal_held_for if graph.leaves else min(staying + now, query.limit)


@helper
def _price_of_staying(graph: Graph, prices: Prices, cell: int, arrival: int, horizon: int) -> int:
    """The tolls of one of several goals after an arrival there."""
    total = 0
    for step in range(arrival + 1, min(arrival + graph.goal_held_for, horizon) + 1):
        if is_closed(graph, cell, step) and not graph.leaves:
            return NO_LIMIT
        total += price(prices.entries[record(prices, step, cell)], 0)
    return total


@helper
def _expand(
    graph: Graph,
    prices: Prices,
    query: PathQuery,
    costs: Costs,
    workspace: Workspace,
    step: int,
    first: int,
    end: int,
) -> int:
    """Make this step's nodes from the nodes `first` to `end`, and return the new ones' end.

    This and the other inner loops compute where they could branch, which doubles their speed.
    """
    new_end = end
    for node in range(first, end):
        state = workspace.states[node]
        cell = cell_of(graph, state)
        if graph.leaves and _is_final(graph, query, state):
            continue
        here = record(prices, step, cell) - PLACES * cell
        offer, fee = workspace.costs[node] * PARENTS + node - first, workspace.first_fees[cell]
        leaving = fees_due(workspace.fees, fee, LEAVING, step)
        refund = price(prices.entries[here + PLACES * cell], costs.claim) if leaving else 0
        near = after(graph, query.layers, state, WAIT)
        new_end = _offer(graph, query, workspace, near, offer - refund * PARENTS, new_end)
        if step <= query.release:
            continue
        for direction in range(4):
            way = price(prices.entries[here + crossing(graph, cell, direction)], costs.claim)
            extra = way + leaving + fees_due(workspace.fees, fee, direction, step)
            near = after(graph, query.layers, state, direction)
            if len(query.layers) and cell_of(graph, near) == cell:
                extra = -refund  # A turn claims no more than a wait does.
            extra += costs.move
            new_end = _offer(graph, query, workspace, near, offer + extra * PARENTS, new_end)
    return new_end


@helper
def _offer(
    graph: Graph, query: PathQuery, workspace: Workspace, state: int, offer: int, end: int
) -> int:
    """Offer a state a way to it. It gets a node at its first offer, and NOWHERE never does."""
    slot = slot_of(graph, query.layers, state)
    known = workspace.offers[slot]
    workspace.states[end], workspace.offers[slot] = state, min(known, offer)
    return end + (known == NO_OFFER)


@helper
def _price_and_drop(
    graph: Graph,
    prices: Prices,
    query: PathQuery,
    costs: Costs,
    workspace: Workspace,
    step: int,
    first: int,
    end: int,
    limit: int,
) -> int:
    """Charge new nodes for their cells, rank them, and keep those that may yet beat the limit."""
    kept = first
    for node in range(first, end):
        state = workspace.states[node]
        cell, slot = cell_of(graph, state), slot_of(graph, query.layers, state)
        offer, left = workspace.offers[slot], query.to_goal[slot]
        workspace.offers[slot] = NO_OFFER
        cost = (offer >> PARENT_BITS) + price(
            prices.entries[record(prices, step, cell)], costs.claim
        )
        cost += scrambled(step + query.seed, cell) & costs.noise
        least = cost + workspace.ending[min(step + left, query.deadline + 1)]
        workspace.states[kept], workspace.costs[kept] = state, cost
        workspace.parents[kept] = offer & (PARENTS - 1)
        early = max(0, query.due - step - left)
        workspace.ranks[kept - first] = (
            least + costs.greed * left + (costs.greed + costs.step) * early
        )
        # Where some of the steps left may be service, none is sure to be a move.
        least += 0 if len(query.layers) else costs.move * left
        kept += (least < limit) & (not is_closed(graph, cell, step))
    return kept


@helper
def _narrow(graph: Graph, query: PathQuery, workspace: Workspace, first: int, end: int) -> int:
    """Keep the nodes of the best ranks, and return their end.

    One that is nearest to the goal is kept too. Otherwise the beam would fill up with nodes that
    wait before a dear passage, and the path would go through it only at the last moment.
    """
    least = _left(graph, query, workspace.states[first])
    for node in range(first, end):
        workspace.scratch[node - first] = workspace.ranks[node - first]
        least = min(least, _left(graph, query, workspace.states[node]))
    worst, kept = _select(workspace.scratch, end - first, query.width - 1), first
    for node in range(first, end):
        state = workspace.states[node]
        workspace.states[kept], workspace.costs[kept] = state, workspace.costs[node]
        workspace.parents[kept] = workspace.parents[node]
        if _left(graph, query, state) == least:
            kept, least = kept + 1, NOWHERE
        else:
            has_room = kept - first < query.width + query.width // 2  # Ranks may be equal.
            kept += (workspace.ranks[node - first] <= worst) & has_room
    return kept


@helper
def _select(numbers: memoryview, count: int, index: int) -> int:
    """The number that sorting the first `count` would put at this index, by quickselect."""
    low, high = 0, count
    while True:
        pivot, below, equal = numbers[(low + high) // 2], low, 0
        for at in range(low, high):
            number = numbers[at]
            numbers[at], numbers[below] = numbers[below], number
            below += number < pivot
            equal += number == pivot
        if index < below:
            high = below
        elif index < below + equal:
            return pivot
        else:  # Go on with the greater numbers alone.
            low, index, end = below, index - equal, high
            high = low
            for at in range(low, end):
                numbers[high] = numbers[at]
                high += numbers[at] > pivot


@helper
def _trace(workspace: Workspace, node: int, steps: int, path: memoryview) -> None:
    """Write the path that ends at this node and then stays."""
    for step in range(len(path) - 1, -1, -1):
        if step < steps:
            node = workspace.firsts[step] + workspace.parents[node]
        path[step] = workspace.states[node]
