"""A Python process that makes calls for its parent, and that the parent can kill.

It is a plain subprocess. `ProcessPoolExecutor` can neither stop a busy worker nor outlive a dead
one, and its workers hear the terminal's Ctrl-C.
"""

import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from io import FileIO, TextIOWrapper
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, Literal, NamedTuple

START = f"import sys; sys.path = sys.argv[1:]; import {__name__} as child; child.serve()"

Topic = Literal["event", "result", "error", "died"]

_parent: IO[bytes]  # Set in the child alone.


class Message(NamedTuple):
    sender: "Child"
    topic: Topic
    content: Any


class Child:
    def __init__(self, inbox: "SimpleQueue[Message]", process_group: int | None = None) -> None:
        """It joins the process group, or else starts a session, out of reach of Ctrl-C."""
        self.inbox = inbox
        self.process = subprocess.Popen(
            [sys.executable, "-c", START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=process_group,
            start_new_session=process_group is None,
        )
        Thread(target=self._listen, daemon=True).start()

    def submit(self, call: Callable[[], object]) -> None:
        """The call and its result must survive pickling. The result or error reaches the inbox."""
        assert self.process.stdin
        with suppress(OSError):  # A dead child is noticed when its answer is read.
            self.process.stdin.write(pickle.dumps(call))
            self.process.stdin.flush()

    def kill(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()

    def _listen(self) -> None:
        assert self.process.stdout
        try:
            with self.process.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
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
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        while True:
            call = pickle.load(calls)
            try:
                send("result", call())
            except Exception as error:
                error.add_note(f"In a child process:\n{traceback.format_exc()}")
                send("error", error)
    except (KeyboardInterrupt, EOFError, OSError, pickle.UnpicklingError):
        os._exit(0)  # Python's own teardown is slow, and prints if it is interrupted.
