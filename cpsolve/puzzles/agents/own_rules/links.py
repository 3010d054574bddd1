"""Which agents a rule links, as read from the constraints that it adds.

Two agents are linked if a chain of constraints and shared variables joins their literals. The
linked agents form *groups*, and a plan keeps the rule if each group's paths keep that group's
constraints. A waypoint makes a group of one agent, and an order of passing makes one of two.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from cpsolve.core.limits import checkpoint

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

# A model's text names the variables of every kind of constraint alike, and is the quickest to read.
VARIABLE = re.compile(r"(?:literals?|vars|f_direct|f_inverse): (-?\d+)")
DOMAIN = re.compile(r"domain: (-?\d+)")
INTERVALS = -1  # A stand-in variable for all constraints on intervals, which name one another.

Group = tuple[int, ...]


class Links:
    """The constraints of a model from the `first` on, joined by the variables that they share."""

    def __init__(self, model: "CpModel", owners: Mapping[int, int], first: int = 0) -> None:
        """`owners` gives the agent of each literal of `at`, by its index in the model."""
        self._model, self._first = model, first
        self._parents: dict[int, int] = {}
        self._samples: list[int | None] = []  # One variable of each constraint.
        self._literals: dict[int, int] = {}  # One literal of each agent.
        for index, agent in owners.items():
            self._join([self._literals.setdefault(agent, index), index])

        variables, *constraints = re.split(r"^constraints \{", str(model.proto), flags=re.MULTILINE)
        domains = map(DOMAIN.findall, variables.split("variables {")[1:])
        constants = {index for index, ends in enumerate(domains) if ends[0] == ends[-1]}
        constants -= owners.keys()
        for text in constraints[first:]:
            checkpoint()
            indexes = (max(number, ~number) for number in map(int, VARIABLE.findall(text)))
            used = [index for index in indexes if index not in constants]
            self._samples.append(self._join([*used, INTERVALS] if "interval" in text else used))

    def groups(self) -> list[Group]:
        """The groups of the agents that have a literal."""
        groups = defaultdict(list)
        for agent, index in sorted(self._literals.items()):
            groups[self._root(index)].append(agent)
        return [tuple(group) for group in groups.values()]

    def keep_only(self, agents: Iterable[int]) -> None:
        """Empty the constraints that are not joined to any of these agents."""
        roots = {self._root(self._literals[agent]) for agent in agents}
        constraints = self._model.proto.constraints
        for index, sample in enumerate(self._samples, self._first):
            if sample is None or self._root(sample) not in roots:
                constraints[index].copy_from(type(constraints[index])())

    def _join(self, indexes: list[int]) -> int | None:
        """Put these variables in one set, as in union-find, and return its root."""
        if not indexes:
            return None
        root = self._root(indexes[0])
        for index in indexes[1:]:
            self._parents[self._root(index)] = root
        return root

    def _root(self, index: int) -> int:
        parents = self._parents
        while (parent := parents.get(index, index)) != index:
            parents[index] = parents.get(parent, parent)
            index = parent
        return index
