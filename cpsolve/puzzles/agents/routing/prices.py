"""The price table. For each step and place it holds how many paths claim it, and its toll.

The entries of one cell at one step form a *record*. On a modest map every record has its own slot.
On a large one nearly all would be empty, so the same slots serve as a hash table.
"""

from typing import NamedTuple

import numpy as np

from cpsolve.core.limits import require_room
from cpsolve.puzzles.agents.graph.motion import PLACES, claims
from cpsolve.puzzles.agents.graph.states import NOWHERE, Graph, cell_of
from cpsolve.runtime.kernels import helper, kernel

USER = 1 << 16  # An entry is its number of users times this, plus its toll.
BYTES_PER_RECORD = 4 * PLACES
TOLL_FACTOR = 4
"""A toll makes each claim on its place dearer by this many times the toll."""
ONCOMING_STEPS = 8
"""A move counts as going against another one if it comes within so many steps of it."""


class Prices(NamedTuple):
    """The table, in the form that kernels can read."""

    entries: memoryview
    keys: memoryview  # In a hash table, 1 + step * cells + cell for each slot in use. Else empty.
    filled: memoryview  # Its one number counts those slots.
    cells: int


class Tolls(NamedTuple):
    """Some tolls that are to be added to a table. Each field has a number for each toll."""

    steps: memoryview
    places: memoryview
    amounts: memoryview


NO_TOLLS = Tolls(*[np.zeros(0, np.int64).data] * 3)


def empty_prices(
    cells: int, steps: int, claimed: int, most_bytes: int, memory_limit: int
) -> Prices:
    """A table for so many claimed cells a step. It is hashed if it would pass `most_bytes`."""
    slots = 1 << (3 * (claimed + 8) * steps).bit_length()
    is_hashed = _is_hashed(cells * steps, slots, most_bytes)
    records, keyed = (slots, slots) if is_hashed else (cells * steps, 0)
    require_room(BYTES_PER_RECORD * records + 8 * keyed, memory_limit)
    entries, keys = np.zeros(PLACES * records, np.int32), np.zeros(keyed, np.int64)
    return Prices(entries.data, keys.data, np.zeros(1, np.int64).data, cells)


def _is_hashed(records: int, slots: int, most_bytes: int) -> bool:
    return records > max(slots, most_bytes // BYTES_PER_RECORD)


@helper
def is_full(prices: Prices) -> bool:
    """Whether a hash table should be rebuilt. It fills up with the records of earlier paths."""
    return 5 * prices.filled[0] > 3 * len(prices.keys)


@helper
def scrambled(step: int, cell: int) -> int:
    """A hash of a step and a cell, whose low bits are well mixed."""
    mixed = step * 0x9E3779B1 + cell * 0x85EBCA6B
    return (mixed >> 11) ^ (mixed >> 27)


@helper
def record(prices: Prices, step: int, cell: int) -> int:
    """The index of a record's first entry. A missing record gets a free slot, which is all 0."""
    key = step * prices.cells + cell
    if not len(prices.keys):
        return PLACES * key
    # A cell's records for eight steps in a row lie side by side, which suits the cache.
    mask = len(prices.keys) - 1
    slot = (8 * scrambled(step >> 3, cell) + (step + cell & 7)) & mask
    while prices.keys[slot] and prices.keys[slot] != key + 1:
        slot = (slot + 9) & mask
    return PLACES * slot


@helper
def entry(prices: Prices, step: int, place: int) -> int:
    return prices.entries[record(prices, step, place // PLACES) + place % PLACES]


@helper
def price(entry: int, per_user: int) -> int:
    """What an entry costs. As in PathFinder, a toll also makes each user dearer."""
    toll = entry & (USER - 1)
    return toll + (entry >> 16) * (per_user + TOLL_FACTOR * toll)


@helper
def _change(prices: Prices, step: int, place: int, users: int, toll: int) -> None:
    """Add to an entry's users and to its toll, which stays within its bits."""
    cell = place // PLACES
    first = record(prices, step, cell)
    if len(prices.keys) and not prices.keys[first // PLACES]:
        prices.keys[first // PLACES] = 1 + step * prices.cells + cell
        prices.filled[0] += 1
    old = prices.entries[first + place % PLACES]
    toll = min(max(0, (old & (USER - 1)) + toll), USER - 1)
    prices.entries[first + place % PLACES] = ((old >> 16) + users) * USER + toll


@kernel
def add_tolls(prices: Prices, tolls: Tolls, most: int) -> None:
    """Add the first so many of these tolls."""
    for toll in range(min(most, len(tolls.steps))):
        _change(prices, tolls.steps[toll], tolls.places[toll], 0, tolls.amounts[toll])


@kernel
def book(
    prices: Prices, graph: Graph, path: memoryview, arrival: int, users: int, oncoming: int
) -> None:
    """Add a path's claims to the table, or with `users` = -1 take them out.

    Going against one of its moves at about the same time gets the toll `oncoming`, so lanes form.
    """
    add_claims(prices, graph, path, arrival, users)
    for step in range(1, arrival + 1 if oncoming and not graph.lingers else 0):
        _, move, _ = claims(graph, path, step, step - arrival)
        if move != NOWHERE:
            reach = ONCOMING_STEPS
            for near in range(max(1, step - reach), min(len(path), step + reach + 1)):
                _change(prices, near, move, 0, users * oncoming)


@helper
def add_claims(prices: Prices, graph: Graph, path: memoryview, arrival: int, users: int) -> None:
    """Add so many users to each place that a path claims."""
    for step in range(1, len(path)):
        cell, move, _ = claims(graph, path, step, step - arrival)
        if cell != NOWHERE:
            _change(prices, step, cell, users, 0)
        if move != NOWHERE:
            _change(prices, step, move, users, 0)


@helper
def _contested(
    prices: Prices, graph: Graph, paths: memoryview, at: int, step: int, arrival: int
) -> tuple[int, int]:
    """The places, each perhaps NOWHERE, that a booked path needs in a step and others claim."""
    cell, move, needed = claims(graph, paths, at, step - arrival)
    if cell != NOWHERE and entry(prices, step, cell) >> 16 <= 1:
        cell = NOWHERE
    if needed != NOWHERE and entry(prices, step, needed) >> 16 <= (1 if needed == move else 0):
        needed = NOWHERE
    return cell, needed


@kernel
def raise_tolls(prices: Prices, graph: Graph, path: memoryview, arrival: int, toll: int) -> int:
    """Count a booked path's conflicts, and add this toll to the place of each."""
    conflicts = 0
    for step in range(1, len(path)):
        for place in _contested(prices, graph, path, step, step, arrival):
            if place != NOWHERE:
                conflicts += 1
                _change(prices, step, place, 0, toll)
    return conflicts


@kernel
def mark_conflicted(
    prices: Prices, graph: Graph, paths: memoryview, arrivals: memoryview, marks: memoryview
) -> None:
    """Mark the agents whose booked paths have a conflict. `paths` lie end to end."""
    length = len(paths) // len(arrivals)
    for agent in range(len(arrivals)):
        for step in range(1, length if arrivals[agent] != NOWHERE else 0):
            at = agent * length + step
            if _contested(prices, graph, paths, at, step, arrivals[agent]) != (NOWHERE, NOWHERE):
                marks[agent] = 1
                break


@kernel
def mark_rivals(
    prices: Prices,
    graph: Graph,
    paths: memoryview,
    arrivals: memoryview,
    agent: int,
    marks: memoryview,
) -> None:
    """Mark the agents whose booked paths conflict with this one's. `paths` lie end to end."""
    length = len(paths) // len(arrivals)
    for step in range(1, length):
        cell, needed = _contested(
            prices, graph, paths, agent * length + step, step, arrivals[agent]
        )
        for other in range(len(arrivals) if max(cell, needed) != NOWHERE else 0):
            if other != agent and arrivals[other] != NOWHERE:
                its_cell, move, _ = claims(
                    graph, paths, other * length + step, step - arrivals[other]
                )
                for place in (its_cell, move):
                    if place != NOWHERE and place in (cell, needed):
                        marks[other] = 1


@kernel
def last_passing(prices: Prices, graph: Graph, path: memoryview, arrival: int) -> int:
    """The last step before a booked path's arrival at which another claims its goal, or -1."""
    goal = PLACES * cell_of(graph, path[arrival])
    for step in range(arrival - 1, 0, -1):
        cell, move, _ = claims(graph, path, step, step - arrival)
        if entry(prices, step, goal) >= USER and cell != goal and move != goal:
            return step
    return -1
