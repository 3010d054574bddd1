"""The MAPF course project: `rows columns`, a grid, a count, and agents by row and column."""

import re
from collections.abc import Iterator
from itertools import islice

from cpsolve.core.words import count
from cpsolve.formats import limits
from cpsolve.formats.text import NUMBERS, Line, Source, is_numeric
from cpsolve.puzzles.agents.formats.placing import asked_for, place, read_trip
from cpsolve.puzzles.agents.puzzle import Agents

_STRANGER = re.compile("[^.@]")
_ROW = "an agent's `start row, start column, goal row, goal column`"


def recognise(source: Source) -> bool:
    """Whether the text opens with two numbers above a grid, as no other format does."""
    first, *below = (text for _, text in islice(source.filled(), 2))
    is_grid = any(row[0] in ".@" for row in below)
    return is_grid and source.opens_with(NUMBERS) and bool(re.fullmatch(r"\D*\d+\D+\d+\D*", first))


def parse(source: Source) -> dict[int, Agents]:
    lines = source.filled()
    header, text = next(lines)
    height, width = source.numbers(header, text, "the map's `rows columns`", exactly=2)
    source.require_map_size(header, width, height)
    grid = _grid(source, lines, width, height)
    line, text = next(lines, (len(source.lines), ""))
    expected = f"the number of agents below the map's {count(height, 'row')}"
    (agents,) = source.numbers(line, text, expected, exactly=1)
    source.require_within(line, agents, limits.AGENTS)
    trips = [read_trip(source, *row, _ROW) for row in islice(lines, limits.AGENTS.most + 1)]
    last, says = trips[-1].line if trips else line, f"line {line} says {count(agents, 'agent')}"
    source.require_within(last, len(trips), limits.AGENTS)
    if len(trips) < agents:
        raise source.error(last, f"{says}, but the file ends after {len(trips)}")
    if agents < 1:
        raise source.error(line, "the scenario has no agents")
    if source.agents is None and len(trips) > agents:
        source.warn(trips[agents].line, f"{says}, so the rows from here on are left out")
        del trips[agents:]
    return {header: place(source, asked_for(source, line, trips), grid, row_first=True)}


def _grid(source: Source, lines: Iterator[Line], width: int, height: int) -> list[str]:
    """The rows of the map, without the spaces between their cells."""
    rows: list[str] = []
    line = source.first
    for line, text in islice(lines, height):
        if is_numeric(text):
            break
        row = "".join(text.split())
        if stranger := _STRANGER.search(row):
            raise source.error(line, f"{stranger[0]!r} is not '.' for floor or '@' for a wall")
        if len(row) != width:
            raise source.error(
                line, f"row has {count(len(row), 'cell')} but the header says {width} columns"
            )
        rows.append(row)
    if len(rows) < height:
        raise source.error(
            line, f"the map ends after {count(len(rows), 'row')} but the header says {height}"
        )
    return rows
