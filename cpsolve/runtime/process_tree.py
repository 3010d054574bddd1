"""A process and all that it starts, which are measured together and killed together.

They are known by descent, by their session, or by a variable that they inherit. On Windows only the
last finds an orphan, and anywhere an orphan that sheds all three escapes. A small guard process
kills them if we are killed first.
"""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import psutil

ROUNDS_OF_KILLING = 200
# The guard sleeps until a pipe that only we hold is closed, as it is even by `kill -9`.
GUARD = (
    "import sys; told = sys.stdin.read(); sys.path = sys.argv[1:];"
    f"from {__name__} import Members; Members(*told.split()).kill()"
)
# Out of reach of the terminal's Ctrl-C. Each system ignores the other's option.
DETACHED: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}
WITHHELD = ContextVar("withheld", default=frozenset[str]())
"""The variables of our own environment that a new process does not get."""


class ProcessTree:
    """A running command, with its guard."""

    def __init__(
        self, command: str | Sequence[str], env: Mapping[str, str] | None = None, **options: Any
    ) -> None:
        """Start the command, through the shell if it is a string. The options are `Popen`'s."""
        self._guard = subprocess.Popen(
            [sys.executable, "-S", "-c", GUARD, *sys.path],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **DETACHED,
        )
        assert self._guard.stdin
        mark, older = f"CPSOLVE_{os.urandom(8).hex().upper()}", psutil.pids()
        self._guard.stdin.write(mark.encode())
        inherited = {name: os.environ[name] for name in os.environ.keys() - WITHHELD.get()}
        self.started = time.perf_counter()
        self.root: subprocess.Popen[bytes] = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            env={**inherited, **(env or {}), mark: "1"},
            **DETACHED,
            **options,
        )
        self._guard.stdin.write(f" {self.root.pid}".encode())
        self._members = Members(mark, self.root.pid, older)

    def memory(self) -> int:
        """The resident bytes of all the processes together."""
        total = 0
        for member in self._members.living():
            with suppress(psutil.Error):
                total += member.memory_info().rss
        return total

    def kill(self) -> None:
        self._members.kill()
        self.root.kill()
        self.root.wait()
        self._guard.kill()
        self._guard.communicate()


class Members:
    """Finds a tree's processes among those of the system that are not `older`."""

    def __init__(self, mark: str, session: int | str = -1, older: Sequence[int] = ()) -> None:
        self._mark, self._session, self._older = mark, int(session), set(older)
        self._known: dict[int, psutil.Process] = {}
        self._strangers: set[int] = set()

    def living(self) -> list[psutil.Process]:
        """The members that are still running, including any that are new since the last look."""
        pids = set(psutil.pids())
        self._older &= pids  # Windows soon gives a number out again.
        self._strangers &= pids
        for pid in sorted(pids - self._older - self._strangers - self._known.keys()):
            with suppress(psutil.Error, OSError):
                if self._belongs(process := psutil.Process(pid)):
                    self._known[pid] = process
                else:
                    self._strangers.add(pid)
        self._known = {pid: each for pid, each in self._known.items() if _is_alive(each)}
        return list(self._known.values())

    def kill(self) -> None:
        """Kill every member. That is repeated, since they may be starting others meanwhile."""
        self._strangers.clear()  # One that was just starting may not have shown its mark.
        for _ in range(ROUNDS_OF_KILLING):
            if not (living := self.living()):
                return
            for member in living:
                with suppress(psutil.Error):
                    member.kill()
            time.sleep(0.002)

    def _belongs(self, process: psutil.Process) -> bool:
        if sys.platform != "win32" and os.getsid(process.pid) == self._session:
            return True
        # On Windows an orphan keeps its dead parent's number, which a member may have by now.
        parent = self._known.get(process.ppid())
        if parent and parent.create_time() <= process.create_time():
            return True
        return self._mark in process.environ()


def _is_alive(process: psutil.Process) -> bool:
    """Whether a process is running and is no zombie. Windows has none, and is slow to ask."""
    try:
        return process.is_running() and (psutil.WINDOWS or process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False
