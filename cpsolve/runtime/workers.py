"""Applies a function to many items: here, in a pool of processes, or on a Dask cluster."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice, takewhile
from tempfile import TemporaryDirectory
from typing import TypeVar

from cpsolve.runtime.cluster import Cluster
from cpsolve.runtime.pool import Pool

T = TypeVar("T")
R = TypeVar("R")

CALLS_PER_WORKER = 2  # So many keep the workers busy, without reading all the items at once.
WAIT_SECONDS = 0.2  # Waits are short, since on Windows Ctrl-C does not end one.


def run_all(
    function: Callable[[T], R],
    items: Iterable[T],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    in_order: bool = True,
) -> Generator[tuple[T, R], None, None]:
    """Yield each item with `function(item)`, in the items' order or else as they finish.

    Items are taken only as they are needed, and what the function raises is raised here. The
    function, the items and the results must survive pickling. Use it with `contextlib.closing`,
    which ends the workers.
    """
    if scheduler is not None:
        with Cluster(scheduler) as cluster:
            yield from _results(cluster, function, items, in_order)
    elif jobs > 1:
        # Killed workers leave their scratch folders behind, so those go inside one of ours.
        scratch = TemporaryDirectory(prefix="cpsolve-", ignore_cleanup_errors=True)
        with scratch, Pool(jobs, env={"TMPDIR": scratch.name}) as pool:
            yield from _results(pool, function, items, in_order)
    else:
        yield from ((item, function(item)) for item in items)


def _results(
    workers: Pool | Cluster, function: Callable[[T], R], items: Iterable[T], in_order: bool
) -> Generator[tuple[T, R], None, None]:
    waiting, submitted = iter(items), dict[Future[R], T]()
    while True:
        running = [future for future in submitted if not future.done()]
        for item in islice(waiting, max(0, CALLS_PER_WORKER * workers.size - len(running))):
            running.append(workers.submit(function, item))
            submitted[running[-1]] = item
        if not submitted:
            return
        wait(running, WAIT_SECONDS, FIRST_COMPLETED)
        for future in list((takewhile if in_order else filter)(Future.done, submitted)):
            yield submitted.pop(future), future.result()
