"""The list of puzzles, and the only place that asks which one it has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cpsolve.core.rules import optional_rules
from cpsolve.core.variant import MAKESPAN, flags
from cpsolve.core.words import listed
from cpsolve.engine.puzzle_type import PuzzleType
from cpsolve.puzzles import own
from cpsolve.puzzles.agents import AGENTS, own_rules
from cpsolve.puzzles.agents import Agents as Agents
from cpsolve.puzzles.agents.own_rules import Rules as Rules
from cpsolve.puzzles.agents.own_rules import rule_files as rule_files
from cpsolve.puzzles.blocks import BLOCKS
from cpsolve.puzzles.blocks import Blocks as Blocks
from cpsolve.puzzles.rush import RUSH
from cpsolve.puzzles.rush import Rush as Rush
from cpsolve.puzzles.rush.puzzle import require_letter as require_letter
from cpsolve.runtime.python_file import PythonFile

TYPES: tuple[PuzzleType[Any], ...] = (AGENTS, RUSH, BLOCKS)
Puzzle = Agents | Blocks | Rush | own.OwnPuzzle

FORMATS = {format.name: format for kind in TYPES for format in kind.formats}
"""In the order in which they are asked to recognise a text. A picture of blocks comes last."""
RULES = {name: rule for kind in TYPES for name, rule in optional_rules(kind.data).items()}
DEFAULTS = {"objective": MAKESPAN} | {name: rule.default for name, rule in RULES.items()}
"""The fields of a puzzle that a flag or a keyword may set, each with its default."""


def type_of(puzzle: object) -> PuzzleType[Any]:
    """The kind of this puzzle. Anything that is no puzzle raises `ValueError`."""
    if isinstance(puzzle, own.OwnPuzzle):
        return own.load(puzzle.file)
    if isinstance(puzzle, own_rules.RuledAgents):
        return own_rules.RULED_AGENTS
    for kind in TYPES:
        if isinstance(puzzle, kind.data):
            return kind
    raise ValueError(f"expected one puzzle, not {puzzle!r:.60}")


def varied(puzzle: Puzzle, **variant: Any) -> Puzzle:
    """The puzzle with this objective and these rules. None leaves one as it is."""
    kind, changes = type_of(puzzle), {}
    for key, value in variant.items():
        if key not in DEFAULTS:
            raise TypeError(f"unexpected keyword argument {key!r}")
        if _takes(kind, key) and value is not None:
            changes[key] = value
        elif value not in (None, DEFAULTS[key]):
            owners = listed(each.name for each in TYPES if _takes(each, key))
            raise ValueError(f"{flags({key: value})[0]} is for {owners}, not {kind.name}")
    return replace(puzzle, **changes) if changes else puzzle


def with_rules(puzzle: Puzzle, files: Sequence[PythonFile]) -> Puzzle:
    """The puzzle under the user's own rules. They see it as it is now, so they are added last."""
    if not files:
        return puzzle
    if not isinstance(puzzle, Agents):
        raise ValueError(f"--rule is for agents, not {type_of(puzzle).name}")
    return own_rules.ruled(puzzle, files)


def without_rules(puzzle: Puzzle) -> Puzzle:
    return puzzle.plain if isinstance(puzzle, own_rules.RuledAgents) else puzzle


def _takes(kind: PuzzleType[Any], field: str) -> bool:
    """Whether this kind of puzzle has the choice of objective, or the rule, with this name."""
    return bool(kind.costs) if field == "objective" else field in optional_rules(kind.data)
