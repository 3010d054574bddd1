"""A minimal set of a site's restrictions under which there is still no plan within a horizon.

They are taken out of the puzzle itself and not out of a model. So this works on a map of any size,
where pruning would do a dropped rule's work, and on a puzzle that has no plan at all.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from cpsolve.engine.settings import Settings
from cpsolve.explain.subsets import Subsets
from cpsolve.puzzles import Agents


class Restriction(NamedTuple):
    """One one-way move, closure, release or deadline."""

    rule: str  # The field of `Agents` that holds it.
    key: Any  # The move or the closure, or else the agent's number.
    words: str


def restrictions_of(puzzle: Agents) -> Iterator[Restriction]:
    for here, there in sorted(puzzle.one_way):
        yield Restriction("one_way", (here, there), f"{here} to {there}")
    for each in puzzle.closed:
        yield Restriction("closed", each, f"{each.cell} at steps {each.first} to {each.last}")
    for agent, step in enumerate(puzzle.release):
        if step:
            yield Restriction("release", agent, f"agent {puzzle.names[agent]} at step {step}")
    for agent, last in enumerate(puzzle.deadline):
        if last is not None:
            yield Restriction("deadline", agent, f"agent {puzzle.names[agent]} at step {last}")


def _only_under(puzzle: Agents, restrictions: Iterable[Restriction]) -> Agents:
    """The puzzle with its other restrictions lifted, which is never harder."""
    kept = {(each.rule, each.key) for each in restrictions}
    return replace(
        puzzle,
        one_way=frozenset(move for move in puzzle.one_way if ("one_way", move) in kept),
        closed=tuple(closure for closure in puzzle.closed if ("closed", closure) in kept),
        release=tuple(s if ("release", a) in kept else 0 for a, s in enumerate(puzzle.release)),
        deadline=tuple(
            s if ("deadline", a) in kept else None for a, s in enumerate(puzzle.deadline)
        ),
    )


def find_restrictions(
    puzzle: Agents, horizon: int | None, settings: Settings
) -> tuple[list[Restriction], bool]:
    """The restrictions that leave no plan, and whether each of them was shown to be needed.

    It must already be proved that the puzzle has no plan within the horizon, or none at all.
    """
    every = list(restrictions_of(puzzle))
    subsets = Subsets(
        lambda numbers: _only_under(puzzle, (every[n] for n in numbers)), horizon, settings
    )
    needed = list(range(len(every)))
    # Lift whole rules first, so that a limit still leaves the right ones named.
    for rule in dict.fromkeys(each.rule for each in every):
        if subsets.refutes(rest := [n for n in needed if every[n].rule != rule]):
            needed = rest
    needed = subsets.reduced(needed)
    return [every[n] for n in needed], subsets.is_minimal(needed)
