"""What the model of the stations' schedule is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cpsolve.core.grid import Cell

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver


class Service(NamedTuple):
    """One stop of an agent, with the least times that the agent needs if it is alone on the map."""

    cell: Cell
    dwell: int
    blocks_for: int
    """The steps from the beginning of this service before another can begin on its cell."""
    earliest: int
    """The first step at which the service can begin."""
    after_the_last: int
    """The steps from the beginning of the service before to the beginning of this one."""
    left: int
    """The steps from the end of this service to the agent's arrival at its goal."""
    closes: int | None
    """The step from which the cell is closed for good, if it ever is."""


class Tour(NamedTuple):
    """One agent's services in their order, and the least that the agent costs."""

    services: Sequence[Service]
    distance: int


@dataclass(frozen=True)
class ScheduleEncoding:
    """A model, and the way to read the step at which each service of each agent begins."""

    model: "CpModel"
    decode: "Callable[[CpSolver], Sequence[Sequence[int]]]"
