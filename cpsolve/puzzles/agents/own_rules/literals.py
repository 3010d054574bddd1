"""The `at` that a rule is given: `at[t][agent]` maps a cell to its literal.

Looking a cell up means the same whatever the candidates are. Only a loop over the cells shows them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from cpsolve.core.grid import Cell

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

Places = Mapping[Cell, "IntVar"]
"""One agent's literals at one step."""

At = Sequence[Sequence[Places]]


LAST_STEP_OF_A_SLICE = 100_000


@dataclass
class Usage:
    """What a rule has done with its arguments, over all its calls so far."""

    has_constrained: bool = False
    has_read_the_floor: bool = False
    stray: Cell | None = None  # A cell that it looked up, and that is not floor.
    loops: int = 0  # How often it looped over an agent's cells, or counted them.
    latest_start: int = 0  # The latest step at which a slice without an end began past the last.
    has_seen_the_length: bool = False  # If not, waits at a plan's end cannot change its verdict.


class Steps(Sequence[Sequence[Places]]):
    """The steps of `at`. Those past the end are the last step again, as everyone waits there."""

    def __init__(self, steps: Iterable[Sequence[Places]], usage: Usage) -> None:
        self._steps, self._usage = list(steps), usage

    def __getitem__(self, index: Any) -> Any:
        steps = self._steps
        if not isinstance(index, slice):
            return self._whole()[index] if index < -1 else steps[min(index, len(steps) - 1)]
        start, stop = index.start or 0, index.stop or 0
        if max(start, stop) > LAST_STEP_OF_A_SLICE:
            raise IndexError(f"a slice of `at` must end by step {LAST_STEP_OF_A_SLICE:,}, or never")
        if index.stop is None and start > len(steps):
            self._usage.latest_start = max(self._usage.latest_start, start)
        is_backwards = (index.step or 1) < 0
        if index.stop is None or is_backwards or min(start, stop) < 0:
            steps = self._whole()
        waits = (start + 1 if is_backwards else stop) - len(steps)
        return (steps + steps[-1:] * waits)[index]

    def __len__(self) -> int:
        return len(self._whole())

    def __iter__(self) -> Iterator[Sequence[Places]]:
        return iter(self._whole())

    def __add__(self, more: Iterable[Sequence[Places]]) -> list[Sequence[Places]]:
        return [*self, *more]

    def _whole(self) -> list[Sequence[Places]]:
        """All the steps, from which a rule could tell how many there are."""
        self._usage.has_seen_the_length = True
        return self._steps


class Literals(Mapping[Cell, "IntVar"]):
    """One agent's literals at one step. Every floor cell has one, which may be the false one.

    Any other cell gives the false literal too, and so does `get(cell, False)`. Python's own
    `False` has no `Not()`, and `~False` is -1 in a sum.
    """

    def __init__(self, places: Places, floor: set[Cell], false: "IntVar", usage: Usage) -> None:
        self._places, self._floor, self._false, self._usage = places, floor, false, usage

    def __getitem__(self, key: Any) -> "IntVar":
        cell = key if type(key) is tuple and key in self._floor else _as_cell(key)
        if cell is not key and cell not in self._floor:
            self._usage.stray = cell
            return self._false
        self._usage.has_read_the_floor = True
        return self._places.get(cell, self._false)

    def __contains__(self, key: Any) -> bool:
        return (type(key) is tuple and key in self._floor) or _as_cell(key) in self._floor

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if default is False or key in self else default

    def __iter__(self) -> Iterator[Cell]:
        self._usage.loops += 1
        return iter(self._places)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _as_cell(key: Any) -> Cell:
    with suppress(TypeError, ValueError, LookupError):
        x, y = key
        if (cell := (int(x), int(y))) == (key[0], key[1]):
            return cell
    raise TypeError(f"a cell is a pair of whole numbers (x, y), not {key!r:.60}")


class LazyLiterals(Mapping[Cell, "IntVar"]):
    """Literals that are made only when a rule reads them, since most rules read few.

    Every cell that `allows` accepts has one. Iterating yields the cells that are `listed`.
    """

    def __init__(
        self,
        listed: Callable[[], Iterable[Cell]],
        allows: Callable[[Cell], bool],
        make: Callable[[Cell], "IntVar"],
    ) -> None:
        self._listed, self._allows, self._make = listed, allows, make
        self._made: dict[Cell, IntVar] = {}

    def __getitem__(self, cell: Cell) -> "IntVar":
        self.get(cell)
        return self._made[cell]

    def get(self, cell: Cell, default: Any = None) -> Any:
        if cell not in self._made and self._allows(cell):
            self._made[cell] = self._make(cell)
        return self._made.get(cell, default)

    def __iter__(self) -> Iterator[Cell]:
        return iter(self._listed())

    def __len__(self) -> int:
        return sum(1 for _ in self)


class TooManyLiterals(BaseException):
    """A rule has read more free literals than it may. It passes through the rule's own code."""


class FreeLiterals:
    """Makes literals for agents that a model does not move. Only the rule constrains them."""

    def __init__(self, model: "CpModel", most: float = float("inf")) -> None:
        self._model, self._most = model, most
        self.owners: dict[int, tuple[int, int]] = {}
        """The step and the agent of each literal so far, by its index in the model."""

    def places(
        self, t: int, agent: int, listed: Iterable[Cell], allows: Callable[[Cell], bool]
    ) -> Places:
        make = partial(self.make, t, agent)
        return LazyLiterals(partial(filter, allows, listed), allows, make)

    def make(self, t: int, agent: int, cell: Cell) -> "IntVar":
        if len(self.owners) >= self._most:
            raise TooManyLiterals
        literal = self._model.new_bool_var("")
        self.owners[literal.index] = t, agent
        return literal
