"""What "The Morning after Halloween" promises about its inputs."""

from collections.abc import Iterator
from itertools import combinations, product
from string import ascii_lowercase

from cpsolve.core.grid import components, is_connected, neighbours, rectangle
from cpsolve.formats.format import Recipe, Violation
from cpsolve.puzzles.agents.puzzle import SITE_RULES, Agents, floor_of

MOST_CASES = 10
MAP_SIDES = range(4, 17)
MOST_GHOSTS = 3


def forbids(recipe: Recipe) -> str | None:
    """The promise that rules out a recipe's cases, if there is one."""
    if (recipe.size or 0) > MAP_SIDES[-1] or (recipe.count or 0) > MOST_GHOSTS:
        return f"at most {MOST_GHOSTS} ghosts on a map of side at most {MAP_SIDES[-1]}"
    return None


def cells(puzzle: Agents) -> int:
    return len(floor_of(puzzle))


def has_room_to_pass(puzzle: Agents) -> bool:
    """Whether the map lets these agents go from anywhere to anywhere, shown without a search.

    On a connected map agents can always gather at a junction. There two can change their order,
    and so can three, if it has four arms or if two of its arms hold two cells each.
    """
    floor, agents = set(floor_of(puzzle)), len(puzzle.starts)
    if agents > 3 or any(getattr(puzzle, rule) for rule in SITE_RULES) or not is_connected(floor):
        return False
    for junction in floor:
        arms = floor.intersection(neighbours(junction))
        if agents == 1 or len(arms) > agents:
            return True
        if len(arms) == 3:
            beyond = [floor.intersection(neighbours(arm)) - {junction} for arm in arms]
            if any(a != b for pair in combinations(beyond, 2) for a, b in product(*pair)):
                return True
    return False


def violations(puzzle: Agents) -> Iterator[Violation]:
    """Each guarantee that the case breaks, leaving aside whether it is solvable."""
    width, height, ghosts = puzzle.width, puzzle.height, len(puzzle.starts)
    if width not in MAP_SIDES or height not in MAP_SIDES:
        yield 0, f"the map is {width} by {height}, but each side must be 4 to 16"
    if ghosts > MOST_GHOSTS:
        yield 0, f"there are {ghosts} ghosts, but at most {MOST_GHOSTS} are allowed"
    letters = "".join(puzzle.names)
    if letters.isalpha() and not ascii_lowercase.startswith(letters):
        yield 0, f"the ghosts are {', '.join(letters)}, but their letters must run from a"
    floor = floor_of(puzzle)
    free = set(floor)
    edge = [(x, y) for x, y in floor if x in (0, width - 1) or y in (0, height - 1)]
    squares = [(x, y) for x, y in floor if {(x + 1, y), (x, y + 1), (x + 1, y + 1)} <= free]
    walls = [cell for cell in rectangle(width, height) if cell not in free]
    for found, cause in [
        (edge, "the border is not wall at column {}"),
        (squares, "the 2x2 area from column {} has no wall"),
        ([part[0] for part in components(floor)][1:], "the corridor at column {} is cut off"),
        ([part[0] for part in components(walls)][1:], "the wall at column {} is cut off"),
    ]:
        for x, y in found[:1]:
            yield 1 + y, cause.format(x + 1)
