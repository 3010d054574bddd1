"""The one way in which tests run the command line in their own process."""

import oslex
from click.testing import CliRunner

from cpsolve.cli import cli


def run(line, *words, stdin=None):
    """Run `cpsolve` with the line, split as a shell would split it, and then each word whole."""
    arguments = [*oslex.split(line), *map(str, words)]
    return CliRunner().invoke(cli, arguments, input=stdin, catch_exceptions=False)
