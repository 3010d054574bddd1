"""Everything that cpsolve raises on purpose. All of them survive pickling."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple


class Fault(NamedTuple):
    """A broken rule: its cause in words, the numbers of the pieces involved, and any one cell."""

    cause: str
    pieces: tuple[int, ...] = ()
    cell: tuple[int, int] | None = None
    is_jump: bool = False  # Whether a piece gets somewhere that no move leads to.


class CpsolveError(Exception):
    """The base of the errors below."""


class InputError(CpsolveError):
    """A file that cannot be used: a puzzle, a plan, a model, or a place to write to."""

    def __init__(self, file: str, line: int | None, cause: str) -> None:
        super().__init__(file, line, cause)
        self.file, self.line, self.cause = file, line, cause

    def __str__(self) -> str:
        where = self.file if self.line is None else f"{self.file}:{self.line}"
        return f"{where}: {self.cause}"


@contextmanager
def blaming(file: str, line: int | None = None) -> Iterator[None]:
    """A block in which a `ValueError` is this file's fault, and so becomes an `InputError`."""
    try:
        yield
    except ValueError as error:
        raise InputError(file, line, str(error)) from None


class TooFewAgentsError(InputError):
    """A scenario that has fewer agents than were asked for."""


class IllegalPlanError(CpsolveError):
    """A plan that breaks a rule. Step 0 is the start."""

    # The checker fills these in, so that the illegal step can be drawn.
    puzzle: Any = None
    plan: Any = None
    pieces: tuple[int, ...] = ()
    cell: tuple[int, int] | None = None

    def __init__(self, step: int, cause: str) -> None:
        super().__init__(step, cause)
        self.step, self.cause = step, cause

    def __str__(self) -> str:
        return f"step {self.step}: {self.cause}"


class LimitError(CpsolveError):
    """Work was stopped, or not begun, because of a limit. `solve` makes a result of it."""


class NoCaseFoundError(CpsolveError):
    """A generator made its fixed number of tries, and none gave the case that was asked for."""


class StopSearch(Exception):
    """Raise this from `on_progress`, and `solve` returns the best that it has so far."""


class DisagreementError(CpsolveError):
    """Two methods gave answers that cannot both be right."""
