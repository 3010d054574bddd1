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
    for agent, stops in enumerate(puzzle.stops):
        for index, (cell, dwell) in enumerate(stops):
            where = f"{cell} with dwell {dwell}" if dwell else cell
            yield Restriction("stops", (agent, index), f"agent {puzzle.names[agent]} on {where}")
    for rule in ("goal_heading", "heading"):
        for agent, word in enumerate(getattr(puzzle, rule)):
            if word:
                yield Restriction(rule, agent, f"agent {puzzle.names[agent]} facing {word}")


def without(puzzle: Agents, rule: str) -> Agents:
    """The puzzle with one whole rule lifted."""
    return only_under(puzzle, (each for each in restrictions_of(puzzle) if each.rule != rule))


def only_under(puzzle: Agents, restrictions: Iterable[Restriction]) -> Agents:
    """The puzzle with its other restrictions lifted, which is never harder.

    An agent can keep to its old path, and wait where it turned. Under `leave_at_goal` it may then
    leave sooner, which hinders nobody. A goal heading is lifted together with its heading.
    """
    kept = {(each.rule, each.key) for each in restrictions}
    return replace(
        puzzle,
        one_way=frozenset(move for move in puzzle.one_way if ("one_way", move) in kept),
        closed=tuple(closure for closure in puzzle.closed if ("closed", closure) in kept),
        release=tuple(s if ("release", a) in kept else 0 for a, s in enumerate(puzzle.release)),
        deadline=tuple(
            s if ("deadline", a) in kept else None for a, s in enumerate(puzzle.deadline)
        ),
        heading=tuple(h if ("heading", a) in kept else None for a, h in enumerate(puzzle.heading)),
        goal_heading=tuple(
            h if {("heading", a), ("goal_heading", a)} <= kept else None
            for a, h in enumerate(puzzle.goal_heading)
        ),
        stops=tuple(
            tuple(stop for index, stop in enumerate(stops) if ("stops", (a, index)) in kept)
            for a, stops in enumerate(puzzle.stops)
        ),
    )
