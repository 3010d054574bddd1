"""The list of puzzles, and the only place that asks which one it has."""

from collections.abc import Iterable
from typing import Any

from cpsolve.checker import as_plan, replay
from cpsolve.puzzle_type import PuzzleType
from cpsolve.puzzles import own
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents import Agents as Agents
from cpsolve.puzzles.blocks import BLOCKS
from cpsolve.puzzles.blocks import Blocks as Blocks

TYPES: tuple[PuzzleType[Any], ...] = (AGENTS, BLOCKS)
Puzzle = Agents | Blocks | own.OwnPuzzle

FORMATS = {format.name: format for kind in TYPES for format in kind.formats}
"""In the order in which they are asked to recognise a text."""


def type_of(puzzle: object) -> PuzzleType[Any]:
    if isinstance(puzzle, own.OwnPuzzle):
        return own.load(puzzle.file)
    for kind in TYPES:
        if isinstance(puzzle, kind.data):
            return kind
    raise ValueError(f"expected one puzzle, not {puzzle!r:.60}")


def check(puzzle: Puzzle, plan: Iterable[Iterable[Iterable[Any]]]) -> None:
    """Raise `IllegalPlanError` at the first step that breaks a rule, or if the goal is missed."""
    replay(type_of(puzzle), puzzle, as_plan(plan))
