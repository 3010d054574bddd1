"""Puts a list of agents on a map, for the formats that give starts and goals as numbers."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from cpsolve.core.errors import TooFewAgentsError
from cpsolve.core.grid import Cell
from cpsolve.formats import limits
from cpsolve.formats.text import Source
from cpsolve.puzzles.agents.formats.terrain import as_rows
from cpsolve.puzzles.agents.puzzle import Agents

T = TypeVar("T")


class Trip(NamedTuple):
    """One agent, with its cells in the file's own order of axes."""

    line: int
    start: Cell
    goal: Cell | None
    potential_goals: frozenset[Cell] = frozenset()  # In place of the goal.

    def ends(self) -> dict[str, Cell]:
        return {"start": self.start, **({"goal": self.goal} if self.goal else {})}


def read_trip(source: Source, line: int, text: str, expected: str) -> Trip:
    numbers = source.numbers(line, text, expected, exactly=4)
    return Trip(line, (numbers[0], numbers[1]), (numbers[2], numbers[3]))


def asked_for(source: Source, line: int, agents: Sequence[T]) -> Sequence[T]:
    """The first `--agents` of the agents, or all."""
    if not agents:
        raise source.error(line, "the scenario has no agents")
    wanted = source.agents or len(agents)
    source.require_within(line, wanted, limits.AGENTS)
    if len(agents) < wanted:
        cause = f"{wanted} agents were asked for, but the scenario has only {len(agents)}"
        raise TooFewAgentsError(source.name, line, cause)
    return agents[:wanted]


def place(
    source: Source,
    trips: Sequence[Trip],
    terrain: Sequence[str],
    *,
    names: Sequence[str] = (),
    row_first: bool = False,
) -> Agents:
    """Make the puzzle, or name the line of a start or goal that is off the floor or repeated."""
    rows = as_rows(terrain)
    names = names or [str(agent) for agent in range(len(trips))]
    axes = "row and column" if row_first else "x and y"
    order = "the row comes first" if row_first else "x is the column, y the row"

    def as_xy(cell: Cell) -> Cell:
        return (cell[1], cell[0]) if row_first else cell

    def fault(cell: Cell) -> str | None:
        x, y = as_xy(cell)
        if not (0 <= x < len(rows[0]) and 0 <= y < len(rows)):
            return "outside the map"
        if rows[y][x] == ".":
            return None
        return "on water, which counts as a wall" if terrain[y][x] == "W" else "on a wall"

    def require_floor(name: str, trip: Trip, end: str, cell: Cell) -> None:
        if where := fault(cell):
            cells = chain(*(each.ends().values() for each in trips), *teams)
            mends = not any(fault((b, a)) for a, b in cells)
            hint = f"; swapping {axes} would mend it ({order})" if mends else ""
            raise source.error(trip.line, f"agent {name}'s {end} {cell} is {where}{hint}")

    leave_at_goal = source.variant.get("leave_at_goal", False)
    teams: dict[frozenset[Cell], int] = {}  # Each list of goals, and the first agent that has it.
    for agent, trip in enumerate(trips):
        teams.setdefault(trip.potential_goals, agent)
    for team, agent in teams.items():
        for cell in sorted(team):
            require_floor(names[agent], trips[agent], "potential goal", cell)
    taken: dict[tuple[str, Cell], int] = {}
    for agent, (name, trip) in enumerate(zip(names, trips, strict=True)):
        for end, cell in trip.ends().items():
            require_floor(name, trip, end, cell)
            other = taken.setdefault((end, cell), agent)
            if other != agent and not (end == "goal" and leave_at_goal):
                hint = "; with --leave-at-goal they may share it" if end == "goal" else ""
                raise source.error(
                    trip.line,
                    f"agent {name} has the same {end} {cell} "
                    f"as agent {names[other]} on line {trips[other].line}{hint}",
                )
    goals = [as_xy(trip.goal) for trip in trips if trip.goal]
    choices = [frozenset([trip.goal]) if trip.goal else trip.potential_goals for trip in trips]
    has_choice = len(goals) < len(trips)
    return Agents(
        rows=rows,
        starts=tuple(as_xy(trip.start) for trip in trips),
        goals=() if has_choice else tuple(goals),
        potential_goals=tuple(choices) if has_choice else (),
        names=tuple(names),
        lines=tuple(trip.line for trip in trips),
        leave_at_goal=leave_at_goal,
    )
