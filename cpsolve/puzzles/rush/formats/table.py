"""The table of a programming course: a CSV file with a row for each car, which counts from 1."""

import csv
import re
from dataclasses import replace
from pathlib import PureWindowsPath

from cpsolve.core.grid import Cell
from cpsolve.core.words import count
from cpsolve.formats.text import Source, quote
from cpsolve.puzzles.rush.puzzle import LETTERS, SIDES, Rush, drawn

COLUMNS = ("car", "orientation", "col", "row", "length")
HEADER = "".join(rf"(?=.*\b{column}\b)" for column in COLUMNS)

_ROW_LIKE = re.compile(r"\b[HVhv]\b.*[0-9]|[0-9].*\b[HVhv]\b|[0-9]\W+[0-9]+\W+[0-9]")


def recognise(source: Source) -> bool:
    return source.holds(HEADER)


def parse(source: Source) -> dict[int, Rush]:
    source.stands_alone = False
    if not source.skip_title(HEADER):
        raise source.error(source.first, f"expected the header `{','.join(COLUMNS)}` first")
    side, target = _side(source), source.variant.get("target", "X")
    cars: dict[str, list[Cell]] = {}
    taken: dict[Cell, str] = {}
    for line, row in _rows(source):
        name, cells = row["car"], _cells(source, line, row, side)
        if name in cars or not name:
            raise source.error(line, f"each car needs a name of its own, not {quote(name)}")
        if len(cars) == len(LETTERS):
            raise source.error(line, f"a board may have at most {len(LETTERS)} cars")
        if name == target and cells[0][1] != cells[1][1]:
            raise source.error(line, f"car {name} must be horizontal, as it leaves to the right")
        if others := [taken[cell] for cell in cells if cell in taken]:
            raise source.error(line, f"car {name} overlaps car {others[0]}")
        taken |= dict.fromkeys(cells, name)
        cars[name] = cells
    if target not in cars:
        raise source.error(source.first, f"there is no car {target}; name another with --target")
    # Counted from 0, the target would lie in the usual exit row, and every car would still fit.
    is_a_row_high = cars[target][0][1] + 1 == (side - 1) // 2
    if is_a_row_high and "target" not in source.variant and max(map(max, taken)) < side - 1:
        cause = "this table may count from 0; if so add 1 to each col and row"
        raise source.error(source.first, f"{cause}, and if not give --target {target}")
    # Past Z the course goes on with AA and AB, so the names cannot serve as letters.
    names = (target, *sorted(cars.keys() - {target}, key=lambda name: (len(name), name)))
    board = drawn(side, [cars[name] for name in names], (), target)
    return {source.first: board if board.names == names else replace(board, labels=names)}


def _side(source: Source) -> int:
    """The side of the board, which only the file's name gives."""
    name = PureWindowsPath(source.name).name  # It understands both kinds of slash.
    sizes = {(int(a), int(b)) for a, b in re.findall(r"([0-9]+)[xX]([0-9]+)", name)}
    if len(sizes) != 1:
        cause = "a table of cars does not say how large its board is"
        raise source.error(source.first, f"{cause}; put one size such as 6x6 in the file's name")
    ((width, height),) = sizes
    if width != height or width not in SIDES:
        cause = f"a board must be a square of side {SIDES[0]} to {SIDES[-1]}"
        raise source.error(source.first, f"the file's name says {width}x{height}, but {cause}")
    return width


def _rows(source: Source) -> list[tuple[int, dict[str, str]]]:
    """Each row below the header, with its line and its cells by column."""
    lines = source.filled()
    first, header = next(lines)
    delimiter = max(",;\t ", key=lambda mark: mark in header)

    def split(line: int, text: str) -> list[str]:
        try:
            (cells,) = csv.reader([text], delimiter=delimiter, skipinitialspace=True)
        except csv.Error as error:
            raise source.error(line, f"is not a row of a table: {error}") from None
        return [cell.strip() for cell in cells]

    columns = split(first, source.lines[first - 1].lower())
    if any(columns.count(column) != 1 for column in COLUMNS):
        raise source.error(first, f"the header must have each of `{','.join(COLUMNS)}` once")
    rows = []
    for line, text in lines:
        cells = split(line, source.lines[line - 1])
        if text.startswith("#") and _ROW_LIKE.search(text):
            cause = "this could be a comment or a car; delete it, or remove its `#`"
            raise source.error(line, cause)
        if any(cells) and not text.startswith("#"):
            row = dict(zip(columns, cells, strict=False))
            if any(cells[len(columns) :]) or not row.keys() >= set(COLUMNS):
                cause = f"row has {count(len(cells), 'cell')} but the header has {len(columns)}"
                raise source.error(line, cause)
            rows.append((line, row))
    return rows


def _cells(source: Source, line: int, row: dict[str, str], side: int) -> list[Cell]:
    """The cells of one row's car, counted from 0."""
    numbers = [re.fullmatch(r"([0-9]{1,9})([.,]00?)?", row[column]) for column in COLUMNS[2:]]
    way = row["orientation"].upper()
    if way not in ("H", "V") or not all(numbers):
        raise source.error(line, "expected H or V, and whole numbers for col, row and length")
    column, top, length = (int(number[1]) for number in numbers if number)
    across, down = (length, 1) if way == "H" else (1, length)
    if length < 2:
        raise source.error(line, f"car {row['car']} must be 2 or more cells long")
    if min(column, top) < 1 or max(column + across, top + down) > side + 1:
        cause = f"car {row['car']} is not on the board, whose columns and rows count from 1"
        raise source.error(line, f"{cause} to {side}")
    return [(column - 1 + x, top - 1 + y) for x in range(across) for y in range(down)]
