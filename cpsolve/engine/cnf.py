"""Writes a model whose variables are all Boolean as DIMACS CNF, for any SAT solver."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from cpsolve.core.limits import checkpoint
from cpsolve.runtime.output import printable

MOST_PAIRWISE = 6  # More literals than this are kept apart by a chain of new variables.
MOST_PARTIAL_SUMS = 200_000

Clause = list[int]


def dimacs(proto: Any) -> str:
    """The model as CNF, with its variable i as number i + 1.

    A model that is not all Boolean raises `ValueError`.
    """
    if proto.has_objective() or proto.has_floating_point_objective():
        raise ValueError("it has an objective")
    formula = _Formula(len(proto.variables))
    comments, clauses = [], [[_literal(each)] for each in proto.assumptions]
    if proto.name:
        comments.append(f"c {printable(proto.name)}")
    for number, variable in enumerate(proto.variables, 1):
        name, values = printable(variable.name), set(variable.domain)
        if not values <= {0, 1}:
            raise ValueError(f"its variable {name or number} is not Boolean")
        if name:
            comments.append(f"c {number} {name}")
        if len(values) == 1:
            clauses.append([number if 1 in values else -number])
    for constraint in proto.constraints:
        checkpoint()
        unless = [-_literal(each) for each in constraint.enforcement_literal]
        clauses += [unless + clause for clause in formula.clauses(constraint)]
    if not all(clauses):  # Some readers skip an empty clause.
        never = formula.new_variable()
        clauses = [*(clause or [never] for clause in clauses), [-never]]
    if formula.variables > len(proto.variables):
        comments.append(f"c Variables past {len(proto.variables)} serve the translation alone.")
    lines = (" ".join(map(str, [*clause, 0])) for clause in clauses)
    return "\n".join([*comments, f"p cnf {formula.variables} {len(clauses)}", *lines, ""])


def _literal(reference: int) -> int:
    """The DIMACS literal for CP-SAT's, which counts variables from 0 and negates i as -i - 1."""
    return reference + 1 if reference >= 0 else reference


class _Formula:
    """Turns constraints into clauses, and numbers the new variables that this takes."""

    def __init__(self, variables: int) -> None:
        self.variables = variables

    def new_variable(self) -> int:
        self.variables += 1
        return self.variables

    def clauses(self, constraint: Any) -> Iterator[Clause]:
        """The clauses that say the same as this constraint, leaving aside its enforcement."""

        def literals(part: Any) -> Clause:
            return [_literal(each) for each in part.literals]

        if constraint.has_bool_or():
            yield literals(constraint.bool_or)
        elif constraint.has_bool_and():
            yield from ([literal] for literal in literals(constraint.bool_and))
        elif constraint.has_at_most_one():
            yield from self._at_most_one(literals(constraint.at_most_one))
        elif constraint.has_exactly_one():
            yield literals(constraint.exactly_one)
            yield from self._at_most_one(literals(constraint.exactly_one))
        elif constraint.has_bool_xor():
            terms = [(literal, 1) for literal in literals(constraint.bool_xor)]
            yield from self._sum(terms, [range(1, len(terms) + 1, 2)])
        elif constraint.has_linear():
            linear, ends = constraint.linear, list(constraint.linear.domain)
            terms = list(zip(map(_literal, linear.vars), linear.coeffs, strict=True))
            allowed = [range(a, b + 1) for a, b in zip(ends[::2], ends[1::2], strict=True)]
            yield from self._sum(terms, allowed)
        else:
            kinds = (name[4:] for name in dir(constraint) if name.startswith("has_"))
            kind = next((kind for kind in kinds if getattr(constraint, f"has_{kind}")()), "empty")
            raise ValueError(f"it has a constraint of the kind {kind}")

    def _at_most_one(self, literals: Clause) -> Iterator[Clause]:
        if len(literals) <= MOST_PAIRWISE:
            yield from ([-a, -b] for a, b in combinations(literals, 2))
            return
        earlier = literals[0]  # True if any literal so far is.
        for literal in literals[1:]:
            so_far = self.new_variable()
            yield from ([-earlier, -literal], [-earlier, so_far], [-literal, so_far])
            earlier = so_far

    def _sum(self, terms: Sequence[tuple[int, int]], allowed: Sequence[range]) -> Iterator[Clause]:
        """Clauses that keep a weighted sum of literals within the allowed ranges.

        There is a variable for each value of each partial sum, as far as the outcome is still open.
        """
        least = sum(min(weight, 0) for _, weight in terms)  # That the terms to come can add.
        most = sum(max(weight, 0) for _, weight in terms)
        first = self.variables
        sums = {0: self.new_variable()}
        yield [sums[0]]
        for literal, weight in terms:
            least, most = least - min(weight, 0), most - max(weight, 0)
            onward: dict[int, int] = {}
            for total, reached in sums.items():
                for holds, after in ((literal, total + weight), (-literal, total)):
                    if not any(after + most >= r.start and after + least < r.stop for r in allowed):
                        yield [-reached, -holds]
                    else:
                        onward[after] = onward.get(after) or self.new_variable()
                        yield [-reached, -holds, onward[after]]
            sums = onward
            if self.variables - first > MOST_PARTIAL_SUMS:
                raise ValueError("one of its sums has too many values")
        for total, reached in sums.items():
            if not any(total in values for values in allowed):
                yield [-reached]
