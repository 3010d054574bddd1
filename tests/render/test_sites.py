"""Pictures of a site: arrows, closed cells and shared goals."""

from dataclasses import replace

import pytest
from pictured import BACK, CRASH, UNSOLVABLE, optimal
from PIL import Image, ImageColor

import cpsolve
from cpsolve import Agents, IllegalPlanError, Proof, check
from cpsolve.core.statement import ILLEGAL, Statement
from cpsolve.render import checked_case, gif, labels, render, text
from cpsolve.render.drawing import Board, board_size
from cpsolve.render.layout import lay_out, lay_out_case
from cpsolve.render.style import FILLS, PAPER, WALL, Case, fills, verdict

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
        "b  .  +  :     .  b  +  %     .  .  b  :",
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


def test_a_verdict_names_an_own_rule_and_does_not_call_it_the_sites():
    _, detail = verdict(CRASH[0], replace(optimal(PLAN), rules=("keep_right.py",)))
    assert detail.startswith("No plan is shorter with the rule keep_right.py:")


@pytest.mark.parametrize("teams", [2, 8, 11])
def test_each_team_has_its_own_label_and_no_other_agent_wears_its_colour(teams):
    goals = [[(1, y), (2, y)] if y < teams else [(1, y)] for y in range(20)]
    site = Agents(["..."] * 20, [(0, y) for y in range(20)], potential_goals=goals)
    scene = lay_out(site, None)
    assert not set(fills(scene)[:teams]) & set(fills(scene)[teams:])
    on_goal = {cell: label for cell, label, _, _ in labels.goals(scene)}
    lines = list(text.show_start(site))
    for y in range(teams):
        assert on_goal[1, y] == on_goal[2, y] == f"+{y + 1}"
        assert labels.figure_label(scene, scene.figures[y]) == f"{y}\n+{y + 1}"
        assert f"+{y + 1} marks a goal that {y} may take" in lines
        assert lines[y - 20].split() == [f"{y}", f"+{y + 1}", f"+{y + 1}"]


def test_an_agent_that_may_end_anywhere_has_no_goal_drawn():
    scene = lay_out(Agents([".."], [(0, 0)], potential_goals=[[(0, 0), (1, 0)]]), None)
    assert (list(labels.goals(scene)), scene.figures[0].remark) == ([], "it may end anywhere")


@pytest.mark.parametrize(
    ("names", "label", "words"),
    [("abc", "a,b\nc", "a, b and c"), ("abcde", "a,b\n...", "a, b, c, d and e")],
)
def test_a_goal_of_several_agents_has_one_label_and_a_line_in_the_key(names, label, words):
    starts, goals = [(x, 0) for x in range(len(names))], [(5, 0)] * len(names)
    puzzle = Agents(["......"], starts, goals, list(names), leave_at_goal=True)
    assert [each[:2] for each in labels.goals(lay_out(puzzle, None))] == [((5, 0), label)]
    lines = list(text.show_start(puzzle))
    assert {"A marks the goal of a", f"(5, 0) is a goal of {words}"} <= set(lines)
    assert lines[-1].endswith("A")


def test_every_closure_is_marked_and_given_in_words_even_with_no_plan():
    closed = [((x, 0), 20 + x, 30) for x in range(1, 9)]
    site = Agents(["." * 9], [(0, 0)], [(8, 0)], ["a"], closed=closed)
    words = [f"({x}, 0) is closed at steps {20 + x} to 30" for x in range(1, 9)]
    lines = list(text.show_start(site))
    assert (set(words) <= set(lines), lines[-1]) == (True, "a : : : : : : : A:")
    scene = lay_out(site, None)
    case = Case(site, None, "unsolvable", *verdict(site, UNSOLVABLE))
    assert "; ".join(words) in " ".join(gif._wrapped(case, scene, 400))
    board = Board(scene, Image.new("RGB", board_size(scene), PAPER), (0, 0))
    corners = [board.at(0).getpixel((int((x + 0.1) * board.cell), 3)) for x in range(9)]
    assert [each == ImageColor.getrgb(WALL) for each in corners] == [False] + [True] * 8


def illegal_scene(puzzle, plan):
    return lay_out_case(checked_case(puzzle, Statement(status=ILLEGAL, plan=plan), ""))


def test_an_agent_that_comes_back_is_gone_until_the_illegal_step():
    at_fault = illegal_scene(*BACK).figures[0]
    assert [at_fault.is_present(step) for step in range(5)] == [True, False, False, False, True]


def test_the_animation_shows_both_agents_of_a_collision():
    scene = illegal_scene(*CRASH)
    board = Board(scene, Image.new("RGB", board_size(scene), PAPER), (0, 0))
    pixels = {colour: count for count, colour in board.at(1).getcolors(1 << 20)}
    assert min(pixels.get(ImageColor.getrgb(fill), 0) for fill in FILLS[:2]) > 200


def test_the_page_names_the_rules_that_held_and_not_those_that_the_puzzle_was_made_with():
    puzzle = cpsolve.Agents(["..."], [(0, 0)], [(2, 0)], no_following=True)
    result = cpsolve.solve(puzzle, no_following=False, leave_at_goal=True, backend="bfs")
    page = render([(puzzle, result)], ".html", "title").decode()
    assert ("--no-following" in page, "--leave-at-goal" in page) == (False, True)
