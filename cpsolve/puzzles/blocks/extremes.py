"""Cases at the limits of "Unlocking Blocks", constructed from a seed."""

from collections.abc import Callable, Iterable
from functools import partial
from random import Random

from cpsolve.core.grid import Cell, is_connected, neighbours, rectangle
from cpsolve.formats.format import Builders
from cpsolve.puzzles.blocks import pieces
from cpsolve.puzzles.blocks.guarantees import PIECES, SQUARE
from cpsolve.puzzles.blocks.pieces import Pieces
from cpsolve.puzzles.blocks.puzzle import Blocks

LAST = SQUARE - 1
TUNNELS_DUG = 600
TURNS = ("east", "north", "west", "south")  # Where east is after so many quarter turns.

_SQUARE = rectangle(SQUARE, SQUARE)
_INSIDE = rectangle(SQUARE, SQUARE, 1)


def single_cells(rng: Random) -> Pieces:
    """Three single cells, two of them in opposite corners."""
    return [[(0, 0)], [(LAST, LAST)], [(rng.randint(1, LAST), 0)]]


def touching_boxes(rng: Random) -> Pieces:
    """Three bands that fill the square, and so are apart already."""
    low, high = sorted(rng.sample(range(1, SQUARE), 2))
    bands = (range(low), range(low, high), range(high, SQUARE))
    return [[(x, y) for x, y in _SQUARE if x in band] for band in bands]


def largest_piece(rng: Random, *, locked: bool) -> Pieces:
    """98 cells, with a single cell in its edge and another in its edge or walled in."""
    other = rng.choice(_INSIDE[16:]) if locked else (rng.randint(1, LAST - 1), LAST)
    return _cut_out([[(rng.randint(1, LAST - 1), 0)], [other]])


def locked_in_a_room(rng: Random) -> Pieces:
    """The most room that a locked piece can have, while the third may wander for ever."""
    return _cut_out([[rng.choice(_INSIDE)], [(0, 0)]], _INSIDE)


def both_locked_in(rng: Random) -> Pieces:
    """Two single cells inside a closed frame."""
    return _cut_out([[cell] for cell in rng.sample(_INSIDE, 2)], _INSIDE)


def full_square(rng: Random) -> Pieces:
    """Three pieces that fill the square, and are locked only all together."""
    return pieces.wedged(rng, SQUARE, PIECES)


def nested_cups(rng: Random) -> Pieces:
    """Each slides out of the one round it by its whole length, all along one line."""
    low, high = rng.randint(2, 3), rng.randint(LAST - 3, LAST - 2)
    inner = [(x, y) for x, y in _SQUARE if x > 1 and low <= y <= high]
    middle = [(x, y) for x, y in _INSIDE if (x, y) not in inner]
    middle += [(LAST, y) for y in range(1, LAST) if not low <= y <= high]
    return _cut_out([middle, inner])


def meshed_combs(rng: Random) -> Pieces:
    """Two pieces each span the square, and the third lies between the teeth of the first."""
    slot = rng.randint(1, 3)
    tooth = rng.randint(slot + 2, LAST - 2)
    second = [(x, y) for x, y in _SQUARE if y == LAST or (y >= tooth and x == LAST)]
    second += [(x, tooth) for x in range(1, LAST)]
    return _cut_out([second, [(x, y) for x, y in _SQUARE if x > 0 and 1 <= y <= slot]])


def long_tunnel(rng: Random, *, caged: int) -> Pieces:
    """Cells deep in a winding tunnel. If one is free, the search spreads as far as it ever can."""
    tunnel = max((_tunnel(rng) for _ in range(TUNNELS_DUG)), key=len)
    other = tunnel[-2] if caged == 2 else (LAST, LAST)
    return _cut_out([[tunnel[-1]], [other]], tunnel)


def _tunnel(rng: Random) -> list[Cell]:
    """A random walk from a door, which never touches itself, not even at a corner."""
    tunnel, inside = [(0, rng.randint(1, LAST - 1))], set(_INSIDE)
    while options := [cell for cell in neighbours(tunnel[-1]) if cell in inside]:
        x, y = tunnel[-2:][0]
        tunnel.append(rng.choice(options))
        inside.difference_update(tunnel[-2:], neighbours(tunnel[-2]))
        if len(tunnel) > 2:
            inside.difference_update((x + dx, y + dy) for dx in (-1, 1) for dy in (-1, 1))
    return tunnel


def _cut_out(small: Pieces, empty: Iterable[Cell] = ()) -> Pieces:
    """The rest of the square as the first piece, then these."""
    gone = set(empty).union(*small)
    return [[cell for cell in _SQUARE if cell not in gone], *small]


def _case(
    draw: Callable[[Random], Pieces],
    rng: Random,
    *,
    turns: int | None = None,
    first: int | None = None,
) -> Blocks:
    """The drawn pieces, mirrored, turned and shuffled. Piece `first`, if given, goes first."""
    drawn = draw(rng)
    while not all(piece and is_connected(piece) for piece in drawn):
        drawn = draw(rng)
    if rng.random() < 0.5:
        drawn = [[(x, LAST - y) for x, y in piece] for piece in drawn]
    for _ in range(rng.randrange(4) if turns is None else turns):
        drawn = [[(LAST - y, x) for x, y in piece] for piece in drawn]
    order = sorted(rng.sample(range(PIECES), PIECES), key=lambda piece: piece != first)
    return Blocks(tuple(frozenset(drawn[piece]) for piece in order))


EDGES: Builders[Blocks] = {
    "single-cells": partial(_case, single_cells),
    "touching-boxes": partial(_case, touching_boxes),
    "largest-piece": partial(_case, partial(largest_piece, locked=False)),
    "largest-piece-locked": partial(_case, partial(largest_piece, locked=True)),
}

# A program may clip any side of its window, and may measure from any piece.
EXTREMES: Builders[Blocks] = {
    "full-square": partial(_case, full_square),
    "both-locked-in": partial(_case, both_locked_in),
    **{
        f"far-{way}-{name}-first": partial(_case, nested_cups, turns=turns, first=first)
        for turns, way in enumerate(TURNS)
        for first, name in enumerate(("outer", "middle", "inner"))
    },
    **{
        f"far-{way}-combs": partial(_case, meshed_combs, turns=turns)
        for turns, way in enumerate(TURNS)
    },
    "longest-answer": partial(_case, partial(long_tunnel, caged=2)),
    "locked-with-one-free": partial(_case, locked_in_a_room),
    **{
        f"most-states-{name}-first": partial(_case, partial(long_tunnel, caged=1), first=first)
        for first, name in enumerate(("cage", "caged", "free"))
    },
}
