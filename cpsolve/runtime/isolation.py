"""Hard limits for a user's file: the commands run its code in a child, and kill that at a limit.

A thread cannot be stopped in a sleep, a long native call or a bare `except:`. Only a process gives
a hard limit, and the API promises to start none. So only the commands mark a file with their
limits.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from cpsolve.core.errors import InputError, LimitError
from cpsolve.core.limits import Limits
from cpsolve.runtime.child import Child, ChildDiedError, Report, without_events
from cpsolve.runtime.python_file import PythonFile

R = TypeVar("R")

_in_child = False
_idle: list[Child] = []  # A child serves call after call, as importing OR-Tools takes a while.
_memory: dict[Child, int] = {}  # That of each child at work. The limit is for all together.


def must_isolate(file: PythonFile | None) -> bool:
    """Whether this file's code must be sent to a child, and cannot run in this process."""
    return file is not None and file.limits is not None and not _in_child


def isolated(
    call: Callable[[Report], R],
    file: PythonFile,
    limits: Callable[[], Limits],
    on_event: Report = lambda event: None,
) -> R:
    """Run `call(report)`, which uses the file's code, in a child that is killed at a limit.

    A limit raises `LimitError`. The limits are asked for at each look, as they may change.
    """
    began = time.monotonic()
    child = _free_child()

    def watch() -> None:
        _memory[child] = child.memory()
        limits().enforce(began, sum(_memory.copy().values()))

    try:
        return child.call(partial(_in_the_child, call), on_event, watch)
    except ChildDiedError:
        raise InputError(file.name, None, "the process that ran it crashed or exited") from None
    except MemoryError:
        child.is_idle = False  # It is not fit for another call.
        raise LimitError("the system ran out of memory") from None
    finally:
        _memory.pop(child, None)
        if child.is_idle:
            _idle.append(child)
        else:
            child.kill()


def _free_child() -> Child:
    with suppress(IndexError):
        return _idle.pop()
    return Child()


def within_limits(file: PythonFile, function: Callable[..., R], *args: Any, **keywords: Any) -> R:
    """Call a function of ours that runs the file's code, in a child if the file has limits."""
    call = partial(function, *args, **keywords)
    if not ((limits := file.limits) and must_isolate(file)):
        return call()
    try:
        return isolated(partial(without_events, call), file, lambda: limits)
    except LimitError as limit:
        raise LimitError(f"{file.name}: {limit}") from None


def _in_the_child(call: Callable[[Report], R], report: Report) -> R:
    global _in_child
    _in_child = True
    return call(report)
