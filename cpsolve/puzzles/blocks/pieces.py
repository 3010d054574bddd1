"""Random pieces in a square. Each function returns `count` connected pieces, if they fit."""

from random import Random

from cpsolve.core.grid import DIRECTIONS, Cell, largest_part, neighbours, rectangle
from cpsolve.puzzles import maps
from cpsolve.puzzles.blocks.puzzle import Blocks, reference_search

Pieces = list[list[Cell]]


def hooked(rng: Random, size: int, count: int) -> Pieces:
    """Pieces grown round each other, with long arms. Often a pair is locked."""
    return _grow(rng, rectangle(size, size), count, round(rng.uniform(0.4, 1) * size * size))


def loose(rng: Random, size: int, count: int) -> Pieces:
    """Small pieces side by side, whose boxes are apart, touch or barely meet."""
    return _grow(rng, rectangle(size, size), count, rng.randint(count, size * count))


def nested(rng: Random, size: int, count: int) -> Pieces:
    """Small pieces inside a large one, which has one crooked way out carved for each."""
    inner = _grow(rng, rectangle(size, size, 1), count - 1, rng.randint(1, 4) * (count - 1))
    swept = {
        (x + dx, y + dy) for piece in inner for dx, dy in _way_out(rng, size) for x, y in piece
    }
    return [largest_part(set(rectangle(size, size)) - swept), *inner]


def caged(rng: Random, size: int, count: int) -> Pieces:
    """Single cells in the tunnels of one large piece, which usually has a door."""
    dig = rng.choice((maps.tree, maps.corridor))
    tunnel = dig(rng, size, size, rng.randint(count, count + size * size))
    inside = set(rectangle(size, size, 1))
    doors = [door for cell in tunnel for door in neighbours(cell) if door not in inside]
    gaps = set(tunnel + (rng.sample(doors, 1) if doors and rng.random() < 0.9 else []))
    cage = [cell for cell in rectangle(size, size) if cell not in gaps]
    return [cage, *([cell] for cell in rng.sample(tunnel, min(count - 1, len(tunnel))))]


def wedged(rng: Random, size: int, count: int) -> Pieces:
    """Pieces that are locked though no pair of them is, found by cutting a locked piece in two."""
    if count < 3:
        return hooked(rng, size, count)
    for _ in range(30):
        pieces = _grow(rng, rectangle(size, size), count - 1, size * size)
        for _ in range(10 if _locked(pieces) else 0):
            whole, *others = rng.sample(pieces, len(pieces))
            cut = [*_grow(rng, whole, 2, len(whole)), *others]
            if _locked(cut) > 2:
                return cut
    return hooked(rng, size, count)


def _locked(pieces: Pieces) -> int:
    """The size of the smallest locked subset, or 0 if a brief search finds none."""
    return len(reference_search(Blocks(tuple(map(frozenset, pieces))), 15 * len(pieces) ** 2).stuck)


def _way_out(rng: Random, size: int) -> list[Cell]:
    """Displacements: a few short legs at right angles, then straight out of the square."""
    dx, dy = rng.choice(DIRECTIONS)
    way = [(0, 0)]
    for length in [rng.choice((1, 1, 2)) for _ in range(rng.randint(1, size // 2))] + [size]:
        for _ in range(length):
            way.append((way[-1][0] + dx, way[-1][1] + dy))
        dx, dy = rng.choice(((dy, dx), (-dy, -dx)))
    return way


def _grow(rng: Random, space: list[Cell], count: int, most: int) -> Pieces:
    """Grow pieces from random seeds, until they have `most` cells together or fill the space."""
    free = set(space)
    edges = [[seed] for seed in rng.sample(space, min(count, len(space)))]
    pieces: Pieces = [[] for _ in edges]
    # Unequal speeds let one piece wrap round another; growing from the tip makes long arms.
    turns = [piece for piece in range(len(pieces)) for _ in range(rng.choice((1, 2, 8)))]
    from_tip = rng.choice((0.5, 0.9, 1.0))
    taken = 0
    while any(edges) and taken < max(most, len(pieces)):
        piece = taken if taken < len(pieces) else rng.choice(turns)
        if edge := edges[piece]:
            cell = edge.pop(-1 if rng.random() < from_tip else rng.randrange(len(edge)))
            if cell in free:
                free.remove(cell)
                pieces[piece].append(cell)
                edge += [onward for onward in rng.sample(neighbours(cell), 4) if onward in free]
                taken += 1
    return pieces
