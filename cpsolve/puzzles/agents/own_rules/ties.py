"""Which agents a rule ties together, as read from the constraints that it adds.

Two agents are tied if a chain of constraints and shared variables joins their literals. The
tied agents form *groups*, and a plan keeps the rule if each group's paths keep that group's
constraints. A waypoint makes a group of one agent, and an order of passing makes one of two.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from cpsolve.core.limits import checkpoint
from cpsolve.engine.listing import REFERENCES

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel

INTERVALS = "intervals"  # Constraints on intervals name one another, so they all share this node.

Group = tuple[int, ...]
Node = int | str
"""An agent's number, which stands for all its literals, or another variable's index as text."""


class Ties:
    """The constraints of a model from the `first` on, joined by the variables that they share."""

    def __init__(self, model: "CpModel", owners: Mapping[int, int], first: int = 0) -> None:
        """`owners` gives the agent of each literal of `at`, by its index in the model."""
        self._model, self._first = model, first
        self._agents = sorted(set(owners.values()))
        self._parents: dict[Node, Node] = {}
        self._samples: list[Node | None] = []  # One node of each constraint, if it has any.

        variables, constraints = model.proto.variables, model.proto.constraints

        @cache
        def node_of(reference: int | str) -> Node | None:
            if isinstance(reference, str):
                return reference
            if (index := max(reference, ~reference)) in owners:
                return owners[index]
            is_constant = len(set(_listed(variables[index].domain))) == 1
            return None if is_constant else str(index)  # A constant joins nothing.

        for index in range(first, len(constraints)):
            checkpoint()
            used = set(map(node_of, _references(constraints[index])))
            self._samples.append(self._join({node for node in used if node is not None}))

    def groups(self) -> list[Group]:
        """The groups of the agents that have a literal."""
        groups = defaultdict(list)
        for agent in self._agents:
            groups[self._root(agent)].append(agent)
        return [tuple(group) for group in groups.values()]

    def keep_only(self, agents: Iterable[int]) -> None:
        """Empty the constraints that are not joined to any of these agents."""
        roots, constraints = set(map(self._root, agents)), self._model.proto.constraints
        for index, sample in enumerate(self._samples, self._first):
            if sample is None or self._root(sample) not in roots:
                constraints[index].copy_from(type(constraints[index])())

    def _join(self, nodes: set[Node]) -> Node | None:
        """Put these nodes in one set, as in union-find, and return its root."""
        if not nodes:
            return None
        root = self._root(nodes.pop())
        for node in nodes:
            self._parents[self._root(node)] = root
        return root

    def _root(self, node: Node) -> Node:
        parents = self._parents
        while (parent := parents.get(node, node)) != node:
            parents[node] = parents.get(parent, parent)
            node = parent
        return node


def _references(constraint: Any) -> list[int | str]:
    """The literals and variables that a constraint names, and `INTERVALS` if it has any."""
    if constraint.has_bool_or():  # Most constraints are clauses, and this is quicker.
        return _listed(constraint.enforcement_literal) + _listed(constraint.bool_or.literals)
    from ortools.sat.cp_model_pb2 import ConstraintProto

    return [
        *_listed(constraint.enforcement_literal),
        *_named(constraint, ConstraintProto.DESCRIPTOR),
    ]


def _named(message: Any, descriptor: Any) -> Iterator[int | str]:
    """The same for any part of a constraint, whose fields the descriptor lists."""
    for field in descriptor.fields:
        if field.name in REFERENCES:
            yield from _listed(getattr(message, field.name))
        elif field.name.endswith(INTERVALS) or descriptor.name == "IntervalConstraintProto":
            yield INTERVALS
        if field.message_type and (field.is_repeated or getattr(message, f"has_{field.name}")()):
            value = getattr(message, field.name)
            for part in _listed(value) if field.is_repeated else [value]:
                yield from _named(part, field.message_type)
            if field.containing_oneof:
                return


def _listed(field: Any) -> list[Any]:
    """A repeated field as a list. Iterating over it would end with an exception, which is slow."""
    return [field[index] for index in range(len(field))]
