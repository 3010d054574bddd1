"""Lists a model for a person to read: each constraint after its rule, with its variables' names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from cpsolve.core.limits import checkpoint

MOST_CONSTRAINTS = 20_000
ENDLESS = 2**62  # CP-SAT writes a missing end of a range as a number beyond this.
OPERATORS = {"bool_or": " | ", "bool_and": " & ", "bool_xor": " ^ "}
# The fields of CP-SAT's constraints whose numbers stand for variables or their negations.
REFERENCES = {"literals", "active_literals", "vars", "f_direct", "f_inverse"}


def name_constraints(proto: Any, rules: Mapping[str, Iterable[range]]) -> None:
    """Name each constraint after the rule that added it. A name that it has already is kept too."""
    for rule, runs in rules.items():
        for index in chain.from_iterable(runs):
            constraint = proto.constraints[index]
            constraint.name = f"{rule} ({constraint.name})" if constraint.name else rule


def listing(proto: Any) -> str:
    """The domains of the integer variables, and then the constraints, rule by rule.

    A model that is too large to be read raises `ValueError`.
    """
    from google.protobuf import text_format  # type: ignore[import-untyped]
    from ortools.sat.cp_model_pb2 import ConstraintProto

    if (size := len(proto.constraints)) > MOST_CONSTRAINTS:
        raise ValueError(f"it has {size:,} constraints, and the most is {MOST_CONSTRAINTS:,}")
    writer, by_rule = _Writer(proto.variables), defaultdict(list)
    by_rule["domain"] = list(writer.domains())
    for native in proto.constraints:
        checkpoint()
        # Only Python's own protocol buffers can say which of their fields are set.
        constraint = text_format.Parse(str(native), ConstraintProto())
        by_rule[constraint.name or "build"].append(writer.constraint(constraint))
    return "\n".join(f"{rule}: {line}" for rule, lines in by_rule.items() for line in lines)


class _Writer:
    """Writes the parts of one model as text."""

    def __init__(self, variables: Sequence[Any]) -> None:
        self.ends = [list(variable.domain) for variable in variables]
        uses = Counter(variable.name for variable in variables)
        self.names: list[str] = []
        self.constants: dict[int, int] = {}
        for index, (variable, ends) in enumerate(zip(variables, self.ends, strict=True)):
            if not variable.name and len(set(ends)) == 1:
                self.constants[index] = ends[0]
            is_telling = variable.name and uses[variable.name] == 1
            self.names.append(variable.name if is_telling else f"{variable.name}#{index}")

    def domains(self) -> Iterator[str]:
        """The values of each variable that is neither a plain Boolean nor a constant."""
        for index, ends in enumerate(self.ends):
            if ends != [0, 1] and index not in self.constants:
                yield f"{self.names[index]} {_within(ends)}"

    def constraint(self, constraint: Any) -> str:
        kind = constraint.WhichOneof("constraint")
        body = getattr(constraint, kind) if kind else None
        if body is None:
            text = "true"
        elif kind in OPERATORS:
            empty = "true" if kind == "bool_and" else "false"
            text = OPERATORS[kind].join(map(self.literal, body.literals)) or empty
        elif kind in ("at_most_one", "exactly_one"):
            text = f"{kind}({', '.join(map(self.literal, body.literals))})"
        elif kind == "linear":
            text = f"{self.sum(body.vars, body.coeffs)} {_within(body.domain)}"
        elif kind == "all_diff":
            text = f"all_different({', '.join(map(self.message, body.exprs))})"
        elif kind == "table":
            columns = [*map(self.literal, body.vars), *map(self.message, body.exprs)]
            rows = zip(*[iter(body.values)] * len(columns), strict=True)
            relation = "not in" if body.negated else "in"
            text = f"({', '.join(columns)}) {relation} {{{', '.join(map(str, rows))}}}"
        else:
            text = kind + self.message(body)
        condition = " & ".join(map(self.literal, constraint.enforcement_literal))
        return f"{condition} => {text}" if condition else text

    def literal(self, reference: int) -> str:
        """A variable or its negation. CP-SAT writes the negation of variable i as ~i."""
        is_negated, index = reference < 0, max(reference, ~reference)
        if index in self.constants:
            return "true" if bool(self.constants[index]) != is_negated else "false"
        return f"~{self.names[index]}" if is_negated else self.names[index]

    def sum(self, variables: Iterable[int], weights: Iterable[int], offset: int = 0) -> str:
        terms = []
        for index, weight in zip(variables, weights, strict=True):
            if index in self.constants:
                offset += weight * self.constants[index]
            else:
                factor = "" if abs(weight) == 1 else f"{abs(weight)}*"
                terms.append(f"{'-' if weight < 0 else '+'} {factor}{self.literal(index)}")
        terms.sort(key=lambda term: term.startswith("-"))
        if offset or not terms:
            terms.append(f"{'-' if offset < 0 else '+'} {abs(offset)}")
        return " ".join(terms).removeprefix("+ ")

    def message(self, message: Any) -> str:
        """An expression, or the fields of any constraint that has no notation of its own."""
        if message.DESCRIPTOR.name == "LinearExpressionProto":
            return self.sum(message.vars, message.coeffs, message.offset)
        fields = []
        for field, value in message.ListFields():
            plain = self.literal if field.name in REFERENCES else str
            write = self.message if field.message_type else plain
            text = f"[{', '.join(map(write, value))}]" if field.is_repeated else write(value)
            fields.append(f"{field.name}={text}")
        return f"({', '.join(fields)})"


def _within(ends: Sequence[int]) -> str:
    """A domain as a comparison, such as `<= 1` or `in {0..2, 5}`. It is given as pairs of ends."""
    ranges = list(zip(ends[::2], ends[1::2], strict=True))
    match ranges:
        case [(low, high)] if low == high:
            return f"== {low}"
        case [(low, high)] if low < -ENDLESS:
            return f"<= {high}"
        case [(low, high)] if high > ENDLESS:
            return f">= {low}"
        case [(low, below), (above, high)] if min(-low, high) > ENDLESS and above - below == 2:
            return f"!= {below + 1}"
    return f"in {{{', '.join(_range(*each) for each in ranges)}}}"


def _range(low: int, high: int) -> str:
    if low == high:
        return str(low)
    return f"{'-inf' if low < -ENDLESS else low}..{'inf' if high > ENDLESS else high}"
