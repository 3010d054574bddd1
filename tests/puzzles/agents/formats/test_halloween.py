"""The Halloween format: what it means, and what it refuses."""

import pytest
from refusals import refusal

import cpsolve
from cpsolve.api import reading
from cpsolve.puzzles import Agents
from cpsolve.puzzles.agents.formats import halloween

MAZE = "6 4 2\n######\n#b  A#\n#a##B#\n######\n"
BLOCKS = "2 1 1\n0 0\n0 1\n1 0\n4 4\n"


def test_ghosts_are_named_by_letter_in_order_with_their_lines():
    (puzzle,) = cpsolve.parse(MAZE + "0 0 0\n")
    rows = ("######", "#....#", "#.##.#", "######")
    assert puzzle == Agents(rows, ((1, 2), (1, 1)), ((4, 1), (4, 2)), ("a", "b"))
    assert puzzle.lines == (4, 3)


def test_a_document_knows_its_cases_lines_and_has_no_notes_when_clean(tmp_path):
    path = tmp_path / "two.in"
    path.write_text(MAZE + "\n" + MAZE + "0 0 0\n")
    document = reading.load(path)
    assert (document.format.name, document.lines, document.notes) == ("halloween", (1, 7), ())
    assert (document.name, document.files, len(document.puzzles)) == (str(path), (path,), 2)


def test_notes_tell_a_setter_what_a_judge_would_trip_over(tmp_path):
    path = tmp_path / "loose.in"
    path.write_text("Sample Input\n" + MAZE.replace("b  A", "b..A"))
    assert reading.load(path).notes == (
        (1, "there is a title above the data"),
        (4, "floor is drawn with '.', not with a space"),
        (6, "the closing `0 0 0` is missing"),
    )


@pytest.mark.parametrize(
    "text",
    [
        "4 3 1\n a  \n    \n  A \n",
        "4 3 1  \n a    \n      \n  A   \n",
        "4 3 1\n.a..\n....\n..A.\n",
        "  4 3 1\n  .a..\n  ....\n  ..A.\n",
        "4 3 1\n\n a  \n\n    \n\n  A \n\n0 0 0\n",
    ],
)
def test_a_map_needs_no_border(text):
    assert cpsolve.parse(text) == [Agents(("....",) * 3, ((1, 0),), ((2, 2),), ("a",))]


def test_a_gap_in_the_right_wall_survives_trailing_spaces():
    (puzzle,) = cpsolve.parse("4 3 1 \n#### \n#aA  \n#### \n")
    assert puzzle.rows[1] == "#..."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAZE.replace("b  A", "b A"), "in:3: row has 5 characters but the header says 6; were"),
        (MAZE.replace("b  A", "b A").replace("\n", " \n"), "in:3: row has 5 characters"),
        (" " + MAZE.replace("b  A", "b A").replace("\n", "\n "), "in:3: row has 5 characters"),
        (MAZE.replace("b  A", "b   A"), "in:3: row has 7 characters"),
        (MAZE.replace("b  A", "b\t A"), "in:3: '\\t' is not"),
        (MAZE.replace("B", " "), "in:3: ghost 'b' has no goal 'B'"),
        (MAZE.replace("b", " "), "in:4: goal 'B' has no ghost 'b'"),
        (MAZE.replace("b", "a"), "in:4: 'a' is repeated from line 3"),
        (MAZE.replace("6 4 2", "6 4 3"), "in:1: the header says 3 ghosts but the map has 2"),
        (MAZE.replace("6 4 2", "6 4 0"), "in:1: a case has 1 to 26 ghosts"),
        (MAZE.replace("6 4 2", "6 4"), "in:1: expected a case's"),
        (MAZE.replace("6 4 2", "-6 4 2"), "in:1: a map cannot be -6 wide"),
        (MAZE.replace("6 4 2", "6 3 2"), "in:5: expected a case's"),
        (MAZE.replace("6 4 2", "6 5 2") + "0 0 0\n", "in:6: the map ends after 4 rows"),
        (MAZE.replace("6 4 2", "6 4 two") + MAZE, "in:1: '6 4 two' does not begin a puzzle"),
        (MAZE[:-7], "in:4: the map ends after 3 rows"),
        (MAZE + "0 0 0\n" + MAZE, "in:7: '6 4 2' follows the `0 0 0`"),
        (MAZE + "0 0 0\nSample Output\n3\n" + MAZE, "in:7: 'Sample Output' follows"),
        ("0 0 0\n", "in:1: there is no case"),
        ("  4 2 1\n   a  \n    A \n", "in:2: the map is indented and has no border"),
        ("4 1 1\n  a  A\n", "in:2: the map is indented and has no border"),
        ("4 1 1\n  aA  \n", "in:2: the map is indented and has no border"),
        ("4 2 1\na\n   A\n", "in:2: row has 1 character but"),
        ("4 3 1\na  #\n\n#  A\n", "in:4: the map ends after 2 rows"),
    ],
)
def test_a_wrong_or_ambiguous_maze_is_refused_at_its_line(text, message):
    assert refusal(text).startswith(message)


def test_a_start_on_a_goal_cannot_be_written_as_halloween():
    with pytest.raises(ValueError, match="one cell"):
        halloween.write([Agents(("..",), ((0, 0),), ((0, 0),))])


def test_a_named_format_overrides_recognition():
    assert refusal(BLOCKS, format="halloween").startswith("in:2: the map ends after 0 rows")
    assert refusal(MAZE, format="unlock").startswith("in:2: expected a cell's")
    assert refusal(MAZE, format="mapf").startswith("in:1: expected `version 1`")
    assert refusal(BLOCKS, format="picture").startswith("in:1: '2' is not a piece's letter")


@pytest.mark.parametrize(("option", "value"), [("agents", 1), ("map", "some.map")])
def test_scenario_options_are_refused_for_other_formats(option, value):
    assert refusal(MAZE, **{option: value}).endswith("mapf files, but the format here is halloween")
