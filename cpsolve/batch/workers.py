"""Applies a function to many items: here, in worker processes, or on a Dask cluster.

The workers are plain subprocesses. `ProcessPoolExecutor` can neither stop a busy worker nor
outlive a dead one, and its workers hear the terminal's Ctrl-C and outlive a killed parent.
"""

import os
import signal
import subprocess
import sys
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, TypeVar

from cpsolve.batch.process import process_group
from cpsolve.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

SECONDS_TO_TIDY_UP = 0.4
START_WORKER = f"import sys; sys.path = sys.argv[2:]; import {__name__} as w; w.serve(sys.argv[1])"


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
    processes: list[subprocess.Popen[bytes]] = []
    idle: list[Connection] = []
    busy: dict[Any, _Task] = {}
    with process_group() as group:
        try:
            while True:
                while len(busy) < jobs and (
                    task := retries.pop() if retries else next(fresh, None)
                ):
                    worker = idle.pop() if idle else _start_worker(group, processes)
                    busy[worker] = task
                    with suppress(OSError):  # A dead worker is noticed when its answer is read.
                        worker.send(task.call)
                if not busy:
                    return
                worker = next(w for w in wait(busy) if isinstance(w, Connection))
                task = busy.pop(worker)
                try:
                    result, error = worker.recv()
                except (EOFError, OSError):
                    if task.is_retry:
                        cause = "two workers died on the same case; are they short of memory?"
                        raise InputError("--jobs", None, cause) from None
                    retries.append(replace(task, is_retry=True))
                    continue
                if error is not None:
                    raise error
                idle.append(worker)
                yield task.index, result
        finally:
            _stop(processes)


def _start_worker(group: int, processes: list["subprocess.Popen[bytes]"]) -> Connection:
    ours, theirs = Pipe()
    with theirs:
        processes.append(
            subprocess.Popen(
                [sys.executable, "-c", START_WORKER, str(theirs.fileno()), *sys.path],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=group,
            )
        )
    return ours


def _stop(processes: list["subprocess.Popen[bytes]"]) -> None:
    """Let the workers clear away their own children and scratch folders, but not for long."""
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + SECONDS_TO_TIDY_UP
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(deadline - time.monotonic())
        process.kill()
    for process in processes:
        process.wait()


def serve(descriptor: str) -> None:
    """A worker's life: make each call that arrives, and send back its result or its error."""
    parent = Connection(int(descriptor))
    try:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        while True:
            call = parent.recv()
            reply: tuple[object, Exception | None]
            try:
                reply = call(), None
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                reply = None, error
            parent.send(reply)
    except (KeyboardInterrupt, EOFError, OSError):
        os._exit(0)  # Python's own teardown is slow, and prints if it is interrupted.
