"""Moving AI benchmarks: a `.scen` file lists the agents, and names the `.map` they walk on."""

import filecmp
import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from cpsolve.formats import limits
from cpsolve.formats.text import Line, Source, quote, read_source
from cpsolve.grid import Cell
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.words import count

FIRST_LINE = r"(version\s+[0-9.]+|type\s+octile|(height|width)\s+[-+]?[0-9]+)$"
"""A pattern for the line that opens a scenario or a map."""

_MAP_WORDS = ("type", "height", "width", "map")
_VERSION = re.compile("version", re.IGNORECASE)
_STRANGER = re.compile("[^.GS@OTW]")
# Water cannot be entered from land, so it is a wall to every agent that starts on land.
_TERRAIN = str.maketrans("GS@OTW", "..####")
_COLUMNS = "bucket, map, width, height, start x, start y, goal x, goal y, length"


class _Row(NamedTuple):
    line: int
    map_name: str
    size: Cell
    start: Cell
    goal: Cell


def recognise(source: Source) -> bool:
    return source.opens_with(FIRST_LINE)


def parse(source: Source) -> dict[int, Agents]:
    lines = source.filled()
    first = next(lines)
    terrain = None
    if _first_word(first[1]) in _MAP_WORDS:
        terrain, after = _terrain(source, chain([first], lines))
        if after is None:
            raise source.error(
                first[0], "this is a map, which has no agents; give its scenario (.scen) instead"
            )
        if source.map_file is not None:
            raise source.error(first[0], "this file holds its own map, so leave out --map")
        first = after
    if not re.fullmatch(r"version\s+1(\.0*)?", first[1], re.IGNORECASE):
        raise source.error(first[0], f"expected `version 1`, found {quote(first[1])}")
    rows = _rows(source, lines, first[0], source.agents)
    if terrain is not None:
        return {source.first: _puzzle(source, rows, terrain, "the map above")}
    folder = source.files[0].parent if source.files else Path()
    path = source.map_file or _find_map(source, folder, rows[0])
    source.files.append(path)
    return {source.first: _puzzle(source, rows, _read_map(path), str(path))}


def read_map(path: Path) -> tuple[str, ...]:
    """A map file alone, as rows of `#` and `.`."""
    return tuple(row.translate(_TERRAIN) for row in _read_map(path))


def _first_word(text: str) -> str:
    return text.split(maxsplit=1)[0].lower()


def _rows(source: Source, lines: Iterator[Line], header: int, agents: int | None) -> list[_Row]:
    source.require_within(header, agents or 0, limits.AGENTS)
    rows: list[_Row] = []
    for line, text in islice(lines, agents):
        source.require_within(line, len(rows) + 1, limits.AGENTS)
        # Split from both ends, as a map's name may hold spaces.
        front, *columns = text.rsplit(maxsplit=7)
        bucket_and_name = front.split(maxsplit=1)
        if len(bucket_and_name) + len(columns) != 9:
            raise source.error(line, f"expected 9 columns ({_COLUMNS}), found {quote(text)}")
        expected = "a map's size, a start and a goal in whole numbers"
        numbers = source.numbers(line, " ".join(columns[:6]), expected)
        if len(numbers) != 6:
            raise source.error(line, f"expected {expected}, found {quote(text)}")
        row = _Row(line, bucket_and_name[1], *zip(numbers[::2], numbers[1::2], strict=True))
        source.require_map_size(line, *row.size)
        if rows and row.map_name != rows[0].map_name:
            raise source.error(
                line,
                f"the map is {quote(row.map_name)} here, "
                f"but {quote(rows[0].map_name)} on line {rows[0].line}",
            )
        rows.append(row)
    if not rows:
        raise source.error(header, "the scenario has no agents")
    if agents and len(rows) < agents:
        raise source.error(
            rows[-1].line, f"{agents} agents were asked for, but the scenario has only {len(rows)}"
        )
    return rows


def _find_map(source: Source, folder: Path, row: _Row) -> Path:
    written = PureWindowsPath(row.map_name)  # It understands both kinds of slash.
    places = (folder / written.name, folder / written.as_posix())
    found = [place for place in places if os.path.isfile(place)]
    if not found:
        raise source.error(
            row.line, f"the map {quote(row.map_name)} is not in {folder}/; name it with --map"
        )
    readable = all(os.access(place, os.R_OK) for place in found)
    if readable and not filecmp.cmp(found[0], found[-1]):
        raise source.error(row.line, f"the map could be {found[0]} or {found[1]}; give --map")
    return found[0]


def _read_map(path: Path) -> list[str]:
    source = read_source(path)
    source.drop_footer()
    source.require_data()
    source.skip_title(re.compile(FIRST_LINE, re.IGNORECASE))
    terrain, after = _terrain(source, source.filled())
    if after is not None:
        raise source.error(after[0], "a scenario follows the map; give this file with no --map")
    return terrain


def _terrain(source: Source, lines: Iterator[Line]) -> tuple[list[str], Line | None]:
    """A map's rows, and the `version` line below them if there is one."""
    size: dict[str, int] = {}
    line = source.first
    for line, text in lines:
        word = _first_word(text)
        if word not in _MAP_WORDS:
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
            raise source.error(line, f"{stranger[0]!r} is not a terrain: . G S @ O T or W")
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


def _puzzle(source: Source, rows: list[_Row], terrain: list[str], map_name: str) -> Agents:
    grid = tuple(row.translate(_TERRAIN) for row in terrain)
    width, height = len(grid[0]), len(grid)

    def fault(x: int, y: int) -> str | None:
        if not (0 <= x < width and 0 <= y < height):
            return "outside the map"
        if grid[y][x] == ".":
            return None
        return "on water, which counts as a wall" if terrain[y][x] == "W" else "on a wall"

    taken: dict[tuple[str, Cell], int] = {}
    for agent, row in enumerate(rows):
        if row.size != (width, height):
            raise source.error(
                row.line,
                f"the scenario is for a map {row.size[0]} wide and {row.size[1]} high, "
                f"but {map_name} is {width} wide and {height} high",
            )
        for end, cell in (("start", row.start), ("goal", row.goal)):
            if where := fault(*cell):
                mends = not any(fault(y, x) for r in rows for x, y in (r.start, r.goal))
                hint = "; swapping x and y would mend it (x is the column, y the row)" * mends
                raise source.error(row.line, f"agent {agent}'s {end} {cell} is {where}{hint}")
            if (other := taken.setdefault((end, cell), agent)) != agent:
                raise source.error(
                    row.line,
                    f"agent {agent} has the same {end} {cell} "
                    f"as agent {other} on line {rows[other].line}",
                )
    return Agents(
        rows=grid,
        starts=tuple(row.start for row in rows),
        goals=tuple(row.goal for row in rows),
        lines=tuple(row.line for row in rows),
    )


def write(cases: Sequence[Agents]) -> str:
    """The map and then its scenario, as one text."""
    (puzzle,) = cases
    return "".join(files(puzzle, "above").values())


def files(puzzle: Agents, name: str) -> dict[str, str]:
    return {".map": _write_map(puzzle), ".scen": _write_scenario(puzzle, f"{name}.map")}


def _write_map(puzzle: Agents) -> str:
    header = f"type octile\nheight {puzzle.height}\nwidth {puzzle.width}\nmap\n"
    return header + "".join(row.replace("#", "@") + "\n" for row in puzzle.rows)


def _write_scenario(puzzle: Agents, map_name: str) -> str:
    """The last column, a length that path-finding solvers ignore, is left at 0."""
    rows = (
        "\t".join(map(str, (0, map_name, puzzle.width, puzzle.height, *start, *goal, 0)))
        for start, goal in zip(puzzle.starts, puzzle.goals, strict=True)
    )
    return "\n".join(["version 1", *rows, ""])
