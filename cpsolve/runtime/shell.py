"""What differs between the shells that run a user's command: `sh`, and `cmd` on Windows."""

import os
import re
import shutil
import signal
import sys
from collections.abc import Callable, Sequence

import oslex
import psutil

WINDOWS = sys.platform == "win32"
CANNOT_START = (126, 127, 9009)  # The codes for "not executable" and "not found".
NTSTATUS_ERROR = 0xC000_0000
EXCEPTIONS = {
    0xC000_0005: "an access violation",
    0xC000_0094: "a division by zero",
    0xC000_00FD: "a stack overflow",
}

_WORD = re.compile(
    r'(?:[^\s&|<>()"^]|\^.|"[^"]*")+'
    if WINDOWS
    else r"""(?:[^\s;&|<>()'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+""",
    re.DOTALL,
)


def words(command: str) -> list[str]:
    """The words of a command, without their quotes and without the operators between them."""
    return [_unquoted(word) for word in _WORD.findall(command)]


def joined(words: Sequence[str]) -> str:
    """The command of these words, as one line that can be printed and then pasted into a shell."""
    return " ".join(map(_on_one_line, words))


def _on_one_line(word: str) -> str:
    """A quoted word. `sh` gets a tab or a newline from `printf`, but `cmd` cannot get one."""
    if word.isprintable() or WINDOWS:
        return oslex.quote(word)
    plain = set(range(32, 127)) - {ord("\\")}
    escaped = "".join(chr(n) if n in plain else f"\\0{n:03o}" for n in os.fsencode(word))
    return f'"$(printf %b {oslex.quote(escaped)})"'


def runnable(command: str) -> str:
    """The command as this system's shell needs it.

    PowerShell and Git Bash accept `./a.exe`, but `cmd` would take `/a.exe` for an option.
    """
    if not WINDOWS:
        return command
    return _rewritten(
        command, lambda word, is_first: word.replace("/", os.sep) if is_first else word
    )


def with_full_paths(command: str, keep: Sequence[str]) -> str:
    """The command as it must read in another folder, where `./a.out` would not be found."""

    def full(word: str, is_first: bool) -> str:
        # `sh` looks for a bare first word in the PATH alone, and `cmd` in this folder too.
        if is_first and WINDOWS:
            word = shutil.which(word) or word
        is_path = os.path.dirname(word) or word == "." or (not is_first and os.path.isfile(word))
        if is_path and os.path.exists(word) and os.path.normpath(word) not in keep:
            return os.path.join(os.getcwd(), word)
        return word

    return _rewritten(command, full)


def with_stack(command: str, size: int) -> str:
    """The command with a stack that may grow to this many bytes. On Windows it cannot be set."""
    if WINDOWS:
        return command
    # Each thread reserves a stack of this size too, which fails if the machine has less.
    size = min(size, psutil.virtual_memory().total // 2)
    return f"ulimit -S -s {size >> 10} 2>/dev/null || ulimit -S -s $(ulimit -H -s); {command}"


def did_not_start(command: str, exit_code: int, stderr: bytes) -> bool:
    """Whether the shell, and not the command, failed. `cmd` may say so with a plain 1."""
    if WINDOWS and exit_code == 1:
        names = words(command)[:1]
        return any(os.fsencode(name) in stderr and not shutil.which(name) for name in names)
    return exit_code in CANNOT_START


def killer(exit_code: int) -> str | None:
    """The signal or the exception that ended a command, if one did."""
    if WINDOWS:
        unnamed = f"exception {exit_code:#x}" if exit_code >= NTSTATUS_ERROR else None
        return EXCEPTIONS.get(exit_code, unnamed)
    number = -exit_code if exit_code < 0 else exit_code - 128  # A shell adds 128 to its child's.
    return signal.Signals(number).name if number in list(signal.Signals) else None


def _rewritten(command: str, change: Callable[[str, bool], str]) -> str:
    """The command with each word replaced by `change(word, is_first)`. The rest stays as typed."""

    def replacement(match: re.Match[str]) -> str:
        word = _unquoted(match[0])
        changed = change(word, not command[: match.start()].strip())
        return match[0] if changed == word else oslex.quote(changed)

    return _WORD.sub(replacement, command)


def _unquoted(word: str) -> str:
    return "".join(oslex.split(word))
