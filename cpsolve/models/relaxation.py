"""What a model of the sum of costs is given, and what it gives back.

Its file sets `OBJECTIVE = "sum-of-costs"` and has `build(puzzle, relaxation) -> CostEncoding`. The
puzzle may hold only some of the agents. The model minimises the sum of their delays, and must
allow the delays of every legal plan.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from cpsolve.core.grid import Cell

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver

Stance = Cell | tuple[int, int, str]
"""How an agent stands. That is just its cell or, if it turns, (x, y, heading)."""

Visit = tuple[int, Stance]
"""A step, and an agent's stance after it."""


@dataclass(frozen=True)
class Window:
    """The part of one agent's journey that is modelled. All windows have equally many steps."""

    distance: int
    longest_delay: int
    """It stands for any longer delay too."""
    candidates: Sequence[Collection[Stance]]
    """`candidates[t]` holds those that get a variable: the start at step 0, then maybe none."""
    shortcuts: Mapping[Visit, Sequence[Visit]]
    """For some candidates, earlier ones that lead there by a way that needs no variables."""


class Cut(NamedTuple):
    """In every plan, one of these two agents has at least its given delay."""

    first: int
    first_delay: int
    second: int
    second_delay: int


@dataclass(frozen=True)
class Relaxation:
    """One question for the model: a window for each agent, and the cuts between them."""

    windows: Sequence[Window]
    cuts: Sequence[Cut]


class Journey(NamedTuple):
    """One agent's part of a solution."""

    delay: int
    visits: Collection[Visit]
    """The candidates that the solution lets the agent use."""


@dataclass(frozen=True)
class CostEncoding:
    """A model, and the way to read each agent's journey from a solver that has solved it."""

    model: "CpModel"
    decode: "Callable[[CpSolver], Sequence[Journey]]"
