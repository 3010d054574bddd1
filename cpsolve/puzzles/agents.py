"""Agents that walk from their starts to their goals, all at the same time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cpsolve.puzzles.grid import DIRECTIONS, Cell, listed


@dataclass(frozen=True)
class Agents:
    """A map and its agents. x is the column and y the row, from the top left.

    `rows` draws the map with `#` for a wall and `.` for floor; all outside it is wall.
    `names` default to 0, 1, 2...; `lines` says where a file defined each agent, for messages.
    """

    rows: tuple[str, ...]
    starts: tuple[Cell, ...]
    goals: tuple[Cell, ...]
    names: tuple[str, ...] = ()
    lines: tuple[int, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not self.names:
            object.__setattr__(self, "names", tuple(map(str, range(len(self.starts)))))
        if not self.rows or any(len(row) != self.width or row.strip("#.") for row in self.rows):
            raise ValueError("rows must be equally long and hold only '#' and '.'")
        if not 0 < len(self.starts) == len(self.goals) == len(self.names):
            raise ValueError("give one start, one goal and one name for each of 1 or more agents")
        for cells in (self.starts, self.goals):
            if len(set(cells)) < len(cells) or not all(map(self.is_free, cells)):
                raise ValueError("starts must be distinct floor cells, and so must goals")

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
        return Agents(
            self.rows,
            tuple(self.starts[agent] for agent in agents),
            tuple(self.goals[agent] for agent in agents),
            tuple(self.names[agent] for agent in agents),
            tuple(self.lines[agent] for agent in agents) if self.lines else (),
        )

    def why_unsolvable(self, stuck: Sequence[int]) -> str:
        """The reason, in words, when these agents alone have no plan."""
        who = listed(
            self.names[agent] + (f" (line {self.lines[agent]})" if self.lines else "")
            for agent in stuck
        )
        if len(stuck) == 1:
            return f"agent {who} cannot reach its goal"
        return f"agents {who} cannot get past each other to their goals"
