"""Blocks as people draw them: one letter per piece, and `.` for an empty cell."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from string import ascii_letters, ascii_lowercase, ascii_uppercase

from cpsolve.formats import limits
from cpsolve.formats.text import Line, Source, is_rule, is_title, quote
from cpsolve.grid import Cell
from cpsolve.puzzles.blocks.puzzle import Blocks
from cpsolve.words import count

_LETTER = re.compile("[A-Za-z]")
_STRANGER = re.compile("[^A-Za-z.]")
_HEADING = re.compile(r"\W*(sample|input|example|puzzle|picture|blocks|test|case)\b", re.IGNORECASE)


def recognise(source: Source) -> bool:
    return True  # It has no header, and is asked last.


def parse(source: Source) -> dict[int, Blocks]:
    rows = _rows(source)
    top, width = rows[0][0], len(rows[0][1])
    indent = source.lines[top - 1].index(rows[0][1])
    source.require_map_size(top, width, len(rows))
    pieces: dict[str, list[Cell]] = defaultdict(list)
    filled = 0
    for y, (line, row) in enumerate(rows):
        if stranger := _STRANGER.search(row):
            raise source.error(
                line, f"{stranger[0]!r} is not a piece's letter or '.' for an empty cell"
            )
        if line != top + y:
            raise source.error(
                top + y, "a blank line splits the picture; a file holds one, and '.' is empty"
            )
        if source.lines[line - 1].index(row) != indent:
            raise source.error(line, f"row is not indented like line {top}; use '.' for empty")
        if len(row) != width:
            raise source.error(
                line,
                f"row has {count(len(row), 'character')} but line {top} has {width}; "
                "fill the picture to a rectangle with '.'",
            )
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


def _rows(source: Source) -> list[Line]:
    """The lines below the title. Both are made of letters, so a doubtful line is refused."""
    rows = list(islice(source.filled(), limits.TITLE_LINES.most + limits.MAP_SIDE.most))
    drawn = {line: text for line, text in rows if not _STRANGER.search(text)}
    for index, (line, text) in enumerate(rows[: limits.TITLE_LINES.most]):
        if "." not in text and _HEADING.match(text) and is_title(text):
            continue
        below = "".join(row for other, row in drawn.items() if other > line)
        if line not in drawn:
            if is_title(text) and (is_rule(text) or _is_wordy(text, below)):
                continue
            break
        if "." not in text and _is_wordy(text, below):
            raise source.error(
                line,
                f"{quote(text)} could be a word or a row of pieces; "
                "end a title with ':', or put a row of '.' above the picture",
            )
        source.start_at(line)
        return rows[index:]
    raise source.error(
        line,
        f"{quote(text)} does not begin a puzzle; expected `width height ghosts`, cell counts, "
        "`version 1`, or a picture of only letters and '.'",
    )


def _is_wordy(text: str, below: str) -> bool:
    """Whether the line has four letters of its own that are not just A, B, C, D."""
    own = "".join(
        sorted(letter for letter in set(text) if letter.isalpha() and letter not in below)
    )
    return len(own) >= 4 and own not in ascii_letters


def write(cases: Sequence[Blocks]) -> str:
    """The pieces as they look, cropped, and lettered in order unless letters name them already."""
    (puzzle,) = cases
    names = puzzle.names
    if len(set(names)) < len(names) or not all(map(_LETTER.fullmatch, names)):
        names = tuple(ascii_uppercase + ascii_lowercase)[: len(names)]
    if len(names) < len(puzzle.pieces):
        raise ValueError("a picture has letters for only 52 pieces")
    down = -1 if puzzle.y_up else 1
    named = zip(names, puzzle.pieces, strict=True)
    letters = {(x, down * y): name for name, piece in named for x, y in piece}
    xs, ys = (range(min(axis), max(axis) + 1) for axis in zip(*letters, strict=True))
    if len(xs) * len(ys) > limits.MAP_CELLS.most:
        raise ValueError("the pieces are too far apart to draw")
    rows = ["".join(letters.get((x, y), ".") for x in xs) for y in ys]
    if "." not in rows[0] and (_HEADING.match(rows[0]) or _is_wordy(rows[0], "".join(rows[1:]))):
        rows.insert(0, "." * len(xs))  # Or the top row would be taken for a title.
    return "\n".join([*rows, ""])
