"""Finds a model file, built in or the user's own, and runs it."""

import inspect
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from cpsolve import models
from cpsolve.errors import InputError
from cpsolve.limits import shielded
from cpsolve.models import AgentCandidates, BlockCandidates, Encoding
from cpsolve.puzzles import Puzzle

FOLDER = Path(models.__file__).parent
NAMES = ("agents_boolean", "agents_integer", "blocks_boolean", "blocks_integer")

_tally: ContextVar[Counter[str] | None] = ContextVar("tally", default=None)


def source(model: str) -> str:
    """The text of a built-in model, by name, or of a file whose name ends in .py."""
    try:
        return decode_source(_path(model).read_bytes())
    except OSError as error:
        raise InputError(model, None, f"cannot be read: {error.strerror}") from None
    except (SyntaxError, UnicodeError):
        raise InputError(model, None, "is not UTF-8 text; save it as UTF-8") from None


def _path(model: str) -> Path:
    if model in NAMES:
        return FOLDER / f"{model}.py"
    if model.endswith(".py"):
        return Path(model)
    raise InputError(model, None, f"no such model; give a .py file or one of {', '.join(NAMES)}")


class ModelFile:
    """A loaded model file. Loading imports OR-Tools."""

    def __init__(self, model: str | None, puzzle: Puzzle) -> None:
        kind = type(puzzle).__name__
        model = model or "boolean"
        self.name = f"{kind.lower()}_{model}" if model in ("boolean", "integer") else model
        self.file = str(_path(self.name))
        text = source(self.name)
        with shielded():
            import ortools.sat.python.cp_model  # noqa: F401
        with self.blamed():
            self._build = getattr(_load(self.file, text), "build", None)
        if not inspect.isfunction(self._build):
            raise InputError(self.file, None, "has no function build(puzzle, candidates)")
        wanted = next(iter(self._build.__annotations__.values()), None)
        wanted = getattr(wanted, "__name__", wanted)
        if wanted in ("Agents", "Blocks") and wanted != kind:
            cause = f"is a model of {wanted.lower()}, but the puzzle is {kind.lower()}"
            raise InputError(self.name, None, cause)

    def build(
        self, puzzle: Puzzle, candidates: AgentCandidates | BlockCandidates
    ) -> tuple[Encoding, dict[str, int]]:
        """The encoding, and how many constraints each of the file's functions added."""
        assert self._build
        tally = Counter[str]()
        _tally.set(tally)
        with self.blamed():
            encoding = self._build(puzzle, candidates)
            if not isinstance(encoding, Encoding):
                raise TypeError("build must return Encoding(model, decode)")
            tally["build"] = len(encoding.model.proto.constraints) - tally.total()
        return encoding, dict(+tally)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report an exception at the innermost line of the model file that led to it."""
        try:
            yield
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, SyntaxError) and error.filename == self.file:
                raise InputError(self.file, error.lineno, f"SyntaxError: {error.msg}") from error
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.file]
            if not lines and inspect.isfunction(build := getattr(self, "_build", None)):
                lines = [build.__code__.co_firstlineno]
            cause = f"{type(error).__name__}: {error}".splitlines()[0][:300]
            raise InputError(self.file, lines[-1] if lines else None, cause) from error


@lru_cache(maxsize=16)
def _load(file: str, text: str) -> ModuleType:
    module = sys.modules["cpsolve_model"] = ModuleType("cpsolve_model")  # Dataclasses look here.
    module.__file__ = file
    exec(compile(text, file, "exec"), vars(module))
    for name, value in list(vars(module).items()):
        own = inspect.isfunction(value) and value.__module__ == module.__name__
        if own and value.__code__.co_varnames[:1] == ("model",):
            setattr(module, name, _counted(value))
    return module


def _counted(rule: Callable[..., Any]) -> Callable[..., Any]:
    """Credit a rule with the constraints that it adds, its own helpers' included."""

    @wraps(rule)
    def counting(model: Any, *args: Any, **kwargs: Any) -> Any:
        tally = _tally.get()
        if tally is None or not hasattr(model, "proto"):
            return rule(model, *args, **kwargs)
        before = len(model.proto.constraints)
        _tally.set(None)
        result = rule(model, *args, **kwargs)
        _tally.set(tally)
        tally[rule.__name__] += len(model.proto.constraints) - before
        return result

    return counting
