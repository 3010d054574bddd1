"""States of a puzzle in which some pieces are interchangeable, such as Sokoban's boxes."""

from collections.abc import Iterable, Iterator
from itertools import permutations

from cpsolve.core.grid import Cell, Groups, State


def in_order(groups: Groups, state: State) -> State:
    """The one state that stands for all orders of the alike pieces: each group's cells sorted."""
    if not groups:
        return state
    return _placed(groups, state, [sorted([state[piece] for piece in group]) for group in groups])


def some_orders(groups: Groups, state: State, turn: int) -> Iterator[State]:
    """Three orders of a state's alike pieces: rotated by some amount, reversed, and row by row."""
    cells = [[state[piece] for piece in group] for group in groups]
    cuts = [1 + turn % max(len(own) - 1, 1) for own in cells]
    yield _placed(groups, state, [own[n:] + own[:n] for own, n in zip(cells, cuts, strict=True)])
    yield _placed(groups, state, [own[::-1] for own in cells])
    yield _placed(groups, state, [sorted(own, key=lambda cell: cell[::-1]) for own in cells])


def all_orders(groups: Groups, state: State) -> Iterator[State]:
    """Every order of a state's alike pieces, one at a time, as there may be very many."""
    for order in permutations(state[piece] for piece in groups[0]):
        placed = _placed(groups[:1], state, [order])
        yield from all_orders(groups[1:], placed) if groups[1:] else [placed]


def _placed(groups: Groups, state: State, orders: Iterable[Iterable[Cell]]) -> State:
    """The state with each group's pieces on these cells."""
    cells = list(state)
    for group, order in zip(groups, orders, strict=True):
        for piece, cell in zip(group, order, strict=True):
            cells[piece] = cell
    return tuple(cells)


def following(groups: Groups, before: State, now: State, same: Iterable[State]) -> State:
    """The order of `now` in which the pieces have moved least since `before`.

    `same` holds the orders of it that `moves` gave. One of them wins a tie, since it tells which
    piece went where when several move. It does not always win, as `moves` may sort the pieces.
    """

    def distance(state: State) -> int:
        return sum(abs(x - u) + abs(y - v) for (x, y), (u, v) in zip(before, state, strict=True))

    return min([*same, leaving_in_place(groups, before, now)], key=distance)


def leaving_in_place(groups: Groups, before: State, now: State) -> State:
    """The order of `now` in which a piece stays if its group still has a piece on its cell."""
    cells = list(now)
    for group in groups:
        free, moved = [now[piece] for piece in group], []
        for piece in group:
            if before[piece] in free:
                free.remove(before[piece])
                cells[piece] = before[piece]
            else:
                moved.append(piece)
        for piece, cell in zip(moved, free, strict=True):
            cells[piece] = cell
    return tuple(cells)
