"""The `at` that a rule is given: `at[t][agent]` maps a cell to its literal."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from cpsolve.core.grid import Cell

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

Places = Mapping[Cell, "IntVar"]
"""One agent's literals at one step."""

At = Sequence[Sequence[Places]]


class Steps(list[Sequence[Places]]):
    """The steps of `at`. An index past the end gives the last step, as everyone waits there."""

    def __getitem__(self, index: Any) -> Any:
        is_late = not isinstance(index, slice) and index >= len(self)
        return super().__getitem__(-1 if is_late else index)


class Literals(dict[Cell, "IntVar"]):
    """A model's literals for one agent and step. Any other cell gives a false literal.

    So does `get(cell, False)`. Python's own `False` has no `Not()`, and `~False` is -1 in a sum.
    """

    def __init__(self, literals: Places, false: "IntVar") -> None:
        super().__init__(literals)
        self._false = false

    def __missing__(self, cell: Cell) -> "IntVar":
        return self._false

    def get(self, cell: Cell, default: Any = None) -> Any:
        return self[cell] if default is False else super().get(cell, default)


class LazyLiterals(Mapping[Cell, "IntVar"]):
    """Literals that are made only when a rule reads them, since most rules read few.

    Every cell that `allows` accepts has one, but iterating yields only those that are `listed`.
    """

    def __init__(
        self,
        false: "IntVar",
        listed: Iterable[Cell],
        allows: Callable[[Cell], bool],
        make: Callable[[Cell], "IntVar"],
    ) -> None:
        self._false, self._listed, self._allows, self._make = false, listed, allows, make
        self._made: dict[Cell, IntVar] = {}

    def __contains__(self, cell: Any) -> bool:
        return cell in self._made or self._allows(cell)

    def __getitem__(self, cell: Cell) -> "IntVar":
        literal: IntVar = self.get(cell, False)
        return literal

    def get(self, cell: Cell, default: Any = None) -> Any:
        if (literal := self._made.get(cell)) is None and self._allows(cell):
            literal = self._made[cell] = self._make(cell)
        if literal is None:
            return self._false if default is False else default
        return literal

    def __iter__(self) -> Iterator[Cell]:
        return filter(self._allows, self._listed)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class TooManyLiterals(BaseException):
    """A rule has read more free literals than it may. It passes through the rule's own code."""


class FreeLiterals:
    """Makes literals for agents that a model does not move. Only the rule constrains them."""

    def __init__(self, model: "CpModel", most: float = float("inf")) -> None:
        self._model, self._most, self.false = model, most, model.new_constant(0)
        self.owners: dict[int, tuple[int, int]] = {}
        """The step and the agent of each literal so far, by its index in the model."""

    def places(
        self, t: int, agent: int, listed: Iterable[Cell], allows: Callable[[Cell], bool]
    ) -> Places:
        return LazyLiterals(self.false, listed, allows, partial(self._make, t, agent))

    def _make(self, t: int, agent: int, cell: Cell) -> "IntVar":
        if len(self.owners) >= self._most:
            raise TooManyLiterals
        literal = self._model.new_bool_var("")
        self.owners[literal.index] = t, agent
        return literal
