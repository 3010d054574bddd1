"""Which car a board is meant to free, when nobody has named it.

Collections of boards differ in the letter of that car and in the row of the exit. So a car is taken
only where its letter and its row agree, or where no other car has either in its favour.
"""

from collections.abc import Sequence
from itertools import takewhile

from cpsolve.core.variant import Variant
from cpsolve.puzzles.rush.puzzle import LETTERS, Rush, cells_by_letter, is_car

RED_LETTERS = frozenset("XRrPZz")
"""The letters that people give to the red car, which is the one to free, if they do not use A."""


def likely_targets(rows: Sequence[str], *, on_one_line: bool = False) -> tuple[list[str], bool]:
    """The cars that a dotted drawing may be meant to free, and whether the first surely is."""
    marks = cells_by_letter(rows, "x")  # An x may be a car, if it is shaped like one.
    cars = {letter: cells for letter, cells in marks.items() if is_car(cells)}
    across = [letter for letter, cells in cars.items() if cells[0][1] == cells[1][1]]
    # The cars along the usual exit row, which is the third of six, with the foremost first.
    at_exit = [letter for letter in across[::-1] if cars[letter][0][1] == (len(rows) - 1) // 2]
    in_turn = set(takewhile(cars.__contains__, LETTERS))
    out_of_turn = [letter for letter in cars if letter not in in_turn]
    red = [letter for letter in out_of_turn if letter in RED_LETTERS]
    marked = [letter for letter in across if letter in RED_LETTERS or letter in out_of_turn]

    if "A" in at_exit:
        rivals = [letter for letter in at_exit[: at_exit.index("A")] if letter in marked]
        rivals += [letter for letter in red if letter in across]
    else:
        rivals = at_exit + marked
        # The game's own trucks are called P and R, and are longer than its red car.
        short = [letter for letter in red if len(cars[letter]) == 2]
        if short and short == at_exit[:1] and cars[short[0]][1][0] < len(rows) - 1:
            return short, True
    if on_one_line and set(out_of_turn) <= {"x"} and not _is_lettered_by_hand(list(cars), rivals):
        rivals = []  # This is how `gen` writes a board, whose car A may be in any row.
    rivals.sort(key=lambda letter: letter not in RED_LETTERS)
    likely = list(dict.fromkeys(rivals + ["A"] * ("A" in across)))
    return likely, likely == ["A"]


def _is_lettered_by_hand(letters: list[str], rivals: list[str]) -> bool:
    """Whether a rival has a red letter, and the other cars are lettered in reading order.

    `gen` gives a car such a letter only among 16 cars or more, which it puts in a random order.
    """
    others = [letter for letter in letters if letter not in (*rivals, "A", "x")]
    return not RED_LETTERS.isdisjoint(rivals) and others == sorted(others)


def reading_options(puzzle: Rush) -> Variant:
    """The option that a command needs in order to free the same car when it reads this board."""
    is_plain = puzzle.target == "A" and likely_targets(puzzle.rows) == (["A"], True)
    return {} if is_plain else {"target": puzzle.target}
