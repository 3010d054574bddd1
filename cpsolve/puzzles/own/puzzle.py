"""One case of a user's own puzzle, and the calls into the file that defines it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, TypeVar

from bfs_reference.search import Outcome, Tally, solve_whole
from cpsolve.core.errors import Fault, InputError, LimitError
from cpsolve.core.grid import State, as_state
from cpsolve.core.words import count
from cpsolve.formats.text import Source
from cpsolve.puzzles.own.scene import Look, as_look
from cpsolve.runtime.child import without_events
from cpsolve.runtime.isolation import isolated, must_isolate
from cpsolve.runtime.python_file import PythonFile

R = TypeVar("R")

PARSE, START = "parse(text)", "start(puzzle)"
MOVES, IS_GOAL = "moves(puzzle, state)", "is_goal(puzzle, state)"


@dataclass(frozen=True)
class OwnPuzzle:
    """One case, kept as its text, since what the file's `parse` returns may not be picklable."""

    file: PythonFile
    text: str
    start: State = field(compare=False)
    look: Look = field(compare=False)

    @property
    def names(self) -> tuple[str, ...]:
        return self.look.names


def within_limits(file: PythonFile, function: Callable[..., R], *args: Any, **keywords: Any) -> R:
    """Call a function of ours that runs the file's code, in a child if the file has limits."""
    call = partial(function, *args, **keywords)
    if not ((limits := file.limits) and must_isolate(file)):
        return call()
    try:
        return isolated(partial(without_events, call), file, lambda: limits)
    except LimitError as limit:
        raise LimitError(f"{file.name}: {limit}") from None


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
    return OwnPuzzle(file, text, start, look)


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


def _moves(puzzle: OwnPuzzle, state: State) -> list[State]:
    def checked(states: Any) -> list[State]:
        return [_checked(each, len(state)) for each in states]

    return ask(puzzle.file, MOVES, checked, value(puzzle), state)


def _is_goal(puzzle: OwnPuzzle, state: State) -> bool:
    return ask(puzzle.file, IS_GOAL, _as_boolean, value(puzzle), state)


def start(puzzle: OwnPuzzle) -> State:
    return puzzle.start


def step_faults(puzzle: OwnPuzzle, before: State, now: State) -> Iterator[Fault]:
    if now not in within_limits(puzzle.file, _moves, puzzle, before):
        moved = tuple(piece for piece in range(len(now)) if before[piece] != now[piece])
        words = ", ".join(f"piece {puzzle.names[p]} from {before[p]} to {now[p]}" for p in moved)
        yield Fault(f"`moves` does not allow {words or 'a step that changes nothing'}", moved)


def goal_faults(puzzle: OwnPuzzle, now: State) -> Iterator[Fault]:
    if not within_limits(puzzle.file, _is_goal, puzzle, now):
        yield Fault("`is_goal` is false")


def search(puzzle: OwnPuzzle, state_limit: int, **listeners: Any) -> Outcome:
    return within_limits(puzzle.file, _search, puzzle, state_limit=state_limit, **listeners)


def _search(puzzle: OwnPuzzle, **limits: Any) -> Outcome:
    moves, is_goal = partial(_moves, puzzle), partial(_is_goal, puzzle)
    return solve_whole(puzzle.start, moves, is_goal, tuple, Tally(**limits))


def why_unsolvable(puzzle: OwnPuzzle, stuck: object) -> str:
    return "no state that can be reached is a goal"
