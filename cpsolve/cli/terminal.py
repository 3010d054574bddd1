"""Exit codes, messages and the progress line that all commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum

import click

from cpsolve.runtime.output import printable


class Exit(IntEnum):
    """The exit codes, which docs/cli.md describes."""

    ANSWERED = 0
    WRONG = 1
    BAD_INPUT = 2
    LIMIT = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def note(message: str) -> None:
    """Print one line on standard error. If that fails, the answers still matter more."""
    with suppress(OSError):
        click.echo(printable(message), err=True)


def say(*lines: str) -> None:
    """Print lines on standard output, indented below the heading of their case."""
    click.echo("\n".join(printable(f"  {line}".rstrip()) for line in lines))


@contextmanager
def progress_line(total: int | None = None) -> Iterator[Callable[[str, int], None]]:
    """Show `update(text, done)` and the time on standard error, if that is a terminal.

    With a total there is a bar too. The line is erased when the block ends.
    """
    if not sys.stderr.isatty():
        yield lambda text, done: None
        return

    from rich import progress
    from rich.console import Console

    bar = [progress.BarColumn(), progress.MofNCompleteColumn()] if total else []
    with progress.Progress(
        progress.TimeElapsedColumn(),
        *bar,
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as display:
        task = display.add_task("", total=total)
        yield lambda text, done: display.update(task, description=printable(text), completed=done)
