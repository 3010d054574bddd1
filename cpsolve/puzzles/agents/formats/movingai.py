"""Moving AI benchmarks: a `.scen` file lists the agents, and names the `.map` they walk on."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from cpsolve.core.grid import Cell
from cpsolve.formats import limits
from cpsolve.formats.text import Line, Source, quote
from cpsolve.puzzles.agents.formats import terrain
from cpsolve.puzzles.agents.formats.placing import Trip, asked_for, place
from cpsolve.puzzles.agents.formats.plain import require_plain
from cpsolve.puzzles.agents.puzzle import Agents

_COLUMNS = "bucket, map, width, height, start x, start y, goal x, goal y, length"
_NUMBER_AT_THE_END = re.compile(r"(^|\s)[-+]?[0-9]+[,;]?$")


class _ScenarioRow(NamedTuple):
    """One line of a scenario."""

    map_name: str
    size: Cell
    trip: Trip
    has_length: bool


def recognise(source: Source) -> bool:
    return source.opens_with(terrain.FIRST_LINE)


def parse(source: Source) -> dict[int, Agents]:
    """Read a scenario, with the map that stands above it or else the map that it names."""
    lines = source.filled()
    first = next(lines)
    grid = None
    if terrain.is_header(first[1]):
        grid, after = terrain.parse(source, chain([first], lines))
        if after is None:
            raise source.error(
                first[0], "this is a map, which has no agents; give its scenario (.scen) instead"
            )
        if source.map_file is not None:
            raise source.error(first[0], "this file holds its own map, so leave out --map")
        first = after
    if not re.fullmatch(r"version\s+1(\.0*)?", first[1], re.IGNORECASE):
        raise source.error(first[0], f"expected `version 1`, found {quote(first[1])}")
    rows = _rows(source, lines, first[0])
    grid = grid or terrain.named(source, rows[0].trip.line, rows[0].map_name)
    _compare_sizes(source, rows, len(grid[0]), len(grid))
    return {source.first: place(source, [row.trip for row in rows], grid)}


def _rows(source: Source, lines: Iterator[Line], header: int) -> Sequence[_ScenarioRow]:
    """The rows below the header, as many as `--agents` asks for."""
    source.require_within(header, source.agents or 0, limits.AGENTS)
    rows: list[_ScenarioRow] = []
    line = header
    for line, text in islice(lines, source.agents):
        source.require_within(line, len(rows) + 1, limits.AGENTS)
        source.require_no_comment(line, text)
        # The first row decides for all, so that one which is cut short is not taken as whole.
        row = _row(source, line, text, rows[0].has_length if rows else _has_length(text))
        if rows and row.map_name != rows[0].map_name:
            raise source.error(
                line,
                f"the map is {quote(row.map_name)} here, "
                f"but {quote(rows[0].map_name)} on line {rows[0].trip.line}",
            )
        rows.append(row)
    return asked_for(source, line, rows)


def _has_length(text: str) -> bool:
    """Whether the seventh word from the end is the width, and not the end of the map's name."""
    words = text.rsplit(maxsplit=8)
    return len(words) > 8 and bool(_NUMBER_AT_THE_END.search(words[-7]))


def _row(source: Source, line: int, text: str, has_length: bool) -> _ScenarioRow:
    wanted = 9 if has_length else 8
    # Split from both ends, as a map's name may hold spaces.
    front, *columns = text.rsplit(maxsplit=wanted - 2)
    bucket_and_name = front.split(maxsplit=1)
    if len(bucket_and_name) + len(columns) != wanted:
        names = _COLUMNS if has_length else _COLUMNS.replace("length", "and maybe a length")
        cause = f"expected {wanted} columns ({names}), found {quote(text)}"
        raise source.error(line, cause)
    expected = "a map's size, a start and a goal in whole numbers"
    numbers = source.numbers(line, " ".join(columns[:6]), expected, exactly=6)
    size, start, goal = zip(numbers[::2], numbers[1::2], strict=True)
    source.require_map_size(line, max(size[0], 1), max(size[1], 1))
    return _ScenarioRow(bucket_and_name[1], size, Trip(line, start, goal), has_length)


def _compare_sizes(source: Source, rows: Sequence[_ScenarioRow], width: int, height: int) -> None:
    """Warn about a size that is not the map's, or refuse it if the columns may have slid.

    Solvers ignore the size, so people write any.
    """
    wrong = [row for row in rows if row.size != (width, height)]
    for row in wrong:
        line = row.trip.line
        cause = (
            f"the scenario is for a map {row.size[0]} wide and {row.size[1]} high, "
            f"but its map is {width} wide and {height} high"
        )
        if _NUMBER_AT_THE_END.search(row.map_name) or (any(row.size) and not row.has_length):
            raise source.error(line, f"{cause}; are the columns {_COLUMNS}?")
        if row is wrong[0]:
            source.warn(line, f"{cause}; the map's own size is used")


def write(cases: Sequence[Agents]) -> str:
    """The map and then its scenario, as one text."""
    (puzzle,) = cases
    return "".join(files(puzzle, "above").values())


def files(puzzle: Agents, name: str) -> dict[str, str]:
    """The text of a case's map and scenario, by suffix."""
    require_plain(puzzle, "Moving AI")
    return {".map": _write_map(puzzle), ".scen": _write_scenario(puzzle, f"{name}.map")}


def _write_map(puzzle: Agents) -> str:
    header = f"type octile\nheight {puzzle.height}\nwidth {puzzle.width}\nmap\n"
    return header + "".join(row.replace("#", "@") + "\n" for row in puzzle.rows)


def _write_scenario(puzzle: Agents, map_name: str) -> str:
    """The scenario's text. Its last column, a length that solvers ignore, is left at 0."""
    rows = (
        "\t".join(map(str, (0, map_name, puzzle.width, puzzle.height, *start, *goal, 0)))
        for start, goal in zip(puzzle.starts, puzzle.goals, strict=True)
    )
    return "\n".join(["version 1", *rows, ""])
