"""Random maps. Each function returns the floor cells of a `width` by `height` map."""

from collections.abc import Container, Mapping
from random import Random

from cpsolve.core.grid import DIRECTIONS, Cell, distances, neighbours, rectangle


def tree(rng: Random, width: int, height: int, most: int) -> list[Cell]:
    """Up to `most` cells of branching corridors, with all the contest's guarantees."""
    floor = [rng.choice(rectangle(width, height, 1))]
    return _dig(rng, floor, width, height, most, onward=rng.choice((0.2, 0.7, 1.0)))


def corridor(rng: Random, width: int, height: int, most: int) -> list[Cell]:
    """One winding corridor with a few pockets, which agents must walk to in order to pass."""
    pockets = rng.randint(1, 3)
    corner = [(rng.choice((1, width - 2)), rng.choice((1, height - 2)))]
    dug = set(_dig(rng, corner, width, height, width * height, onward=1.0))
    steps = distances(corner[0], dug)
    path = way_back(max(steps, key=steps.__getitem__), steps)[: max(2, most - pockets)]
    if len(path) > 20 and rng.random() < 0.5:
        # Pockets at one end alone make for the longest walks.
        return path[8:] + _pockets(rng, path, path[:8], width, height, pockets)
    return _pockets(rng, path, path, width, height, pockets)


def loops(rng: Random, width: int, height: int, most: int) -> list[Cell]:
    """A tree with walls knocked through, which makes rings and small open areas."""
    extra = rng.randint(1, 3)
    floor = tree(rng, width, height, max(2, most - extra))
    for _ in range(extra):
        free = set(floor)
        walls = [cell for cell in rectangle(width, height, 1) if cell not in free]
        if joins := [wall for wall in walls if len(free.intersection(neighbours(wall))) > 1]:
            floor.append(rng.choice(joins))
    return floor


def ring(rng: Random, width: int, height: int, most: int) -> list[Cell]:
    """A ring, as small as 2 by 2, with tails. Agents that fill it can only rotate or leave."""
    across = rng.randint(2, min(width - 2, max(3, most // 4)))
    down = rng.randint(2, min(height - 2, max(3, most // 4)))
    left, top = rng.randint(1, width - 1 - across), rng.randint(1, height - 1 - down)
    hole = set(rectangle(across, down, 1))
    floor = [(left + x, top + y) for x, y in rectangle(across, down) if (x, y) not in hole]
    return _dig(rng, floor, width, height, most, onward=0.8)


def scatter(rng: Random, width: int, height: int, most: int) -> list[Cell]:
    """An open area with some cells blocked. It may fall into several parts."""
    blocked = rng.choice((0.0, 0.1, 0.2, 0.3))
    floor = [cell for cell in rectangle(width, height, 1) if rng.random() >= blocked]
    return floor[:most]


def rooms(rng: Random, width: int, height: int, most: int) -> list[Cell]:
    """Square rooms with doors one cell wide."""
    pitch = rng.choice((4, 8))
    inside = rectangle(width, height, 1)
    doors = set()
    for x, y in inside:
        if x % pitch == y % pitch == 1:
            doors.add((x + pitch - 1, y + rng.randrange(pitch - 1)))
            doors.add((x + rng.randrange(pitch - 1), y + pitch - 1))
    return [(x, y) for x, y in inside if (x % pitch and y % pitch) or (x, y) in doors][:most]


def shelves(rng: Random, width: int, height: int, most: int) -> list[Cell]:
    """A warehouse: rows of shelves with narrow aisles between them."""
    length, aisle = rng.randint(4, 10), rng.randint(1, 2)
    return [
        (x, y)
        for x, y in rectangle(width, height, 1)
        if (x - 1) % (length + aisle) < aisle or (y - 1) % (2 + aisle) < aisle
    ][:most]


def labyrinth(rng: Random, width: int, height: int, most: int) -> list[Cell]:
    """A maze with passages two to four cells wide."""
    pitch = rng.randint(3, 5)
    across, down = (width - 2) // pitch + 1, (height - 2) // pitch + 1
    # On this small plan of the maze, rooms have even coordinates and the walls between are odd.
    plan, trail = {(0, 0)}, [(0, 0)]
    while trail:
        x, y = trail[-1]
        ahead = [(x + 2 * dx, y + 2 * dy) for dx, dy in DIRECTIONS]
        new = [(u, v) for u, v in ahead if 0 <= u < 2 * across and 0 <= v < 2 * down]
        if new := [room for room in new if room not in plan]:
            u, v = rng.choice(new)
            plan |= {(u, v), ((x + u) // 2, (y + v) // 2)}
            trail.append((u, v))
        else:
            trail.pop()

    def on_plan(at: int) -> int:
        room = 2 * (at // pitch)
        return room if at % pitch else room - 1

    inside = rectangle(width, height, 1)
    return [(x, y) for x, y in inside if (on_plan(x), on_plan(y)) in plan][:most]


def _dig(
    rng: Random, floor: list[Cell], width: int, height: int, most: int, onward: float
) -> list[Cell]:
    """Grow the floor. `onward` is the chance of digging on from the newest cell."""
    straight = rng.choice((0.0, 0.6, 0.95))
    dug, active = dict.fromkeys(floor), list(floor)
    heading = DIRECTIONS[0]
    while active and len(dug) < most:
        index = -1 if rng.random() < onward else rng.randrange(len(active))
        x, y = active[index]
        ahead = zip(DIRECTIONS, neighbours((x, y)), strict=True)
        if ways := [way for way, new in ahead if can_dig(dug, (x, y), new, width, height)]:
            if heading not in ways or rng.random() >= straight:
                heading = rng.choice(ways)
            active.append((x + heading[0], y + heading[1]))
            dug[active[-1]] = None
        else:
            active.pop(index)
    return list(dug)


def _pockets(
    rng: Random, floor: list[Cell], sites: list[Cell], width: int, height: int, count: int
) -> list[Cell]:
    """The sites, and up to `count` single cells dug from them."""
    dug, pockets = dict.fromkeys(floor), list[Cell]()
    ways = [(site, new) for site in sites for new in neighbours(site)]
    for site, new in rng.sample(ways, len(ways)):
        if len(pockets) < count and can_dig(dug, site, new, width, height):
            pockets.append(new)
            dug[new] = None
    return sites + pockets


def way_back(cell: Cell, steps: Mapping[Cell, int]) -> list[Cell]:
    """A shortest way from a cell to the source of these distances."""
    way = [cell]
    while steps.get(way[-1]):
        way.append(min(filter(steps.__contains__, neighbours(way[-1])), key=steps.__getitem__))
    return way


def can_dig(dug: Container[Cell], cell: Cell, new: Cell, width: int, height: int) -> bool:
    """The new cell may touch no floor ahead, even at a corner: that would cut the walls in two."""
    x, y = new
    dx, dy = x - cell[0], y - cell[1]
    return (0 < x < width - 1 and 0 < y < height - 1) and not any(
        (x + ahead * dx + side * dy, y + ahead * dy + side * dx) in dug
        for ahead in (0, 1)
        for side in (-1, 0, 1)
    )
