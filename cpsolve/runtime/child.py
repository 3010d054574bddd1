"""A Python process that makes calls for its parent, and that the parent can kill.

It is a plain subprocess. `ProcessPoolExecutor` can neither stop a busy worker nor outlive a dead
one, and its workers hear the terminal's Ctrl-C.
"""

import gc
import os
import pickle
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from io import FileIO, TextIOWrapper
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from cpsolve.core.limits import POLL_SECONDS

START = "import gc, sys; gc.set_threshold{}; sys.path = sys.argv[1:]; import {} as c; c.serve()"

R = TypeVar("R")

Report = Callable[[Any], None]
"""Passes an event, such as progress, from a running call to whoever waits for it."""


class ChildDiedError(Exception):
    """The child crashed, exited or was killed before it had answered."""


def without_events(call: Callable[[], R], report: Report) -> R:
    """Make a call that has nothing to report. With `partial`, it adapts one for `Child.call`."""
    return call()


class Child:
    """A running child process, which makes one call at a time."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        # Most commands start no process, so these are imported late.
        from subprocess import PIPE

        from cpsolve.runtime.process_tree import ProcessTree

        command = [sys.executable, "-c", START.format(gc.get_threshold(), __name__), *sys.path]
        self.is_idle = True
        self._tree = ProcessTree(command, env, stdin=PIPE, stdout=PIPE)
        self._replies = SimpleQueue[tuple[str, Any]]()
        self._watched = 0.0
        Thread(target=self._listen, daemon=True).start()

    def call(
        self,
        function: Callable[[Report], R],
        on_event: Report = lambda event: None,
        watch: Callable[[], None] = lambda: None,
    ) -> R:
        """Run `function(report)` in the child, and return its result or raise its error.

        What it reports is passed to `on_event`. Meanwhile `watch` is called at short intervals, and
        may raise to give up waiting. The function, its events and its result must survive pickling.
        """
        assert self._tree.root.stdin
        request, self.is_idle = pickle.dumps(function), False
        with suppress(OSError, ValueError):  # A dead child is noticed when its answer is read.
            self._tree.root.stdin.write(request)
            self._tree.root.stdin.flush()
        topic, content = self._receive(watch)
        while topic == "event":
            on_event(content)
            topic, content = self._receive(watch)
        if topic == "died":
            raise ChildDiedError
        self.is_idle = True
        if topic == "error":
            raise content
        result: R = content
        return result

    def memory(self) -> int:
        """The resident bytes of the child and of all that it has started."""
        return self._tree.memory()

    def kill(self) -> None:
        """Kill the child, and all that it has started."""
        assert self._tree.root.stdin
        self._tree.kill()
        with suppress(OSError):
            self._tree.root.stdin.close()

    def _receive(self, watch: Callable[[], None]) -> tuple[str, Any]:
        """Wait for a reply. The waits are short, since on Windows Ctrl-C does not end one."""
        while True:
            if time.monotonic() - self._watched >= POLL_SECONDS:
                self._watched = time.monotonic()
                watch()
            with suppress(Empty):
                return self._replies.get(timeout=POLL_SECONDS)

    def _listen(self) -> None:
        """Queue the child's replies until its pipe closes."""
        assert self._tree.root.stdout
        try:
            with self._tree.root.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._replies.put(pickle.load(replies))
        finally:
            self._replies.put(("died", None))


class _Lossy(FileIO):
    """A file that ignores errors, since a failed `print` is no reason to lose an answer."""

    def write(self, data: Any) -> int:
        """Write the data if that is possible."""
        with suppress(OSError):
            super().write(data)
        return len(data)


def serve() -> None:
    """The child's main loop. It makes each call that arrives, and replies with the outcome."""
    calls, parent = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115

    def send(topic: str, content: object) -> None:
        parent.write(pickle.dumps((topic, content)))
        parent.flush()

    # What the calls read is empty, and what they print goes to standard error.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = TextIOWrapper(_Lossy(1, "w"), errors="backslashreplace", write_through=True)
    try:
        while True:
            call = pickle.load(calls)
            try:
                send("result", call(partial(send, "event")))
            except Exception as error:
                error.add_note(f"In a child process:\n{traceback.format_exc()}")
                send("error", error)
    except (EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)  # Python's own teardown is slow.
