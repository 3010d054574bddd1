"""Reads the cells of a suite's table, whatever separates them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from cpsolve.core.errors import InputError
from cpsolve.core.words import count
from cpsolve.formats.text import quote, read_lines

COLUMNS = ("map", "scenario", "agents")
NO_VALUE = ("", "-", "?", "na", "n/a", "nan", "none", "null", "unknown")


def rows(path: Path, optional: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells by column."""
    lines = enumerate(read_lines(path), 1)
    delimiter, header = _header(path, lines, optional)
    for line, text in lines:
        cells = _cells(text, delimiter, path, line)
        is_header_again = [cell.lower() for cell in cells] == header
        row = dict.fromkeys((*COLUMNS, optional), "") | dict(zip(header, cells, strict=False))
        if text.startswith("#") and re.search(r"\w\.\w+$", row["scenario"]):
            cause = "this could be a comment or a row; delete it, or remove its `#`"
            raise InputError(str(path), line, cause)
        if not any(cells) or text.startswith(("#", "```")) or is_header_again:
            continue
        # Between spaces an empty cell is invisible, and the later ones would slide left.
        if any(cells[len(header) :]) or (delimiter == " " and len(cells) < len(header)):
            cause = f"row has {count(len(cells), 'cell')} but the header has {len(header)}"
            raise InputError(str(path), line, cause)
        yield line, row


def _header(path: Path, lines: Iterator[tuple[int, str]], optional: str) -> tuple[str, list[str]]:
    """Pass over any title, and return the delimiter and the columns' names."""
    for line, text in lines:
        for delimiter in "\t,;| ":
            header = [cell.lower() for cell in _cells(text.lstrip("#"), delimiter, path, line)]
            if set(COLUMNS) <= set(header):
                for column in (*COLUMNS, optional):
                    if header.count(column) > 1:
                        raise InputError(str(path), line, f"two columns are called {column}")
                return delimiter, header
    cause = "has no header with map, scenario and agents; name such a table, or a folder of inputs"
    raise InputError(str(path), 1, cause)


def _cells(text: str, delimiter: str, path: Path, line: int) -> list[str]:
    try:
        text = text.strip() if delimiter == " " else text
        (cells,) = csv.reader([text], delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(str(path), line, f"is not a row of a table: {error}") from None
    return [cell.strip() for cell in cells]


def file(row: dict[str, str], column: str, path: Path, line: int) -> Path:
    """The file that a cell names, relative to the table."""
    if not row[column]:
        raise InputError(str(path), line, f"the {column} is missing")
    # Absolute, because a cell that says "-" names a file and not standard input.
    return path.parent.absolute() / row[column].replace("\\", "/")


def number(cell: str, what: str, least: int, path: Path, line: int) -> int | None:
    """The whole number in a cell, or None if the cell stands for no value."""
    if cell.lower() in NO_VALUE:
        return None
    # A column with gaps comes back from pandas as 16.0. But 1.000 may well mean a thousand.
    match = re.fullmatch(r"([-+]?[0-9]{1,9})(?:[.,]00?)?", cell)
    if not match or int(match[1]) < least:
        cause = f"{what} must be a whole number of {least} or more, not {quote(cell)}"
        raise InputError(str(path), line, cause)
    return int(match[1])
