"""Provably shortest solutions to grid motion puzzles. docs/api.md describes these names."""

from importlib import import_module

TYPE_CHECKING = False  # Not typing's, whose import takes a while. See `__getattr__`.
if TYPE_CHECKING:
    from cpsolve.errors import CpsolveError, DisagreementError, IllegalPlanError, InputError
    from cpsolve.grid import Cell, Plan
    from cpsolve.puzzles import Agents, Blocks, Puzzle, Rush, check
    from cpsolve.reading import parse, read
    from cpsolve.result import Progress, Proof, Result, Status
    from cpsolve.solving import solve
else:

    def __getattr__(name: str) -> object:
        """Import on first use, so that the command can catch Ctrl-C from its first moments."""
        if name in __all__:
            for part in ("errors", "grid", "result", "puzzles", "reading", "solving"):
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
    "check",
    "parse",
    "read",
    "solve",
]
