"""A puzzle of agents together with a user's rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from cpsolve.core.words import listed
from cpsolve.puzzles.agents.own_rules.rule import Rule
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.runtime.python_file import PythonFile


@dataclass(frozen=True, kw_only=True)
class RuledAgents(Agents):
    """Agents whose plans must also keep a user's rules. The other solvers get only `plain`."""

    own_rules: tuple[Rule, ...]

    @classmethod
    def of(cls, puzzle: Agents, rules: Iterable[Rule]) -> "RuledAgents":
        given = {field.name: getattr(puzzle, field.name) for field in fields(Agents)}
        return cls(**given, own_rules=tuple(rules))

    @cached_property
    def plain(self) -> Agents:
        """The same puzzle without the user's rules."""
        return Agents(**{field.name: getattr(self, field.name) for field in fields(Agents)})

    def subset(self, agents: Sequence[int]) -> "RuledAgents":
        rules = (rule.among(tuple(agents)) for rule in self.own_rules)
        return RuledAgents.of(self.plain.subset(agents), rules)

    def why_too_late(self, agents: Sequence[int]) -> str:
        """The reason, in words, when no plan keeps both the rules and the deadlines."""
        return f"no plan meets the deadlines and keeps {listed(r.name for r in self.own_rules)}"


def ruled(puzzle: Agents, files: Iterable[PythonFile]) -> RuledAgents:
    """The puzzle under these rules."""
    everyone = tuple(range(len(puzzle.names)))
    return RuledAgents.of(puzzle, (Rule(file, puzzle, everyone) for file in files))


def own_rules_of(puzzle: Agents) -> tuple[Rule, ...]:
    return puzzle.own_rules if isinstance(puzzle, RuledAgents) else ()


def plain_of(puzzle: Agents) -> Agents:
    return puzzle.plain if isinstance(puzzle, RuledAgents) else puzzle
