"""One case of a user's own puzzle, and the calls into the file that defines it."""

import inspect
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, TypeVar

from bfs_reference.search import Outcome, Tally, solve_whole
from cpsolve.core.errors import Fault, InputError
from cpsolve.core.grid import Groups, Plan, State, as_groups, as_state
from cpsolve.core.words import count
from cpsolve.formats.text import Source
from cpsolve.puzzles.own.alike import following, in_order, leaving_in_place
from cpsolve.puzzles.own.look import Look, as_look
from cpsolve.runtime.isolation import within_limits
from cpsolve.runtime.python_file import PythonFile

R = TypeVar("R")

PARSE, START = "parse(text)", "start(puzzle)"
MOVES, IS_GOAL = "moves(puzzle, state)", "is_goal(puzzle, state)"
ALIKE, MAX_STEPS = "alike(puzzle)", "max_steps(puzzle)"
STATES_TO_TEST_ALIKE = 5_000  # For a second search, which tells the alike pieces apart.


@dataclass(frozen=True)
class OwnPuzzle:
    """One case, kept as its text, since what the file's `parse` returns may not be picklable."""

    file: PythonFile
    text: str
    start: State = field(compare=False)
    look: Look = field(compare=False)
    alike: Groups = field(compare=False, default=())
    max_steps: int | None = field(compare=False, default=None)

    @property
    def names(self) -> tuple[str, ...]:
        return self.look.names


def ask(file: PythonFile, signature: str, convert: Callable[[Any], R], *args: object) -> R:
    """Call a function of the file. A result that cannot be converted is that function's fault."""
    function = file.function(signature)
    with file.running(function):
        return convert(function(*args))


def parse(file: PythonFile, source: Source) -> dict[int, OwnPuzzle]:
    text = "".join(f"{line}\n" for line in source.lines)
    return {1: within_limits(file, _read, file, text, source.name)}


def _read(file: PythonFile, text: str, name: str) -> OwnPuzzle:
    """Check that the file has its functions, and let it parse and draw one case."""
    for signature in (PARSE, START, MOVES, IS_GOAL):
        file.function(signature)
    try:
        parsed = _parsed(file, text)
    except InputError as error:
        if isinstance(error.__cause__, ValueError):
            raise InputError(name, None, f"{error.__cause__} ({error.file}:{error.line})") from None
        raise
    start = ask(file, START, _checked, parsed)
    look = as_look(start, {})
    if hasattr(file.module(), "draw"):
        look = ask(file, "draw(puzzle)", partial(as_look, start), parsed)
    alike = _ask_if_defined(file, ALIKE, partial(as_groups, pieces=len(start)), parsed)
    most = _ask_if_defined(file, MAX_STEPS, _as_steps, parsed)
    return OwnPuzzle(file, text, start, look, alike or (), most)


def _ask_if_defined(
    file: PythonFile, signature: str, convert: Callable[[Any], R], parsed: object
) -> R | None:
    """Call an optional function. A constant or helper that only shares its name is left alone."""
    try:
        inspect.signature(vars(file.module())[signature.partition("(")[0]]).bind(parsed)
    except (KeyError, TypeError):
        return None
    return ask(file, signature, convert, parsed)


def _as_steps(steps: Any) -> int | None:
    if steps is not None and operator.index(steps) < 0:
        raise ValueError(f"max_steps must return 0 or more, or None, not {steps}")
    return None if steps is None else int(steps)


@lru_cache(maxsize=16)
def _parsed(file: PythonFile, text: str) -> object:
    return ask(file, PARSE, lambda parsed: parsed, text)


def value(puzzle: OwnPuzzle) -> object:
    """What the file's own functions know as the puzzle."""
    return _parsed(puzzle.file, puzzle.text)


def _checked(cells: Any, pieces: int | None = None) -> State:
    """A state that the file gave, in our own types and with the right number of pieces."""
    state = as_state(cells, "a state's cells")
    if not state or pieces not in (None, len(state)):
        raise ValueError(f"a state must have {count(pieces or 1, 'cell')}, not {len(state)}")
    return state


def _as_boolean(answer: Any) -> bool:
    if answer not in (True, False):  # A forgotten `return` must not prove a case unsolvable.
        raise TypeError(f"is_goal must return True or False, not {answer!r:.40}")
    return bool(answer)


def _moves(puzzle: OwnPuzzle, state: State) -> dict[State, str | None]:
    """The states one step later, each with the name of the first move that leads there."""

    def checked(moves: Any) -> dict[State, str | None]:
        named: dict[State, str | None] = {}
        for move in moves:
            is_named = (
                isinstance(move, tuple | list) and len(move) == 2 and isinstance(move[0], str)
            )
            name, cells = move if is_named else (None, move)
            named.setdefault(_checked(cells, len(state)), name)
        return named

    return ask(puzzle.file, MOVES, checked, value(puzzle), state)


def _is_goal(puzzle: OwnPuzzle, state: State) -> bool:
    return ask(puzzle.file, IS_GOAL, _as_boolean, value(puzzle), state)


def start(puzzle: OwnPuzzle) -> State:
    return puzzle.start


def step_faults(puzzle: OwnPuzzle, before: State, now: State) -> Iterator[Fault]:
    legal = within_limits(puzzle.file, _moves, puzzle, before)
    if in_order(puzzle.alike, now) not in {in_order(puzzle.alike, state) for state in legal}:
        now = leaving_in_place(puzzle.alike, before, now)
        moved = tuple(piece for piece in range(len(now)) if before[piece] != now[piece])
        words = ", ".join(f"piece {puzzle.names[p]} from {before[p]} to {now[p]}" for p in moved)
        yield Fault(f"`moves` does not allow {words or 'a step that changes nothing'}", moved)


def goal_faults(puzzle: OwnPuzzle, now: State) -> Iterator[Fault]:
    if not within_limits(puzzle.file, _is_goal, puzzle, now):
        yield Fault("`is_goal` is false")


def relabel(puzzle: OwnPuzzle, plan: Plan) -> Plan:
    """The plan with its alike pieces in such an order that only those move that really do."""
    return within_limits(puzzle.file, _traced, puzzle, plan)[0] if puzzle.alike else plan


def move_names(puzzle: OwnPuzzle, plan: Plan) -> tuple[str | None, ...] | None:
    """The name that `moves` gives each step of a plan, or None if it names none."""
    names = within_limits(puzzle.file, _traced, puzzle, plan)[1] if plan[1:] else ()
    return names if any(names) else None


def _traced(puzzle: OwnPuzzle, plan: Plan) -> tuple[Plan, tuple[str | None, ...]]:
    """Follow a plan through `moves`, for the order of its alike pieces and its moves' names.

    The plan may be illegal. `moves` is asked only about states that legal steps have reached.
    """
    groups = puzzle.alike
    if {len(state) for state in plan} != {len(puzzle.start)}:
        return plan, ()
    states, names = [leaving_in_place(groups, puzzle.start, plan[0])], []
    is_legal = states[0] == puzzle.start
    for now in plan[1:]:
        before, wanted = states[-1], in_order(groups, now)
        moves = _moves(puzzle, before) if is_legal else {}
        same = [state for state in moves if in_order(groups, state) == wanted]
        states.append(following(groups, before, now, same))
        names.append(moves.get(states[-1], moves[same[0]]) if same else None)
        is_legal = is_legal and (bool(same) or states[-1] == before)
    return tuple(states), tuple(names)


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
        return [in_order(groups, each) for each in _moves(puzzle, state)]

    first = in_order(groups, puzzle.start)
    return solve_whole(first, successors, partial(_is_goal, puzzle), tuple, tally)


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
