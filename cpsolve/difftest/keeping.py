"""Keeps a failure on disk from the moment it is found, so that an interruption loses nothing."""

from collections.abc import Callable
from pathlib import Path

from cpsolve.difftest.examine import Examined, Trial, shrink
from cpsolve.difftest.report import Finding, save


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
