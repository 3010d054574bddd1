"""A pool of worker processes, with the interface of `concurrent.futures.Executor`."""

from collections.abc import Callable, Mapping
from concurrent import futures
from concurrent.futures import Executor, Future
from functools import partial
from itertools import count
from queue import PriorityQueue
from threading import RLock, Thread
from typing import Any, TypeVar

from cpsolve.core.errors import InputError
from cpsolve.runtime.child import Child, ChildDiedError, Report, without_events

R = TypeVar("R")


class Task(Future[R]):
    """The future of one call, with a listener for the events that the call reports."""

    def __init__(self, number: int, call: Callable[[Report], R], on_event: Report) -> None:
        super().__init__()
        self.number, self.call, self.on_event = number, call, on_event
        self.is_retry = False

    def wait(self, seconds: float) -> bool:
        """Wait at most so long, and say whether the call has ended."""
        return bool(futures.wait([self], seconds).done)

    def run(self, child: Child | None) -> None:
        """Make the call in a child or, with None, in this thread. A child's death is raised."""
        report = self.on_event
        try:
            if self.running() or self.set_running_or_notify_cancel():
                self.set_result(child.call(self.call, report) if child else self.call(report))
        except ChildDiedError:
            raise
        except BaseException as error:
            self.set_exception(error)


class Pool(Executor):
    """Workers that take calls in the order in which they were submitted.

    Each worker is a thread that waits on a child process. If that child dies, a new one takes its
    place and the call is tried once more. With `here`, one more worker makes calls in this
    process. It is then the one that carries on, so no child is replaced.

    Unlike the standard executors, shutting down does not wait for the calls, but kills them.
    """

    def __init__(
        self,
        children: int,
        *,
        here: bool = False,
        prepare: Callable[[Report], None] | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        """Each child runs `prepare` before it takes a call, and has `env` in its environment."""
        self.size = children + 1 if here else children
        self._here, self._prepare, self._env = here, prepare, env
        self._waiting = PriorityQueue[tuple[int, Task[Any] | None]]()
        self._numbers = count()
        self._children: set[Child] = set()
        self._lock = RLock()
        if here:
            Thread(target=self._work, args=(None,), daemon=True).start()
        for _ in range(children):
            self._add_child()

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Task[R]:
        return self.submit_reporting(partial(without_events, partial(fn, *args, **kwargs)))

    def submit_reporting(
        self, call: Callable[[Report], R], on_event: Report = lambda event: None
    ) -> Task[R]:
        """Submit `call(report)`. What it reports is passed to `on_event`, in another thread."""
        task = Task(next(self._numbers), call, on_event)
        self._waiting.put((task.number, task))
        return task

    def memory(self) -> int:
        """The resident bytes of all the children."""
        with self._lock:
            return sum(child.memory() for child in self._children)

    def kill_children(self) -> None:
        """Kill every child for good. Their calls go back to the front of the queue."""
        with self._lock:
            while self._children:
                self._children.pop().kill()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for place in range(self.size):
            self._waiting.put((-1 - place, None))  # Each of these ends one worker.
        self.kill_children()

    def _add_child(self) -> None:
        try:
            child = Child(self._env)
        except OSError:  # The system allows no more processes.
            if not self._here:
                raise
        else:
            with self._lock:
                self._children.add(child)
            Thread(target=self._work, args=(child,), daemon=True).start()

    def _work(self, child: Child | None) -> None:
        """One worker's loop, which ends at shutdown or when its child dies."""
        task = None
        try:
            if child and self._prepare:
                child.call(self._prepare)
            while task := self._waiting.get()[1]:
                task.run(child)
        except ChildDiedError:
            assert child
            self._recover(child, task)

    def _recover(self, child: Child, task: Task[Any] | None) -> None:
        """Clear a dead child away, and give its task to another worker."""
        with self._lock:
            was_killed_by_us = child not in self._children
            if not was_killed_by_us:
                self._children.remove(child)
                child.kill()
            if task is None:
                return
            try:
                if not (was_killed_by_us or self._here):
                    self._replace_child(task)
                self._waiting.put((task.number, task))
            except (InputError, OSError) as error:
                task.set_exception(error)

    def _replace_child(self, task: Task[Any]) -> None:
        """Start a child in place of one that died on this task, which is retried only once."""
        self._add_child()
        if task.is_retry:
            cause = "two workers died on the same case; are they short of memory?"
            raise InputError("--jobs", None, cause)
        task.is_retry = True
