"""Runs a command under limits on time, memory and output, and leaves no process behind."""

import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import IO

import psutil

from cpsolve.limits import total_resident_bytes

POLL_SECONDS = 0.03
RUSAGE_UNIT = 1 if sys.platform == "darwin" else 1024


class Ending(StrEnum):
    """Whether the command ended by itself, or which limit it passed."""

    EXITED = "exited"
    TIME = "time"
    MEMORY = "memory"
    OUTPUT = "output"


@dataclass(frozen=True, kw_only=True)
class Finished:
    ending: Ending
    exit_code: int  # -N after signal N, though a shell reports its own child's as 128 + N.
    stdout: bytes
    stderr: bytes
    seconds: float
    peak_memory: int  # Resident bytes, with its children's. 0 if too brief and small to measure.


def run(
    command: str | Sequence[str],
    *,
    stdin: bytes = b"",
    cwd: Path | None = None,
    time_limit: float,
    memory_limit: int | None = None,
    output_limit: int,
    watch: Sequence[Path] = (),
) -> Finished:
    """Run the command, through the shell if it is a string, until it ends or passes a limit.

    `output_limit` bounds standard output, standard error and the `watch` files together.
    """
    # Files, unlike pipes, never block the command and need no reader while it runs.
    with TemporaryFile() as source, TemporaryFile() as out, TemporaryFile() as err:
        source.write(stdin)
        source.seek(0)

        def written() -> int:
            return _size(out.fileno()) + _size(err.fileno()) + sum(map(_size, watch))

        with process_group() as group, _Family(group, err) as family:
            started = time.perf_counter()
            child = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=cwd,
                stdin=source,
                stdout=out,
                stderr=err,
                process_group=group,
            )
            family.adopt(child.pid)
            reaper = _Reaper(child)
            ending, peak = Ending.EXITED, 0
            while ending is Ending.EXITED and not reaper.done.wait(POLL_SECONDS):
                peak = max(peak, family.memory())
                if memory_limit is not None and peak > memory_limit:
                    ending = Ending.MEMORY
                elif written() > output_limit:
                    ending = Ending.OUTPUT
                elif time.perf_counter() - started > time_limit:
                    ending = Ending.TIME
            seconds = time.perf_counter() - started
        reaper.done.wait()
        out.seek(0)
        err.seek(0)
        return Finished(
            ending=Ending.OUTPUT if written() > output_limit else ending,
            exit_code=child.returncode,
            stdout=out.read(output_limit),
            stderr=err.read(output_limit),
            seconds=seconds,
            peak_memory=max(peak, reaper.peak_memory),
        )


@contextmanager
def process_group() -> Iterator[int]:
    """A process group that is killed when the block ends, or when we die, even by `kill -9`.

    Its leader waits on a pipe that only we hold open, then kills the group it belongs to.
    """
    with subprocess.Popen(
        "read line; kill -s KILL 0",
        shell=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    ) as leader:
        try:
            yield leader.pid
        finally:
            with suppress(OSError):
                os.killpg(leader.pid, signal.SIGKILL)


class _Reaper:
    """Waits for a child in a thread, so that its end is seen at once and not at the next poll."""

    def __init__(self, child: "subprocess.Popen[bytes]") -> None:
        self.done = Event()
        self.peak_memory = 0
        Thread(target=self._reap, args=(child,), daemon=True).start()

    def _reap(self, child: "subprocess.Popen[bytes]") -> None:
        try:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            # A child's peak starts from its parent's, so only a greater one is its own.
            if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
                self.peak_memory = usage.ru_maxrss * RUSAGE_UNIT
        finally:
            self.done.set()


class _Family:
    """A command's processes, also those that leave its group, as `timeout` and `setsid` do."""

    def __init__(self, group: int, stderr: IO[bytes]) -> None:
        self._group, self._stderr = group, os.fstat(stderr.fileno())
        self._older = set(psutil.pids())
        self._members: dict[int, psutil.Process] = {}

    def __enter__(self) -> "_Family":
        return self

    def __exit__(self, *_: object) -> None:
        deadline = time.monotonic() + 0.5
        while (living := self._living()) and time.monotonic() < deadline:
            for member in living:
                with suppress(psutil.Error):
                    member.kill()
            time.sleep(0.001)

    def adopt(self, pid: int) -> None:
        self._members[pid] = psutil.Process(pid)

    def memory(self) -> int:
        return total_resident_bytes(self._living())

    def _living(self) -> list[psutil.Process]:
        for pid in sorted(set(psutil.pids()) - self._older - self._members.keys()):
            with suppress(psutil.Error, OSError):
                if self._belongs(pid):
                    self.adopt(pid)
        self._members = {pid: member for pid, member in self._members.items() if _alive(member)}
        return list(self._members.values())

    def _belongs(self, pid: int) -> bool:
        return (
            os.getpgid(pid) == self._group
            or psutil.Process(pid).ppid() in self._members
            # An orphan in a group of its own is known only by where its errors go.
            or os.path.samestat(os.stat(f"/proc/{pid}/fd/2"), self._stderr)
        )


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _size(file: Path | int) -> int:
    try:
        return os.stat(file).st_size
    except OSError:
        return 0
