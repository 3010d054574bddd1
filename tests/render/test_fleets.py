"""Pictures of agents that turn and have stops."""

from dataclasses import replace

import pytest
from pictured import ERRAND
from PIL import Image, ImageColor
from walked import plan_of, random_walks

from cpsolve import Agents, IllegalPlanError, check
from cpsolve.puzzles.agents.checker import costs
from cpsolve.render import text
from cpsolve.render.drawing import GOAL_TIP, Board, board_size
from cpsolve.render.layout import lay_out
from cpsolve.render.style import FILLS, INK, PAPER

PUZZLE, PLAN = ERRAND


def test_the_terminal_gives_turns_and_service_in_words_and_marks():
    lines = list(text.show(PUZZLE, PLAN))
    assert [line.split(": ")[1] for line in lines[:6]] == [
        "all wait",
        "a right and serves stop 1",
        "a serves stop 1",
        "a turns north and serves stop 1",
        "a turns west",
        "a left",
    ]
    work = "it must end facing west; it serves (1, 0) at steps 2 to 4; it is done at step 6"
    assert f"a: {work}" in lines
    rows = [line for line in lines if line.startswith(("a>", "A<", "a<"))]
    frames = "a> @ .|a> @ .|A< a>@ .|A< a>@ .|A< a^@ .|A< a< .|a< . ."
    assert " ".join(rows).split() == frames.replace("|", " ").split()


def test_a_crowd_s_routes_have_their_turns_and_stops():
    scene = lay_out(PUZZLE, PLAN)
    words = "wait 1, right, serves stop 1, turns north, serves stop 1, turns west, left"
    assert text._route(scene.figures[0], scene) == f"a, (0, 0) to (0, 0): {words}"


def test_with_no_plan_an_agent_on_its_goal_has_its_first_heading_and_all_its_work_left():
    lines = list(text.show_start(replace(PUZZLE, closed=[((2, 0), 3, None)])))
    assert "a: it must end facing west; it has yet to serve (1, 0)" in lines
    assert "(2, 0) is closed from step 3 on" in lines
    assert lines[-1].split() == ["a>", "@", ":"]


def test_stops_and_headings_keep_their_cells_when_an_illegal_step_leaves_the_map():
    with pytest.raises(IllegalPlanError) as caught:
        check(PUZZLE, plan_of("0,0e 0,0s 0,1s"))
    assert list(text.show_illegal(caught.value))[-2].endswith("####A<  @   .   ####")


def test_an_agent_leaves_only_once_its_work_is_done():
    for puzzle, plan in map(random_walks, range(30)):
        leaves = [figure.leaves for figure in lay_out(puzzle, plan).figures]
        assert leaves == (list(costs(puzzle, plan)) if puzzle.leave_at_goal else [None] * 4)


def test_neither_service_nor_parking_is_a_wait():
    puzzle = Agents(["...."], [(0, 0), (3, 0)], [(2, 0), (3, 0)], stops=[[((1, 0), 1)], []])
    scene = lay_out(puzzle, plan_of("0,0 0,0 1,0 1,0 1,0 1,0 2,0 2,0", "3,0"))
    assert scene.waits == (((1, 0), 2), ((0, 0), 1))


def test_the_animation_draws_headings_the_stops_that_are_left_and_service():
    scene = lay_out(PUZZLE, PLAN)
    board = Board(scene, Image.new("RGB", board_size(scene), PAPER), (0, 0))

    def has(colour, time, x, y):
        pixel = board.at(time).getpixel((int(x * board.cell), int(y * board.cell)))
        return pixel == ImageColor.getrgb(colour)

    assert [has(INK, 0, 0.87, 0.5), has(INK, 0, 0.13, 0.5)] == [True, False]
    assert [has(INK, time, 1.5, 0.13) for time in (3, 4, 5)] == [False, True, False]
    assert has(GOAL_TIP, 3, 0.13, 0.5)
    assert [has(FILLS[0], time, 1.5, 0.83) for time in (0, 6)] == [True, False]
    assert [has(INK, time, 2, 0.1) for time in (1, 2, 4, 5)] == [False, True, True, False]
