"""A user's own rules for agents, as `--rule` gives them. docs/extending.md has the contract.

A puzzle with such rules is a kind of its own, whose checker also tests each plan against them.
The rules only remove plans, so the puzzle without them gives bounds and hints. `methods.py` lists
the methods that go on from there, and each of those asks CP-SAT through `subproblems.py`.
"""

from dataclasses import replace
from typing import cast

from cpsolve.engine.puzzle_type import PuzzleType
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents.own_rules.puzzle import RuledAgents as RuledAgents
from cpsolve.puzzles.agents.own_rules.puzzle import own_rules_of
from cpsolve.puzzles.agents.own_rules.puzzle import ruled as ruled
from cpsolve.puzzles.agents.own_rules.rule import Rules as Rules
from cpsolve.puzzles.agents.own_rules.rule import rule_files as rule_files


def _boolean(puzzle: RuledAgents) -> str:
    """The built-in model that has a literal for each agent, step and cell."""
    return "boolean"


def _unlimited(puzzle: RuledAgents) -> None:
    """Deadlines do not limit a plan's length, since a rule may ask for waits at its end."""


RULED_AGENTS = replace(
    cast(PuzzleType[RuledAgents], AGENTS),
    model_for=_boolean,
    own_rules=own_rules_of,
    subset=RuledAgents.subset,
    max_steps=_unlimited,
    why_unsolvable=RuledAgents.why_too_late,
)
