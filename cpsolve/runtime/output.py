"""Writing safely: files whole or not at all, and users' text as plain text."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cpsolve.core.errors import InputError


def printable(text: str) -> str:
    """One line of text, with control characters spelled out so that no terminal obeys them."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def require_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Raise `InputError` now, before any long work, if `write_whole(path)` should not run."""
    with reporting(path):
        with suppress(FileNotFoundError):
            path.stat()  # This reports a loop of symbolic links, which `exists` would pass over.
        if path.is_dir():
            raise InputError(str(path), None, "is a folder; name a file")
        if path.exists():
            redirected = path.is_file() and _is_open_as(path, 0)
            if redirected or any(source.exists() and path.samefile(source) for source in inputs):
                raise InputError(str(path), None, "is also an input; name another file")
            if not os.access(path, os.W_OK):
                raise InputError(str(path), None, "cannot be written: it is read-only")
        if not _is_stream(path):
            _draft(path).touch()
            _draft(path).unlink()


def write_whole(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, so that no reader ever sees a part of it."""
    data = content.encode() if isinstance(content, str) else content
    with reporting(path):
        if _is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
            return
        try:
            with _draft(path).open("wb") as draft:
                if path.exists():
                    shutil.copymode(path, _draft(path))
                draft.write(data)
            _draft(path).replace(path.resolve())
        finally:
            _draft(path).unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Whether this is a device, a pipe or our own output, which must be added to, not replaced."""
    return path.is_char_device() or path.is_fifo() or _is_open_as(path, 1) or _is_open_as(path, 2)


def _is_open_as(path: Path, descriptor: int) -> bool:
    """Whether this path is the file behind one of our descriptors."""
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False


def _draft(path: Path) -> Path:
    """The file that is written first, and then renamed to this path."""
    return path.resolve().with_name(f".cpsolve-{os.getpid()}.part")


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    """A block in which an error of the system is reported as a failure to write this path."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(str(path), None, f"cannot be written: {error.strerror}") from None
