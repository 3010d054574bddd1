"""How to solve: the choices and limits that the API and the command line share."""

import operator
import re
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real

from cpsolve.core.limits import Limits
from cpsolve.engine.parameters import require_parameters
from cpsolve.runtime.python_file import PythonFile

BACKENDS = ("auto", "cp", "groups", "bfs", "both")
TIME_LIMIT = 60.0
MEMORY_LIMIT = 4 << 30
MOST_MEMORY = 1 << 60


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keywords of `cpsolve.solve`, which documents them, once they have been checked."""

    backend: str | None = None  # It is None for `auto`.
    prune: int | None = None
    model: str | PythonFile | None = None  # A built-in model's name, or the user's file.
    cp_sat: str | None = None
    time_limit: float = TIME_LIMIT
    memory_limit: int = MEMORY_LIMIT
    answer_only: bool = False  # Nobody will see the plan, so a proven one need not be tidy.
    certificate: bool = False

    def __post_init__(self) -> None:
        if self.backend is not None and self.backend not in BACKENDS:
            raise ValueError(f"backend must be one of {', '.join(BACKENDS)}, not {self.backend!r}")
        if self.backend == "auto":
            object.__setattr__(self, "backend", None)
        if self.prune is not None:
            object.__setattr__(self, "prune", whole_number(self.prune, "prune", least=0))
        if self.cp_sat is not None:
            try:
                require_parameters(self.cp_sat)
            except ValueError as error:
                raise ValueError(f"cp_sat {error}") from None
        for limit in (self.time_limit, self.memory_limit):
            if not (isinstance(limit, Real) and limit > 0):
                raise ValueError("time_limit and memory_limit must be positive numbers")
        object.__setattr__(self, "time_limit", float(self.time_limit))
        memory = min(max(1, float(self.memory_limit)), MOST_MEMORY)
        object.__setattr__(self, "memory_limit", int(memory))

    @property
    def limits(self) -> Limits:
        return Limits(self.time_limit, self.memory_limit)

    @property
    def model_file(self) -> PythonFile | None:
        return self.model if isinstance(self.model, PythonFile) else None


def as_gap(value: object) -> Fraction:
    """An exact gap, from "5%" or 0.05. A bare 5 could mean either, so it is a `ValueError`."""
    match = re.fullmatch(r"(\d*\.?\d+(?:e-\d\d?)?|\d+/[1-9]\d*) ?(%?)", str(value), re.IGNORECASE)
    if not match:
        raise ValueError(f"the gap must be such as 5% or 0.05, not {value!r}")
    if match[2]:
        return Fraction(match[1]) / 100
    if (gap := Fraction(match[1])) >= 1:
        raise ValueError(f"a gap of {value} is ambiguous; write '{value}%' or '{100 * gap}%'")
    # A float stands for the simple fraction beside it, so that 4 against 3 meets a gap of 1 / 3.
    return gap.limit_denominator(10**9) if isinstance(value, float) else gap


def whole_number(value: int, name: str, least: int) -> int:
    """The value as Python's own integer. One that is no integer or too small is a `ValueError`."""
    if not hasattr(value, "__index__") or value < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return operator.index(value)
