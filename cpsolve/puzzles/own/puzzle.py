"""One case of a user's own puzzle, and the calls into the file that defines it."""

import inspect
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, TypeVar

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
    file.refuse_near_misses("alike", "max_steps", "draw", "generate", "smaller")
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


def moves_from(puzzle: OwnPuzzle, state: State) -> dict[State, str | None]:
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


def is_goal(puzzle: OwnPuzzle, state: State) -> bool:
    return ask(puzzle.file, IS_GOAL, _as_boolean, value(puzzle), state)


def step_faults(puzzle: OwnPuzzle, before: State, now: State) -> Iterator[Fault]:
    legal = within_limits(puzzle.file, moves_from, puzzle, before)
    if in_order(puzzle.alike, now) not in {in_order(puzzle.alike, state) for state in legal}:
        now = leaving_in_place(puzzle.alike, before, now)
        moved = tuple(piece for piece in range(len(now)) if before[piece] != now[piece])
        words = ", ".join(f"piece {puzzle.names[p]} from {before[p]} to {now[p]}" for p in moved)
        yield Fault(f"`moves` does not allow {words or 'a step that changes nothing'}", moved)


def goal_faults(puzzle: OwnPuzzle, now: State) -> Iterator[Fault]:
    if not within_limits(puzzle.file, is_goal, puzzle, now):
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
        moves = moves_from(puzzle, before) if is_legal else {}
        same = [state for state in moves if in_order(groups, state) == wanted]
        states.append(following(groups, before, now, same))
        names.append(moves.get(states[-1], moves[same[0]]) if same else None)
        is_legal = is_legal and (bool(same) or states[-1] == before)
    return tuple(states), tuple(names)
