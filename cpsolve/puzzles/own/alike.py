"""States of a puzzle in which some pieces are interchangeable, such as Sokoban's boxes."""

from collections.abc import Iterable

from cpsolve.core.grid import Groups, State


def in_order(groups: Groups, state: State) -> State:
    """The one state that stands for all orders of the alike pieces: each group's cells sorted."""
    if not groups:
        return state
    cells = list(state)
    for group in groups:
        for piece, cell in zip(group, sorted([state[piece] for piece in group]), strict=True):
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
