"""Makes a case of a user's puzzle smaller: by the file's own `smaller`, or else as plain text."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from cpsolve.core.errors import InputError, LimitError
from cpsolve.formats.text import to_source
from cpsolve.puzzles.own.generate import as_text
from cpsolve.puzzles.own.puzzle import OwnPuzzle, ask, parse
from cpsolve.runtime.isolation import within_limits
from cpsolve.runtime.python_file import PythonFile

MOST_TEXTS = 10_000


def smaller(puzzle: OwnPuzzle) -> Iterator[OwnPuzzle]:
    with suppress(LimitError):  # The failure so far is worth more than a smaller one.
        for text in within_limits(puzzle.file, _texts, puzzle.file, puzzle.text):
            with suppress(InputError):  # Most texts are no longer puzzles.
                yield parse(puzzle.file, to_source(text, "<text>"))[1]


def _texts(file: PythonFile, text: str) -> list[str]:
    """Smaller inputs, which need not be valid."""
    if hasattr(file.module(), "smaller"):
        return ask(file, "smaller(text)", lambda texts: [*map(as_text, texts)], text)
    return ["\n".join(rows) for rows in islice(_cut(text.splitlines()), MOST_TEXTS)]


def _cut(rows: list[str]) -> Iterator[list[str]]:
    """The rows with one row or column taken out, and then with one character blanked."""
    for y in range(len(rows)):
        yield rows[:y] + rows[y + 1 :]
    table = [row.split() for row in rows]
    for x in range(max(map(len, table), default=0)):
        yield [" ".join(words[:x] + words[x + 1 :]) for words in table]
    for x in range(max(map(len, rows), default=0)):
        yield [row[:x] + row[x + 1 :] for row in rows]
    for y, row in enumerate(rows):
        for x, character in enumerate(row):
            for blank in "" if character in ". " else ". ":
                yield [*rows[:y], row[:x] + blank + row[x + 1 :], *rows[y + 1 :]]
