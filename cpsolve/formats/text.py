"""Files as people save them: encodings, line ends, odd spaces, titles, separators.

What the formats tolerate in common is here, so each parser sees clean lines.
"""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from cpsolve.core.errors import InputError
from cpsolve.core.variant import Variant
from cpsolve.formats import limits
from cpsolve.formats.limits import Limit

Line = tuple[int, str]
"""A line's number, from 1, and its text."""

NUMBERS = r"(?![0-9]+\.[0-9.]*$)\(?[-+]?[0-9][-+0-9\s,;().]*$"
"""A pattern for a first line that holds only numbers, and is not a drawn row such as `11.2..`."""

# A byte that is not UTF-8 arrives escaped, and stands for its character in Windows-1252.
_ESCAPED = {chr(0xDC00 + n): bytes([n]).decode("cp1252", "replace") for n in range(0x80, 0x100)}
_LOOKALIKES = {
    **_ESCAPED,
    **dict.fromkeys("\xa0\u2002\u2003\u2007\u2009\u202f\u3000", " "),
    **dict.fromkeys("\ufeff\u200b", ""),
    "\u2212": "-",
}
_CONTROLS = [chr(code) for code in range(32) if chr(code) not in "\t\n\f\r"]
_NUMERIC = re.compile(r"[-+0-9\s,;()]*")
_SEPARATORS = str.maketrans(",;()", "    ")
_RULE = re.compile(r"[-=~_]{3,}|```\w*")
_WORD = re.compile(r"[^\W\d_]{3}")
_DATA = re.compile(r"[{}]|(^|\s)-?\d+([\s,]+-?\d+){2}(\s|$)|(^|\s)-?\d+[\s,]+-?\d+$")
_OUTPUT = re.compile(r"\W*((sample|example|expected) )?output\b.*", re.IGNORECASE)
_ANSWER = re.compile(r"-?\d*")
_LONGEST_TITLE = 200


@dataclass
class Source:
    """The lines of one file, with what a parser has noticed about them."""

    name: str
    lines: list[str] = field(default_factory=list)
    notes: dict[str, int] = field(default_factory=dict)  # Each cause, and its first line.
    first: int = 1  # Where the data begins, below any title.
    warnings: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # Its own file, and any that it led to.
    agents: int | None = None  # The options for a scenario.
    map_file: Path | None = None
    variant: Variant = field(default_factory=dict)  # It may decide what the text means.
    stands_alone: bool = True  # It is False if the text needs its file's name in order to be read.

    def numbered(self) -> Iterator[Line]:
        """Every line from the first line of data on, with its number."""
        return enumerate(islice(self.lines, self.first - 1, None), self.first)

    def filled(self) -> Iterator[Line]:
        """The lines that are not blank, without their indent and trailing spaces."""
        return ((line, text) for line, raw in self.numbered() if (text := raw.strip()))

    def opens_with(self, pattern: str) -> bool:
        """Whether the first line of data begins with the pattern."""
        return bool(re.match(pattern, next(self.filled())[1], re.IGNORECASE))

    def holds(self, pattern: str) -> bool:
        """Whether a line near the top begins with the pattern."""
        top = islice(self.filled(), limits.TITLE_LINES.most)
        return any(re.match(pattern, text[:_LONGEST_TITLE], re.IGNORECASE) for _, text in top)

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(self.name, line, cause)

    def note(self, line: int, cause: str) -> None:
        """Record something that is read without doubt, but that `check --strict` should list."""
        self.notes.setdefault(cause, line)

    def warn(self, line: int, cause: str) -> None:
        """Record something that every user should hear about."""
        self.warnings.append(str(self.error(line, cause)))

    def require_within(self, line: int | None, size: int, limit: Limit) -> None:
        """Raise `InputError` if this size is past the limit."""
        if size > limit.most:
            raise self.error(line, f"too large: the limit is {limit.most:,} {limit.unit}")

    def require_no_comment(self, line: int, text: str) -> None:
        """Refuse a row that seems to be commented out, in a format that has no comments."""
        if mark := re.match(r"\s*(#|//|[%;])", text):
            cause = f"this could be a comment or a row; delete it, or remove its `{mark[1]}`"
            raise self.error(line, cause)

    def require_map_size(self, line: int, width: int, height: int) -> None:
        if min(width, height) < 1:
            raise self.error(line, f"a map cannot be {width} wide and {height} high")
        self.require_within(line, max(width, height), limits.MAP_SIDE)
        self.require_within(line, width * height, limits.MAP_CELLS)

    def numbers(self, line: int, text: str, expected: str, exactly: int | None = None) -> list[int]:
        """The whole numbers that make up `text`, apart by spaces, tabs, commas or brackets."""
        spaced = text.translate(_SEPARATORS) if is_numeric(text) else ""
        words = spaced.split(maxsplit=limits.NUMBERS.most)
        self.require_within(line, len(words), limits.NUMBERS)
        try:
            values = list(map(int, words))
        except ValueError:
            values = []
        if not values or exactly not in (None, len(values)):
            raise self.error(line, f"expected {expected}, found {quote(text)}")
        self.require_within(line, max(map(abs, values)), limits.NUMBER)
        if spaced != text:
            self.note(line, "numbers are separated by punctuation, not by spaces")
        return values

    def skip_title(self, opening: str) -> str:
        """Move past a title to the first line that `opening` matches, and return that line.

        If something that is no title comes first, stay put and return "".
        """
        for line, text in islice(self.filled(), limits.TITLE_LINES.most):
            if re.match(opening, text, re.IGNORECASE):
                self.start_at(line)
                return text
            if not is_title(text):
                break
        return ""

    def start_at(self, line: int) -> None:
        """Take this line as the first line of data, and all above it as a title."""
        top, _ = next(self.filled())
        if top < line:
            self.note(top, "there is a title above the data")
        self.first = line

    def drop_footer(self) -> None:
        """Drop a pasted "Sample Output" section, if it holds nothing but answers."""
        end = len(self.lines)
        answers = False
        for index in reversed(range(max(1, end - 2 * limits.CASES.most), end)):
            text = self.lines[index].strip()
            if len(text) > _LONGEST_TITLE:
                break
            if _OUTPUT.fullmatch(text):
                end, answers = index, False
            elif is_rule(text):
                end = end if answers else index
            elif _ANSWER.fullmatch(text):
                answers = answers or bool(text)
            else:
                break
        if end < len(self.lines):
            self.note(end + 1, "there is text below the data")
            del self.lines[end:]

    def require_data(self) -> None:
        if not any(self.filled()):
            raise self.error(1, "the file is empty")


def is_numeric(text: str) -> bool:
    return bool(_NUMERIC.fullmatch(text))


def is_rule(text: str) -> bool:
    """Whether a line is a heading's underline or a Markdown fence."""
    return bool(_RULE.fullmatch(text))


def is_title(text: str) -> bool:
    """Whether a line is words or a rule, with nothing in it that might be data."""
    if len(text) > _LONGEST_TITLE:
        return False
    return is_rule(text) or bool(_WORD.search(text) and not _DATA.search(text))


def quote(text: str) -> str:
    """The start of a user's text, for a message."""
    text = text.strip()
    return repr(text if len(text) <= 40 else text[:37] + "...")


def read_lines(path: str | Path) -> list[str]:
    """The lines of a text file, whatever its encoding and line ends."""
    return read_source(path).lines


def read_source(path: str | Path, limit: Limit = limits.FILE_BYTES) -> Source:
    """Read a file, or standard input for "-", and never more of it than the limit."""
    piped = str(path) == "-"
    name = "<stdin>" if piped else str(path)
    if piped and sys.stdin is None:
        raise InputError(name, None, "is closed; name a file")
    try:
        if not piped and Path(path).is_dir():
            raise InputError(name, None, "is a folder; name a file")
        Source(name).require_within(1, 0 if piped else Path(path).stat().st_size, limit)
        with nullcontext(sys.stdin.buffer) if piped else open(path, "rb") as stream:
            content = stream.read(limit.most + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(name, None, f"cannot be read: {cause}") from None
    source = to_source(content, name, limit)
    source.files = [] if piped else [Path(path)]
    return source


def to_source(content: str | bytes, name: str, limit: Limit = limits.FILE_BYTES) -> Source:
    """Split a file's content into clean lines, or refuse it if it is binary or too large."""
    source = Source(name)
    source.require_within(1, len(content), limit)
    text = content if isinstance(content, str) else _decode(source, content)
    # Windows doubles the CR when CRLF is written in text mode, and `copy` appends a Ctrl-Z.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").removesuffix("\x1a")
    if "\r" in text:
        source.note(1, "lines end in a bare carriage return")
        text = text.replace("\r", "\n")
    for control in _CONTROLS:
        if control in text:
            raise source.error(_line_of(text, control), "this is a binary file, not text")
    for odd, plain in _LOOKALIKES.items():
        if odd in text:
            code = ord(_ESCAPED.get(odd, odd))
            source.note(_line_of(text, odd), f"the character U+{code:04X} is not plain ASCII")
            text = text.replace(odd, plain)
    source.require_within(limits.LINES.most + 1, text.count("\n"), limits.LINES)
    source.lines = text.split("\n")
    if not source.lines[-1]:
        source.lines.pop()
    return source


def _decode(source: Source, content: bytes) -> str:
    encoding = json.detect_encoding(content)  # UTF-8, -16 or -32, with or without a mark.
    if encoding != "utf-8":
        source.note(1, f"the file is {encoding}, not plain ASCII")
    try:
        return content.decode(encoding, "surrogateescape")
    except UnicodeDecodeError:
        raise source.error(1, f"the file is binary, or is {encoding} text cut short") from None


def _line_of(text: str, character: str) -> int:
    return text.count("\n", 0, text.index(character)) + 1
