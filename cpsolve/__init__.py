"""Provably shortest solutions to grid motion puzzles. docs/api.md describes these names."""

from cpsolve.errors import CpsolveError, DisagreementError, IllegalPlanError, InputError
from cpsolve.formats import parse, read
from cpsolve.puzzles import Agents, Blocks, Cell, Plan, Puzzle, check
from cpsolve.result import Progress, Proof, Result, Status
from cpsolve.solving import solve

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
    "Status",
    "check",
    "parse",
    "read",
    "solve",
]
