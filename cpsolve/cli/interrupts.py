"""Lets the first Ctrl-C end only the search, so that a command can still give what it has."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

ECHO_SECONDS = 0.1  # `timeout` and some launchers pass one signal on twice.

R = TypeVar("R")


class Interrupted(KeyboardInterrupt):
    """The first Ctrl-C. The second is a plain `KeyboardInterrupt`."""


class Interrupts:
    """Holds the first Ctrl-C back, except during `wait`. So it cuts no line or file short."""

    def __init__(self) -> None:
        self._first_at: float | None = None
        self._is_waiting = False

    @contextmanager
    def held(self) -> Iterator[None]:
        """Handle the signals in this block. If one came, raise `KeyboardInterrupt` at its end."""
        is_main = threading.current_thread() is threading.main_thread()
        signals = [signal.SIGINT, signal.SIGTERM] if is_main else []
        ours = [each for each in signals if signal.getsignal(each) is signal.default_int_handler]
        try:
            for each in ours:
                signal.signal(each, self._handle)
            yield
        finally:
            for each in ours:
                signal.signal(each, signal.default_int_handler)
        if self._first_at is not None:
            raise KeyboardInterrupt

    def wait(self, work: Callable[[], R]) -> R:
        """Do the work, or raise `Interrupted` if the first Ctrl-C comes or has come."""
        try:
            self._is_waiting = True
            if self._first_at is not None:
                raise Interrupted
            return work()
        finally:
            self._is_waiting = False

    def _handle(self, *_: object) -> None:
        if self._first_at is None:
            self._first_at = time.monotonic()
            if self._is_waiting:
                raise Interrupted
        elif time.monotonic() - self._first_at > ECHO_SECONDS:
            raise KeyboardInterrupt
