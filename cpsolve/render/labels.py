"""The labels of teams and goals, and the key that says in words what a board's marks stand for."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from cpsolve.core.grid import Cell
from cpsolve.core.scene import Figure, Scene
from cpsolve.core.words import at_steps, listed
from cpsolve.render.style import fills

MOST_NAMED = 12  # In a line of the key.


def team_label(scene: Scene, team: int) -> str:
    return f"+{team + 1}" if len(scene.shared_goals) > 1 else "+"


def figure_label(scene: Scene, figure: Figure) -> str:
    """A figure's name. If there are several teams, a second line gives its team."""
    if figure.team is None or len(scene.shared_goals) == 1:
        return figure.name
    return f"{figure.name}\n{team_label(scene, figure.team)}"


def goals(scene: Scene) -> Iterator[tuple[Cell, str, list[str], bool]]:
    """Each goal's cell, its label, its colours, and whether it is a team's, and so a diamond."""
    diamonds = set[Cell]().union(*scene.shared_goals)
    for cell, takers in _takers(scene).items():
        names = [*takers] if len(takers) <= 4 else [*islice(takers, 2), "..."]
        half = (len(names) + 1) // 2
        label = f"{','.join(names[:half])}\n{','.join(names[half:])}".strip()
        yield cell, label, list(dict.fromkeys(takers.values())), cell in diamonds


def key(scene: Scene) -> Iterator[tuple[Cell | None, str]]:
    """Lines on the closures, the teams and the goals of several, each with any cell it is about."""
    left, top = scene.origin
    for (x, y), first, last in sorted(scene.closed):
        yield (x, y), f"{x + left, y + top} is closed {at_steps(first, last)}"
    for team in range(len(scene.shared_goals)):
        members = _some([each.name for each in scene.figures if each.team == team])
        yield None, f"{team_label(scene, team)} marks a goal that {members} may take"
    for (x, y), names in _takers(scene).items():
        if len(names) > 1:
            yield (x, y), f"{x + left, y + top} is a goal of {_some([*names])}"


def _takers(scene: Scene) -> dict[Cell, dict[str, str]]:
    """For each goal, the names of the figures and teams that may end on it, with their colours."""
    takers: dict[Cell, dict[str, str]] = defaultdict(dict)
    team_fills = {}
    for figure, fill in zip(scene.figures, fills(scene), strict=True):
        team_fills[figure.team] = fill
        for cell in figure.goal_cells():
            takers[cell][figure.name] = fill
    for team, cells in enumerate(scene.shared_goals):
        for cell in sorted(cells):
            takers[cell][team_label(scene, team)] = team_fills[team]
    return takers


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], f"{more} more"] if more > 0 else names)
