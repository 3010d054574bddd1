"""The list of puzzles, and the only place that asks which one it has."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from cpsolve.checker import as_plan, replay
from cpsolve.puzzle_type import PuzzleType
from cpsolve.puzzles import own
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents import Agents as Agents
from cpsolve.puzzles.blocks import BLOCKS
from cpsolve.puzzles.blocks import Blocks as Blocks
from cpsolve.puzzles.rush import RUSH
from cpsolve.puzzles.rush import Rush as Rush
from cpsolve.variant import MAKESPAN, Objective, flags
from cpsolve.words import listed

TYPES: tuple[PuzzleType[Any], ...] = (AGENTS, BLOCKS, RUSH)
Puzzle = Agents | Blocks | Rush | own.OwnPuzzle

FORMATS = {format.name: format for kind in TYPES for format in kind.formats}
"""In the order in which they are asked to recognise a text."""
RULES = {rule: help for kind in TYPES for rule, help in kind.rules.items()}


def type_of(puzzle: object) -> PuzzleType[Any]:
    if isinstance(puzzle, own.OwnPuzzle):
        return own.load(puzzle.file)
    for kind in TYPES:
        if isinstance(puzzle, kind.data):
            return kind
    raise ValueError(f"expected one puzzle, not {puzzle!r:.60}")


def varied(puzzle: Puzzle, **variant: Any) -> Puzzle:
    """The puzzle with this objective and these rules. None leaves one as it is."""
    kind, changes = type_of(puzzle), {}
    for key, value in variant.items():
        if _takes(kind, key) and value is not None:
            changes[key] = value
        elif value not in (None, False, MAKESPAN):
            owners = listed(each.name for each in TYPES if _takes(each, key))
            raise ValueError(f"{flags({key: value})[0]} is for {owners}, not {kind.name}")
    return replace(puzzle, **changes) if changes else puzzle


def _takes(kind: PuzzleType[Any], field: str) -> bool:
    return bool(kind.sum_of_costs) if field == "objective" else field in kind.rules


def check(
    puzzle: Puzzle,
    plan: Iterable[Iterable[Iterable[Any]]],
    *,
    objective: Objective | None = None,
    no_following: bool | None = None,
    leave_at_goal: bool | None = None,
) -> None:
    """Raise `IllegalPlanError` at the first step that breaks a rule, or if the goal is missed.

    The keywords are those of `solve`.
    """
    puzzle = varied(
        puzzle, objective=objective, no_following=no_following, leave_at_goal=leave_at_goal
    )
    replay(type_of(puzzle), puzzle, as_plan(plan))
