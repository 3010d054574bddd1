"""Holds the time and memory limits, and Ctrl-C, in every phase of a solve.

The work runs in a thread of its own while the caller watches the clock and the memory. To stop
it, the caller raises `Stop` inside that thread. So the pruning, the BFS reference and anyone's
model file need no checks of their own, and no signal handler or child process is involved.
"""

import ctypes
import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

POLL_SECONDS = 0.03
GRACE_SECONDS = 0.3
# A table that doubles between two looks must still fit under the limit.
MEMORY_SHARE = 0.85


class Stop(BaseException):
    """Unwinds the work. Like KeyboardInterrupt, it passes through `except Exception`."""


class _Worker(threading.Thread):
    def __init__(self, work: Callable[[], None]) -> None:
        super().__init__(name="cpsolve")
        self.work = work
        self.error: BaseException | None = None
        self.done = threading.Event()
        self.lock = threading.Lock()
        self.stopping = False
        # None while `Stop` may be raised at any point; else the way to ask politely.
        self.ask_to_stop: Callable[[], None] | None = lambda: None

    def run(self) -> None:
        try:
            try:
                self.set_way_to_stop(None)
                self.work()
            finally:
                self.set_way_to_stop(lambda: None)
        except BaseException as error:
            # The traceback keeps the work's data alive. Freeing it here would delay Ctrl-C.
            self.error = error
        self.done.set()

    def set_way_to_stop(self, ask_to_stop: Callable[[], None] | None) -> None:
        with self.lock:
            self.ask_to_stop = ask_to_stop
            if self.stopping:
                self._set_pending(None)
                raise Stop

    def stop(self) -> None:
        """Wait only briefly. Work that is inside a long native call ends when that returns."""
        with self.lock:
            self.stopping = True
            if self.ask_to_stop is None:
                self._set_pending(ctypes.py_object(Stop))
        deadline = time.monotonic() + GRACE_SECONDS
        while not self.done.is_set() and time.monotonic() < deadline:
            if ask := self.ask_to_stop:
                ask()
            self.done.wait(0.01)

    def _set_pending(self, exception: object) -> None:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.ident or 0), exception)


@contextmanager
def shielded(ask_to_stop: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Put off `Stop` until the block ends: for an import, which must not be left half done,
    or for native code, which has to be asked."""
    worker = threading.current_thread()
    if not isinstance(worker, _Worker):
        yield
        return
    worker.set_way_to_stop(ask_to_stop)
    try:
        yield
    finally:
        worker.set_way_to_stop(None)


def run_within(work: Callable[[], None], time_limit: float, memory_limit: int) -> str | None:
    """Run the work. Return None if it finished, or else say which limit stopped it."""
    deadline = time.monotonic() + time_limit
    worker = _Worker(work)
    reason = None
    try:
        worker.start()
        while not reason and not worker.done.wait(POLL_SECONDS):
            if time.monotonic() >= deadline:
                reason = "the time limit was reached"
            elif _resident_bytes() > MEMORY_SHARE * memory_limit:
                reason = "the memory limit was reached"
    finally:
        if not worker.done.is_set():
            worker.stop()
    error, worker.error = worker.error, None
    if isinstance(error, MemoryError):
        reason = "the system ran out of memory"
    elif error and not reason:
        raise error
    if reason and "memory" in reason:
        del error
        gc.collect()
    return reason


def _resident_bytes() -> int:
    import psutil  # Here, because a quick solve is over before the first look.

    return psutil.Process().memory_info().rss
