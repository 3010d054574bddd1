"""How to solve: the choices and limits that the API and the command line share."""

from dataclasses import dataclass

BACKENDS = ("cp", "groups", "bfs", "both")
TIME_LIMIT = 60.0
MEMORY_LIMIT = 4 << 30


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The keyword arguments of `cpsolve.solve`, which documents them."""

    backend: str | None = None
    prune: int | None = None
    model: str | None = None
    time_limit: float = TIME_LIMIT
    memory_limit: int = MEMORY_LIMIT

    def __post_init__(self) -> None:
        if self.backend is not None and self.backend not in BACKENDS:
            raise ValueError(f"backend must be one of {', '.join(BACKENDS)}, not {self.backend!r}")
        if self.prune is not None and self.prune < 0:
            raise ValueError("prune must be 0 or more")
        if not (self.time_limit > 0 and self.memory_limit > 0):
            raise ValueError("time_limit and memory_limit must be positive")
