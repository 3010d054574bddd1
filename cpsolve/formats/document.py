"""Recognises a file's format and hands it to that format's parser."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cpsolve.formats import halloween, movingai, picture, unlock
from cpsolve.formats.text import Line, Source, read_source, to_source
from cpsolve.puzzles import Puzzle

FORMATS = ("halloween", "unlock", "picture", "mapf")

_FIRST_LINE = re.compile(rf"\(?[-+]?[0-9][-+0-9\s,;().]*$|{movingai.FIRST_LINE}", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    """The puzzles of one input, and where they came from."""

    puzzles: list[Puzzle]
    format: str
    name: str
    files: tuple[Path, ...]  # Every file read, a scenario's map too.
    lines: tuple[int, ...]  # The first line of each case.
    notes: tuple[Line, ...]  # (line, cause) for what a judge's plain reader would trip over.


def load(
    path: str | Path,
    *,
    format: str | None = None,
    agents: int | None = None,
    map: str | Path | None = None,
) -> Document:
    """Like `read`, but with the format, the files and the line numbers."""
    files = () if str(path) == "-" else (Path(path),)
    return _document(read_source(path), files, format, agents, map)


def read(
    path: str | Path,
    *,
    format: str | None = None,
    agents: int | None = None,
    map: str | Path | None = None,
) -> list[Puzzle]:
    """The puzzles in a file, or on standard input for "-". Bad input raises `InputError`.

    `format` is one of `FORMATS`, and is recognised by default. For a Moving AI scenario,
    `agents` takes only its first rows, and `map` names its map.
    """
    return load(path, format=format, agents=agents, map=map).puzzles


def parse(
    text: str | bytes,
    *,
    name: str = "<text>",
    format: str | None = None,
    agents: int | None = None,
    map: str | Path | None = None,
) -> list[Puzzle]:
    """Like `read`, for a file's content. Messages call it `name`."""
    return _document(to_source(text, name), (), format, agents, map).puzzles


def _document(
    source: Source,
    files: tuple[Path, ...],
    format: str | None,
    agents: int | None,
    map_file: str | Path | None,
) -> Document:
    if format not in (None, *FORMATS):
        raise ValueError(f"format must be one of {', '.join(FORMATS)}")
    if agents is not None and agents < 1:
        raise ValueError("agents must be at least 1")
    source.drop_footer()
    source.require_data()
    first = "" if format == "picture" else source.skip_title(_FIRST_LINE)
    format = format or _recognise(source, first)
    cases: dict[int, Puzzle]
    if format == "mapf":
        folder = files[0].parent if files else Path()
        puzzle, map_files = movingai.parse(source, folder, agents, map_file)
        cases, files = {source.first: puzzle}, files + map_files
    elif agents is not None or map_file is not None:
        option = "--map" if agents is None else "--agents"
        raise source.error(
            source.first, f"{option} is for Moving AI scenarios, but the format here is {format}"
        )
    elif format == "halloween":
        cases = dict(halloween.parse(source))
    else:
        blocks = (unlock if format == "unlock" else picture).parse(source)
        cases = {source.first: blocks}
    notes = tuple(sorted((line, cause) for cause, line in source.notes.items()))
    return Document(list(cases.values()), format, source.name, files, tuple(cases), notes)


def _recognise(source: Source, first: str) -> str:
    if not first:
        return "picture"  # The only format with no header.
    if first[0].isalpha():
        return "mapf"
    # Both contests open with three numbers, so the line below them decides.
    below = [text for _, text in islice(source.filled(), 1, 2)]
    if below and ("#" in below[0] or not re.search("[0-9]", below[0])):
        return "halloween"
    return "halloween" if first.split(maxsplit=3) == ["0", "0", "0"] else "unlock"
