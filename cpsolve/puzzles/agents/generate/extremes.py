"""Cases at the limits of "The Morning after Halloween", constructed from a seed.

The guarantees make the floor a tree whose outline never touches itself. The outline of n cells
passes 2n + 2 of the map's 15 by 15 inner corners, so no map has more than 111 floor cells.
"""

from collections.abc import Sequence
from functools import partial
from itertools import combinations, pairwise
from random import Random

from cpsolve.core.grid import Cell, distances, neighbours, rectangle
from cpsolve.formats.format import Builders
from cpsolve.puzzles.agents.puzzle import Agents, rows_of
from cpsolve.puzzles.maps import can_dig

SIDE = 16
NODES = 7  # Mazes are drawn between 7 by 7 nodes, two cells apart, which leaves a row and a column.
CLIMB_STEPS = 1500

_LATTICE = frozenset(rectangle(NODES, NODES))


def smallest_map(rng: Random) -> Agents:
    """One ghost on a map of the least size allowed."""
    floor = [(1, 1), (2, 1), (2, 2)]
    return _case(rng, floor, rng.sample(floor, 2), 4, 4)


def narrow_map(rng: Random, *, tall: bool) -> Agents:
    """A corridor with one pocket, in which two ghosts must pass."""
    floor = [(x, 1) for x in range(1, SIDE - 1)] + [(rng.randint(3, SIDE - 4), 2)]
    marks = [floor[0], floor[-2], floor[-3], floor[1]]
    if tall:
        return _case(rng, [c[::-1] for c in floor], [c[::-1] for c in marks], 4, SIDE)
    return _case(rng, floor, marks, SIDE, 4)


def single_file(rng: Random) -> Agents:
    """Three ghosts follow each other, in a map with no cell to spare."""
    floor = [(x, 1) for x in range(1, 7)]
    return _case(rng, floor, floor, 8, 4)


def most_cells(rng: Random, *, ghosts: int) -> Agents:
    """A maze with the most floor cells, whose first and last in reading order are in use.

    That finds a program whose array is too small.
    """
    floor = sorted(_dense_maze(rng, bushy=False), key=lambda cell: cell[::-1])
    return Agents(rows_of(floor, SIDE, SIDE), tuple(floor[:ghosts]), tuple(floor[-ghosts:]))


def most_states(rng: Random, *, bushy: bool) -> Agents:
    """The goals are as far as can be from all the starts, so BFS meets nearly every state first.

    From the middle of a bushy maze it meets them in few layers, so its queue is longest.
    """
    floor = _dense_maze(rng, bushy=bushy)
    middle = (NODES, NODES)
    if not bushy:
        *_, middle = distances(middle, floor)
    by_distance = list(distances(middle, floor))
    goals = list(distances(by_distance[-1], floor))[:3]
    return _case(rng, list(floor), by_distance[:3] + goals)


def longest_answer(rng: Random, *, ghosts: int) -> Agents:
    """Ghosts must reverse their order in a corridor that forks only at its very ends.

    Two walk to the one fork and back. Of three, a fork can exchange only the nearer two, so they
    walk the corridor three times.
    """
    corridor, tips = _long_corridor(rng)
    if ghosts == 2:
        starts, goals = corridor[1::-1], [tips[0], corridor[2]]
        return _case(rng, corridor + tips[:1] + tips[2:], starts + goals)
    # With the goals as far from one end as the starts are from the other, no way round is shorter.
    first = rng.randrange(len(corridor) // 2 - 3)
    place = slice(first, first + 3)
    return _case(rng, corridor + tips, corridor[place] + corridor[::-1][place])


def _dense_maze(rng: Random, *, bushy: bool) -> set[Cell]:
    """A spanning tree of the nodes, with teeth in the spare row and column: 111 cells."""
    centre = (NODES // 2, NODES // 2)
    floor, reached = {(NODES, NODES)}, {centre}
    edges = [(centre, node) for node in neighbours(centre)]
    while edges:
        (x, y), (u, v) = edges.pop(rng.randrange(min(4, len(edges)) if bushy else len(edges)))
        if (u, v) in _LATTICE and (u, v) not in reached:
            reached.add((u, v))
            floor |= {(x + u + 1, y + v + 1), (2 * u + 1, 2 * v + 1)}
            edges += [((u, v), node) for node in neighbours((u, v))]
    teeth = [(2 * node + 1, SIDE - 2) for node in range(NODES)]
    return floor.union(teeth, (tooth[::-1] for tooth in teeth))


def _long_corridor(rng: Random) -> tuple[list[Cell], list[Cell]]:
    """A corridor, and the two tips of the fork at its start, then those at its end.

    It hill-climbs over paths through every node, and over where the spare row and column go.
    """
    path = [(NODES - 1 - x if y % 2 else x, y) for x, y in rectangle(NODES, NODES)]
    gap = (rng.randrange(NODES), rng.randrange(NODES))
    best = _forked(path, gap)
    for _ in range(CLIMB_STEPS):
        other, other_gap = path, gap
        for _ in range(rng.randint(1, 4)):
            other = _backbite(rng, other)
        if rng.random() < 0.3:
            other_gap = (rng.randrange(NODES), rng.randrange(NODES))
        if len((drawn := _forked(other, other_gap))[0]) >= len(best[0]):
            path, gap, best = other, other_gap, drawn
    return best


def _backbite(rng: Random, path: list[Cell]) -> list[Cell]:
    """Another Hamiltonian path: join an end to a neighbour, and open the loop that this makes."""
    path = rng.choice((path, path[::-1]))
    joint = path.index(rng.choice([node for node in neighbours(path[0]) if node in _LATTICE]))
    return path[:joint][::-1] + path[joint:]


def _forked(path: list[Cell], gap: Cell) -> tuple[list[Cell], list[Cell]]:
    """The path in cells, each end cut back until there is room for a fork."""
    nodes = [(2 * x + (2 if x > gap[0] else 1), 2 * y + (2 if y > gap[1] else 1)) for x, y in path]
    corridor = nodes[:1]
    for (x, y), (u, v) in pairwise(nodes):
        far = abs(u - x) + abs(v - y)
        corridor += [(x + (u - x) * i // far, y + (v - y) * i // far) for i in range(1, far + 1)]
    floor, tips = set(corridor), list[Cell]()
    for _ in range(2):
        while corridor and not (fork := _fork(corridor[-1], floor)):
            floor.remove(corridor.pop())
        if not corridor:
            return [], []
        floor.update(fork)
        tips = [*fork, *tips]
        corridor.reverse()
    return corridor, tips


def _fork(end: Cell, floor: set[Cell]) -> Sequence[Cell]:
    """Two cells that can be dug from a corridor's end, or none if there is no room."""
    tips = [tip for tip in neighbours(end) if can_dig(floor, end, tip, SIDE, SIDE)]
    return next(combinations(tips, 2), ())


def _case(
    rng: Random, floor: list[Cell], marks: list[Cell], width: int = SIDE, height: int = SIDE
) -> Agents:
    """The case with this floor, mirrored and shuffled at random. `marks` are starts, then goals."""
    xs, ys = (rng.choice((range(side), range(side)[::-1])) for side in (width, height))
    floor, marks = ([(xs[x], ys[y]) for x, y in cells] for cells in (floor, marks))
    count = len(marks) // 2
    order = rng.sample(range(count), count)
    starts, goals = (tuple(marks[first + ghost] for ghost in order) for first in (0, count))
    return Agents(rows_of(floor, width, height), starts, goals)


EDGES: Builders[Agents] = {
    "smallest-map": smallest_map,
    "single-file": single_file,
    "wide-map": partial(narrow_map, tall=False),
    "tall-map": partial(narrow_map, tall=True),
}

EXTREMES: Builders[Agents] = {
    "most-cells-one-ghost": partial(most_cells, ghosts=1),
    "most-cells-two-ghosts": partial(most_cells, ghosts=2),
    "over-127-steps": partial(longest_answer, ghosts=2),
    "over-255-steps": partial(longest_answer, ghosts=3),
    "widest-search": partial(most_states, bushy=True),
    "most-states": partial(most_states, bushy=False),
    "most-cells-three-ghosts": partial(most_cells, ghosts=3),
}
