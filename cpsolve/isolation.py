"""Hard limits for a user's file: the commands run its code in a child, and kill that at a limit."""

import faulthandler
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

from cpsolve.child import Child
from cpsolve.errors import InputError, LimitError
from cpsolve.limits import POLL_SECONDS, Limits, total_resident_bytes
from cpsolve.python_file import PythonFile

if TYPE_CHECKING:
    from psutil import Process

R = TypeVar("R")

ORPHAN_SECONDS = 5
LONGEST_TIMER = 1e6

_in_child = False
_kept = threading.local()  # A child serves call after call, as importing OR-Tools takes a while.


def must_isolate(file: PythonFile | None) -> bool:
    return file is not None and file.limits is not None and not _in_child


def isolated(
    call: Callable[[], R],
    file: PythonFile,
    limits: Limits,
    on_event: Callable[[Any], None] = lambda event: None,
) -> R:
    """Make a call that runs the file's code, or raise `LimitError`."""
    began = looked = time.monotonic()
    child: Child = vars(_kept).pop("child", None) or Child(SimpleQueue())
    try:
        child.submit(partial(_in_the_child, call, limits.seconds))
        while True:
            if time.monotonic() - looked >= POLL_SECONDS:
                looked = time.monotonic()
                limits.enforce(began, total_resident_bytes(_family(child)))
            try:
                _, topic, content = child.inbox.get(timeout=POLL_SECONDS)
            except Empty:
                continue
            if topic != "event":
                break
            on_event(content)
        if topic == "died":
            limits.enforce(began, 0)
            raise InputError(file.name, None, "the process that ran it crashed or exited")
        if isinstance(content, MemoryError):
            raise LimitError("the system ran out of memory")
    except BaseException:
        _kill(child)
        raise
    _kept.child = child
    if topic == "error":
        raise content
    result: R = content
    return result


def _in_the_child(call: Callable[[], R], seconds: float) -> R:
    global _in_child
    _in_child = True
    with open(os.devnull, "w") as nowhere:
        # This timer needs no GIL, so it ends the child even if the parent has been killed.
        timeout = min(seconds + ORPHAN_SECONDS, LONGEST_TIMER)
        faulthandler.dump_traceback_later(timeout, file=nowhere, exit=True)
        try:
            return call()
        finally:
            faulthandler.cancel_dump_traceback_later()


def _family(child: Child) -> list["Process"]:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(child.process.pid)
        return [process, *process.children(recursive=True)]
    return []


def _kill(child: Child) -> None:
    import psutil

    for process in _family(child):
        with suppress(psutil.Error):
            process.kill()
    child.kill()
