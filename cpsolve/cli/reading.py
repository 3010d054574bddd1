"""The options that say how to read an input, and what the commands make of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from cpsolve.api.reading import Document, load
from cpsolve.api.solving import require_fitting
from cpsolve.cli import options
from cpsolve.cli.terminal import note
from cpsolve.core.errors import blaming
from cpsolve.core.limits import Limits
from cpsolve.core.variant import MAKESPAN, OBJECTIVES, Variant, flag
from cpsolve.engine import catalog
from cpsolve.engine.settings import Settings
from cpsolve.formats.format import Format
from cpsolve.puzzles import (
    DEFAULTS,
    FORMATS,
    RULES,
    Puzzle,
    own,
    require_letter,
    rule_files,
    with_rules,
)
from cpsolve.runtime.python_file import PythonFile

input_format = click.option(
    "--format",
    "input_format",
    type=click.Choice(list(FORMATS)),
    help="Skip recognising the format.",
)
puzzle_file = click.option(
    "--puzzle", "puzzle_file", type=options.PATH, metavar="FILE.py", help="A puzzle of your own."
)
rules = click.option(
    "--rule",
    "rules",
    multiple=True,
    type=options.PATH,
    metavar="FILE.py",
    help="A rule of your own for agents. May be repeated.",
)
_agents = click.option(
    "--agents", **options.COUNT, help="Take the first N agents of a scenario.  [default: all]"
)
map_file = click.option(
    "--map", "map_file", type=options.PATH, help="A scenario's map.  [default: beside the scenario]"
)


_objective = click.option(
    "--objective",
    type=click.Choice(OBJECTIVES),
    default=MAKESPAN,
    show_default=True,
    help="Minimise the steps, or the sum of the steps at which the agents arrive for good.",
)


def _letter(text: str) -> str:
    require_letter(text)
    return text


_target = click.option(
    "--target",
    type=_letter,
    metavar="LETTER",
    help="The car to free in Rush Hour.  [default: the one that the board shows]",
)


def variant_options(function: options.Command) -> options.Command:
    """Add the objective, the rules and the target. The command gets them as one `variant`."""

    @wraps(function)
    def command(**given: Any) -> Any:
        chosen = {key: given.pop(key) for key in (*DEFAULTS, "target")}
        variant = {key: value for key, value in chosen.items() if value != DEFAULTS.get(key)}
        return function(variant=variant, **given)

    _target(command)
    for name, rule in reversed(RULES.items()):
        number = {"type": click.IntRange(min=rule.least), "metavar": "K", "show_default": True}
        takes: dict[str, Any] = {"is_flag": True} if rule.default is False else number
        click.option(flag(name), default=rule.default, help=rule.help, **takes)(command)
    return _objective(command)


def input_options(function: options.Command) -> options.Command:
    """Add all the options that say how to read an input."""
    return input_format(puzzle_file(_agents(map_file(variant_options(rules(function))))))


@dataclass(frozen=True)
class Reader:
    """The values of the options that say how to read an input."""

    input_format: str | None = None
    puzzle_file: Path | None = None
    agents: int | None = None
    map_file: Path | None = None
    variant: Variant = field(default_factory=dict)
    rules: Sequence[Path] = ()

    @property
    def code(self) -> list[Path]:
        """The user's Python files that these options name."""
        return [*self.rules, *([self.puzzle_file] if self.puzzle_file else [])]

    def format(self, limits: Limits) -> Format[Any] | None:
        """The format that the options name, or None if it is to be recognised."""
        if not self.puzzle_file:
            return FORMATS[self.input_format] if self.input_format else None
        if self.input_format:
            raise click.UsageError("--puzzle reads its own format, so leave out --format")
        return own.load(PythonFile.read(self.puzzle_file, limits)).formats[0]

    def load(self, file: Path | str, limits: Limits) -> Document:
        """Read a file under the chosen objective and rules, and print its warnings."""
        format = self.format(limits)
        document = load(
            file, format=format, agents=self.agents, map=self.map_file, variant=self.variant
        )
        for warning in document.warnings:
            note(warning)
        return document

    def under_rules(self, puzzles: Sequence[Puzzle], limits: Limits) -> list[Puzzle]:
        """The puzzles under the user's own rules."""
        files = rule_files(self.rules, limits)
        return [with_rules(puzzle, files) for puzzle in puzzles]

    def load_for(self, file: Path, settings: Settings) -> tuple[Document, list[Path]]:
        """The document, if the backend can solve it, and the files that no output may replace."""
        document = self.load(file, settings.limits)
        with blaming(document.name):
            puzzles = self.under_rules(document.puzzles, settings.limits)
            require_fitting(puzzles[0], settings)
        model = [Path(settings.model_file.name)] if settings.model_file else []
        return replace(document, puzzles=puzzles), [*document.files, *self.code, *model]


def chosen_settings(model: str | None, **choices: Any) -> Settings:
    """The settings for a command's options. A user's model gets the command's hard limits."""
    limits = Limits(choices["time_limit"], choices["memory_limit"])
    return Settings(model=catalog.choose(model, limits) if model else None, **choices)
