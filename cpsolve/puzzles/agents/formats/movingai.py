"""Moving AI benchmarks: a `.scen` file lists the agents, and names the `.map` they walk on.

MAPF_T's scenarios, which begin with `rotation 1`, have a heading after each start and each goal.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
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
_TURNING_COLUMNS = "bucket, map, width, height, start x, y, heading, goal x, y, heading, length"
_HEADINGS = ("north", "east", "south", "west")  # By their numbers in a scenario.
_NUMBER_AT_THE_END = re.compile(r"(^|\s)[-+]?[0-9]+[,;]?$")


class _ScenarioRow(NamedTuple):
    """One line of a scenario."""

    map_name: str
    size: Cell
    trip: Trip
    has_length: bool
    headings: tuple[str, ...]  # At the start and at the goal, if the agent turns.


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
    if not re.fullmatch(r"(version|rotation)\s+1(\.0*)?", first[1], re.IGNORECASE):
        cause = f"expected `version 1` or `rotation 1`, found {quote(first[1])}"
        raise source.error(first[0], cause)
    turns = first[1].lower().startswith("rotation")
    rows = _rows(source, lines, first[0], turns)
    grid = grid or terrain.named(source, rows[0].trip.line, rows[0].map_name)
    _compare_sizes(source, rows, len(grid[0]), len(grid))
    puzzle = place(source, [row.trip for row in rows], grid)
    if turns:
        heading, goal_heading = zip(*(row.headings for row in rows), strict=True)
        puzzle = replace(puzzle, heading=heading, goal_heading=goal_heading)
    return {source.first: puzzle}


def _rows(
    source: Source, lines: Iterator[Line], header: int, turns: bool
) -> Sequence[_ScenarioRow]:
    """The rows below the header, as many as `--agents` asks for."""
    source.require_within(header, source.agents or 0, limits.AGENTS)
    rows: list[_ScenarioRow] = []
    line = header
    for line, text in islice(lines, source.agents):
        source.require_within(line, len(rows) + 1, limits.AGENTS)
        source.require_no_comment(line, text)
        # The first row decides for all, so that one which is cut short is not taken as whole.
        has_length = rows[0].has_length if rows else turns or _has_length(text)
        row = _row(source, line, text, has_length, turns)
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


def _row(source: Source, line: int, text: str, has_length: bool, turns: bool) -> _ScenarioRow:
    whole = 8 if turns else 6  # The columns between the map's name and the length.
    wanted = 2 + whole + has_length
    # Split from both ends, as a map's name may hold spaces.
    front, *columns = text.rsplit(maxsplit=wanted - 2)
    bucket_and_name = front.split(maxsplit=1)
    if len(bucket_and_name) + len(columns) != wanted:
        names = _TURNING_COLUMNS if turns else _COLUMNS
        names = names if has_length else names.replace("length", "and maybe a length")
        cause = f"expected {wanted} columns ({names}), found {quote(text)}"
        raise source.error(line, cause)
    expected = "a map's size, a start and a goal in whole numbers"
    numbers = source.numbers(line, " ".join(columns[:whole]), expected, exactly=whole)
    codes = (numbers.pop(4), numbers.pop()) if turns else ()
    for code in codes:
        if code not in range(len(_HEADINGS)):
            cause = f"a heading is 0 (north), 1 (east), 2 (south) or 3 (west), not {code}"
            raise source.error(line, cause)
    headings = tuple(_HEADINGS[code] for code in codes)
    size, start, goal = zip(numbers[::2], numbers[1::2], strict=True)
    source.require_map_size(line, max(size[0], 1), max(size[1], 1))
    return _ScenarioRow(bucket_and_name[1], size, Trip(line, start, goal), has_length, headings)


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
            names = _TURNING_COLUMNS if row.headings else _COLUMNS
            raise source.error(line, f"{cause}; are the columns {names}?")
        if row is wrong[0]:
            source.warn(line, f"{cause}; the map's own size is used")


def write(cases: Sequence[Agents]) -> str:
    """The map and then its scenario, as one text."""
    (puzzle,) = cases
    return "".join(files(puzzle, "above").values())


def files(puzzle: Agents, name: str) -> dict[str, str]:
    """The text of a case's map and scenario, by suffix."""
    # A scenario holds headings only if every agent has both.
    holds_headings = puzzle.goal_heading and all(puzzle.goal_heading)
    rest = replace(puzzle, heading=(), goal_heading=()) if holds_headings else puzzle
    require_plain(rest, "Moving AI")
    return {".map": _write_map(puzzle), ".scen": _write_scenario(puzzle, f"{name}.map")}


def _write_map(puzzle: Agents) -> str:
    header = f"type octile\nheight {puzzle.height}\nwidth {puzzle.width}\nmap\n"
    return header + "".join(row.replace("#", "@") + "\n" for row in puzzle.rows)


def _write_scenario(puzzle: Agents, map_name: str) -> str:
    """The scenario's text. Its last column, a length that solvers ignore, is left at 0."""
    lines = ["rotation 1" if puzzle.heading else "version 1"]
    for agent, cells in enumerate(zip(puzzle.starts, puzzle.goals, strict=True)):
        columns = [0, map_name, puzzle.width, puzzle.height]
        for cell, headings in zip(cells, (puzzle.heading, puzzle.goal_heading), strict=True):
            columns += [*cell, _HEADINGS.index(headings[agent])] if headings else cell
        lines.append("\t".join(map(str, [*columns, 0])))
    return "\n".join([*lines, ""])
