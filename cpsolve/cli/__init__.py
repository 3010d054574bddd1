"""The command line. Each command is the `command` of the module of its name."""

import errno
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from typing import Any, NoReturn

import click

from cpsolve.cli.terminal import Exit, note
from cpsolve.core.errors import (
    CpsolveError,
    IllegalPlanError,
    InputError,
    LimitError,
    NoCaseFoundError,
)
from cpsolve.core.limits import IN_A_COMMAND

COMMANDS = ["solve", "check", "demo", "gen", "diff", "explain", "models", "bench"]


class Commands(click.Group):
    """Imports only the command that runs, and turns errors into messages and exit codes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"cpsolve.cli.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (LimitError, NoCaseFoundError) as error:
            note(str(error))
            ctx.exit(Exit.LIMIT)
        except CpsolveError as error:
            illegal = isinstance(error, IllegalPlanError)
            note(f"the solver gave an illegal plan: {error}" if illegal else str(error))
            ctx.exit(Exit.BAD_INPUT if isinstance(error, InputError) else Exit.WRONG)
        except KeyboardInterrupt:
            note("interrupted")
            _leave(Exit.INTERRUPTED)
        except OSError as error:
            closed = errno.EINVAL if sys.platform == "win32" else errno.EPIPE
            if error.errno in (errno.EPIPE, closed) and not error.filename:
                os._exit(Exit.CLOSED_PIPE)
            raise


@click.group("cpsolve", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cpsolve")
def cli() -> None:
    """Provably shortest solutions to grid motion puzzles, with OR-Tools CP-SAT."""


def run() -> NoReturn:
    """Run the command line as a whole process, which this ends."""
    # Models and searches make millions of objects and few cycles, so collect less often.
    gc.set_threshold(300_000)
    # Nothing here multiplies matrices, and starting OpenBLAS's threads slows NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    IN_A_COMMAND.set()
    _prepare_streams()
    code: int = Exit.ANSWERED
    try:
        cli(prog_name="cpsolve")
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except OSError as error:  # A full disk, say.
        note(f"{error.filename or 'cpsolve'}: {error.strerror or error}")
        code = Exit.BAD_INPUT
    _leave(code)


def _prepare_streams() -> None:
    """Make sure of standard output and standard error, with LF line ends on every system."""
    if sys.stderr is None:  # Else the next file opened would take its place, for children too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.set_inheritable(2, True)
        sys.stderr = open(2, "w", errors="backslashreplace")  # noqa: SIM115
    if sys.stdout is None:
        note("cpsolve: standard output is closed")
        _leave(Exit.BAD_INPUT)
    # This stream always has a buffer. Without one, as under `python -u`, a write that the system
    # cuts short would lose the rest in silence.
    binary = open(sys.stdout.fileno(), "wb", closefd=False)  # noqa: SIM115
    sys.stdout = TextIOWrapper(binary, sys.stdout.encoding, "backslashreplace", newline="\n")


def _leave(code: int) -> NoReturn:
    """Exit at once. Python's own teardown would free a large search object by object."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # Each line was flushed as it was printed, and any fault reported.
            stream.flush()
    os._exit(code)
