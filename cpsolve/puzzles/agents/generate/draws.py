"""One random case of agents: of the right shape, but perhaps dull or unsolvable.

Each function returns None if its draw did not fit.
"""

from random import Random

from cpsolve.core.errors import InputError
from cpsolve.core.grid import Cell, distances, largest_part, neighbours, rectangle
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import maps
from cpsolve.puzzles.agents.generate import guarantees
from cpsolve.puzzles.agents.puzzle import Agents, rows_of

CROWDED_SIDE = 8  # Larger mapf maps are drawn like the standard benchmark's.

_CONTEST_MAPS = (maps.tree, maps.corridor)
_WILD_MAPS = (*_CONTEST_MAPS, maps.loops, maps.ring, maps.scatter)
_BENCHMARK_MAPS = (maps.scatter, maps.rooms, maps.shelves, maps.labyrinth)


def scenario(recipe: Recipe, rng: Random) -> Agents | None:
    """Draw a path-finding scenario, of the style that suits the recipe's size."""
    if recipe.rows or (recipe.size or 0) > CROWDED_SIDE or (recipe.count or 0) > CROWDED_SIDE:
        return _benchmark(recipe, rng)
    # Turns and stops make plans long on a small map, and a large one too much for BFS.
    in_reach = 30 if {"heading", "stops"} & set(recipe.site_rules) else 10
    if recipe.min_steps > in_reach and not recipe.size:
        return ghosts(recipe, rng)
    if recipe.site_rules and rng.random() < 0.6:
        return _yard(recipe, rng)
    return _crowd(recipe, rng)


def ghosts(recipe: Recipe, rng: Random) -> Agents | None:
    """Draw a walled map with a few agents, as in the contest."""
    count = recipe.count or rng.choices((1, 2, 3, 4), (10, 40, 40, recipe.wild))[0]
    sides = guarantees.MAP_SIDES
    if recipe.size:
        width = height = recipe.size
    elif recipe.small and count <= 4 and not recipe.min_steps:
        width, height = rng.randint(5, 8), rng.randint(4, 6)
    elif rng.random() < 0.25 + recipe.min_steps / 100:
        width = height = sides[-1]
    else:
        width, height = rng.choice(sides), rng.choice(sides)
    most = width * height
    if recipe.small and not (recipe.size or recipe.min_steps):
        most = 2 * count + rng.randint(0, max(0, 9 - 2 * count))
    elif rng.random() < 0.25 - recipe.min_steps / 400:
        most = rng.randint(2 * count, max(2 * count, most // 2))
    rings = (maps.ring,) * 10 if count > 3 else ()
    families = _WILD_MAPS + rings if recipe.wild else _CONTEST_MAPS
    floor = rng.choice(families + (maps.corridor,) * min(10, recipe.min_steps // 10))(
        rng, width, height, most
    )
    if len(floor) < 2 * count:
        return None
    # The format has one character for a cell, so no start may be a goal.
    cells = _places(rng, floor, count)
    return Agents(rows_of(floor, width, height), tuple(cells[:count]), tuple(cells[count:]))


def _places(rng: Random, floor: list[Cell], count: int) -> list[Cell]:
    """Starts, then goals. Mostly they lie close together, so that agents must give way."""
    free, style = set(floor), rng.choice(("anywhere", "huddle", "huddle", "far end", "two ends"))
    if style == "two ends" or (count > 3 and rng.random() < 0.5):
        # A map's first cells are one end of its corridor, or its ring, which the agents then fill.
        return rng.sample(floor[:count], count) + rng.sample(floor[-count:], count)
    centre = rng.choice(floor)
    if style == "far end":  # As far as can be from a junction, where agents could pass.
        junctions = [cell for cell in floor if len(free.intersection(neighbours(cell))) > 2]
        *_, centre = distances(rng.choice(junctions or floor), free)
    nearest = list(distances(centre, free))
    if style == "anywhere" or len(nearest) < 2 * count:
        return rng.sample(floor, 2 * count)
    return rng.sample(nearest[: 2 * count + rng.randint(0, 3)], 2 * count)


def _crowd(recipe: Recipe, rng: Random) -> Agents | None:
    """A small map with few cells to spare. One agent's start may be any agent's goal."""
    count = recipe.count or rng.choices((2, 3, 4, 5), (6, 12, 6, 1))[0]
    width, height = recipe.size or rng.randint(3, 5), recipe.size or rng.randint(2, 4)
    most = width * height if recipe.size else count + rng.randint(0, max(2, 7 - count))
    floor = _unframed(rng.choice(_WILD_MAPS)(rng, width + 2, height + 2, most))
    return _anywhere(rng, rows_of(floor, width, height), floor, count)


def _yard(recipe: Recipe, rng: Random) -> Agents | None:
    """A small map with few walls, where agents have other ways to go when a rule bars one."""
    count = recipe.count or rng.choices((1, 2, 3, 4), (1, 8, 6, 1))[0]
    width, height = recipe.size or rng.randint(3, 4), recipe.size or rng.randint(2, 3)
    floor = largest_part(cell for cell in rectangle(width, height) if rng.random() < 0.8)
    return _anywhere(rng, rows_of(floor, width, height), floor, count)


def _benchmark(recipe: Recipe, rng: Random) -> Agents | None:
    """Starts and goals spread evenly over the largest connected part of a large map."""
    rows = recipe.rows
    if rows is None:
        size = recipe.size or max(32, round(2 * (recipe.count or 0) ** 0.5))
        drawn = rng.choice(_BENCHMARK_MAPS)(rng, size + 2, size + 2, size * size)
        rows = rows_of(_unframed(drawn), size, size)
    cells = ((x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == ".")
    floor = largest_part(cells)
    count = recipe.count or max(1, min(100, len(floor) // 6))
    if recipe.rows and count > len(floor):
        cause = f"the map has room for only {len(floor)} agents that can all meet; ask for fewer"
        raise InputError("--map", None, cause)
    return _anywhere(rng, rows, floor, count)


def _anywhere(rng: Random, rows: tuple[str, ...], floor: list[Cell], count: int) -> Agents | None:
    """Agents whose starts and goals lie anywhere on this floor."""
    if len(floor) < count:
        return None
    return Agents(rows, tuple(rng.sample(floor, count)), tuple(rng.sample(floor, count)))


def _unframed(floor: list[Cell]) -> list[Cell]:
    """The floor shifted so as to drop the border, which Moving AI maps do not have."""
    return [(x - 1, y - 1) for x, y in floor]
