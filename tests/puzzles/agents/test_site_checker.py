"""The checker under a site's rules. Each plan is a row of cells, with a string for each agent."""

from dataclasses import replace

import pytest

from cpsolve import Agents, IllegalPlanError, check

LANE = Agents(["....."], [(0, 0)], [(2, 0)], ["a"])
PAIR = Agents(["....."], [(0, 0), (4, 0)], [(1, 0), (3, 0)], ["a", "b"])
CHOICE = {"goals": (), "potential_goals": [[(1, 0), (3, 0)]]}
TEAM = {"goals": (), "potential_goals": [[(1, 0), (2, 0)]] * 2}
LEAVE = {"leave_at_goal": True}


def replay(rules, paths):
    plan = [[(int(x), 0) for x in state] for state in zip(*paths.split(), strict=True)]
    return check(replace(PAIR if " " in paths else LANE, **rules), plan)


@pytest.mark.parametrize(
    ("rules", "paths"),
    [
        ({"one_way": [((0, 0), (1, 0))]}, "012"),
        ({"closed": [((1, 0), 0, 0), ((1, 0), 2, 9)]}, "012"),
        ({"closed": [((2, 0), 2, 3)]}, "01112"),
        ({"closed": [((2, 0), 3, 4)], **LEAVE}, "01222"),
        ({"release": [2]}, "00012"),
        ({"deadline": [2]}, "0122"),
        ({"deadline": [None, 1]}, "001 433"),
        (CHOICE, "01"),
        (CHOICE, "0123"),
        ({**TEAM, **LEAVE}, "0111 4332"),
        ({"any_goal": True, "starts": [(2, 0), (0, 0)]}, "23 01"),
    ],
)
def test_a_plan_that_just_keeps_a_rule_is_legal(rules, paths):
    assert replay(rules, paths) is None


@pytest.mark.parametrize(
    ("rules", "paths", "step", "cause"),
    [
        ({"one_way": [((2, 0), (1, 0))]}, "012", 2, "goes the wrong way from (1, 0) to (2, 0)"),
        ({"closed": [((0, 0), 0, 0)]}, "012", 0, "on (0, 0), which is closed at step 0"),
        ({"closed": [((1, 0), 1, 3)]}, "012", 1, "closed at steps 1 to 3"),
        ({"closed": [((1, 0), 0, 2)]}, "0012", 2, "closed at steps 0 to 2"),
        ({"closed": [((2, 0), 3, 3)]}, "012", 2, "the plan ends, but agent a is on (2, 0), which"),
        ({"closed": [((2, 0), 2, 2)], **LEAVE}, "012", 2, "closed at step 2"),
        ({"release": [2]}, "0012", 2, "must wait until step 2 is over"),
        ({"deadline": [2]}, "0012", 2, "still on (1, 0) at its deadline"),
        ({"deadline": [2]}, "01232", 3, "moves after its deadline at step 2"),
        ({"deadline": [0]}, "012", 0, "still on (0, 0) at its deadline"),
        ({**CHOICE, "deadline": [1]}, "0123", 2, "moves after its deadline"),
        (CHOICE, "012", 2, "on (2, 0), which is none of its goals"),
        ({**CHOICE, **LEAVE}, "0123", 2, "has left at its goal (1, 0)"),
        (TEAM, "012 432", 2, "share (2, 0)"),
        ({"any_goal": True}, "012 433", 2, "none of its goals"),
    ],
)
def test_a_plan_that_just_breaks_a_rule_is_refused(rules, paths, step, cause):
    with pytest.raises(IllegalPlanError) as caught:
        replay(rules, paths)
    assert caught.value.step == step
    assert cause in caught.value.cause
