"""Tries someone's contest program on an input whose answers are known."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten

from cpsolve.core.errors import InputError
from cpsolve.core.statement import Statement
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.reference import truth
from cpsolve.difftest.verdict import Verdict, VerdictKind
from cpsolve.engine.settings import MEMORY_LIMIT
from cpsolve.puzzles import Puzzle
from cpsolve.runtime import shell
from cpsolve.runtime.process import Ending, Finished, run

TIME_LIMIT = 10.0
OUTPUT_LIMIT = 16 << 20
LAYOUT_WARNING = (
    "the program does not print just one answer a line, with no spaces and a newline after each;"
    " `oj test` and strict judges reject that"
)

_NO_FILE = re.compile("no such file|cannot open|unable to access", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class ProgramTrial:
    """The test of a shell command, with the limits for each run."""

    command: str
    file_io: bool = False
    yes_no: bool = False
    time_limit: float = TIME_LIMIT
    memory_limit: int = MEMORY_LIMIT

    def truth(self, puzzle: Puzzle) -> Statement:
        """The right answer, from whichever of our own methods finds it."""
        return truth(puzzle)

    def options(self) -> list[str]:
        """The options of `cpsolve diff` that ask for this trial."""
        switches = {"--file-io": self.file_io, "--yes-no": self.yes_no}
        return ["--program", self.command, *(name for name, given in switches.items() if given)]

    def judge(self, given: Input, answers: Sequence[int]) -> Verdict:
        """Run the program on the input, and compare what it prints with the answers."""
        finished, output = self._run(given)
        errors = finished.stderr[-2000:].decode(errors="replace").strip()
        if finished.ending is Ending.EXITED and finished.exit_code:
            self._require_started(finished, errors)
        words = (output or b"")[:100_000].decode(errors="replace").split()
        got = shorten(" ".join(word[:40] for word in words), 200, placeholder=" ...") or "nothing"
        if fault := self._fault(finished):
            return Verdict(*fault, got, errors)
        if output is None:
            return Verdict(
                VerdictKind.WRONG_ANSWER, f"it wrote no {given.format.name}.out", got, errors
            )
        expected = list(map(str, answers))
        if words == expected:
            exact = "".join(f"{answer}\n" for answer in expected).encode()
            is_exact = output.replace(b"\r\n", b"\n") == exact  # That is how `oj test` compares.
            return Verdict(VerdictKind.AGREED, warning="" if is_exact else LAYOUT_WARNING)
        if not words:
            cause = "it printed nothing" + ("" if self.file_io else "; does it need --file-io?")
        elif len(words) != len(expected):
            cause = f"it should print one number for each case, {len(expected)} in all"
        else:
            case = next(index for index, word in enumerate(words) if word != expected[index])
            where = f" for case {case + 1} of {len(words)}" if len(words) > 1 else ""
            cause = f"it printed {words[case][:40]}{where}, and the answer is {expected[case]}"
        return Verdict(VerdictKind.WRONG_ANSWER, cause, got, errors)

    def _run(self, given: Input) -> tuple[Finished, bytes | None]:
        """The run, and its output if there is any."""
        text = given.text().encode()
        limits = partial(
            run,
            time_limit=self.time_limit,
            memory_limit=self.memory_limit,
            output_limit=OUTPUT_LIMIT,
        )
        # Judges let the stack grow to the memory limit, so deep recursion is no fault.
        with_stack = partial(shell.with_stack, size=self.memory_limit)
        if not self.file_io:
            finished = limits(with_stack(self.command), stdin=text)
            return finished, finished.stdout
        with TemporaryDirectory(prefix="cpsolve-", ignore_cleanup_errors=True) as folder:
            source, target = (
                Path(folder, given.format.name + suffix) for suffix in (".in", ".out")
            )
            source.write_bytes(text)
            command = shell.with_full_paths(self.command, keep=(source.name, target.name))
            finished = limits(with_stack(command), cwd=Path(folder), watch=[target])
            if not target.is_file():
                return finished, None
            with target.open("rb") as file:
                return finished, file.read(OUTPUT_LIMIT)

    def _fault(self, finished: Finished) -> tuple[VerdictKind, str] | None:
        """The kind and the cause of a run's failure, if it passed a limit or crashed."""
        if finished.ending is Ending.TIME:
            hint = "if it is only slow, raise --time-limit"
            return VerdictKind.HANG, f"it was still running after {self.time_limit:g} s; {hint}"
        if finished.ending is Ending.OUTPUT:
            return VerdictKind.ENDLESS_OUTPUT, f"it wrote more than {OUTPUT_LIMIT >> 20} MiB"
        if finished.ending is Ending.MEMORY:
            return VerdictKind.OUT_OF_MEMORY, f"it used more than {self.memory_limit >> 20} MiB"
        code = finished.exit_code
        if killer := shell.killer(code):
            return VerdictKind.CRASH, f"it was killed by {killer}"
        return (VerdictKind.CRASH, f"it exited with code {code}") if code else None

    def _require_started(self, finished: Finished, errors: str) -> None:
        """Raise `InputError` if the command is mistyped, since that says nothing of the program."""
        lines = errors.splitlines()
        paths = [word for word in shell.words(self.command) if "." in word]
        missing = len(lines) == 1 and any(p in errors and not os.path.exists(p) for p in paths)
        refused = shell.did_not_start(self.command, finished.exit_code, finished.stderr)
        if (lines and refused) or (missing and _NO_FILE.search(errors)):
            raise InputError("--program", None, f"cannot be started: {lines[-1]}")
