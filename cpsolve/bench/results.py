"""The results file: one JSON object a line, appended as results come and read again to resume."""

import codecs
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedRandom
from pathlib import Path

import portalocker

from cpsolve.bench.measurement import Measurement
from cpsolve.bench.run import Run
from cpsolve.core.errors import InputError
from cpsolve.puzzles import type_of
from cpsolve.runtime.output import reporting

VERSION = 1
OPENING = f'{{"version": {VERSION}, "key": "'.encode()
LONGEST_LINE = 1 << 20


class Results:
    """An open results file. `measurements` holds all that it records, by the runs' keys."""

    def __init__(self, path: Path, file: BufferedRandom) -> None:
        self._path, self._file = path, file
        self.measurements: dict[str, Measurement] = {}
        self._load()

    def append(self, run: Run, measurement: Measurement) -> None:
        """Write one result, and make sure that it is on the disk."""
        puzzle = run.instance.puzzle
        record = {
            "version": VERSION,
            "key": run.key,
            "instance": run.instance.name,
            **run.instance.origin,
            "solver": run.solver.name,
            **measurement.to_json(),
            "rules": type_of(puzzle).rules_of(puzzle),
            "optimum": run.instance.optimum,
            "settings": run.solver.to_json(),
        }
        with reporting(self._path):
            self._file.write(json.dumps(record).encode() + b"\n")
            self._file.flush()
            os.fsync(self._file.fileno())
        self.measurements[run.key] = measurement

    def _load(self) -> None:
        """Read every record, and only then mend a last line that a kill has cut short."""
        self._file.seek(0)
        line = b"\n"
        for number, line in enumerate(iter(lambda: self._file.readline(LONGEST_LINE), b""), 1):
            if not (text := line.removeprefix(codecs.BOM_UTF8).strip()):
                continue
            try:
                record = json.loads(text.decode())
                if record["version"] != VERSION:
                    raise ValueError
                self.measurements[record["key"]] = Measurement.from_json(record)
            except (ValueError, TypeError, KeyError, RecursionError) as error:
                if not (isinstance(error, json.JSONDecodeError) and self._is_torn(line)):
                    cause = "is not a result of this `cpsolve bench`; mend it or name another --out"
                    raise InputError(str(self._path), number, cause) from None
                self._file.truncate(self._file.tell() - len(line))
                return
        if not line.endswith(b"\n"):
            self._file.write(b"\n")

    def _is_torn(self, line: bytes) -> bool:
        """Whether a line is the start of one of our records, cut short at the end of the file."""
        is_last = not line.endswith(b"\n") and not self._file.peek()
        is_ours = OPENING.startswith(line.removeprefix(codecs.BOM_UTF8)[: len(OPENING)])
        return is_last and is_ours and b"\r" not in line  # With CRs, it may be many records.


@contextmanager
def open_results(path: Path) -> Iterator[Results]:
    """Open or start a results file. Any other file is refused, and left as it was."""
    with reporting(path):
        if path.exists() and not path.is_file():
            raise InputError(str(path), None, "is not an ordinary file, so no run could resume")
        file = path.open("a+b")
    try:
        with reporting(path):
            try:
                portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
            except portalocker.AlreadyLocked:
                raise InputError(str(path), None, "another bench is writing to it") from None
            except portalocker.LockException as error:
                raise InputError(str(path), None, f"cannot be locked: {error}") from None
            results = Results(path, file)
        yield results
    finally:
        with reporting(path):
            file.close()
