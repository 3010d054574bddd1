"""Cells, states and plans, and helpers for sets of cells.

The helpers return lists and dicts, so that no generated case depends on the order of a set.
"""

import operator
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence, Set
from itertools import chain, repeat
from typing import Any, TypeVar

from cpsolve.core.limits import checkpoint

Node = TypeVar("Node")

Cell = tuple[int, int]
"""A position or a displacement, as (x, y)."""

State = tuple[Cell, ...]
"""One cell for each piece: where it is or, for blocks, how far it is from its start."""

Plan = tuple[State, ...]
"""`plan[t]` is the state after t steps."""

Headings = tuple[tuple[str | None, ...], ...]
"""`headings[t][i]` is the way that agent i faces after t steps, or None if it does not turn."""

Groups = tuple[tuple[int, ...], ...]
"""Groups of pieces, each piece given by its index in a state."""

NEVER = (1 << 29) - 1
"""A step that no plan reaches. A closure that lasts for good ends at this step."""

DIRECTIONS: tuple[Cell, ...] = ((1, 0), (-1, 0), (0, 1), (0, -1))

HEADINGS = dict(zip(("east", "west", "south", "north"), DIRECTIONS, strict=True))
"""The ways that an agent may face, each with the move that then leads forward."""


class Pose(Cell):
    """The position of an agent that turns, which is a cell together with a heading.

    It is equal to its cell, so whatever reads only cells can read a plan that holds poses.
    """

    heading: str

    def __new__(cls, cell: Iterable[int], heading: str) -> "Pose":
        pose = super().__new__(cls, cell)
        pose.heading = heading
        return pose

    def __reduce__(self) -> tuple[Any, ...]:
        return Pose, (tuple(self), self.heading)


def facing(cell: Cell, heading: str | None) -> Cell:
    """The position on this cell with this heading. Without a heading, that is the plain cell."""
    return Pose(cell, heading) if heading else (cell[0], cell[1])


def heading_of(position: Cell) -> str | None:
    return getattr(position, "heading", None)


def as_position(position: Any) -> Cell:
    """A cell or a pose, in Python's own integers."""
    x, y = position
    return Pose((int(x), int(y)), position.heading) if type(position) is Pose else (int(x), int(y))


def as_heading(word: Any, what: str) -> str | None:
    """One of the four headings, or None. `what` names it in an error."""
    if word is not None and not (isinstance(word, str) and word in HEADINGS):
        raise ValueError(f"{what} must be north, east, south or west, not {word!r}")
    return word and str(word)


def headings_of(plan: Plan | None) -> Headings | None:
    """The headings in a legal plan, or None if nobody turns."""
    if not plan or not any(map(heading_of, plan[0])):
        return None
    return tuple(tuple(map(heading_of, state)) for state in plan)


def with_headings(plan: Plan, headings: Any) -> Plan:
    """A plan with the headings that are listed beside it. If they are None, it stays as it is."""
    if headings is None:
        return plan
    try:
        fits = list(map(len, headings)) == list(map(len, plan))
    except TypeError:
        fits = False
    if not fits:
        raise ValueError("headings must have a word or null for each position of the plan")
    return tuple(
        tuple(
            facing(cell, as_heading(word, f"each of headings[{step}]"))
            for cell, word in zip(state, words, strict=True)
        )
        for step, (state, words) in enumerate(zip(plan, headings, strict=True))
    )


def as_cells(cells: Iterable[Any], what: str) -> tuple[Cell, ...]:
    """The given cells in Python's own integers, which cannot overflow as NumPy's do."""
    try:
        return tuple([(operator.index(x), operator.index(y)) for x, y in cells])
    except (TypeError, ValueError):
        raise ValueError(f"{what} must be (x, y) pairs of integers") from None


def as_state(cells: Iterable[Any], what: str) -> State:
    """Like `as_cells`, for cells whose order matters. `what` names them in an error."""
    if isinstance(cells, Set):
        raise ValueError(f"{what} must be in the order of the pieces, which a set does not keep")
    return as_cells(cells, what)


def as_groups(groups: Iterable[Iterable[Any]], pieces: int) -> Groups:
    """The given groups of alike pieces, each sorted, without the groups of one."""
    try:
        given = [tuple(sorted(map(operator.index, group))) for group in groups]
    except TypeError:
        raise ValueError("alike pieces must be lists of piece numbers, as in [[1, 2]]") from None
    members = list(chain.from_iterable(given))
    if not all(0 <= piece < pieces for piece in members):
        raise ValueError(f"alike pieces are numbered as in a state, from 0 to {pieces - 1}")
    if len(set(members)) < len(members):
        raise ValueError("a piece can be in only one group of alike pieces, and only once")
    return tuple(group for group in given if len(group) > 1)


def as_strings(strings: Iterable[Any], what: str) -> tuple[str, ...]:
    if isinstance(strings, Iterable) and not isinstance(strings, str):
        strings = list(strings)
        if all(isinstance(string, str) for string in strings):
            return tuple(map(str, strings))
    raise ValueError(f"{what} must be a list of strings")


def as_names(names: Iterable[Any] | None, default: range) -> tuple[str, ...]:
    """The given names as strings or, if there are none, the default numbers."""
    if not isinstance(names, Iterable | None):
        raise ValueError("names must be a list of strings")
    return tuple(map(str, () if names is None else names)) or tuple(map(str, default))


def in_steps(paths: Sequence[Sequence[Cell]]) -> Plan:
    """The plan of one path for each piece. A piece whose path is over waits at its last cell."""
    length = max(map(len, paths))
    padded = (chain(path, repeat(path[-1], length - len(path))) for path in paths)
    return tuple(zip(*padded, strict=True))


def neighbours(cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in DIRECTIONS]


def rectangle(width: int, height: int, margin: int = 0) -> list[Cell]:
    """The cells of a rectangle, row by row, without those within `margin` of its edge."""
    return [(x, y) for y in range(margin, height - margin) for x in range(margin, width - margin)]


def spread(
    sources: Iterable[Node], onward: Callable[[Node, int], Iterable[Node]]
) -> dict[Node, int]:
    """Breadth-first distances. `onward(node, distance)` lists the nodes one step further."""
    distance = dict.fromkeys(sources, 0)
    queue = list(distance)
    for node in queue:
        checkpoint()
        for near in onward(node, distance[node]):
            if near not in distance:
                distance[near] = distance[node] + 1
                queue.append(near)
    return distance


def distances(start: Cell, cells: Container[Cell]) -> dict[Cell, int]:
    """The steps from `start` to each of the cells that it reaches, nearest first."""
    return spread([start], lambda cell, _: filter(cells.__contains__, neighbours(cell)))


def components(cells: Iterable[Cell]) -> Iterator[list[Cell]]:
    """The connected parts, in the order of their first cells."""
    left = set(cells)
    for cell in sorted(left):
        if cell in left:
            part = list(distances(cell, left))
            left.difference_update(part)
            yield part


def largest_part(cells: Iterable[Cell]) -> list[Cell]:
    return max(components(cells), key=len, default=[])


def is_connected(cells: Collection[Cell]) -> bool:
    return len(list(components(cells))) <= 1


def closed_up(cells: Iterable[Cell], axis: int, gap: range) -> list[Cell]:
    """The cells after some columns (axis 0) or rows (axis 1) are taken out."""
    dx, dy = (0, len(gap)) if axis else (len(gap), 0)
    return [
        (x, y) if (x, y)[axis] < gap.start else (x - dx, y - dy)
        for x, y in cells
        if (x, y)[axis] not in gap
    ]


def parts_of(count: int) -> Iterator[list[int]]:
    """The parts of `count` pieces that shrinking tries: each half, and then all but one."""
    everyone = list(range(count))
    if count > 3:
        yield from (everyone[: count // 2], everyone[count // 2 :])
    for gone in everyone if count > 1 else ():
        yield [kept for kept in everyone if kept != gone]
