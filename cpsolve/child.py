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
from io import FileIO, TextIOWrapper
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any, Literal, NamedTuple

from cpsolve.limits import POLL_SECONDS

START = "import gc, sys; gc.set_threshold{}; sys.path = sys.argv[1:]; import {} as c; c.serve()"

Topic = Literal["event", "result", "error", "died"]

_parent: IO[bytes]  # Set in the child alone.


class Message(NamedTuple):
    sender: "Child | None"
    topic: Topic
    content: Any


class Inbox(SimpleQueue[Message]):
    _watched = 0.0

    def receive(self, watch: Callable[[], None] = lambda: None) -> Message:
        """Wait in short spells, with a `watch` between them. On Windows Ctrl-C ends no wait."""
        while True:
            if time.monotonic() - self._watched >= POLL_SECONDS:
                self._watched = time.monotonic()
                watch()
            with suppress(Empty):
                return self.get(timeout=POLL_SECONDS)


class Child:
    def __init__(self, inbox: Inbox, env: Mapping[str, str] | None = None) -> None:
        from subprocess import PIPE

        from cpsolve.process_tree import ProcessTree  # Most commands need neither.

        self.inbox = inbox
        command = [sys.executable, "-c", START.format(gc.get_threshold(), __name__), *sys.path]
        self._tree = ProcessTree(command, env, stdin=PIPE, stdout=PIPE)
        Thread(target=self._listen, daemon=True).start()

    def submit(self, call: Callable[[], object]) -> None:
        """The call and its result must survive pickling. The result or error reaches the inbox."""
        assert self._tree.root.stdin
        with suppress(OSError):  # A dead child is noticed when its answer is read.
            self._tree.root.stdin.write(pickle.dumps(call))
            self._tree.root.stdin.flush()

    def memory(self) -> int:
        return self._tree.memory()

    def kill(self) -> None:
        """With all that it has started."""
        assert self._tree.root.stdin
        self._tree.kill()
        with suppress(OSError):
            self._tree.root.stdin.close()

    def _listen(self) -> None:
        assert self._tree.root.stdout
        try:
            with self._tree.root.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self.inbox.put(Message(self, *pickle.load(replies)))
        finally:
            self.inbox.put(Message(self, "died", None))


class _Lossy(FileIO):
    def write(self, data: Any) -> int:
        """A `print` that cannot be written is no reason to lose an answer."""
        with suppress(OSError):
            super().write(data)
        return len(data)


def send(topic: Topic, content: object) -> None:
    """From within a child: put a message in its parent's inbox."""
    _parent.write(pickle.dumps((topic, content)))
    _parent.flush()


def serve() -> None:
    """A child's life: make each call that arrives, and send back its result or its error."""
    global _parent
    calls, _parent = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    # What the calls read is empty, and what they print goes to standard error.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = TextIOWrapper(_Lossy(1, "w"), errors="backslashreplace", write_through=True)
    try:
        while True:
            call = pickle.load(calls)
            try:
                send("result", call())
            except Exception as error:
                error.add_note(f"In a child process:\n{traceback.format_exc()}")
                send("error", error)
    except (EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)  # Python's own teardown is slow.
