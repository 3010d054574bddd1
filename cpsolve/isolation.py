"""Hard limits for a user's file: the commands run its code in a child, and kill that at a limit."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from cpsolve.child import Child, Inbox
from cpsolve.errors import InputError, LimitError
from cpsolve.limits import Limits
from cpsolve.python_file import PythonFile

R = TypeVar("R")

_in_child = False
_kept = threading.local()  # A child serves call after call, as importing OR-Tools takes a while.


def must_isolate(file: PythonFile | None) -> bool:
    return file is not None and file.limits is not None and not _in_child


def isolated(
    call: Callable[[], R],
    file: PythonFile,
    limits: Callable[[], Limits],
    on_event: Callable[[Any], None] = lambda event: None,
) -> R:
    """Make a call that runs the file's code, or raise `LimitError`. The limits may change."""
    began = time.monotonic()
    child: Child = vars(_kept).pop("child", None) or Child(Inbox())
    try:
        child.submit(partial(_in_the_child, call))
        while True:
            _, topic, content = child.inbox.receive(lambda: limits().enforce(began, child.memory()))
            if topic != "event":
                break
            on_event(content)
        if topic == "died":
            raise InputError(file.name, None, "the process that ran it crashed or exited")
        if isinstance(content, MemoryError):
            raise LimitError("the system ran out of memory")
    except BaseException:
        child.kill()
        raise
    _kept.child = child
    if topic == "error":
        raise content
    result: R = content
    return result


def _in_the_child(call: Callable[[], R]) -> R:
    global _in_child
    _in_child = True
    return call()
