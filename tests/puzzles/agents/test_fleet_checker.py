"""The checker and `Agents` under headings, stops and closures for good.

A path is a word for each step: the column of a cell in one row, and then any heading's initial.
"""

import re
from dataclasses import replace

import pytest

from cpsolve import Agents, IllegalPlanError, check
from cpsolve.core.grid import HEADINGS, NEVER, facing
from cpsolve.puzzles.agents import checker

LANE = Agents(["....."], [(0, 0)], [(2, 0)], ["a"])
PAIR = Agents(["....."], [(0, 0), (4, 0)], [(1, 0), (3, 0)], ["a", "b"])
WORDS = {heading[0]: heading for heading in HEADINGS}
EAST = {"heading": ["east"]}
NORTH_AT_LAST = {**EAST, "goal_heading": ["north"]}
LEAVE = {"leave_at_goal": True}


def stops(*columns_and_dwells):
    return {"stops": [[((x, 0), dwell) for x, dwell in columns_and_dwells]]}


def case(rules, paths):
    steps = zip(*(path.split() for path in paths.split("|")), strict=True)
    plan = [[facing((int(word[0]), 0), WORDS.get(word[1:])) for word in step] for step in steps]
    return replace(PAIR if "|" in paths else LANE, **rules), plan


@pytest.mark.parametrize(
    ("rules", "paths", "costs"),
    [
        (EAST, "0e 0e 1e 2e", [3]),
        ({"heading": ["west"]}, "0w 0s 0e 1e 2e", [4]),
        (EAST, "0e 1e 2e 2n", [2]),
        ({**EAST, "deadline": [2]}, "0e 1e 2e 2n", [2]),
        (NORTH_AT_LAST, "0e 1e 2e 2n 2n", [3]),
        (NORTH_AT_LAST, "0e 1e 2e 2n 2w 2n", [5]),
        ({**NORTH_AT_LAST, **LEAVE}, "0e 1e 2e 2n 2n", [3]),
        ({"heading": ["north"], "release": [1]}, "0n 0n 0e 1e 2e", [4]),
        ({"heading": ["east", None]}, "0e 1e | 4 3", [1, 1]),
        (stops((0, 0), (1, 0), (2, 0)), "0 1 2", [2]),
        (stops((2, 2)), "0 1 2 2 2 2", [4]),
        ({**stops((0, 2)), "release": [2]}, "0 0 0 1 2", [4]),
        ({**stops((0, 2)), "heading": ["west"]}, "0w 0n 0e 1e 2e", [4]),
        (stops((1, 1), (1, 1)), "0 1 1 1 2", [4]),
        (stops((2, 0), (1, 1)), "0 1 2 1 1 2", [5]),
        ({**stops((3, 0)), **LEAVE}, "0 1 2 3 2", [4]),
        ({"stops": [[(2, 0)], [(2, 0)]]}, "0 1 2 1 1 | 4 3 3 2 3", [3, 4]),
        ({"closed": [((1, 0), 2, None)]}, "0 1 2", [2]),
        ({"closed": [((2, 0), 3, None)], **LEAVE}, "0 1 2 2", [2]),
    ],
)
def test_a_plan_that_just_keeps_a_rule_is_legal_and_has_these_costs(rules, paths, costs):
    puzzle, plan = case(rules, paths)
    check(puzzle, plan)
    assert list(checker.costs(puzzle, plan)) == costs


@pytest.mark.parametrize(
    ("rules", "paths", "step", "cause"),
    [
        (EAST, "0n 0e 1e 2e", 0, "starts facing east, not north"),
        (EAST, "0e 1 2e", 1, "turns, but the plan gives it no heading"),
        (EAST, "0e 1e 2n", 2, "moves to (2, 0) and turns in the same step"),
        ({"heading": ["north"]}, "0n 1n 2n", 1, "moves from (0, 0) to (1, 0), but faces north"),
        (EAST, "0e 1e 2e 3e 2e", 4, "but faces east"),
        ({"heading": ["west"]}, "0w 0e 1e 2e", 1, "turns from west to east in one step"),
        ({**EAST, **LEAVE}, "0e 1e 2e 2n", 3, "has left at its goal (2, 0), but turns"),
        ({"heading": ["north"], "release": [1]}, "0n 0e 1e 2e", 1, "turns, but must wait until"),
        (NORTH_AT_LAST, "0e 1e 2e", 2, "faces east and its goal heading is north"),
        ({**NORTH_AT_LAST, "deadline": [2]}, "0e 1e 2e 2n", 2, "at its deadline, agent a faces"),
        ({**NORTH_AT_LAST, "deadline": [3]}, "0e 1e 2e 2n 2e 2n", 4, "turns after its deadline"),
        (stops((3, 0)), "0 1 2", 2, "has yet to stand on its stop (3, 0)"),
        (stops((1, 0), (0, 0)), "0 1 2", 2, "has yet to stand on its stop (0, 0)"),
        (stops((1, 1)), "0 1 2 1 2", 4, "has yet to stand for 2 steps in a row on its stop (1, 0)"),
        (stops((1, 1), (1, 1)), "0 1 1 2", 3, "has yet to stand for 2 steps"),
        ({**stops((2, 1)), "deadline": [2]}, "0 1 2 2", 2, "at its deadline, agent a has yet to"),
        ({"closed": [((1, 0), 2, None)]}, "0 0 0 1 2", 3, "which is closed from step 2 on"),
        ({"closed": [((2, 0), 9, None)]}, "0 1 2", 2, "which is closed from step 9 on"),
    ],
)
def test_a_plan_that_just_breaks_a_rule_is_refused(rules, paths, step, cause):
    with pytest.raises(IllegalPlanError) as caught:
        check(*case(rules, paths))
    assert caught.value.step == step
    assert cause in caught.value.cause


def test_each_stop_is_served_at_the_first_chance():
    puzzle, plan = case(stops((0, 0), (1, 1), (1, 1), (2, 0)), "0 1 2 1 1 1 1 2")
    assert checker.served(puzzle, plan) == [[0, 4, 5, 7]]


def test_north_is_the_row_above():
    puzzle = Agents(["."] * 2, [(0, 1)], [(0, 0)], heading=["north"])
    plan = [[facing((0, 1), "north")], [facing((0, 0), "north")]]
    assert check(puzzle, plan) is None


def test_a_stop_may_be_given_in_three_ways_and_its_dwell_is_0_by_default():
    given = [[1, 0], ((1, 0), 5), {"cell": [1, 0], "dwell": 1000}, {"cell": (1, 0)}]
    (own,) = replace(LANE, stops=[given]).stops
    assert own == (((1, 0), 0), ((1, 0), 5), ((1, 0), 1000), ((1, 0), 0))


def test_rules_that_no_agent_has_leave_a_plain_puzzle():
    assert replace(PAIR, heading=[None] * 2, goal_heading=[None] * 2, stops=[[], []]) == PAIR


def test_a_closure_with_no_end_lasts_for_good_in_a_copy_too():
    assert replace(replace(LANE, closed=[((1, 0), 3, None)])).closed == (((1, 0), 3, NEVER),)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"heading": ["up"]}, "a heading must be north, east, south or west, not 'up'"),
        ({"heading": [0]}, "a heading must be north, east, south or west, not 0"),
        ({"heading": "east"}, "heading must be a list"),
        ({"heading": ["east"] * 2}, "heading must have one value for each agent"),
        ({**EAST, "goal_heading": ["up"]}, "a goal_heading must be north"),
        ({"goal_heading": ["east"]}, "an agent with a goal_heading must have a heading too"),
        ({"stops": [None]}, "an agent's stops must be a list"),
        ({"stops": [{(1, 0), (2, 0)}]}, "an agent's stops must be a list"),
        ({"stops": [(1, 0)]}, "a stop must be a cell, or a cell and a dwell, not 1"),
        ({"stops": [[{"cell": (1, 0), "wait": 2}]]}, "a stop must be a cell"),
        ({"stops": [[(9, 0)]]}, "stops must be floor, but (9, 0) is a wall or outside the map"),
        ({"stops": [[(1, 0)] * 101]}, "an agent has 101 stops, but the limit is 100"),
        *((stops((1, bad)), "a dwell must be from 0 to 1,000") for bad in (-1, 1001, 1.5, True)),
    ],
)
def test_bad_data_is_refused(rules, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        replace(LANE, **rules)
