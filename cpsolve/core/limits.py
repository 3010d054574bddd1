"""Holds the time and memory limits, and Ctrl-C, for work in this process.

The work runs in a thread of its own while the caller watches the clock and the memory. Our own
loops stop at their next `checkpoint`, and CP-SAT is asked to stop. A model or puzzle file has no
checkpoints, so `Stop` is raised into it from outside. That cannot end a sleep or a native call,
and a bare `except:` swallows it: only `isolation` gives a hard limit.
"""

import atexit
import ctypes
import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from cpsolve.core.errors import LimitError

POLL_SECONDS = 0.03
GRACE_SECONDS = 0.3
SECONDS_AT_EXIT = 10
# A table that doubles between two looks must still fit under the limit.
MEMORY_SHARE = 0.85
LARGE_TABLE_BYTES = 16 << 20


class Limits(NamedTuple):
    """A time limit in seconds, and a memory limit in bytes."""

    seconds: float
    memory: float

    def enforce(self, began: float, used_bytes: int) -> None:
        """Raise `LimitError` if work that began at this time has reached a limit."""
        if time.monotonic() - began >= self.seconds:
            raise LimitError("the time limit was reached")
        if self.is_near_memory(used_bytes):
            raise LimitError("the memory limit was reached")

    def is_near_memory(self, used_bytes: int) -> bool:
        return used_bytes > MEMORY_SHARE * self.memory


class Stop(BaseException):
    """Unwinds the work. Like KeyboardInterrupt, it passes through `except Exception`."""


class _Worker(threading.Thread):
    """The thread that does one piece of work, with what is needed to stop it."""

    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(name="cpsolve", daemon=True)  # A user's function may never return.
        self.work = work
        self.error: BaseException | None = None
        self.done = threading.Event()
        self.lock = threading.Lock()
        self.stopping = False
        self.interruptible = False
        self.stop_native: Callable[[], None] | None = None

    def run(self) -> None:
        _worker.set(self)
        try:
            self.work()
        except BaseException as error:
            # The traceback keeps the work's data alive. Freeing it here would delay Ctrl-C.
            self.error = error
        self.done.set()

    def stop(self, seconds: float) -> None:
        """Ask the work to stop, and wait at most so long. A long native call may outlast that."""
        with self.lock:
            if self.interruptible and not self.stopping:
                ident = ctypes.c_ulong(self.ident or 0)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(Stop))
            self.stopping = True
        deadline = time.monotonic() + seconds
        while not self.done.is_set() and time.monotonic() < deadline:
            if stop_native := self.stop_native:
                stop_native()
            self.done.wait(0.01)


_worker: ContextVar[_Worker | None] = ContextVar("worker", default=None)


IN_A_COMMAND = threading.Event()
"""It is set where the command line owns the process. The API promises to start no other."""


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def checkpoint() -> None:
    """Raise `Stop` if a limit has been reached. Every loop that may run long calls this."""
    if (worker := _worker.get()) and worker.stopping:
        raise Stop


@contextmanager
def interruptible() -> Iterator[None]:
    """A block in which `Stop` may be raised between any two statements."""
    if not (worker := _worker.get()):
        yield
        return
    try:
        with worker.lock:
            checkpoint()
            worker.interruptible = True
        yield
    finally:
        with worker.lock:
            worker.interruptible = False


@contextmanager
def stoppable(stop_native: Callable[[], None]) -> Iterator[None]:
    """A block of native code, which has to be asked to stop."""
    if not (worker := _worker.get()):
        yield
        return
    worker.stop_native = stop_native
    try:
        checkpoint()
        yield
    finally:
        worker.stop_native = None
    checkpoint()


@contextmanager
def alongside(work: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Run the work in another thread, and give a function that waits for it.

    Leaving the block stops the work if it has not ended.
    """
    worker = _Worker(work)

    def wait() -> None:
        while not worker.done.wait(POLL_SECONDS):
            checkpoint()
        if worker.error:
            raise worker.error

    try:
        worker.start()
        yield wait
    finally:
        worker.stop(GRACE_SECONDS)


def run_within(work: Callable[[], None], limits: Callable[[], Limits]) -> None:
    """Run the work, or raise `LimitError`. An error of the work's own comes before a limit."""
    began, worker, reason = time.monotonic(), _Worker(work), None
    try:
        worker.start()
        while not worker.done.wait(POLL_SECONDS):
            limits().enforce(began, resident_bytes())
    except LimitError as limit:
        reason = str(limit)
    finally:
        worker.stop(GRACE_SECONDS)
    error, worker.error = worker.error, None
    if isinstance(error, MemoryError):
        reason = "the system ran out of memory"
    elif error and not isinstance(error, Stop):
        raise error
    if reason:
        del error
        if "memory" in reason:
            gc.collect()
        raise LimitError(reason)


def require_room(size: int, memory_limit: int) -> None:
    """Raise `LimitError` before a large table is made, if so many more bytes would not fit.

    One call of a kernel can fill such a table, and the next look at the memory would be too late.
    """
    if size > LARGE_TABLE_BYTES and resident_bytes() + size > MEMORY_SHARE * memory_limit:
        raise LimitError("the search would not fit in the memory limit")


def resident_bytes() -> int:
    import psutil  # Here, because a quick solve is over before the first look.

    return psutil.Process().memory_info().rss


@atexit.register
def _end_own_work() -> None:
    """Stop any work that is left. Python may crash if it exits while a thread is in OR-Tools."""
    for thread in threading.enumerate():
        if isinstance(thread, _Worker) and not thread.interruptible:
            thread.stop(SECONDS_AT_EXIT)
