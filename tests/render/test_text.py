from bfs_reference import solve_blocks
from cpsolve.puzzles import Agents, Blocks
from cpsolve.render.text import show

CORNER = (frozenset({(0, 0), (1, 0), (0, 1)}), frozenset({(1, 1)}))
LIFT = (((0, 0), (0, 0)), ((0, 0), (0, 1)))


def walkers(names, rows=("...",)):
    """Agents in a line who all step right."""
    plan = tuple(tuple((x + t, 0) for x in range(len(names))) for t in (0, 1))
    return list(show(Agents(rows, *plan, names), plan))


def test_agents_are_shown_as_moves_and_frames_with_their_goals():
    assert walkers(("a", "b"), ("...", "#.#")) == [
        "step 1: a right, b right",
        "",
        "A marks the goal of a",
        "start    step 1",
        "a b B    . a b",
        "##. ##   ##. ##",
    ]


def test_longer_names_widen_the_cells():
    assert walkers(("10", "7"))[-1] == "10  7   7*     .   10  7"


def test_names_that_fit_no_cell_are_numbered_and_stay_text():
    lines = walkers(("\x1b[2J", "猫"))
    assert lines[0] == "step 1: \\x1b[2J right, 猫 right"
    assert "1 is \\x1b[2J, 2 is 猫" in lines
    assert lines[-1].startswith("1  2  2*")


def test_words_and_frames_follow_the_direction_of_y():
    north, south = (list(show(Blocks(CORNER, y_up=up), LIFT)) for up in (True, False))
    assert (north[0], south[0]) == ("step 1: 2 up", "step 1: 2 down")
    assert north[-3:] == south[:-4:-1] == [". .      . 2", "1 2      1 .", "1 1      1 1"]


def test_pieces_a_million_cells_apart_fit_a_small_frame():
    pieces = (*CORNER, frozenset({(10**6, 0)}))
    plan = tuple((*state, (0, 0)) for state in LIFT)
    assert list(show(Blocks(pieces), plan))[-1] == "1 1 . ~ . 3    1 1 . ~ . 3"


def test_a_long_slide_is_not_mistaken_for_an_empty_stretch():
    pieces = (frozenset({(0, 0)}),)
    lines = list(show(Blocks(pieces), tuple(((x, 0),) for x in range(30))))
    assert lines[-1] == ". " * 29 + "1"


def test_frames_wrap_at_eighty_columns_and_none_is_lost():
    slot = frozenset((x, y) for x in range(7) for y in range(3) if y != 1 or x == 0)
    pieces = (slot, frozenset({(1, 1)}))
    lines = list(show(Blocks(pieces), solve_blocks(pieces).plan))
    assert max(map(len, lines)) <= 80
    assert all("\n".join(lines).count(f"step {step}") == 2 for step in range(1, 7))


def test_a_crowd_is_listed_by_agent():
    lines = walkers(tuple(map(str, range(13))), ("." * 14,))
    assert lines[12] == "agent 12, (12, 0) to (13, 0): right"


def test_a_huge_map_gets_its_moves_but_no_frames():
    lines = walkers(("a",), ("." * 300,) * 300)
    assert lines[0] == "step 1: a right"
    assert lines[-1] == "300 x 300 cells are too many to draw here; use --render"


def test_a_plan_of_no_steps_says_so():
    lines = list(show(Blocks(CORNER[:1]), (((0, 0),),)))
    assert lines == ["solved at the start", "", "start", "1 .", "1 1"]


def test_an_agent_that_has_left_is_not_drawn():
    plan = (((1, 0), (0, 0)), ((1, 0), (1, 0)), ((1, 0), (2, 0)))
    puzzle = Agents(("...",), plan[0], plan[-1], ("b", "a"), leave_at_goal=True)
    lines = list(show(puzzle, plan))
    assert lines[0] == "step 1: a right, b has left"
    assert lines[-1].split() == ["a", "b", "A", ".", "a", "A", ".", "B", "a"]
