"""Recognises a file's format and hands it to that format's parser."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cpsolve.core.errors import InputError, blaming
from cpsolve.core.variant import Variant
from cpsolve.core.words import listed
from cpsolve.engine.settings import whole_number
from cpsolve.formats.format import Format
from cpsolve.formats.text import Line, Source, read_source, to_source
from cpsolve.puzzles import FORMATS, Puzzle, own, require_letter, varied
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
    stands_alone: bool  # Whether the text can be read without its file's name.


def read(
    path: str | Path,
    *,
    format: str | None = None,
    agents: int | None = None,
    map: str | Path | None = None,
    puzzle: str | Path | None = None,
    target: str | None = None,
    leave_at_goal: bool = False,
) -> list[Puzzle]:
    """The puzzles in a file, or on standard input for "-". Bad input raises `InputError`.

    format:        it is recognised by default.
    agents, map:   take only a scenario's first rows, and name its map.
    puzzle:        the path of a .py file that defines a puzzle of your own.
    target:        the letter of the car to free in Rush Hour.
    leave_at_goal: read agents under that rule, which lets them share a goal.
    """
    return _puzzles(path, format, agents, map, puzzle, target, leave_at_goal)


def parse(
    text: str | bytes,
    *,
    name: str = "<text>",
    format: str | None = None,
    agents: int | None = None,
    map: str | Path | None = None,
    puzzle: str | Path | None = None,
    target: str | None = None,
    leave_at_goal: bool = False,
) -> list[Puzzle]:
    """Like `read`, for a file's content. Messages call it `name`."""
    return _puzzles(to_source(text, name), format, agents, map, puzzle, target, leave_at_goal)


def _puzzles(
    source: Source | str | Path,
    format: str | None,
    agents: int | None,
    map: str | Path | None,
    puzzle: str | Path | None,
    target: str | None,
    leave_at_goal: bool,
) -> list[Puzzle]:
    """The puzzles for the API's keywords, once its caller has heard of anything left unread."""
    if format not in (None, *FORMATS):
        raise ValueError(f"format must be one of {', '.join(FORMATS)}")
    named = FORMATS[format] if format else None
    if puzzle is not None:
        if format:
            raise ValueError("a puzzle file reads its own format, so give no other")
        named = own.load(PythonFile.read(puzzle)).formats[0]
    variant: dict[str, Any] = {"leave_at_goal": True} if leave_at_goal else {}
    if target is not None:
        require_letter(target)
        variant["target"] = target
    document = load(source, format=named, agents=agents, map=map, variant=variant)
    for warning in document.warnings:
        warnings.warn(warning, stacklevel=3)
    return document.puzzles


def reread(text: str, format: Format[Any], variant: Variant) -> list[Puzzle]:
    """The puzzles of a text that cpsolve itself has written in this format."""
    return load(to_source(text, "<text>"), format=format, variant=variant).puzzles


def load(
    file: Source | str | Path,
    *,
    format: Format[Any] | None = None,
    agents: int | None = None,
    map: str | Path | None = None,
    variant: Variant | None = None,
) -> Document:
    """Parse a file or a text in the named format, or else in the one that it is recognised as."""
    source = file if isinstance(file, Source) else read_source(file)
    named, variant = format, variant or {}
    source.agents = None if agents is None else whole_number(agents, "agents", least=1)
    source.map_file = None if map is None else Path(map)
    source.variant = variant
    if named is None or named in FORMATS.values():  # A user's own `parse` gets every line.
        source.drop_footer()
        source.require_data()
    if named and named.opening:
        source.skip_title(named.opening)
    format = named or recognise(source)
    given = {"agents": agents, "map": map, "target": variant.get("target")}
    for option, value in given.items():
        if value is not None and option not in format.options:
            takers = (each.name for each in FORMATS.values() if option in each.options)
            cause = f"--{option} is for {listed(takers)} files, but the format here is"
            raise source.error(source.first, f"{cause} {format.name}")
    cases = format.parse(source) if named else _parse_as_recognised(source, format)
    rules = {key: value for key, value in variant.items() if key not in format.options}
    with blaming(source.name):
        puzzles = [varied(puzzle, **rules) for puzzle in cases.values()]
    return Document(
        puzzles=puzzles,
        format=format,
        name=source.name,
        files=tuple(source.files),
        lines=tuple(cases),
        notes=tuple(sorted((line, cause) for cause, line in source.notes.items())),
        warnings=tuple(source.warnings),
        stands_alone=source.stands_alone,
    )


def recognise(source: Source) -> Format[Any]:
    """The format of a text, which is moved past any title.

    The last format, a picture, raises `InputError` if it does not fit either.
    """
    for format in FORMATS.values():
        # What is a title to one format is data to another, so each looks at a copy.
        view = replace(source, notes={})
        if format.opening:
            view.skip_title(format.opening)
        if format.recognise and format.recognise(view):
            break
    source.start_at(view.first)
    return format


def _parse_as_recognised(source: Source, format: Format[Any]) -> Mapping[int, Any]:
    """The cases of a text whose format the user has not named, unless that format is in doubt."""
    try:
        cases = format.parse(source)
    except InputError as error:
        if "target" in source.variant or not source.stands_alone:  # Either settles the format.
            raise
        alike = (each for each in FORMATS.values() if each.advice)
        advice = [str(each.advice) for each in alike if each.recognise and each.recognise(source)]
        raise type(error)(error.file, error.line, "; ".join([error.cause, *advice])) from None
    if format.must_be_named(cases.values()):
        cause = "read as blocks, the pieces are apart from the start, so this may be another puzzle"
        raise source.error(source.first, f"{cause}; if it is blocks, give --format {format.name}")
    return cases
