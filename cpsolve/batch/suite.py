"""Reads a suite: a table of scenarios, or a folder of inputs."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cpsolve.errors import InputError
from cpsolve.formats.text import quote, read_lines, read_source
from cpsolve.puzzle_type import Format
from cpsolve.puzzles import Puzzle
from cpsolve.reading import Document, load, recognise
from cpsolve.words import count

STEM = "instance"
COLUMNS = ("map", "scenario", "agents", "optimum")
OTHER_SUFFIXES = (".scen", ".txt", ".yaml", ".yml")
NO_VALUE = ("", "-", "?", "na", "n/a", "nan", "none", "null", "unknown")


@dataclass(frozen=True, kw_only=True)
class Instance:
    """One case, complete in itself, so that it can travel to a worker with no shared disk."""

    name: str
    origin: dict[str, str | int]  # Where in the suite it came from, for the results file.
    puzzle: Puzzle
    text: bytes  # An input file that holds this case alone.
    optimum: int | None  # The known answer; -1 if it is known to be unsolvable.
    files: tuple[Path, ...]
    format: str | None = None  # That of `text`, where it has to be named.
    warnings: tuple[str, ...] = ()  # From reading it.


def read_suite(path: Path, format: Format[Any] | None = None) -> list[Instance]:
    """Every instance, each one parsed, so that a bad file is reported before anything runs."""
    if path.is_dir():
        found = [file for file in sorted(path.rglob("[!.]*")) if not file.is_dir()]
        # Beside a NAME.in, a scenario is the same case again, as `gen` and `diff` save it.
        files = [file for file in found if file.suffix.lower() == ".in"]
        files = files or list(filter(_lists_agents, found))
        if not files:
            cause = "holds no NAME.in files and no path-finding instances; name a table instead"
            raise InputError(str(path), None, cause)
        return [
            case for file in files for case in _cases(file, str(file.relative_to(path)), format)
        ]
    if path.suffix.lower() == ".in" or _lists_agents(path):
        return list(_cases(path, path.name, format))
    instances = [_row_instance(path, line, row) for line, row in _rows(path)]
    if not instances:
        raise InputError(str(path), None, "has no rows below its header")
    return instances


def _lists_agents(file: Path) -> bool:
    """Whether it is a path-finding instance, and not the notes or plans that lie among those."""
    if file.suffix.lower() not in OTHER_SUFFIXES:
        return False
    try:
        source = read_source(file)
        source.require_data()
        return "agents" in recognise(source).options
    except InputError:
        return file.suffix.lower() == ".scen"  # That is nothing else, so its fault is reported.


def _cases(file: Path, name: str, format: Format[Any] | None) -> Iterator[Instance]:
    document = load(file, format=format)
    cases = len(document.puzzles)
    answers = file.with_suffix(".out")
    optima = _answers(answers, cases) if answers.exists() else [None] * cases
    for case, (puzzle, optimum) in enumerate(zip(document.puzzles, optima, strict=True), 1):
        yield Instance(
            name=f"{name}#{case}" if cases > 1 else name,
            origin={"file": name, "case": case},
            puzzle=puzzle,
            text=_alone(document, puzzle),
            optimum=optimum,
            files=(*document.files, answers),
            format=format.name if format and not format.opening else None,
            warnings=document.warnings,
        )


def _answers(path: Path, cases: int) -> list[int | None]:
    answers = [
        _number(word, "an answer", -1, path, line)
        for line, text in enumerate(read_lines(path), 1)
        for word in text.split()
    ]
    if len(answers) != cases:
        cause = f"has {count(len(answers), 'answer')}, but its input has {count(cases, 'case')}"
        raise InputError(str(path), None, cause)
    return answers


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells by column."""
    lines = enumerate(read_lines(path), 1)
    delimiter, header = _header(path, lines)
    for line, text in lines:
        cells = _cells(text, delimiter, path, line)
        is_header_again = [cell.lower() for cell in cells] == header
        if not any(cells) or text.startswith(("#", "```")) or is_header_again:
            continue
        # Between spaces an empty cell is invisible, and the later ones would slide left.
        if any(cells[len(header) :]) or (delimiter == " " and len(cells) < len(header)):
            cause = f"row has {count(len(cells), 'cell')} but the header has {len(header)}"
            raise InputError(str(path), line, cause)
        yield line, dict.fromkeys(COLUMNS, "") | dict(zip(header, cells, strict=False))


def _header(path: Path, lines: Iterator[tuple[int, str]]) -> tuple[str, list[str]]:
    """Pass over any title, and return the delimiter and the columns' names."""
    for line, text in lines:
        for delimiter in "\t,;| ":
            header = [cell.lower() for cell in _cells(text.lstrip("#"), delimiter, path, line)]
            if {"map", "scenario", "agents"} <= set(header):
                for column in COLUMNS:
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


def _row_instance(path: Path, line: int, row: dict[str, str]) -> Instance:
    agents = _number(row["agents"], "agents", 1, path, line)
    if agents is None:
        raise InputError(str(path), line, "the number of agents is missing")
    map_file, scenario = (_file(row, column, path, line) for column in ("map", "scenario"))
    try:
        document = load(scenario, agents=agents, map=map_file)
    except InputError as error:
        raise InputError(str(path), line, str(error)) from None
    (puzzle,) = document.puzzles
    return Instance(
        name=f"{row['scenario']}:{agents}",
        origin={"map": row["map"], "scenario": row["scenario"], "agents": agents},
        puzzle=puzzle,
        text=_alone(document, puzzle),
        optimum=_number(row["optimum"], "optimum", -1, path, line),
        files=(path, *document.files),
        warnings=document.warnings,
    )


def _file(row: dict[str, str], column: str, path: Path, line: int) -> Path:
    if not row[column]:
        raise InputError(str(path), line, f"the {column} is missing")
    # Absolute, because a cell that says "-" names a file and not standard input.
    return path.parent.absolute() / row[column].replace("\\", "/")


def _number(cell: str, what: str, least: int, path: Path, line: int) -> int | None:
    if cell.lower() in NO_VALUE:
        return None
    # A column with gaps comes back from pandas as 16.0. But 1.000 may well mean a thousand.
    match = re.fullmatch(r"([-+]?[0-9]{1,9})(?:[.,]00?)?", cell)
    if not match or int(match[1]) < least:
        cause = f"{what} must be a whole number of {least} or more, not {quote(cell)}"
        raise InputError(str(path), line, cause)
    return int(match[1])


def _alone(document: Document, puzzle: Puzzle) -> bytes:
    """An input that holds this case alone, and needs no other file."""
    format = document.format
    if companions := (format.plain or format).companions:
        return "".join(companions(puzzle, STEM).values()).encode()
    if len(document.puzzles) > 1 and format.write:
        return format.write([puzzle]).encode()
    return document.files[0].read_bytes()
