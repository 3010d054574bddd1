"""Pictures of a site: arrows, closed cells and shared goals."""

from dataclasses import replace

import pytest
from pictured import optimal
from PIL import Image, ImageColor

from cpsolve import Agents, IllegalPlanError, Proof, check
from cpsolve.render import text
from cpsolve.render.drawing import Board, board_size
from cpsolve.render.layout import lay_out
from cpsolve.render.style import PAPER, WALL, fills, verdict

PLAN = (((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (2, 1)))
SITE = Agents(
    ["....", "...."],
    PLAN[0],
    names=["a", "b"],
    potential_goals=[[(2, 0), (2, 1)]] * 2,
    one_way=[((0, 0), (1, 0)), ((3, 1), (3, 0))],
    closed=[((3, 1), 1, 1)],
)


def test_frames_show_arrows_shared_goals_and_a_cell_while_it_is_closed():
    lines = list(text.show(replace(SITE, deadline=[None, 4]), PLAN))
    assert "b: it may take any of 2 goals; its deadline is step 4" in lines
    assert "+ marks a goal that a and b may take" in lines
    assert lines[-4:] == [
        "start          step 1         step 2",
        "a >.  +  .     . >a  +  .     . >.  a  .",
        "         ^              ^              ^",
        "b  .  +  .     .  b  +  %     .  .  b  .",
    ]


def test_the_marks_keep_their_cells_when_an_illegal_step_leaves_the_map():
    with pytest.raises(IllegalPlanError) as caught:
        check(SITE, [PLAN[0], [(-1, 0), (0, 1)]])
    assert [line[21:] for line in text.show_illegal(caught.value)][-4:-1] == [
        "a! . >.  +  .  ###",
        "###         ^  ###",
        "###b  .  +  %  ###",
    ]


def test_an_agent_with_a_choice_leaves_at_the_first_of_its_goals():
    scene = lay_out(
        replace(SITE, potential_goals=[[(1, 0), (2, 0)], [(2, 1)]], leave_at_goal=True), PLAN
    )
    assert [(each.leaves, each.goal) for each in scene.figures] == [(1, None), (2, (2, 1))]
    assert len(set(fills(scene))) == 2


def test_the_animation_draws_each_rule_in_its_place():
    scene = lay_out(SITE, PLAN)
    board = Board(scene, Image.new("RGB", board_size(scene), PAPER), (0, 0))

    def colour(time, x, y):
        return board.at(time).getpixel((int(x * board.cell), int(y * board.cell)))

    paper, wall = map(ImageColor.getrgb, (PAPER, WALL))
    assert [colour(time, 3.5, 1.5) == paper for time in range(3)] == [True, False, True]
    # An arrowhead that points up is wide below the edge, and narrow above it.
    assert (colour(0, 3.62, 1.09), colour(0, 3.62, 0.88)) == (wall, paper)
    assert colour(0, 2.5, 0.5) == colour(0, 2.5, 1.5) != paper
    assert len(set(fills(scene))) == 1


def test_a_verdict_says_that_it_holds_under_the_sites_rules():
    _, detail = verdict(replace(SITE, any_goal=True), optimal(PLAN))
    assert detail.startswith("No plan is shorter with --any-goal and the site's rules:")


def test_every_method_of_proof_has_words_of_its_own():
    details = {verdict(SITE, replace(optimal(PLAN), proof=proof))[1] for proof in Proof}
    assert len(details) == len(Proof)
