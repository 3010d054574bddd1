"""A site's rules taken apart into single restrictions, which `explain --why` lifts in turn."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cpsolve.core.words import at_steps
from cpsolve.engine.puzzle_type import Restriction
from cpsolve.puzzles.agents.puzzle import Agents


def restrictions_of(puzzle: Agents) -> Iterator[Restriction]:
    for here, there in sorted(puzzle.one_way):
        yield Restriction("one_way", (here, there), f"{here} to {there}")
    for each in puzzle.closed:
        yield Restriction("closed", each, f"{each.cell} {at_steps(each.first, each.last)}")
    for agent, step in enumerate(puzzle.release):
        if step:
            yield Restriction("release", agent, f"agent {puzzle.names[agent]} at step {step}")
    for agent, last in enumerate(puzzle.deadline):
        if last is not None:
            yield Restriction("deadline", agent, f"agent {puzzle.names[agent]} at step {last}")


def only_under(puzzle: Agents, restrictions: Iterable[Restriction]) -> Agents:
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
