"""Moving AI's `.map` files: where to find one, and how to read it."""

import filecmp
import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path, PureWindowsPath

from cpsolve.core.words import count
from cpsolve.formats.text import Line, Source, quote, read_source

FIRST_LINE = r"((version|rotation)\s+[0-9.]+|type\s+octile|(height|width)\s+[-+]?[0-9]+)$"
"""A pattern for the line that opens a scenario or a map."""

_WORDS = ("type", "height", "width", "map")
_VERSION = re.compile("version|rotation", re.IGNORECASE)
_STRANGER = re.compile("[^.GSE@OTW]")
# Water cannot be entered from land, so it is a wall to every agent that starts on land.
_TERRAIN = str.maketrans("GSE@OTW", "...####")
_MAP_FOLDERS = ("map", "maps", "../map", "../maps", "../../map", "../../maps")


def as_rows(terrain: Sequence[str]) -> tuple[str, ...]:
    """The map with `#` for every kind of wall, and `.` for every kind of floor."""
    return tuple(row.translate(_TERRAIN) for row in terrain)


def read_map(path: Path) -> tuple[str, ...]:
    return as_rows(_read(path))


def named(source: Source, line: int, name: str) -> list[str]:
    """The map that a line names, unless `--map` names another."""
    path = source.map_file or _find(source, line, name)
    source.files.append(path)
    return _read(path)


def _find(source: Source, line: int, name: str) -> Path:
    """The file of the map that a line names. Two different files that fit are an error."""
    folder = source.files[0].parent if source.files else Path()
    # The benchmark's own maps all end in `.map`, so some scenarios leave that out.
    found = _files_called(name, folder) or _files_called(f"{name}.map", folder)
    if not found:
        raise source.error(line, f"the map {quote(name)} is not in {folder}/; name it with --map")
    for other in found[1:]:
        readable = os.access(found[0], os.R_OK) and os.access(other, os.R_OK)
        if readable and not filecmp.cmp(found[0], other):
            raise source.error(line, f"the map could be {found[0]} or {other}; give --map")
    return found[0]


def _files_called(name: str, folder: Path) -> list[Path]:
    """The files of this name in a scenario's folder, or else in the folders of maps near it."""
    written = PureWindowsPath(name)  # It understands both kinds of slash.
    beside = (folder / written.name, folder / written.as_posix())
    nearby = (folder / maps / written.name for maps in _MAP_FOLDERS)
    return list(filter(os.path.isfile, beside)) or list(filter(os.path.isfile, nearby))


def _read(path: Path) -> list[str]:
    source = read_source(path)
    source.drop_footer()
    source.require_data()
    source.skip_title(FIRST_LINE)
    terrain, after = parse(source, source.filled())
    if after is not None:
        raise source.error(after[0], "a scenario follows the map; give this file with no --map")
    return terrain


def is_header(text: str) -> bool:
    """Whether a line belongs to a map's header."""
    return text.split(maxsplit=1)[0].lower() in _WORDS


def parse(source: Source, lines: Iterator[Line]) -> tuple[list[str], Line | None]:
    """A map's rows, and a scenario's first line below them if there is one."""
    size: dict[str, int] = {}
    line = source.first
    for line, text in lines:
        word = text.split(maxsplit=1)[0].lower()
        if not is_header(text):
            lines = chain([(line, text)], lines)
            break
        if word in ("height", "width"):
            numbers = source.numbers(line, text[len(word) :], f"the map's {word}")
            if word in size or len(numbers) != 1:
                raise source.error(line, f"the header gives more than one {word}")
            size[word] = numbers[0]
            source.require_map_size(line, size.get("width", 1), size.get("height", 1))
    if len(size) < 2:
        raise source.error(line, "expected a map's header, with its `height` and `width`")
    width, height = size["width"], size["height"]
    rows: list[str] = []
    after = None
    for line, text in lines:
        # `cat` joins the last row and `version` when the map has no final newline.
        if version := _VERSION.search(text):
            text, after = text[: version.start()], (line, text[version.start() :])
            if not text:
                break
        if len(rows) == height:
            raise source.error(line, f"the map has more rows than its height of {height}")
        if stranger := _STRANGER.search(text):
            raise source.error(line, f"{stranger[0]!r} is not a terrain: . G S E @ O T or W")
        if len(text) != width:
            raise source.error(
                line, f"row has {count(len(text), 'character')} but the header says {width}"
            )
        rows.append(text)
        if after:
            break
    if len(rows) < height:
        raise source.error(
            line, f"the map ends after {count(len(rows), 'row')} but the header says {height}"
        )
    return rows, after
