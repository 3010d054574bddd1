"""Agents that walk from their starts to their goals, all at the same time."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import bfs_reference
from cpsolve.core.grid import DIRECTIONS, Cell, as_names, as_state, as_strings, rectangle
from cpsolve.core.variant import MAKESPAN, OBJECTIVES, SUM_OF_COSTS, Objective
from cpsolve.core.words import listed

RULES = {
    "no_following": "An agent may enter only a cell that was empty before the step.",
    "leave_at_goal": "An agent is gone after it first stands on its goal.",
}
"""The fields of `Agents` that switch an optional rule on, each with its meaning."""

MOST_NAMED = 12  # In a message.


@dataclass(frozen=True)
class Agents:
    """A map and its agents. x is the column and y the row, from the top left.

    `rows` draws the map with `#` for a wall and `.` for floor; all outside it is wall.
    `names` default to 0, 1, 2...; `lines` says where a file defined each agent, for messages.

    With `no_following` an agent may enter only a cell that was empty before the step. With
    `leave_at_goal` it is gone after it first stands on its goal, where a plan goes on listing it.
    Only then may several agents have the same goal.
    """

    rows: tuple[str, ...]
    starts: tuple[Cell, ...]
    goals: tuple[Cell, ...]
    names: tuple[str, ...] = ()
    lines: tuple[int, ...] = field(default=(), compare=False)
    _: KW_ONLY
    objective: Objective = MAKESPAN
    no_following: bool = False
    leave_at_goal: bool = False

    def __post_init__(self) -> None:
        set_field = partial(object.__setattr__, self)
        set_field("rows", as_strings(self.rows, "rows"))
        set_field("starts", as_state(self.starts, "starts"))
        set_field("goals", as_state(self.goals, "goals"))
        set_field("names", as_names(self.names, range(len(self.starts))))
        if self.objective not in OBJECTIVES:
            raise ValueError(f"objective must be {' or '.join(OBJECTIVES)}, not {self.objective!r}")
        for rule in RULES:
            if getattr(self, rule) not in (True, False):
                raise ValueError(f"{rule} must be True or False, not {getattr(self, rule)!r}")
            set_field(rule, bool(getattr(self, rule)))
        if not self.rows or any(len(row) != self.width or row.strip("#.") for row in self.rows):
            raise ValueError("rows must be equally long and hold only '#' and '.'")
        if not 0 < len(self.starts) == len(self.goals) == len(self.names):
            raise ValueError("give one start, one goal and one name for each of 1 or more agents")
        if not all(map(self.is_free, self.starts + self.goals)):
            raise ValueError("starts and goals must be floor cells")
        if len(set(self.starts)) < len(self.starts):
            raise ValueError("starts must be distinct floor cells")
        if len(set(self.goals)) < len(self.goals) and not self.leave_at_goal:
            raise ValueError("goals must be distinct floor cells, unless agents leave at them")

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    def is_free(self, cell: Cell) -> bool:
        x, y = cell
        return 0 <= y < self.height and 0 <= x < self.width and self.rows[y][x] == "."

    def within_one_step(self, cell: Cell) -> tuple[Cell, ...]:
        """The cell itself, then its free neighbours."""
        if cell not in self._within_one_step:
            around = ((cell[0] + dx, cell[1] + dy) for dx, dy in DIRECTIONS)
            self._within_one_step[cell] = (cell, *filter(self.is_free, around))
        return self._within_one_step[cell]

    @cached_property
    def _within_one_step(self) -> dict[Cell, tuple[Cell, ...]]:
        return {}

    def positions(self, horizon: int) -> int:
        """How many candidates one step has without pruning."""
        return len(self.starts) * sum(row.count(".") for row in self.rows)

    def subset(self, agents: Sequence[int]) -> "Agents":
        """The same map with only these agents."""
        return replace(
            self,
            starts=tuple(self.starts[agent] for agent in agents),
            goals=tuple(self.goals[agent] for agent in agents),
            names=tuple(self.names[agent] for agent in agents),
            lines=tuple(self.lines[agent] for agent in agents) if self.lines else (),
        )

    def redrawn(
        self, rows: Sequence[str], starts: Sequence[Cell], goals: Sequence[Cell]
    ) -> "Agents":
        """Another map and other agents, with all else kept."""
        return replace(
            self, rows=tuple(rows), starts=tuple(starts), goals=tuple(goals), names=(), lines=()
        )

    def why_unsolvable(self, stuck: Sequence[int]) -> str:
        """The reason, in words, when these agents alone have no plan."""
        named = [
            self.names[agent] + (f" (line {self.lines[agent]})" if self.lines else "")
            for agent in stuck[:MOST_NAMED]
        ]
        who = listed([*named, f"{len(stuck) - MOST_NAMED} more"] if stuck[MOST_NAMED:] else named)
        if len(stuck) == 1:
            return f"agent {who} cannot reach its goal"
        return f"agents {who} cannot get past each other to their goals"


def floor_of(puzzle: Agents) -> list[Cell]:
    """The floor cells, in reading order."""
    return list(filter(puzzle.is_free, rectangle(puzzle.width, puzzle.height)))


def rows_of(floor: Iterable[Cell], width: int, height: int) -> tuple[str, ...]:
    """The map of this size whose floor is these cells."""
    free = set(floor)
    return tuple(
        "".join("." if (x, y) in free else "#" for x in range(width)) for y in range(height)
    )


def reference_search(puzzle: Agents, state_limit: int, **listeners: Any) -> bfs_reference.Outcome:
    """Hand the puzzle to the plain BFS, which checks the solver and helps to generate cases."""
    return bfs_reference.solve_agents(
        puzzle.rows,
        puzzle.starts,
        puzzle.goals,
        no_following=puzzle.no_following,
        leave_at_goal=puzzle.leave_at_goal,
        sum_of_costs=puzzle.objective == SUM_OF_COSTS,
        state_limit=state_limit,
        **listeners,
    )
