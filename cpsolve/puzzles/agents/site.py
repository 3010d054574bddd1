"""A site's own rules, as the values that `Agents` holds.

Each function takes one value as a caller or a file gives it, and returns it in plain types. Bad
data raises `ValueError`, to which a file's reader adds the line.
"""

import operator
from collections.abc import Callable, Container, Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from cpsolve.core.grid import NEVER, Cell, as_cells

LAST_STEP = 10_000
"""The highest step that a rule may name. A plan lists every agent at every step until then."""
MOST_STOPS, LONGEST_DWELL = 100, 1000
"""One agent has at most so many stops, and each has at most this dwell."""

Move = tuple[Cell, Cell]
IsFloor = Callable[[Cell], bool]


class Closure(NamedTuple):
    """Nobody stands on the cell at the steps from `first` to `last`, both included."""

    cell: Cell
    first: int
    last: int  # It is NEVER if the cell stays closed for good.


class Stop(NamedTuple):
    """An agent serves a stop by standing on its cell at `dwell` + 1 steps in a row."""

    cell: Cell
    dwell: int = 0


class OneWay(frozenset[Move]):
    """One-way moves that have been checked on the map `rows`, and need no second check on it."""

    def checked_on(self, rows: tuple[str, ...]) -> "OneWay":
        self.rows = rows
        return self


def as_step(value: Any, what: str) -> int:
    if not _is_up_to(value, LAST_STEP):
        raise ValueError(f"{what} must be a step from 0 to {LAST_STEP:,}, not {value!r}")
    return operator.index(value)


def as_one_way(cells: Iterable[Any], is_floor: IsFloor, earlier: Container[Move]) -> Move:
    """A move that may not be made backwards. It must not contradict an `earlier` one."""
    pair = _on_the_floor(cells, is_floor, "a one-way move's cells")
    if len(pair) != 2:
        raise ValueError(f"a one-way move has two cells, not {len(pair)}")
    here, there = pair
    if abs(there[0] - here[0]) + abs(there[1] - here[1]) != 1:
        raise ValueError(f"a one-way move joins neighbours, which {here} and {there} are not")
    if (there, here) in earlier:
        raise ValueError(f"the move between {here} and {there} is one-way in both directions")
    return here, there


def as_aisle(first: Cell, last: Cell, is_floor: IsFloor) -> list[Cell]:
    """The cells of a straight aisle, from one end to the other."""
    (x, y), (last_x, last_y) = _on_the_floor([first, last], is_floor, "an aisle's ends")
    if (x == last_x) == (y == last_y):
        raise ValueError(f"an aisle runs along one row or one column, not from {first} to {last}")
    length = abs(last_x - x) + abs(last_y - y)
    dx, dy = (last_x - x) // length, (last_y - y) // length
    cells = [(x + dx * along, y + dy * along) for along in range(length + 1)]
    return list(_on_the_floor(cells, is_floor, "an aisle's cells"))


def pairs_of(entry: Any, is_floor: IsFloor) -> list[Any]:
    """The pairs of cells in an entry of `one_way`, which is one pair or the mapping of an aisle."""
    if not isinstance(entry, Mapping):
        return [entry]
    if set(entry) != {"from", "to"}:
        raise ValueError(f"an aisle has the keys 'from' and 'to', not {list(entry)}")
    return list(pairwise(as_aisle(entry["from"], entry["to"], is_floor)))


def as_closure(closure: Any, is_floor: IsFloor) -> Closure:
    """A closure that is given as a cell and two steps, or as a mapping like that in a file."""
    if isinstance(closure, Mapping):
        if set(closure) - {"to"} != {"cell", "from"}:
            keys = "'cell', 'from' and perhaps 'to'"
            raise ValueError(f"a closure has the keys {keys}, not {list(closure)}")
        closure = closure["cell"], closure["from"], closure.get("to")
    try:
        cell, first, last = closure
    except (TypeError, ValueError):
        raise ValueError("a closure must be a cell, a first step and a last step") from None
    (cell,) = _on_the_floor([cell], is_floor, "closed cells")
    first = as_step(first, "a closure's start")
    last = NEVER if last in (None, NEVER) else as_step(last, "a closure's end")
    if last < first:
        raise ValueError(f"a closure ends at step {last}, before it begins at step {first}")
    return Closure(cell, first, last)


def as_stop(stop: Any, is_floor: IsFloor) -> Stop:
    """A stop that is given as a cell, as a cell and a dwell, or as a mapping with those keys."""
    try:
        if isinstance(stop, Mapping):
            cell, dwell = Stop(**stop)
        else:
            cell, dwell = stop if isinstance(stop[0], Iterable) else (stop, 0)
    except (TypeError, ValueError, LookupError):
        raise ValueError(f"a stop must be a cell, or a cell and a dwell, not {stop!r}") from None
    (cell,) = _on_the_floor([cell], is_floor, "stops")
    if not _is_up_to(dwell, LONGEST_DWELL):
        raise ValueError(f"a dwell must be from 0 to {LONGEST_DWELL:,} steps, not {dwell!r}")
    return Stop(cell, operator.index(dwell))


def as_stops(stops: Any, is_floor: IsFloor) -> tuple[Stop, ...]:
    """One agent's stops, in the order in which it serves them."""
    if not isinstance(stops, Iterable) or isinstance(stops, str | Mapping | set | frozenset):
        raise ValueError(f"an agent's stops must be a list, not {stops!r}")
    if len(stops := list(stops)) > MOST_STOPS:
        raise ValueError(f"an agent has {len(stops):,} stops, but the limit is {MOST_STOPS}")
    return tuple(as_stop(stop, is_floor) for stop in stops)


def as_goals(cells: Iterable[Any], is_floor: IsFloor) -> frozenset[Cell]:
    """One agent's potential goals. An agent with no task has none."""
    return frozenset(_on_the_floor(cells, is_floor, "potential goals"))


def _is_up_to(value: Any, most: int) -> bool:
    """Whether a value is a whole number from 0 to `most`."""
    return not isinstance(value, bool) and hasattr(value, "__index__") and 0 <= value <= most


def _on_the_floor(cells: Iterable[Any], is_floor: IsFloor, what: str) -> tuple[Cell, ...]:
    cells = as_cells(cells, what)
    for cell in cells:
        if not is_floor(cell):
            raise ValueError(f"{what} must be floor, but {cell} is a wall or outside the map")
    return cells
