"""Tries someone's contest program on an input whose answers are known."""

import os
import re
import resource
import shlex
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten

import psutil

from cpsolve.batch.process import Ending, Finished, run
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.reference import Truth, truth
from cpsolve.difftest.verdict import Kind, Verdict
from cpsolve.errors import InputError
from cpsolve.puzzles import Puzzle
from cpsolve.settings import MEMORY_LIMIT

TIME_LIMIT = 10.0
OUTPUT_LIMIT = 16 << 20
CANNOT_START = (126, 127)  # The shell's codes for "not executable" and "not found".
LAYOUT_WARNING = (
    "the program does not print one answer a line; `oj test` and strict judges reject that"
)

_WORD = re.compile(r"""(?:[^\s;&|<>()'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+""", re.DOTALL)
_NO_FILE = re.compile("no such file|cannot open|unable to access", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class ProgramTrial:
    command: str
    file_io: bool = False
    yes_no: bool = False
    time_limit: float = TIME_LIMIT
    memory_limit: int = MEMORY_LIMIT

    def truth(self, puzzle: Puzzle) -> Truth:
        return truth(puzzle)

    def expected(self, answers: Sequence[int]) -> list[int]:
        return [int(answer >= 0) if self.yes_no else answer for answer in answers]

    def options(self) -> list[str]:
        """The options of `cpsolve diff` that ask for this trial."""
        switches = ["--file-io"] * self.file_io + ["--yes-no"] * self.yes_no
        return ["--program", self.command, *switches]

    def judge(self, given: Input, answers: Sequence[int]) -> Verdict:
        finished, output = self._run(given)
        errors = finished.stderr[-2000:].decode(errors="replace").strip()
        if finished.ending is Ending.EXITED and finished.exit_code:
            self._require_started(finished.exit_code, errors)
        words = (output or b"")[:100_000].decode(errors="replace").split()
        got = shorten(" ".join(word[:40] for word in words), 200, placeholder=" ...") or "nothing"
        if fault := self._fault(finished):
            return Verdict(*fault, got, errors)
        if output is None:
            return Verdict(Kind.WRONG_ANSWER, f"it wrote no {given.format.name}.out", got, errors)
        expected = list(map(str, self.expected(answers)))
        if words == expected:
            lines = [line.strip() for line in output.decode(errors="replace").strip().splitlines()]
            return Verdict(Kind.AGREED, warning="" if lines == expected else LAYOUT_WARNING)
        if not words:
            cause = "it printed nothing" + "; does it need --file-io?" * (not self.file_io)
        elif len(words) != len(expected):
            cause = f"it should print one number for each case, {len(expected)} in all"
        else:
            case = next(index for index, word in enumerate(words) if word != expected[index])
            where = f" for case {case + 1} of {len(words)}" * (len(words) > 1)
            cause = f"it printed {words[case][:40]}{where}, and the answer is {expected[case]}"
        return Verdict(Kind.WRONG_ANSWER, cause, got, errors)

    def _run(self, given: Input) -> tuple[Finished, bytes | None]:
        """The run, and its output if there is any."""
        text = given.text().encode()
        limits = partial(
            run,
            time_limit=self.time_limit,
            memory_limit=self.memory_limit,
            output_limit=OUTPUT_LIMIT,
        )
        if not self.file_io:
            finished = limits(self._with_stack(self.command), stdin=text)
            return finished, finished.stdout
        with TemporaryDirectory(prefix="cpsolve-", ignore_cleanup_errors=True) as folder:
            source, target = (
                Path(folder, given.format.name + suffix) for suffix in (".in", ".out")
            )
            source.write_bytes(text)
            command = _with_full_paths(self.command, keep=(source.name, target.name))
            finished = limits(self._with_stack(command), cwd=Path(folder), watch=[target])
            if not target.is_file():
                return finished, None
            with target.open("rb") as file:
                return finished, file.read(OUTPUT_LIMIT)

    def _with_stack(self, command: str) -> str:
        """Judges let the stack grow to the memory limit, so deep recursion is no fault."""
        # Each thread reserves a stack of this size too, which fails if the machine has less.
        size = min(self.memory_limit, psutil.virtual_memory().total // 2)
        _, ceiling = resource.getrlimit(resource.RLIMIT_STACK)
        if ceiling != resource.RLIM_INFINITY:
            size = min(size, ceiling)
        return f"ulimit -S -s {size >> 10} 2>/dev/null; {command}"

    def _fault(self, finished: Finished) -> tuple[Kind, str] | None:
        if finished.ending is Ending.TIME:
            hint = "if it is only slow, raise --time-limit"
            return Kind.HANG, f"it was still running after {self.time_limit:g} s; {hint}"
        if finished.ending is Ending.OUTPUT:
            return Kind.ENDLESS_OUTPUT, f"it wrote more than {OUTPUT_LIMIT >> 20} MiB"
        if finished.ending is Ending.MEMORY:
            return Kind.OUT_OF_MEMORY, f"it used more than {self.memory_limit >> 20} MiB"
        code = finished.exit_code
        killer = -code if code < 0 else code - 128
        if killer in list(signal.Signals):
            return Kind.CRASH, f"it was killed by {signal.Signals(killer).name}"
        return (Kind.CRASH, f"it exited with code {code}") if code else None

    def _require_started(self, exit_code: int, errors: str) -> None:
        """A mistyped command or script name says nothing about the program."""
        lines = errors.splitlines()
        paths = [word for word in map(_unquoted, _WORD.findall(self.command)) if "." in word]
        missing = len(lines) == 1 and any(p in errors and not os.path.exists(p) for p in paths)
        if (lines and exit_code in CANNOT_START) or (missing and _NO_FILE.search(errors)):
            raise InputError("--program", None, f"cannot be started: {lines[-1]}")


def _with_full_paths(command: str, keep: Sequence[str]) -> str:
    """The command as it must read in another folder, where `./a.out` would not be found."""

    def full(word: re.Match[str]) -> str:
        path = _unquoted(word[0])
        is_path = "/" in path or path == "." or (word.start() > 0 and os.path.isfile(path))
        if is_path and os.path.exists(path) and os.path.normpath(path) not in keep:
            return shlex.quote(os.path.join(os.getcwd(), path))
        return word[0]

    return _WORD.sub(full, command)


def _unquoted(word: str) -> str:
    return "".join(shlex.split(word))
