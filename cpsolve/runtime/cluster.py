"""The workers of a Dask cluster, with the interface of `concurrent.futures.Executor`."""

import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

from cpsolve.core.errors import InputError
from cpsolve.runtime.process_tree import WITHHELD

R = TypeVar("R")

SECONDS_TO_CONNECT = 5
SECONDS_WITHOUT_WORKERS = 60
LOST = "the connection to the scheduler was lost"


class Cluster(Executor):
    """A connection to a Dask scheduler, which gives a dead worker's calls to another.

    A failure of the cluster itself is raised as an `InputError`.
    """

    def __init__(self, address: str) -> None:
        self._address = address
        try:
            self._dask = import_module("distributed")
        except ImportError:
            cause = 'needs Dask; in the cpsolve clone, run: pip install ".[cluster]"'
            raise InputError("--scheduler", None, cause) from None
        # Dask logs tracebacks for the very failures that get one message here.
        for logger in ("distributed", "distributed.client"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        try:
            self._client = self._dask.Client(
                address, timeout=SECONDS_TO_CONNECT, set_as_default=False
            )
        except (OSError, ValueError, TypeError):
            cause = "no Dask scheduler answers at this address, which should read tcp://HOST:PORT"
            raise InputError(address, None, cause) from None

    @property
    def size(self) -> int:
        """How many calls the cluster makes at once. With no worker, this waits a while for one."""
        deadline = time.monotonic() + SECONDS_WITHOUT_WORKERS
        try:
            while not (threads := sum(self._client.nthreads().values())):
                if time.monotonic() > deadline:
                    cause = f"the scheduler has had no worker for {SECONDS_WITHOUT_WORKERS} s"
                    raise InputError(self._address, None, cause)
                time.sleep(0.2)
        except OSError:
            raise InputError(self._address, None, LOST) from None
        return int(threads)

    def submit(self, fn: Callable[..., R], /, *args: Any, **kwargs: Any) -> Future[R]:
        future = Future[R]()
        remote = self._client.submit(
            partial(_on_a_worker, partial(fn, *args, **kwargs)), pure=False
        )
        remote.add_done_callback(partial(self._settle, future))
        return future

    def _settle(self, future: Future[R], remote: Any) -> None:
        """Pass on a call's outcome. An error is the call's own only if Dask has recorded it."""
        try:
            future.set_result(remote.result())
        except self._dask.KilledWorker:
            cause = "several workers died on the same case; are they short of memory?"
            future.set_exception(InputError(self._address, None, cause))
        except BaseException as error:
            is_its_own = remote.status == "error"
            future.set_exception(error if is_its_own else InputError(self._address, None, LOST))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Disconnect at once. A worker still finishes the call that it has begun."""
        self._client.close()


def _on_a_worker(call: Callable[[], R]) -> R:
    """Make a call, and keep the variables that Dask has set from the processes that it starts.

    Dask limits its workers' threads and tunes their malloc, which would change a solver's time.
    """
    dasks = import_module("dask").config.get("distributed.nanny.pre-spawn-environ", {})
    names = frozenset(name for name in dasks if os.environ.get(name) == str(dasks[name]))
    token = WITHHELD.set(names)
    try:
        return call()
    finally:
        WITHHELD.reset(token)
