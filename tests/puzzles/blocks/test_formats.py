"""The Unlocking Blocks and picture formats: what they mean, and what they refuse."""

import pytest
from refusals import refusal

import cpsolve
from cpsolve.puzzles import Blocks
from cpsolve.puzzles.blocks.formats import picture

BLOCKS = "2 1 1\n0 0\n0 1\n1 0\n4 4\n"


@pytest.mark.parametrize(
    "text",
    [
        BLOCKS,
        BLOCKS.replace("\n", " "),
        BLOCKS.replace(" ", ","),
        BLOCKS.replace(" ", "\t"),
        "2 1 1\n(0, 0), (0, 1)\n(1, 0)\n(4, 4)\n",
        "SAMPLE INPUT (file unlock.in):\n\n" + BLOCKS + "\nSAMPLE OUTPUT (file unlock.out):\n\n0\n",
    ],
)
def test_unlock_cells_may_be_laid_out_in_many_ways(text):
    pieces = (frozenset({(0, 0), (0, 1)}), frozenset({(1, 0)}), frozenset({(4, 4)}))
    assert cpsolve.parse(text) == [Blocks(pieces, ("1", "2", "3"), y_up=True)]


def test_pieces_may_be_wide_disconnected_and_far_apart():
    (puzzle,) = cpsolve.parse(f"2 1\n\u2212500 0\n500 0\n{10**18} -7\n", format="unlock")
    assert puzzle.pieces == ({(-500, 0), (500, 0)}, {(10**18, -7)})


@pytest.mark.parametrize(("text", "pieces"), [("1 1 0 0 5 5", 2), ("1 1 1 1 1 1 2 2 3 3 4 4", 4)])
def test_one_line_may_hold_other_than_three_pieces_when_that_is_clear(text, pieces):
    assert len(cpsolve.parse(text, format="unlock")[0].pieces) == pieces


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BLOCKS[:-4], "in:4: the counts on line 1 add up to 4 cells, but the file ends after 3"),
        (BLOCKS + "5 5\n", "in:6: the counts on line 1 add up to 4 cells, but more follow"),
        (BLOCKS[:-3], "in:5: expected a cell's `x y`"),
        (BLOCKS.replace("4 4", "4.5 4"), "in:5: expected a cell's `x y`"),
        (BLOCKS.replace("4 4", "0 1"), "in:5: piece 3 overlaps piece 1 at (0, 1), given on line 3"),
        (BLOCKS.replace("0 1", "0 0"), "in:3: piece 1 repeats its cell (0, 0), given on line 2"),
        (BLOCKS.replace("2 1 1", "3 0 1"), "in:1: expected a cell count of 1 or more"),
        ("Input: 1 1 1\n1 1\n3 3\n6 6\n", "in:1: 'Input: 1 1 1' does not begin a puzzle"),
        ("6 4 2\n", "in:1: the file ends after 3 numbers"),
        ("1 5 5\n", "in:1: this could be 1 piece, or 3 pieces cut short"),
        ("1 1 1 2 2 3", "in:1: this could be 2 pieces, or 3 pieces cut short"),
    ],
)
def test_wrong_or_ambiguous_blocks_are_refused_at_their_line(text, message):
    assert refusal(text).startswith(message)


@pytest.mark.parametrize("title", ["", "Input\n", "My two hooks\n\n", "Hooks:\n", "```text\n"])
def test_a_picture_keeps_its_letters_and_counts_rows_from_the_top(title):
    pieces = (frozenset({(1, 1), (2, 1)}), frozenset({(0, 0), (1, 0), (0, 1)}))
    assert cpsolve.parse(title + "zz.\nzKK\n") == [Blocks(pieces, ("K", "z"), y_up=False)]


def drawn(text, **options):
    """The rows of the picture that was read."""
    (puzzle,) = cpsolve.parse(text, **options)
    letters = {
        cell: name for name, own in zip(puzzle.names, puzzle.pieces, strict=True) for cell in own
    }
    width, height = (max(axis) + 1 for axis in zip(*letters, strict=True))
    return " ".join("".join(letters.get((x, y), ".") for x in range(width)) for y in range(height))


@pytest.mark.parametrize("title", ["", "Sample Input\n", "Input\n", "Level 3\n", "two hooks\n"])
@pytest.mark.parametrize(
    "rows",
    [
        *["ABA", "AaA", "ABA AAA", "aba aaa", "ABCD EEEA", "dace bbbd", "RRGG RBBB"],
        *["AACB BAAB CBAB", "OXO OOO", "SNEJ SSEE", "AAAA ABBA A..A CC.A"],
    ],
)
def test_what_is_plainly_a_picture_is_recognised(title, rows):
    assert drawn(title + rows.replace(" ", "\n")) == rows


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("AB", "picture"),
        ("BAAC\nBAAC\nDEEF\nG..H", "picture"),
        ("AAB\nAAB\nC..", "picture"),
        ("2\n14 3\n8 21", "unlock"),
        ("1,2\n7,7\n0,3\n1,4", "unlock"),
    ],
)
def test_pieces_that_start_apart_are_blocks_only_when_the_format_is_named(text, format):
    assert refusal(text).endswith(f"if it is blocks, give --format {format}")
    assert cpsolve.solve(*cpsolve.parse(text, format=format), backend="bfs").answer == 0


def test_a_contests_pieces_may_start_apart():
    assert cpsolve.solve(*cpsolve.parse(BLOCKS), backend="bfs").answer == 0


@pytest.mark.parametrize(
    "rows",
    [
        *["error", "OK", "foo", "KeyError", "main.py", "hello world"],
        *["Box ABA AAA", "BOX ABA AAA", "map aba aaa", "ABA AAA End"],
    ],
)
def test_a_row_that_could_be_a_word_is_read_only_when_the_format_is_named(rows):
    text = rows.replace(" ", "\n")
    assert "could be a word or a row; end a title with ':', or give --format pic" in refusal(text)
    assert drawn(text, format="picture") == rows


def test_naming_the_format_drops_no_line_that_could_be_a_row():
    assert drawn("Input\nAAAAB\n", format="picture") == "Input AAAAB"
    assert drawn("Input\nAAB\n", format="picture") == "AAB"
    assert refusal("CDCDE G\nA.B...A\n", format="picture").startswith("in:1: ' ' is not")


def test_a_picture_that_spells_a_word_is_written_so_that_it_is_recognised():
    written = picture.write(cpsolve.parse("Box\nAAA\nEnA\n", format="picture"))
    assert drawn(written) == "... Box AAA EnA"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hooks\nAABB.\n", "in:1: 'Hooks' could be a word or a row"),
        ("garbage\n", "in:1: 'garbage' could be a word"),
        ("just some words\n", "in:1: 'just some words' does not begin a puzzle"),
        ("AAA BBB\nA.....B\n", "in:1: 'AAA BBB' does not begin a puzzle"),
        ("CDCDE G\nA.B...A\nAAAAAAA\n", "in:1: 'CDCDE G' does not begin a puzzle"),
        ("XOX O\nAAAAAAAA\n", "in:1: 'XOX O' does not begin a puzzle"),
        ("You may copy this as long as you\nkeep the\nnotice.\n", "in:3: 'notice.' could be"),
        ("def nothing():\n    pass\n", "in:2: 'pass' could be a word"),
        ("AAB\nA B\n", "in:2: ' ' is not a piece's letter"),
        ("AAB\nA.\n", "in:2: row has 2 characters but line 1 has 3"),
        ("AA\n BB\n", "in:2: row is not indented like line 1"),
        ("AAB\n\nCCD\n", "in:2: a blank line splits the picture"),
        ("...\n", "in:1: the picture has no piece"),
    ],
)
def test_a_doubtful_picture_is_refused_at_its_line(text, message):
    assert refusal(text).startswith(message)


def test_a_picture_of_unlock_pieces_has_north_at_the_top():
    (puzzle,) = cpsolve.parse("2 1\n0 0\n0 1\n1 0\n", format="unlock")
    assert picture.write([puzzle]) == "A.\nAB\n"
