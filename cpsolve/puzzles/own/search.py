"""Breadth-first search of a user's puzzle, by its own `moves` and `is_goal`."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any

from bfs_reference.search import Outcome, Tally, solve_whole
from cpsolve.core.errors import InputError
from cpsolve.core.grid import State
from cpsolve.core.words import count
from cpsolve.puzzles.own.alike import all_orders, in_order, some_orders
from cpsolve.puzzles.own.puzzle import IS_GOAL, OwnPuzzle, is_goal, moves_from, relabel, value
from cpsolve.runtime.isolation import within_limits

STATES_TO_TEST_ALIKE = 5_000  # For a second search, which tells the alike pieces apart.
ORDERS_TO_TEST_ALIKE = 400_000  # For all the states together, before the answer -1. It is over 9!.


def search(puzzle: OwnPuzzle, state_limit: int, **listeners: Any) -> Outcome:
    return within_limits(puzzle.file, _search, puzzle, state_limit=state_limit, **listeners)


def _search(puzzle: OwnPuzzle, **limits: Any) -> Outcome:
    """BFS, in which all orders of the alike pieces are one state."""
    tally = Tally(**limits)
    if not puzzle.alike:
        return _apart(puzzle, tally)
    groups, expanded = puzzle.alike, list[State]()

    def successors(state: State) -> list[State]:
        later = [in_order(groups, each) for each in moves_from(puzzle, state)]
        other = next(some_orders(groups, state, len(expanded)))
        expanded.append(state)
        if {in_order(groups, each) for each in moves_from(puzzle, other)} != set(later):
            raise _not_alike(puzzle, f"`moves` tells {state} from {other}")
        return later

    def is_any_goal(state: State) -> bool:
        return _is_goal_in_each(puzzle, state, some_orders(groups, state, tally.states))

    outcome = solve_whole(in_order(groups, puzzle.start), successors, is_any_goal, tuple, tally)
    if outcome.status == "unsolvable":  # Perhaps only one order of a state is a goal.
        most = ORDERS_TO_TEST_ALIKE // len(expanded)
        for state in expanded:
            _is_goal_in_each(puzzle, state, islice(all_orders(groups, state), most))
    if outcome.status != "unknown":
        apart = _apart(puzzle, Tally(STATES_TO_TEST_ALIKE, poll=tally.poll))
        if apart.status == "unknown":
            differs = outcome.plan is not None and outcome.lower_bound < apart.lower_bound
        else:
            differs = len(outcome.plan or ()) != len(apart.plan or ())
        if differs:
            raise _not_alike(puzzle, "`alike` changes the answer")
    return outcome._replace(plan=outcome.plan and relabel(puzzle, outcome.plan))


def _apart(puzzle: OwnPuzzle, tally: Tally) -> Outcome:
    """BFS that tells all the pieces apart."""
    successors = partial(moves_from, puzzle)
    return solve_whole(puzzle.start, successors, partial(is_goal, puzzle), tuple, tally)


def _is_goal_in_each(puzzle: OwnPuzzle, state: State, others: Iterable[State]) -> bool:
    """Whether a state is a goal. These other orders of it must give the same answer."""
    answer, test = is_goal(puzzle, state), partial(puzzle.file.function(IS_GOAL), value(puzzle))
    with puzzle.file.running():
        for other in others:
            if test(other) != answer:
                raise _not_alike(puzzle, f"`is_goal` tells {state} from {other}")
    return answer


def _not_alike(puzzle: OwnPuzzle, evidence: str) -> InputError:
    cause = (
        f"{evidence} for the input {puzzle.text!r:.200}; `moves` and `is_goal` must not depend"
        " on the order of the pieces that `alike` groups"
    )
    return InputError(puzzle.file.name, None, cause)


def why_unsolvable(puzzle: OwnPuzzle, stuck: Sequence[int]) -> str:
    """The reason for -1. BFS names no pieces as stuck, and a bound past `max_steps` names all."""
    if stuck and puzzle.max_steps is not None:
        return f"there is no plan within {count(puzzle.max_steps, 'step')}, which is `max_steps`"
    return "no state that can be reached is a goal"
