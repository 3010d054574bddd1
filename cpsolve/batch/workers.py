"""Applies a function to many items: here, in worker processes, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, replace
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from cpsolve.child import Child, Inbox
from cpsolve.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def run_all(
    function: Callable[[T], R], items: Iterable[T], *, jobs: int = 1, scheduler: str | None = None
) -> Generator[tuple[int, R], None, None]:
    """Yield `(index, function(item))` as each finishes, taking items only as they are needed.

    Function, items and results must survive pickling. What the function raises is raised here.
    Use it with `contextlib.closing`, which ends the workers.
    """
    calls = (partial(function, item) for item in items)
    if scheduler is not None:
        from cpsolve.batch.cluster import run_on_cluster

        return run_on_cluster(calls, scheduler)
    if jobs > 1:
        return _run_in_workers(calls, jobs)
    return ((index, call()) for index, call in enumerate(calls))


@dataclass(frozen=True)
class _Task:
    index: int
    call: Callable[[], Any]
    is_retry: bool = False


def _run_in_workers(
    calls: Iterable[Callable[[], R]], jobs: int
) -> Generator[tuple[int, R], None, None]:
    fresh = (_Task(index, call) for index, call in enumerate(calls))
    retries: deque[_Task] = deque()
    inbox = Inbox()
    workers: list[Child] = []
    busy: dict[Child | None, _Task] = {}
    # Killed workers leave their scratch folders, so those go in one of ours.
    with TemporaryDirectory(prefix="cpsolve-", ignore_cleanup_errors=True) as scratch:
        try:
            while True:
                while len(busy) < jobs and (
                    task := retries.pop() if retries else next(fresh, None)
                ):
                    if len(busy) == len(workers):
                        workers.append(Child(inbox, env={"TMPDIR": scratch}))
                    worker = next(each for each in workers if each not in busy)
                    busy[worker] = task
                    worker.submit(task.call)
                if not busy:
                    return
                sender, topic, content = inbox.receive()
                task = busy.pop(sender, None)
                if topic == "error":
                    raise content
                if sender and topic == "died":
                    workers.remove(sender)
                    sender.kill()
                    if task and task.is_retry:
                        cause = "two workers died on the same case; are they short of memory?"
                        raise InputError("--jobs", None, cause)
                    retries += [replace(task, is_retry=True)] if task else []
                elif task:
                    yield task.index, content
        finally:
            for worker in workers:
                worker.kill()
