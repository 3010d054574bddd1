"""Breadth-first search of a user's puzzle, by its own `moves` and `is_goal`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from bfs_reference.search import Outcome, Tally, solve_whole
from cpsolve.core.errors import InputError
from cpsolve.core.grid import Groups, State
from cpsolve.core.words import count
from cpsolve.puzzles.own.alike import in_order
from cpsolve.puzzles.own.puzzle import OwnPuzzle, is_goal, moves_from, relabel
from cpsolve.runtime.isolation import within_limits

STATES_TO_TEST_ALIKE = 5_000  # For a second search, which tells the alike pieces apart.


def search(puzzle: OwnPuzzle, state_limit: int, **listeners: Any) -> Outcome:
    return within_limits(puzzle.file, _search, puzzle, state_limit=state_limit, **listeners)


def _search(puzzle: OwnPuzzle, **limits: Any) -> Outcome:
    """BFS, in which all orders of the alike pieces are one state."""
    tally = Tally(**limits)
    outcome = _search_with(puzzle, puzzle.alike, tally)
    if puzzle.alike and outcome.status != "unknown":
        apart = _search_with(puzzle, (), Tally(STATES_TO_TEST_ALIKE, poll=tally.poll))
        _require_alike(puzzle, outcome, apart)
    return outcome._replace(plan=outcome.plan and relabel(puzzle, outcome.plan))


def _search_with(puzzle: OwnPuzzle, groups: Groups, tally: Tally) -> Outcome:
    def successors(state: State) -> list[State]:
        return [in_order(groups, each) for each in moves_from(puzzle, state)]

    first = in_order(groups, puzzle.start)
    return solve_whole(first, successors, partial(is_goal, puzzle), tuple, tally)


def _require_alike(puzzle: OwnPuzzle, merged: Outcome, apart: Outcome) -> None:
    """Raise `InputError` if telling the alike pieces apart changes the answer."""
    if apart.status == "unknown":
        differs = merged.plan is not None and merged.lower_bound < apart.lower_bound
    else:
        differs = len(merged.plan or ()) != len(apart.plan or ())
    if differs:
        cause = (
            f"`alike` changes the answer for the input {puzzle.text!r:.200};"
            " `moves` and `is_goal` must not depend on the order of the pieces that it groups"
        )
        raise InputError(puzzle.file.name, None, cause)


def why_unsolvable(puzzle: OwnPuzzle, stuck: Sequence[int]) -> str:
    """The reason for -1. BFS names no pieces as stuck, and a bound past `max_steps` names all."""
    if stuck and puzzle.max_steps is not None:
        return f"there is no plan within {count(puzzle.max_steps, 'step')}, which is `max_steps`"
    return "no state that can be reached is a goal"
