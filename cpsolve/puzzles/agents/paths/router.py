"""The router, which finds one agent's cheapest path under prices.

It knows no other agent, and no rule beyond what `Ways` says. A path pays for each step until its
arrival, for each move, and for each place that it needs, which includes its goal after its arrival.
It may also have *fees*, which are prices for this one agent alone.

The search is dynamic programming over the steps. A *node* is a cell at a step, with the cheapest
way to it. Each step's nodes are made from those of the step before, and a node is dropped if no
path through it could cost less than the limit. That much is exact. To be quicker, the search may
keep only the most promising nodes of each step, which makes it a beam search.

A* is the usual choice. But its heap and hash table make each node several times as slow, and where
an agent has time to spare it tries every way of spending that time before it accepts a conflict.
"""

from typing import NamedTuple

import numpy as np

from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.motion import NOWHERE, PLACES, Ways, crossing, is_closed
from cpsolve.puzzles.agents.params import Costs
from cpsolve.puzzles.agents.paths.prices import Prices, price, record, scrambled
from cpsolve.runtime.kernels import helper, kernel

NO_PATH = -1
NO_LIMIT = 1 << 38
PARENT_BITS = 22  # An offer is a cost, with the index of the node that it comes from in these bits.
PARENTS = 1 << PARENT_BITS
NO_OFFER = 1 << 62
BYTES_PER_NODE = 16
# A fee is for a move out of a cell, in one of the directions 0 to 3, or it is one of these.
ARRIVING = 4  # It is paid by a path that ends on the cell.
LEAVING = 5  # It is paid by any move out of the cell. While it holds, to wait there is free.
FEE_FIELDS = 6  # The cell, what the fee is for, its first and last step, its amount, and a link.


class Trip(NamedTuple):
    """The path that is wanted, and how widely to look for it."""

    start: int
    goal: int
    release: int  # It may not move until this step is over.
    deadline: int
    to_goal: memoryview  # The distance of each cell.
    limit: int  # A path that costs this much is no path.
    width: int  # The most nodes to keep of each step.
    seed: int


class Workspace(NamedTuple):
    """The memory of a search. Nodes are numbered in the order of their steps."""

    cells: memoryview
    parents: memoryview  # The index of each node's parent among the nodes of the step before.
    costs: memoryview  # What the way to each node pays, leaving out its steps.
    offers: memoryview  # Each cell's best offer in the step being made. The last is NOWHERE's.
    ranks: memoryview  # For each node of that step, how promising it is. The least is the best.
    scratch: memoryview
    staying: memoryview  # For each step, what the goal costs after an arrival at that step.
    ending: memoryview  # For each step, the least that an arrival then or later adds to a cost.
    firsts: memoryview  # Each step's first node.
    fees_of: memoryview  # For each cell, where its first fee ends in `fees`, or 0 if it has none.
    fees: memoryview  # The fees, end to end. Each links in the same way to the next of its cell.


def widest(horizon: int, memory_limit: int) -> int:
    """The widest search whose nodes fit in the router's share of the memory."""
    nodes = min(params.MOST_NODES, memory_limit // 8 // BYTES_PER_NODE)
    return max(1, nodes // (2 * horizon + 2))


def workspace(width: int, cells: int, horizon: int) -> Workspace:
    """Room for a search of this width. Only the part that a search touches takes up memory."""
    nodes = min(cells, 2 * width + 1) * (horizon + 1) + cells + 1
    narrow = [np.zeros(nodes, np.int32).data for _ in range(2)]
    sizes = nodes, cells + 1, cells, cells, *[horizon + 2] * 3, cells, 0
    room = Workspace(*narrow, *(np.zeros(size, np.int64).data for size in sizes))
    np.asarray(room.offers)[:NOWHERE] = NO_OFFER
    return room


@kernel
@helper
def route(
    ways: Ways, prices: Prices, trip: Trip, costs: Costs, room: Workspace, path: memoryview
) -> tuple[int, int, int, bool]:
    """Write a cheap path into `path`.

    Return its arrival or NO_PATH, its cost, the number of nodes, and whether the search was exact.
    """
    _price_the_goal(ways, prices, trip, costs, room, len(path) - 1)
    room.cells[0], room.costs[0] = trip.start, 0
    first, end, step, limit, is_exact = 0, 1, 0, trip.limit, True
    best, arrival = NOWHERE, NO_PATH
    while first < end:
        room.firsts[step] = first
        for node in range(first, end):
            if room.cells[node] == trip.goal:
                total = room.costs[node] + costs.step * step + room.staying[step]
                if total < limit:
                    best, arrival, limit = node, step, total
        if step == trip.deadline:
            break
        step += 1
        first, end = end, _expand(ways, prices, trip, costs, room, step, first, end)
        end = _price_and_drop(ways, prices, trip, costs, room, step, first, end, limit)
        if end - first > trip.width:
            end, is_exact = _narrow(trip, room, first, end), False
    if best != NOWHERE:
        _trace(room, best, arrival, path)
    return arrival, limit, end, is_exact


@helper
def fee(room: Workspace, link: int, kind: int, step: int) -> int:
    """The sum of one cell's fees of this kind at this step. `link` is the cell's `fees_of`."""
    total = 0
    while link:
        fees, at = room.fees, link - FEE_FIELDS
        if fees[at + 1] == kind and fees[at + 2] <= step <= fees[at + 3]:
            total += fees[at + 4]
        link = fees[at + 5]
    return total


@helper
def _price_the_goal(
    ways: Ways, prices: Prices, trip: Trip, costs: Costs, room: Workspace, horizon: int
) -> None:
    """Fill in `staying` and `ending`, so that the search knows how long its goal is in use."""
    staying, ending = 0, trip.limit
    room.ending[horizon + 1] = ending
    for step in range(horizon, -1, -1):
        room.staying[step] = staying + fee(room, room.fees_of[trip.goal], ARRIVING, step)
        if step <= trip.deadline:
            ending = min(ending, costs.step * step + room.staying[step])
        room.ending[step] = ending
        now = price(prices.entries[record(prices, step, trip.goal)], costs.claim)
        if is_closed(ways, trip.goal, step) and not ways.leaves:
            now = trip.limit
        staying = now * ways.goal_held_for if ways.leaves else min(staying + now, trip.limit)


@helper
def _expand(
    ways: Ways,
    prices: Prices,
    trip: Trip,
    costs: Costs,
    room: Workspace,
    step: int,
    first: int,
    end: int,
) -> int:
    """Make this step's nodes from the nodes `first` to `end`, and return the new ones' end.

    This and the other inner loops compute where they could branch, which doubles their speed.
    """
    new_end = end
    for node in range(first, end):
        cell = room.cells[node]
        if ways.leaves and cell == trip.goal:
            continue
        here = record(prices, step, cell) - PLACES * cell
        offer, link = room.costs[node] * PARENTS + node - first, room.fees_of[cell]
        leaving = fee(room, link, LEAVING, step)
        refund = price(prices.entries[here + PLACES * cell], costs.claim) if leaving else 0
        new_end = _offer(room, cell, offer - refund * PARENTS, new_end)
        if step <= trip.release:
            continue
        for direction in range(4):
            way = price(prices.entries[here + crossing(ways, cell, direction)], costs.claim)
            extra = costs.move + way + leaving + fee(room, link, direction, step)
            near = ways.moves[4 * cell + direction]
            new_end = _offer(room, near, offer + extra * PARENTS, new_end)
    return new_end


@helper
def _offer(room: Workspace, cell: int, offer: int, end: int) -> int:
    """Offer a cell a way to it. It gets a node at its first offer, and NOWHERE never does."""
    known = room.offers[cell]
    room.cells[end], room.offers[cell] = cell, min(known, offer)
    return end + (known == NO_OFFER)


@helper
def _price_and_drop(
    ways: Ways,
    prices: Prices,
    trip: Trip,
    costs: Costs,
    room: Workspace,
    step: int,
    first: int,
    end: int,
    limit: int,
) -> int:
    """Charge new nodes for their cells, rank them, and keep those that may yet beat the limit."""
    kept = first
    for node in range(first, end):
        cell = room.cells[node]
        offer, left = room.offers[cell], trip.to_goal[cell]
        room.offers[cell] = NO_OFFER
        cost = (offer >> PARENT_BITS) + price(
            prices.entries[record(prices, step, cell)], costs.claim
        )
        cost += scrambled(step + trip.seed, cell) & costs.noise
        least = cost + room.ending[min(step + left, trip.deadline + 1)]
        room.cells[kept], room.costs[kept], room.parents[kept] = cell, cost, offer & (PARENTS - 1)
        room.ranks[kept - first] = least + costs.greed * left
        kept += (least + costs.move * left < limit) & (not is_closed(ways, cell, step))
    return kept


@helper
def _narrow(trip: Trip, room: Workspace, first: int, end: int) -> int:
    """Keep the nodes of the best ranks, and return their end.

    One that is nearest to the goal is kept too. Otherwise the beam would fill up with nodes that
    wait before a dear passage, and the path would go through it only at the last moment.
    """
    least = trip.to_goal[room.cells[first]]
    for node in range(first, end):
        room.scratch[node - first] = room.ranks[node - first]
        least = min(least, trip.to_goal[room.cells[node]])
    worst, kept = _select(room.scratch, end - first, trip.width - 1), first
    for node in range(first, end):
        cell = room.cells[node]
        room.cells[kept], room.costs[kept] = cell, room.costs[node]
        room.parents[kept] = room.parents[node]
        if trip.to_goal[cell] == least:
            kept, least = kept + 1, NOWHERE
        else:
            has_room = kept - first < trip.width + trip.width // 2  # Ranks may be equal.
            kept += (room.ranks[node - first] <= worst) & has_room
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
def _trace(room: Workspace, node: int, steps: int, path: memoryview) -> None:
    """Write the path that ends at this node and then stays."""
    for step in range(len(path) - 1, -1, -1):
        if step < steps:
            node = room.firsts[step] + room.parents[node]
        path[step] = room.cells[node]
