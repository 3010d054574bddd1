"""A model's or a puzzle's Python file: its text, its module, and its errors at their lines."""

import ast
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache, partial
from importlib.util import decode_source
from inspect import unwrap
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

from cpsolve.core.errors import InputError
from cpsolve.core.limits import Limits, interruptible

_numbers = count(1)


@dataclass(frozen=True)
class PythonFile:
    """A Python file with its text, so that it can travel to a process that cannot read it."""

    name: str
    text: str = field(repr=False)
    limits: Limits | None = None
    """Set by the commands. The file's code then runs only in a child that they can kill."""

    @classmethod
    def read(cls, path: str | Path, limits: Limits | None = None) -> "PythonFile":
        try:
            return cls(str(path), decode_source(Path(path).read_bytes()), limits)
        except OSError as error:
            raise InputError(str(path), None, f"cannot be read: {error.strerror}") from None
        except (SyntaxError, UnicodeError):
            raise InputError(str(path), None, "is not UTF-8 text; save it as UTF-8") from None

    def __str__(self) -> str:
        return self.name

    def module(self) -> ModuleType:
        """The file as a module. Its top level runs the first time that this is asked for."""
        return _load(self)

    def function(self, signature: str) -> Callable[..., Any]:
        """The function for a signature such as "start(puzzle)"."""
        found: Callable[..., Any] | None = vars(self.module()).get(signature.partition("(")[0])
        if not callable(found):
            raise InputError(self.name, None, f"has no function {signature}")
        return found

    def refuse_near_misses(self, *names: str) -> None:
        """Raise `InputError` if the file seems to misspell one of these optional names.

        They are functions, or constants in capitals. A name that the file itself uses is a helper.
        """
        missing = {name.lower(): name for name in names if name not in vars(self.module())}
        for name, (line, is_function) in _unused_names(self.text).items():
            for near in get_close_matches(name.lower(), missing, cutoff=0.8):
                if is_function == missing[near].islower():
                    cause = f"`{name}` is never used; call it `{missing[near]}`, or remove it"
                    raise InputError(self.name, line, cause)

    @contextmanager
    def running(self, function: object = None) -> Iterator[None]:
        """Let a limit interrupt the block, and report an error at the file's innermost line.

        An error with no line in the file, as a result of the wrong shape has, is the function's.
        """
        try:
            with interruptible():
                yield
        except (MemoryError, InputError):
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, SyntaxError) and error.filename == self.name:
                raise InputError(self.name, error.lineno, f"SyntaxError: {error.msg}") from error
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.name]
            code = getattr(function, "__code__", None)
            cause = f"{type(error).__name__}: {error}".splitlines()[0][:300]
            if not lines and code and code.co_filename == self.name:
                lines, cause = [code.co_firstlineno], f"{cause} (in `{code.co_name}` or its result)"
            raise InputError(self.name, lines[-1] if lines else None, cause) from error


@dataclass(frozen=True)
class PythonFunction(PythonFile):
    """A function that the API was given in place of a file. It stays in this process."""

    namespace: ModuleType = field(kw_only=True)

    @classmethod
    def of(cls, function: Callable[..., Any], entry: str) -> "PythonFunction":
        """The function under the name `entry`, with the constants of the module that defines it."""
        plain = unwrap(function.func if isinstance(function, partial) else function)
        namespace = ModuleType(f"cpsolve_file_{next(_numbers)}")
        around = getattr(plain, "__globals__", {})
        vars(namespace).update({name: around[name] for name in around if name.isupper()})
        setattr(namespace, entry, function)
        return cls(getattr(plain, "__name__", type(plain).__name__), "", namespace=namespace)

    def module(self) -> ModuleType:
        import ortools.sat.python.cp_model  # noqa: F401  (A limit must not leave it half imported.)

        return self.namespace


@lru_cache(maxsize=16)
def _unused_names(text: str) -> dict[str, tuple[int, bool]]:
    """The top-level names that a file never reads, each with its line and whether it is a `def`."""
    tree, defined = ast.parse(text), {}
    for node in tree.body:
        match node:
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
                defined[name] = node.lineno, isinstance(node, ast.FunctionDef)
    read = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    return {name: where for name, where in defined.items() if name not in read}


@lru_cache(maxsize=16)
def _load(file: PythonFile) -> ModuleType:
    import ortools.sat.python.cp_model  # noqa: F401  (A limit must not leave it half imported.)

    name = f"cpsolve_file_{next(_numbers)}"
    module = sys.modules[name] = ModuleType(name)  # Dataclasses and pickle look here.
    module.__file__ = file.name
    # It may import the modules beside it. The `.` tells this entry from any that was there.
    sys.path.append(folder := os.path.join(Path(file.name).absolute().parent, "."))
    try:
        with file.running():
            exec(compile(file.text, file.name, "exec"), vars(module))
    finally:
        sys.path.remove(folder)
    return module
