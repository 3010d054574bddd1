"""Provably shortest solutions to grid motion puzzles. docs/api.md describes these names."""

from importlib import import_module

TYPE_CHECKING = False  # Not typing's, whose import takes a while. See `__getattr__`.
if TYPE_CHECKING:
    from cpsolve.api.checking import check
    from cpsolve.api.reading import parse, read
    from cpsolve.api.solving import solve
    from cpsolve.core.errors import (
        CpsolveError,
        DisagreementError,
        IllegalPlanError,
        InputError,
        StopSearch,
    )
    from cpsolve.core.grid import Cell, Plan
    from cpsolve.core.result import Progress, Proof, Result
    from cpsolve.core.statement import Status
    from cpsolve.puzzles import Agents, Blocks, Puzzle, Rush
    from cpsolve.render.notebook import show
else:

    def __getattr__(name: str) -> object:
        """Import on first use, so that the command can catch Ctrl-C from its first moments."""
        if name in __all__:
            core = ("core.errors", "core.grid", "core.result")
            api = ("api.reading", "api.checking", "api.solving")
            for part in (*core, "puzzles", *api, "render.notebook"):
                if hasattr(module := import_module(f"cpsolve.{part}"), name):
                    return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'cpsolve' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Agents",
    "Blocks",
    "Cell",
    "CpsolveError",
    "DisagreementError",
    "IllegalPlanError",
    "InputError",
    "Plan",
    "Progress",
    "Proof",
    "Puzzle",
    "Result",
    "Rush",
    "Status",
    "StopSearch",
    "check",
    "parse",
    "read",
    "show",
    "solve",
]
