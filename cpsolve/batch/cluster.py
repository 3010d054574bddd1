"""Makes calls on the workers of a Dask cluster."""

import logging
import time
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from cpsolve.errors import InputError

R = TypeVar("R")

SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 60


def run_on_cluster(
    calls: Iterable[Callable[[], R]], address: str
) -> Generator[tuple[int, R], None, None]:
    """Yield `(index, call())` as each finishes. Dask gives a dead worker's calls to another."""
    try:
        dask = import_module("distributed")
    except ImportError:
        cause = 'needs Dask; in the cpsolve clone, run: pip install ".[cluster]"'
        raise InputError("--scheduler", None, cause) from None
    # Dask logs tracebacks for the very failures that get one message below.
    for logger in ("distributed", "distributed.client"):
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        client = dask.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError):
        cause = "no Dask scheduler answers at this address, which should read tcp://HOST:PORT"
        raise InputError(address, None, cause) from None

    waiting = enumerate(calls)
    running: dict[Any, int] = {}
    try:
        while True:
            # Two calls a thread keep the cluster busy without reading all the items at once.
            room = 2 * _wait_for_threads(client, address) - len(running)
            for index, call in islice(waiting, max(room, 0)):
                running[client.submit(call, pure=False)] = index
            if not running:
                return
            try:
                with client.as_current():
                    done = dask.wait(list(running), timeout=1, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in done:
                yield running.pop(future), future.result()
    except dask.KilledWorker:
        cause = "several workers died on the same case; are they short of memory?"
        raise InputError(address, None, cause) from None
    except (CancelledError, OSError):
        raise InputError(address, None, "the connection to the scheduler was lost") from None
    finally:
        client.close()


def _wait_for_threads(client: Any, address: str) -> int:
    deadline = time.monotonic() + SECONDS_WITHOUT_WORKERS
    while not (threads := sum(client.nthreads().values())):
        if time.monotonic() > deadline:
            cause = f"the scheduler has had no worker for {SECONDS_WITHOUT_WORKERS} s"
            raise InputError(address, None, cause)
        time.sleep(0.2)
    return int(threads)
