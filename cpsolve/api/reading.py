"""Recognises a file's format and hands it to that format's parser."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cpsolve.core.errors import InputError
from cpsolve.core.variant import Variant
from cpsolve.core.words import listed
from cpsolve.engine.settings import whole_number
from cpsolve.formats.format import Format
from cpsolve.formats.text import Line, Source, quote, read_source, to_source
from cpsolve.puzzles import FORMATS, Puzzle, own, varied
from cpsolve.runtime.python_file import PythonFile


@dataclass(frozen=True)
class Document:
    """The puzzles of one input, and where they came from."""

    puzzles: list[Puzzle]
    format: Format[Any]
    name: str
    files: tuple[Path, ...]  # Every file read, a scenario's map too.
    lines: tuple[int, ...]  # The first line of each case.
    notes: tuple[Line, ...]  # (line, cause) for what a judge's plain reader would trip over.
    warnings: tuple[str, ...]  # What every user should hear.

    def under(self, variant: Variant) -> "Document":
        """The same cases under this objective and these rules, or an `InputError` if unfit."""
        try:
            return replace(self, puzzles=[varied(puzzle, **variant) for puzzle in self.puzzles])
        except ValueError as error:
            raise InputError(self.name, None, str(error)) from None


def read(
    path: str | Path,
    *,
    format: str | None = None,
    agents: int | None = None,
    map: str | Path | None = None,
    puzzle: str | Path | None = None,
) -> list[Puzzle]:
    """The puzzles in a file, or on standard input for "-". Bad input raises `InputError`.

    `format` is recognised by default. For a scenario, `agents` takes only its first rows, and
    `map` names its map. `puzzle` is the path of a .py file that defines a puzzle of your own.
    """
    return load(path, format=_chosen(format, puzzle), agents=agents, map=map).puzzles


def parse(
    text: str | bytes,
    *,
    name: str = "<text>",
    format: str | None = None,
    agents: int | None = None,
    map: str | Path | None = None,
    puzzle: str | Path | None = None,
) -> list[Puzzle]:
    """Like `read`, for a file's content. Messages call it `name`."""
    return _document(to_source(text, name), _chosen(format, puzzle), agents, map).puzzles


def load(
    path: str | Path,
    *,
    format: Format[Any] | None = None,
    agents: int | None = None,
    map: str | Path | None = None,
) -> Document:
    """Like `read`, but with the format, the files and the line numbers."""
    return _document(read_source(path), format, agents, map)


def reread(text: str, format: Format[Any]) -> list[Puzzle]:
    """The puzzles of a text that cpsolve itself has written in this format."""
    return _document(to_source(text, "<text>"), format, None, None).puzzles


def _chosen(format: str | None, puzzle: str | Path | None) -> Format[Any] | None:
    """The format that the API's keywords name, or None if it is to be recognised."""
    if format not in (None, *FORMATS):
        raise ValueError(f"format must be one of {', '.join(FORMATS)}")
    if puzzle is None:
        return FORMATS[format] if format else None
    if format:
        raise ValueError("a puzzle file reads its own format, so give no other")
    return own.load(PythonFile.read(puzzle)).formats[0]


def _document(
    source: Source, named: Format[Any] | None, agents: int | None, map_file: str | Path | None
) -> Document:
    """Parse a text in the named format, or else in the one that it is recognised as."""
    source.agents = None if agents is None else whole_number(agents, "agents", least=1)
    source.map_file = None if map_file is None else Path(map_file)
    if named is None or named in FORMATS.values():  # A user's own `parse` gets every line.
        source.drop_footer()
        source.require_data()
    hints = [] if named else list(_formats_to_name(source))
    try:
        if named and named.opening:
            source.skip_title(named.opening)
        format = named or recognise(source)
        for option, value in (("agents", agents), ("map", map_file)):
            if value is not None and option not in format.options:
                takers = (each.name for each in FORMATS.values() if option in each.options)
                cause = f"--{option} is for {listed(takers)} files, but the format here is"
                raise source.error(source.first, f"{cause} {format.name}")
        cases = format.parse(source)
    except InputError as error:
        raise InputError(error.file, error.line, "; ".join([error.cause, *hints])) from None
    for hint in hints:
        source.warn(source.first, f"read as {format.name}, though {hint}")
    notes = tuple(sorted((line, cause) for cause, line in source.notes.items()))
    files, warnings = tuple(source.files), tuple(source.warnings)
    return Document(list(cases.values()), format, source.name, files, tuple(cases), notes, warnings)


def recognise(source: Source) -> Format[Any]:
    """The format of a text, which is moved past any title. If none fits, raise `InputError`."""
    for format in FORMATS.values():
        # What is a title to one format is data to another, so each looks at a copy.
        view = replace(source, notes={})
        if format.opening:
            view.skip_title(format.opening)
        if format.recognise and format.recognise(view):
            source.start_at(view.first)
            return format
    line, text = next(source.filled())
    raise source.error(
        line, f"{quote(text)} does not begin a puzzle; name its format with --format"
    )


def _formats_to_name(source: Source) -> Iterator[str]:
    """A hint for each format that is never recognised, but in which the text is valid."""
    for format in FORMATS.values():
        if not format.recognise:
            with suppress(InputError):
                format.parse(replace(source, notes={}))
                yield f"it is valid with --format {format.name}"
