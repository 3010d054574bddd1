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
LITERAL = re.compile(r"\n +(?:\w*literals?|vars|f_direct|f_inverse): (-?\d+)")
DOMAIN = re.compile(r"\n  domain: (-?\d+)")
INTERVALS = "intervals"  # Constraints on intervals name one another, so they all share this node.

Group = tuple[int, ...]
Node = int | str
"""An agent's number, which stands for all its literals, or the name of another variable."""


class Links:
    """The constraints of a model from the `first` on, joined by the variables that they share."""

    def __init__(self, model: "CpModel", owners: Mapping[int, int], first: int = 0) -> None:
        """`owners` gives the agent of each literal of `at`, by its index in the model."""
        self._model, self._first = model, first
        self._agents = sorted(set(owners.values()))
        self._parents: dict[Node, Node] = {}
        self._samples: list[Node | None] = []  # One node of each constraint, if it has any.

        variables, *constraints = f"\n{model.proto}".split("\nconstraints {")
        nodes: dict[str, Node] = {}  # By the text of a literal. A constant joins nothing.
        for index, text in enumerate(variables.split("\nvariables {")[1:]):
            if index in owners or len(set(DOMAIN.findall(text))) > 1:
                nodes[str(index)] = nodes[str(~index)] = owners.get(index, str(index))
        for text in constraints[first:]:
            checkpoint()
            used = {nodes[literal] for literal in LITERAL.findall(text) if literal in nodes}
            self._samples.append(self._join({*used, INTERVALS} if "interval" in text else used))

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
