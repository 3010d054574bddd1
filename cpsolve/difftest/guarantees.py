"""What the two contests promise about their inputs. A contest program may rely on all of it."""

from collections.abc import Iterator
from itertools import combinations, product
from string import ascii_lowercase

from cpsolve.difftest.cells import components, floor_of, is_connected, neighbours, rectangle
from cpsolve.difftest.reference import truth
from cpsolve.formats import Document
from cpsolve.puzzles import Agents, Blocks, Puzzle

MOST_CASES = 10
MAP_SIDES = range(4, 17)
MOST_GHOSTS = 3
PIECES = 3
SQUARE = 10

Breach = tuple[int, str]
"""How many lines below the case's first line the fault is, and what it is."""


def broken(document: Document) -> list[str]:
    """One `file:line: cause` for each guarantee that the file breaks."""
    if document.format == "mapf":
        return []
    found = list(document.notes)
    if document.format == "picture":
        found.append((document.lines[0], "this is a picture; the contest lists cells by x and y"))
    if len(document.puzzles) > MOST_CASES:
        found.append((document.lines[MOST_CASES], f"there are more than {MOST_CASES} cases"))
    for line, puzzle in zip(document.lines, document.puzzles, strict=True):
        found += [(line + below, cause) for below, cause in breaches(puzzle)]
        if isinstance(puzzle, Agents) and not has_room_to_pass(puzzle):
            answer = truth(puzzle).answer
            if answer is None:
                found.append((line, "a limit was reached before the case was shown to be solvable"))
            elif answer < 0:
                found.append((line, "the case is unsolvable"))
    return [f"{document.name}:{line}: {cause}" for line, cause in sorted(found)]


def forbids(format: str, size: int | None, count: int | None) -> str | None:
    """The guarantee, if any, that rules out cases of this size or with this many pieces."""
    if format == "unlock" and ((size or 0) > SQUARE or count not in (None, PIECES)):
        return f"{PIECES} pieces in a square of side {SQUARE}"
    if format == "halloween" and ((size or 0) > MAP_SIDES[-1] or (count or 0) > MOST_GHOSTS):
        return f"at most {MOST_GHOSTS} ghosts on a map of side at most {MAP_SIDES[-1]}"
    return None


def has_room_to_pass(puzzle: Agents) -> bool:
    """Whether the map lets these agents go from anywhere to anywhere, shown without a search.

    On a connected map agents can always gather at a junction. There two can change their order,
    and so can three, if it has four arms or if two of its arms hold two cells each.
    """
    floor, agents = set(floor_of(puzzle)), len(puzzle.starts)
    if agents > 3 or not is_connected(floor):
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


def breaches(puzzle: Puzzle) -> Iterator[Breach]:
    """The broken guarantees about one case's shape, which is all but its being solvable."""
    return _of_map(puzzle) if isinstance(puzzle, Agents) else _of_pieces(puzzle)


def _of_map(puzzle: Agents) -> Iterator[Breach]:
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
    for cells, cause in [
        (edge, "the border is not wall at column {}"),
        (squares, "the 2x2 area from column {} has no wall"),
        ([part[0] for part in components(floor)][1:], "the corridor at column {} is cut off"),
        ([part[0] for part in components(walls)][1:], "the wall at column {} is cut off"),
    ]:
        for x, y in cells[:1]:
            yield 1 + y, cause.format(x + 1)


def _of_pieces(puzzle: Blocks) -> Iterator[Breach]:
    if len(puzzle.pieces) != PIECES:
        yield 0, f"there must be {PIECES} pieces, not {len(puzzle.pieces)}"
    for name, piece in zip(puzzle.names, puzzle.pieces, strict=True):
        if not is_connected(piece):
            yield 0, f"piece {name} is not connected"
        if outside := [cell for cell in piece if not 0 <= min(cell) <= max(cell) < SQUARE]:
            yield 0, f"piece {name} has the cell {min(outside)}, but coordinates must be 0 to 9"
