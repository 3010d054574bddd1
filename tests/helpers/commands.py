"""The command line, run in the test's own process or started in a new one."""

import subprocess
import sys

import oslex
from click.testing import CliRunner

from cpsolve.cli import cli


def run(line, *words, stdin=None):
    """Run `cpsolve` with the line, split as a shell would split it, and then each word whole."""
    arguments = [*oslex.split(line), *map(str, words)]
    return CliRunner().invoke(cli, arguments, input=stdin, catch_exceptions=False)


def start(*words, **options):
    """Start `cpsolve` in a new process, with pipes for both of its outputs."""
    command = [sys.executable, "-m", "cpsolve", *map(str, words)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )
