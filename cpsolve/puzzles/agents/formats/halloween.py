"""The Morning after Halloween (UVa 1601): cases of `w h n` and a map, ended by `0 0 0`."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from string import ascii_lowercase

from cpsolve.core.grid import Cell
from cpsolve.core.words import count
from cpsolve.formats import limits
from cpsolve.formats.text import NUMBERS, Line, Source, is_numeric, quote
from cpsolve.puzzles.agents.formats.plain import require_plain
from cpsolve.puzzles.agents.puzzle import Agents

_HEADER = "a case's `width height ghosts`, or `0 0 0`"
_LETTER = re.compile("[A-Za-z]")
_STRANGER = re.compile("[^A-Za-z#. ]")


def recognise(source: Source) -> bool:
    """Whether the text opens with numbers above a map. Other formats open with numbers too."""
    first, *below = (text for _, text in islice(source.filled(), 2))
    is_map = any("#" in row or not _STRANGER.search(row) for row in below)
    return source.opens_with(NUMBERS) and (is_map or first.split(maxsplit=3) == ["0", "0", "0"])


def parse(source: Source) -> dict[int, Agents]:
    # Count the cases first, so that too many are refused before any is built.
    openings = (line for line, text in source.filled() if "1" <= text[0] <= "9")
    for number, line in enumerate(openings, 1):
        source.require_within(line, number, limits.CASES)
    cases: dict[int, Agents] = {}
    lines = source.numbered()
    headers = ((line, text) for line, text in lines if text.strip())
    for line, header in headers:
        numbers = source.numbers(line, header, _HEADER, exactly=3)
        if not any(numbers):
            for extra, text in headers:
                raise source.error(extra, f"{quote(text)} follows the `0 0 0` that ends the input")
            if not cases:
                raise source.error(line, "there is no case before `0 0 0`")
            return cases
        width, height, ghosts = numbers
        source.require_map_size(line, width, height)
        if not 1 <= ghosts <= len(ascii_lowercase):
            raise source.error(line, f"a case has 1 to 26 ghosts, not {ghosts}")
        rows = _take_rows(source, lines, line, width, height)
        cases[line] = _puzzle(source, line, _trim(source, header, rows, width), ghosts)
    source.note(len(source.lines), "the closing `0 0 0` is missing")
    return cases


def _take_rows(
    source: Source, lines: Iterator[Line], header: int, width: int, height: int
) -> list[Line]:
    """The lines that hold one case's map."""
    # Skipping a blank line is safe: had it been a row, the map would come out a row short.
    rows: list[Line] = []
    last, hint = header, ""
    for last, text in lines:
        if not text.strip() and len(text) < width:
            source.note(last, "there is a blank line inside a map")
            hint = "; if a blank line is a row of floor, draw it with '.'"
        elif text.strip() and is_numeric(text):
            break
        else:
            rows.append((last, text))
            if len(rows) == height:
                return rows
    raise source.error(
        last,
        f"the map ends after {count(len(rows), 'row')} "
        f"but the header on line {header} says {height}{hint}",
    )


def _trim(source: Source, header: str, rows: list[Line], width: int) -> list[Line]:
    """Cut away the indent and the trailing spaces, which look just like floor."""
    indent = _indent(header, [text for _, text in rows], width)
    if set(rows[0][1].strip()) == {"#"}:
        # Spaces added to every line must not make up for a collapsed row, and open its wall.
        added = min(_trailing(text) for _, text in [(0, header), *rows])
        rows = [(line, text[: len(text) - added]) for line, text in rows]
    trimmed = [(line, text[indent : indent + width]) for line, text in rows]
    if indent:
        source.note(rows[0][0], "the map is indented")
        walled = all(row.strip()[:1] == "#" == row.strip()[-1:] for _, row in trimmed)
        short = any(len(row) < width for _, row in trimmed)
        bordered = all(row[:1] == "#" == row[-1:] for _, row in trimmed) or (walled and short)
        if not bordered and any(" " in row or not row for _, row in trimmed):
            raise source.error(
                rows[0][0],
                "the map is indented and has no border, so a space could be indent or floor; "
                "remove the indent, or draw the floor with '.'",
            )
    for (line, text), (_, row) in zip(rows, trimmed, strict=True):
        if stranger := _STRANGER.search(row):
            raise source.error(
                line, f"{stranger[0]!r} is not '#', a space, '.' or a ghost's letter"
            )
        length = max(len(row), len(text.rstrip()) - indent)
        if length != width:
            pasted = "; were its spaces collapsed or trimmed when it was pasted?"
            hint = pasted if length < width else ""
            raise source.error(
                line, f"row has {count(length, 'character')} but the header says {width}{hint}"
            )
    return trimmed


def _indent(header: str, rows: list[str], width: int) -> int:
    """The blank margin of the rows, or 0 if nothing suggests that it is an indent."""
    margin = min((_leading(row) for row in rows if row.strip()), default=0)
    like_the_header = 0 < _leading(header) <= margin
    overflows = any(len(row.rstrip()) > width for row in rows)
    # Spare spaces that the header lacks may have been added at either end.
    padded = all(len(row) > width + _trailing(header) for row in rows)
    return margin if like_the_header or overflows or padded else 0


def _leading(text: str) -> int:
    return len(text) - len(text.lstrip())


def _trailing(text: str) -> int:
    return len(text) - len(text.rstrip())


def _puzzle(source: Source, header: int, rows: list[Line], ghosts: int) -> Agents:
    """The case that these rows draw. Each ghost must have one goal."""
    cells: dict[str, Cell] = {}
    lines: dict[str, int] = {}
    for y, (line, row) in enumerate(rows):
        if "." in row:
            source.note(line, "floor is drawn with '.', not with a space")
        for match in _LETTER.finditer(row):
            letter = match[0]
            if letter in cells:
                raise source.error(line, f"{letter!r} is repeated from line {lines[letter]}")
            cells[letter], lines[letter] = (match.start(), y), line
    for letter, line in lines.items():
        if (other := letter.swapcase()) not in cells:
            has, lacks = ("ghost", "goal") if letter.islower() else ("goal", "ghost")
            raise source.error(line, f"{has} {letter!r} has no {lacks} {other!r}")
    names = tuple(sorted(filter(str.islower, cells)))
    if len(names) != ghosts:
        raise source.error(
            header, f"the header says {count(ghosts, 'ghost')} but the map has {len(names)}"
        )
    return Agents(
        rows=tuple(_LETTER.sub(".", row).replace(" ", ".") for _, row in rows),
        starts=tuple(cells[name] for name in names),
        goals=tuple(cells[name.upper()] for name in names),
        names=names,
        lines=tuple(lines[name] for name in names),
    )


def write(cases: Sequence[Agents]) -> str:
    """The judge's text, with ghosts lettered in order. `ValueError` if it cannot draw a case."""
    lines = []
    for puzzle in cases:
        require_plain(puzzle, "Halloween")
        if len(puzzle.starts) > len(ascii_lowercase):
            raise ValueError("the Halloween format has letters for only 26 agents")
        if len({*puzzle.starts, *puzzle.goals}) < 2 * len(puzzle.starts):
            raise ValueError("the Halloween format cannot put two letters on one cell")
        grid = [list(row.replace(".", " ")) for row in puzzle.rows]
        for index, (start, goal) in enumerate(zip(puzzle.starts, puzzle.goals, strict=True)):
            grid[start[1]][start[0]] = ascii_lowercase[index]
            grid[goal[1]][goal[0]] = ascii_lowercase[index].upper()
        lines += [f"{puzzle.width} {puzzle.height} {len(puzzle.starts)}", *map("".join, grid)]
    return "\n".join([*lines, "0 0 0", ""])
