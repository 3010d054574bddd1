"""Blocks as people draw them: one letter per piece, and `.` for an empty cell."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, takewhile
from string import ascii_lowercase, ascii_uppercase

from cpsolve.core.grid import Cell
from cpsolve.core.words import count
from cpsolve.formats import limits
from cpsolve.formats.text import Line, Source, is_rule, is_title, quote
from cpsolve.puzzles.blocks.puzzle import Blocks

_NAMES = ascii_uppercase + ascii_lowercase
_LETTER = re.compile("[A-Za-z]")
_STRANGER = re.compile("[^A-Za-z.]")
_HEADING = re.compile(r"\W*(sample|input|example|puzzle|picture|blocks|test|case)\b", re.IGNORECASE)
# A word is capitalised, or in one case with a vowel. Rows, not words, start `AB` or repeat letters.
_WORD = re.compile(r"(?!AB|Aa|(.)\1|.*(.)\2\2)(([A-Z]|(?=.*[aeiou]))[a-z]+|(?=.*[EIOU]|.+A)[A-Z]+)")
_ADVICE = "end a title with ':', or give --format picture for rows of letters and '.'"


def recognise(source: Source) -> bool:
    """Accept a text that is plainly a picture, or raise an error that says why it is not.

    A picture has no header, so this format is asked last.
    """
    lines, rows = zip(*_rows(source, sure=False), strict=True)
    if _STRANGER.search(rows[0]):
        cause = f"{quote(rows[0])} does not begin a puzzle in any known format"
        advice = "end a title with ':', or name a --format to see why the text does not fit it"
        raise source.error(lines[0], f"{cause}; {advice}")
    for line, inwards in ((lines[0], rows), (lines[-1], rows[::-1])):
        if _is_wordy(*inwards):
            raise source.error(line, f"{quote(inwards[0])} could be a word or a row; {_ADVICE}")
    return True


def parse(source: Source) -> dict[int, Blocks]:
    rows = _rows(source, sure=True)
    top, width = rows[0][0], len(rows[0][1])
    indent = source.lines[top - 1].index(rows[0][1])
    source.require_map_size(top, width, len(rows))
    pieces: dict[str, list[Cell]] = defaultdict(list)
    filled = 0
    for y, (line, row) in enumerate(rows):
        if stranger := _STRANGER.search(row):
            raise source.error(line, f"{stranger[0]!r} is not a piece's letter, or '.' for empty")
        if line != top + y:
            raise source.error(top + y, "a blank line splits the picture; use '.' for empty")
        if source.lines[line - 1].index(row) != indent:
            raise source.error(line, f"row is not indented like line {top}; use '.' for empty")
        if len(row) != width:
            cause = f"row has {count(len(row), 'character')} but line {top} has {width}"
            raise source.error(line, f"{cause}; fill the picture to a rectangle with '.'")
        filled += width - row.count(".")
        source.require_within(line, filled, limits.PIECE_CELLS)
        for match in _LETTER.finditer(row):
            pieces[match[0]].append((match.start(), y))
    if not pieces:
        raise source.error(top, "the picture has no piece; draw each one with a letter")
    names = tuple(sorted(pieces))
    puzzle = Blocks(tuple(frozenset(pieces[name]) for name in names), names, y_up=False)
    for box in puzzle.boxes:
        side = max(box.max_x - box.min_x, box.max_y - box.min_y) + 1
        source.require_within(top + box.min_y, side, limits.PIECE_SIDE)
    source.note(top, "this is a picture; the contest lists cells by x and y")
    return {top: puzzle}


def _rows(source: Source, *, sure: bool) -> list[Line]:
    """The lines below the title. If `sure` that it is a picture, even `Input` may be a row."""
    rows = list(islice(source.filled(), limits.TITLE_LINES.most + limits.MAP_SIDE.most))
    source.require_within(rows[0][0], max(len(text) for _, text in rows), limits.MAP_SIDE)
    while len(rows) > 1 and is_title(rows[0][1]) and _is_above(rows[0][1], rows[-1][1], sure):
        del rows[0]
    source.start_at(rows[0][0])
    return rows


def _is_above(text: str, row: str, sure: bool) -> bool:
    """Whether a line is a title above a picture that has this row, and not a row itself."""
    wordy, heading = not _STRANGER.search(row) and _is_wordy(text, row), bool(_HEADING.match(text))
    if not _STRANGER.search(text):
        return heading and text.isalpha() and (len(text) != len(row) or (wordy and not sure))
    alike = len(text) <= len(row) and ((text + row).isupper() or (text + row).islower())
    return heading or is_rule(text) or text.endswith(":") or (wordy and not alike)


def _is_wordy(text: str, beside: str = "", *others: str) -> bool:
    """Whether a line looks more like words than like a row, given the rows beside it.

    The letters of a word stand alone, while pieces are mostly larger or are named A, B, C in turn.
    """
    letters = set().union(text, beside, *others)
    for word in re.findall(r"[^\W\d_]{3,}|^\w\w$", text):
        lone = {letter for letter in set(word) if letter * 2 not in word and letter not in beside}
        odd = lone - set(takewhile(letters.__contains__, _NAMES[26 * word.islower() :]))
        if len(odd) > 3 or (odd and len(lone) > bool(beside) and _WORD.fullmatch(word)):
            return 2 * sum(map(str.__eq__, text, beside)) < len(text)  # Or it joins the next row.
    return False


def write(cases: Sequence[Blocks]) -> str:
    """The pieces as they look, cropped, and lettered in order unless letters name them already."""
    (puzzle,) = cases
    names = puzzle.names
    if len(set(names)) < len(names) or not all(map(_LETTER.fullmatch, names)):
        names = tuple(_NAMES)[: len(names)]
    if len(names) < len(puzzle.pieces):
        raise ValueError("a picture has letters for only 52 pieces")
    down = -1 if puzzle.y_up else 1
    named = zip(names, puzzle.pieces, strict=True)
    letters = {(x, down * y): name for name, piece in named for x, y in piece}
    xs, ys = (range(min(axis), max(axis) + 1) for axis in zip(*letters, strict=True))
    if len(xs) * len(ys) > limits.MAP_CELLS.most:
        raise ValueError("the pieces are too far apart to draw")
    rows = ["".join(letters.get((x, y), ".") for x in xs) for y in ys]
    # An empty row round what might pass for words lets it be recognised.
    margin = ["." * len(xs)] if _is_wordy(*rows) or _is_wordy(*rows[::-1]) else []
    return "\n".join([*margin, *rows, *margin, ""])
