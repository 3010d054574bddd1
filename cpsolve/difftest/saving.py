"""Saves a failure as soon as it is found, and again as it shrinks, so Ctrl-C loses nothing."""

import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cpsolve.difftest.examine import Examined, Trial, shrink
from cpsolve.difftest.inputs import make_folder, taken
from cpsolve.runtime import shell
from cpsolve.runtime.output import write_whole


@dataclass(frozen=True)
class Finding:
    """A failure that has been saved."""

    failure: Examined
    path: Path
    command: str  # It shows the failure again.
    written: tuple[Path, ...]  # By this run, so that a smaller failure may replace them.


def save(
    trial: Trial, failure: Examined, folder: Path, replacing: Finding | None = None
) -> Finding:
    """Write the input and its right answers, under a free name or that of `replacing`."""
    earlier, written = replacing.written if replacing else (), tuple[Path, ...]()
    names = (f"{failure.input.format.name}-{number}" for number in itertools.count(1))
    # Running the command that reproduces a failure should not pile up copies of it.
    for name in names:
        texts = failure.input.files(name, failure.expected)
        files = {folder / file: text for file, text in texts.items()}
        is_ours = folder / f"{name}.in" in earlier
        if not is_ours and all(_holds(path, text) for path, text in files.items()):
            break
        if is_ours or not taken(folder, name):
            written = tuple(files)
            make_folder(folder)
            for path, text in files.items():
                write_whole(path, text)
            break
    for path in set(earlier) - set(written):
        path.unlink(missing_ok=True)
    path = folder / f"{name}.in"
    options = failure.input.options() + trial.options()
    if trial.time_limit != type(trial).time_limit:
        options += ["--time-limit", f"{trial.time_limit:g}"]
    if trial.memory_limit != type(trial).memory_limit:
        options += ["--memory-limit", f"{trial.memory_limit >> 20}M"]
    command = shell.joined(["cpsolve", "diff", _as_word(path), *options, "--out", _as_word(folder)])
    return Finding(failure, path, command, written)


def _as_word(path: Path) -> str:
    """A path that no command will take for an option."""
    return os.path.join(".", path) if str(path).startswith("-") else str(path)


def _holds(path: Path, text: str) -> bool:
    """Whether a file exists and has just this text."""
    return path.is_file() and os.access(path, os.R_OK) and path.read_bytes() == text.encode()


def shrink_and_save(
    trial: Trial, failure: Examined, folder: Path, on_saved: Callable[[Finding], None]
) -> tuple[Finding, bool]:
    """The smallest failure found, and whether Ctrl-C cut the shrinking short."""
    finding = save(trial, failure, folder)

    def keep(smaller: Examined) -> None:
        nonlocal failure, finding
        failure = smaller
        finding = save(trial, smaller, folder, finding)
        on_saved(finding)

    try:
        on_saved(finding)
        shrink(trial, failure, keep)
    except KeyboardInterrupt:
        # It may have come between writing an input and writing its answers.
        return save(trial, failure, folder, finding), True
    return finding, False
