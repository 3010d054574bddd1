"""Kernels are functions that run either as plain Python or compiled by Numba, with equal results.

Importing Numba takes half a second, which is longer than most solves. So a kernel starts as plain
Python, and a search changes to the compiled one once that would pay. Both work on the same data.

A kernel and its helpers must keep to what Numba compiles quickly and Python runs alike: integers
within 64 bits, plain loops, and memoryviews or named tuples of them. Compiled code does not check
that an index is within bounds.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from importlib.machinery import PathFinder
from pathlib import Path
from threading import Lock
from typing import Any, ParamSpec, TypeVar

from cpsolve.core.errors import InputError
from cpsolve.core.limits import IN_A_COMMAND, alongside, checkpoint, interruptible, usable_cores

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

PLAIN_SECONDS = 0.25  # After so long in plain Python, a search is likely to repay the import.
# Kernels allocate nothing and have no array expressions, so Numba may leave out its work for those.
LEAN: dict[str, Any] = {"_nrt": False, "no_rewrites": True, "no_cfunc_wrapper": True}

_kernels: list[Callable[..., Any]] = []
_new_helpers: list[Callable[..., Any]] = []  # Those that Numba has not been given yet.
_compiled: dict[Callable[..., Any], Callable[..., Any]] = {}
_ready: set[Callable[[], None]] = set()  # What `compile_once` has compiled in this process.
_unsaved: list[str] = []  # For each kernel that could not be written to the cache, the cause.
_lock = Lock()


def kernel(function: F) -> F:
    """Mark a function that is called through a `Runner`."""
    _kernels.append(function)
    return function


def helper(function: F) -> F:
    """Mark a function that kernels call. It may be a kernel too."""
    _new_helpers.append(function)
    return function


class Runner:
    """Calls the kernels of one search, as plain Python until they have taken `plain_seconds`."""

    def __init__(self, plain_seconds: float) -> None:
        self._plain_seconds = plain_seconds

    def __call__(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        checkpoint()
        if _compiled or self._plain_seconds <= 0:
            if function not in _compiled:
                _load()
            result: R = _compiled[function](*args, **kwargs)
            return result
        began = time.perf_counter()
        with interruptible():
            result = function(*args, **kwargs)
        self._plain_seconds -= time.perf_counter() - began
        return result


def compile_once(groups: Mapping[str, Callable[[], None]]) -> None:
    """Compile the kernels that the functions call, unless this installation or process has them."""
    missing = [what for what, call in groups.items() if not (call in _ready or _is_kept(call))]
    if not missing:
        return
    folder, calls = _folder(), [groups[what] for what in missing]
    kept = "this happens once" if folder else "no folder can keep it, so set NUMBA_CACHE_DIR"
    _say(f"compiling {', '.join(missing)}, which takes a few seconds; {kept}")
    if folder and IN_A_COMMAND.is_set() and (jobs := min(len(calls), usable_cores())) > 1:
        from cpsolve.runtime.workers import run_all

        # Numba uses one core, so children fill the cache. If they fail, the work is done below.
        with suppress(InputError, OSError):
            list(run_all(_compile, calls, jobs=jobs))
    for call in calls:
        # Ctrl-C reaches only the main thread, where LLVM's callbacks into Python would swallow it.
        with alongside(partial(_compile, call)) as wait:
            wait()
        _ready.add(call)
        if folder and not _unsaved:
            with suppress(OSError):
                (folder / call.__name__).write_text(json.dumps(_sizes(folder)), "utf-8")
    if _unsaved:
        _say(f"{folder} could not keep it ({_unsaved[-1]}); make room, or set NUMBA_CACHE_DIR")


def _is_kept(call: Callable[[], None]) -> bool:
    """Whether a marker file says so. It lists the cache's files, so that damage is noticed."""
    with suppress(OSError, ValueError):
        if folder := _folder():
            listed: dict[str, int] = json.loads((folder / call.__name__).read_bytes())
            return listed.items() <= _sizes(folder).items()
    return False


def _compile(call: Callable[[], None]) -> None:
    _load()
    call()


def _sizes(folder: Path) -> dict[str, int]:
    """The size of each of Numba's index and data files."""
    return {file.name: file.stat().st_size for file in folder.glob("*/*.nb[ic]")}


def _say(message: str) -> None:
    with suppress(OSError):
        print(f"cpsolve: {message}", file=sys.stderr)


def _load() -> None:
    """Import Numba and hand it the kernels. It compiles or loads each at its first call."""
    import numba
    from numba.core.caching import FunctionCache

    from cpsolve.runtime.inlining import add_helper

    class Cache(FunctionCache):
        """Numba's cache, except that a damaged file or a full disk does not end the solve."""

        def load_overload(self, *args: Any) -> Any:
            with suppress(Exception):  # A damaged pickle may raise anything.
                return super().load_overload(*args)
            with suppress(OSError):
                self.flush()  # Numba then compiles the kernel, and saves it afresh.

        def save_overload(self, *args: Any) -> None:
            try:
                super().save_overload(*args)
            except Exception as error:
                _unsaved.append(str(error))

    with _lock:
        while _new_helpers:
            add_helper(_new_helpers.pop())
        # Numba reads its folder when it is given a function. The caller's own setting is kept.
        config: Any = numba.config
        usual, config.CACHE_DIR = config.CACHE_DIR, str(_folder() or "")
        try:
            for each in (each for each in _kernels if each not in _compiled):
                compiled: Any = numba.njit(nogil=True, **LEAN)(each)
                if _folder():
                    compiled._cache = Cache(each)  # Where `cache=True` would put Numba's own.
                _compiled[each] = compiled
        finally:
            config.CACHE_DIR = usual


@cache
def _folder() -> Path | None:
    """The folder for the compiled kernels, or None if there is none that can be written to.

    Its name depends on all our source, as Numba would not notice a change in a helper's file.
    It depends on the processor and on Numba's settings too, since the compiled code does.
    """
    numba = PathFinder.find_spec("numba")
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    files += [Path(numba.origin)] if numba and numba.origin else []
    stamps = [(file, file.stat().st_mtime) for file in files]
    settings = sorted(pair for pair in os.environ.items() if re.match("NUMBA_|PROCESSOR_", pair[0]))
    facts: list[object] = [stamps, sys.version, settings]
    # Linux names the processor here, and Windows in those variables. Asking LLVM would take 40 MB.
    with suppress(OSError):
        first_core = Path("/proc/cpuinfo").read_text("latin-1").split("\n\n")[0]
        facts += re.findall("(?m)^(?:model|flags|CPU|Features).*", first_core)
    name = f"kernels-{sha256(repr(facts).encode()).hexdigest()[:16]}"
    for place in _places():
        with suppress(OSError):
            (place / name).mkdir(parents=True, exist_ok=True)
            if os.access(place / name, os.W_OK):
                return place / name
    return None


def _places() -> Iterator[Path]:
    """Where compiled code may be kept, the best place first."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
    yield Path(__file__).parent / "__pycache__"
    from platformdirs import user_cache_path

    yield user_cache_path("cpsolve")
