"""Boards in letters, each on one line or drawn row by row."""

import re
from collections.abc import Sequence
from itertools import islice
from math import isqrt

from cpsolve.core.words import count
from cpsolve.formats import limits
from cpsolve.formats.text import Line, Source, is_rule, is_title, quote
from cpsolve.puzzles.rush.formats.likeness import may_hold_a_board
from cpsolve.puzzles.rush.puzzle import SIDES, Rush, cells_by_letter, dotted, faults, is_car
from cpsolve.puzzles.rush.target import likely_targets

DATABASE = r"[0-9]+\s+([a-z.]{16,})(\s+[0-9]+)?$"
"""A line of Michael Fogleman's database: the fewest slides, the board, and its number of states."""

_COMMENT_AT_THE_END = re.compile(r"\s#(\s.*)?$")
_AS_LONG_AS_A_BOARD = re.compile(r"\S{16}")
_ADVICE_ON_MARKS = {
    r"[\s,;]": "write the cells with nothing between them",
    r"[#|+]": "leave out any border, and write 'x' for a wall inside it",
    r"[1-9]": "give each car a letter in place of its digit",
    r"[^A-Za-z.]": "write '.' for an empty cell",
}


def recognise(source: Source) -> bool:
    top = islice(source.filled(), limits.TITLE_LINES.most + SIDES[-1])
    return source.holds(DATABASE) or may_hold_a_board([_bare(text) for _, text in top])


def parse(source: Source) -> dict[int, Rush]:
    filled = ((line, _bare(text)) for line, text in source.filled() if not is_rule(text))
    data = (each for each in filled if not _is_comment(each[1]))
    lines = list(islice(data, (SIDES[-1] + limits.TITLE_LINES.most) * limits.CASES.most))
    boards: dict[int, Rush] = {}
    index = 0
    while index < len(lines):
        first, text = lines[index]
        if _is_title(lines, index):
            index += 1
            continue
        source.require_within(first, len(boards) + 1, limits.CASES)
        rows = _rows(source, lines[index : index + SIDES[-1]])
        boards[first] = board = _board(source, rows)
        if (usual := next(iter(boards.values())).target) != board.target:
            cause = f"this board seems to be for car {board.target}, and the first for car {usual}"
            raise source.error(first, f"{cause}; give --target, or put them in separate files")
        index += len(rows) if len(rows) == len(text) else 1
    if not boards:
        raise source.error(source.first, "the file holds no board")
    return boards


def _bare(text: str) -> str:
    """A line without a comment at its end, and without the numbers of a database line."""
    text = _COMMENT_AT_THE_END.sub("", text).rstrip()
    entry = re.match(DATABASE, text, re.IGNORECASE)
    return entry[1] if entry else text


def _is_comment(text: str) -> bool:
    """Whether a line is a comment, and not a board or a row that has `#` for a wall."""
    if not text.startswith("#"):
        return False
    word = text.split()[0]
    is_a_board = len(word) in (side * side for side in SIDES)
    is_a_row = len(word) in SIDES and (".." in word or not _is_wordy(word, "", ""))
    return set(word) == {"#"} or not (is_a_board or is_a_row)


def _is_title(lines: list[Line], index: int) -> bool:
    """Whether a line is words above a board.

    Anything that may be a board or a row is no title, so that a mistake in it is refused.
    """
    if index + 1 == len(lines):
        return False
    above, text, below = lines[index - 1][1] if index else "", lines[index][1], lines[index + 1][1]
    return is_title(text) and not _AS_LONG_AS_A_BOARD.search(text) and _is_wordy(text, above, below)


def _is_wordy(text: str, above: str, below: str) -> bool:
    """Whether most letters of a line stand alone. A car's letter always has its like beside it."""
    letters = [(x, letter) for x, letter in enumerate(text) if letter.isalpha()]
    lone = [
        x for x, c in letters if 2 * c not in text and c not in above[x : x + 1] + below[x : x + 1]
    ]
    return 2 * len(lone) > len(letters)


def _rows(source: Source, lines: list[Line]) -> list[Line]:
    """The rows of the board that these lines begin with."""
    first, text = lines[0]
    _require_known_marks(source, first, text)
    width, side, target = len(text), isqrt(len(text)), source.variant.get("target", "A")
    # Sixteen lines of 16 may be one board or many, but each board has the target in just one row.
    drawn_large = len(lines) == width and sum(target in row for _, row in lines) <= 1
    if side in SIDES and side * side == width and not drawn_large:
        return [(first, text[y * side : (y + 1) * side]) for y in range(side)]
    if width not in SIDES:
        raise source.error(
            first,
            f"{quote(text)} has {count(width, 'character')}, which is neither a row nor the whole"
            f" of a square board of side {SIDES[0]} to {SIDES[-1]}",
        )
    for line, row in lines[:width]:
        _require_known_marks(source, line, row)
        if len(row) != width:
            cause = f"row has {count(len(row), 'character')} but line {first} has {width}"
            raise source.error(line, cause)
    if len(lines) < width:
        cause = f"the board ends after {count(len(lines), 'row')}, but a square needs {width}"
        raise source.error(lines[-1][0], cause)
    return lines[:width]


def _require_known_marks(source: Source, line: int, text: str) -> None:
    """Refuse a mark that is no cell. It comes before the board's size, which it may have upset."""
    for pattern, advice in _ADVICE_ON_MARKS.items():
        if mark := re.search(pattern, text):
            cause = f"{mark[0]!r} is not a car's letter, '.' or 'o' for empty, or 'x' for a wall"
            raise source.error(line, f"{cause}; {advice}")


def _board(source: Source, lines: list[Line]) -> Rush:
    """The board of these rows. It is refused if its target or one of its marks is in doubt."""
    first, drawing = lines[0][0], [row for _, row in lines]
    on_one_line, named = first == lines[-1][0], source.variant.get("target")
    likely, is_sure = likely_targets(dotted(drawing, "A"), on_one_line=on_one_line)
    target = named or next(iter(likely), "A")
    rows = dotted(drawing, target)
    for y, cause in faults(rows, target):
        is_about_a = not named and re.search(r"car A( must be horizontal|$)", cause)
        advice = "; give --target LETTER to free another car" if is_about_a else ""
        advice += "; if O means empty, write '.' for it" if "car O must be one" in cause else ""
        raise source.error(lines[y][0], cause + advice)
    if doubt := _doubtful_mark(drawing, target, on_one_line):
        raise source.error(first, doubt)
    if not (named or is_sure):
        advice = "name it, as in " + " or ".join(f"--target {letter}" for letter in likely[:2])
        raise source.error(first, f"the board does not show which car to free; {advice}")
    return Rush(rows, target=target)


def _doubtful_mark(drawing: Sequence[str], target: str, on_one_line: bool) -> str | None:
    """Why an `x` may not be a wall, or an `o` may not be empty, if there is a reason."""
    text, marks = "".join(drawing), cells_by_letter(drawing, "x")
    cars = {mark for mark, cells in marks.items() if is_car(cells)}
    is_full = "." not in text and ("o" not in text or "o" in cars)
    # A board from `gen` is on one line and has at most two walls, and may happen to be full.
    if target != "x" and is_full and text.count("x") > (2 if on_one_line else 0):
        return "x is a wall, which leaves no room to move; if x means empty, write '.' for it"
    if target != "x" and "x" in cars and text.islower():
        return "x could be a wall or a car; give --target x to free it, or use capitals for cars"
    if target.isupper() and "o" in cars and "." in text:
        return "o could be empty or a car; write '.' for empty, or give that car another letter"
    return None


def write(cases: Sequence[Rush]) -> str:
    return "".join("".join(puzzle.rows) + "\n" for puzzle in cases)
