"""Runs a command under limits on time, memory and output, and leaves no process behind."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread

from cpsolve.core.limits import POLL_SECONDS
from cpsolve.runtime import shell
from cpsolve.runtime.process_tree import ProcessTree


class Ending(StrEnum):
    """Whether the command ended by itself, or which limit it passed."""

    EXITED = "exited"
    TIME = "time"
    MEMORY = "memory"
    OUTPUT = "output"


@dataclass(frozen=True, kw_only=True)
class Finished:
    """How a command ended, with its output and what it used."""

    ending: Ending
    exit_code: int  # -N after signal N, though a shell reports its own child's as 128 + N.
    stdout: bytes
    stderr: bytes
    seconds: float
    peak_memory: int  # Resident bytes, with its children's. 0 if too brief to measure.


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

        command = shell.runnable(command) if isinstance(command, str) else command
        tree = ProcessTree(command, cwd=cwd, stdin=source, stdout=out, stderr=err)
        try:
            ending, peak = Ending.EXITED, 0
            # `Popen.wait` with a timeout would poll, and see the end late.
            (waiting := Thread(target=tree.root.wait, daemon=True)).start()
            while ending is Ending.EXITED:
                waiting.join(POLL_SECONDS)
                if not waiting.is_alive():
                    break
                peak = max(peak, tree.memory())
                if memory_limit is not None and peak > memory_limit:
                    ending = Ending.MEMORY
                elif written() > output_limit:
                    ending = Ending.OUTPUT
                elif time.perf_counter() - tree.started > time_limit:
                    ending = Ending.TIME
            seconds = time.perf_counter() - tree.started
        finally:
            tree.kill()
        out.seek(0)
        err.seek(0)
        return Finished(
            ending=Ending.OUTPUT if written() > output_limit else ending,
            exit_code=tree.root.returncode,
            stdout=out.read(output_limit),
            stderr=err.read(output_limit),
            seconds=seconds,
            peak_memory=peak,
        )


def _size(file: Path | int) -> int:
    try:
        return os.stat(file).st_size
    except OSError:
        return 0
