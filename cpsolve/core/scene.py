"""A puzzle and its plan laid out for drawing: one grid from (0, 0), with y pointing down."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from cpsolve.core.grid import Cell

WAIT = (0, 0)


class Service(NamedTuple):
    """A figure's stop, and the steps at which it is served. Both are NEVER if it is not."""

    cell: Cell
    first: int
    last: int


@dataclass(frozen=True)
class Figure:
    """One piece. After t steps it covers the cells of `shape`, shifted by `path[t]`."""

    name: str
    path: tuple[Cell, ...]
    shape: frozenset[Cell] = frozenset({(0, 0)})
    goal: Cell | None = None  # The shift at which it must end.
    leaves: int | None = None  # The step after which it is gone.
    hidden: frozenset[int] = frozenset()  # The steps after which it is off the board for a while.
    team: int | None = None  # With a choice of goals, their index in the scene's `shared_goals`.
    remark: str = ""  # What else holds for it, such as a deadline.
    returns: int | None = None  # The step at which it breaks a rule, although it has left.
    aside: float = 0  # How far right and down it is drawn in a collision, so that it can be read.
    headings: tuple[str, ...] = ()  # If it turns, the way that it faces after each step.
    goal_heading: str | None = None
    services: tuple[Service, ...] = ()

    def is_present(self, time: float) -> bool:
        step = math.ceil(time)
        has_left = self.leaves is not None and step > self.leaves and step != self.returns
        return not has_left and step not in self.hidden

    def is_serving(self, time: float) -> bool:
        return any(first <= time <= last for _, first, last in self.services)

    def moves(self) -> list[Cell]:
        """The shift that each step makes."""
        return [(x1 - x0, y1 - y0) for (x0, y0), (x1, y1) in pairwise(self.path)]

    def goal_cells(self) -> list[Cell]:
        return self.cells(self.goal) if self.goal else []

    def cells(self, shift: Cell) -> list[Cell]:
        """The cells that it covers when it is shifted by so much."""
        return [(x + shift[0], y + shift[1]) for x, y in self.shape]


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A board, and the figures that move on it."""

    width: int
    height: int
    figures: tuple[Figure, ...]
    legend: str = ""
    rows: tuple[str, ...] = ()  # The board, in `#` and `.`. With none, the plane is open.
    discs: bool = False  # Whether figures are drawn as discs, and not as outlined shapes.
    boxes: bool = False  # Whether their bounding boxes are drawn.
    origin: Cell = (0, 0)  # The puzzle's own name for the cell at the top left.
    cut_columns: tuple[int, ...] = ()  # Each stands for a long empty stretch.
    cut_rows: tuple[int, ...] = ()
    exit: Cell | None = None  # The cell right of the board through which the first figure leaves.
    shared_goals: tuple[frozenset[Cell], ...] = ()  # For each team, the cells on which it may end.
    one_way: tuple[tuple[Cell, Cell], ...] = ()  # Each is a move that may not be made backwards.
    closed: tuple[tuple[Cell, int, int], ...] = ()  # A cell, and its first and last closed step.
    waits: tuple[tuple[Cell, int], ...] = ()  # A cell, and the steps that figures wait on it.
    move_names: Mapping[int, str] = field(default_factory=dict)  # By step, where a file gives one.
    # If the last step is illegal, these are the numbers of the figures at fault, and the cells.
    blamed: tuple[int, ...] = ()
    blamed_cells: tuple[Cell, ...] = ()

    @property
    def steps(self) -> int:
        return len(self.figures[0].path) - 1

    def closed_at(self, step: int) -> set[Cell]:
        return {cell for cell, first, last in self.closed if first <= step <= last}

    def stops_after(self, time: float) -> dict[Cell, int]:
        """Each cell with a stop that is yet to be served, and the figure that serves it next."""
        stops = [(s.last, s.cell, i) for i, f in enumerate(self.figures) for s in f.services]
        return {cell: index for last, cell, index in sorted(stops, reverse=True) if last > time}
