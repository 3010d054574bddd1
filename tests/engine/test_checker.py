"""The checker names the first step that breaks a rule."""

import pytest
from drawn import agents, blocks

from cpsolve import Agents, Blocks, IllegalPlanError, check

WALK = agents("ab. .#.", ".ab .#.")
START = [(0, 0), (1, 0)]
CUP = blocks("ABA AAA")
STILL = [(0, 0), (0, 0)]


def test_legal_plans_pass_even_if_they_are_not_shortest():
    assert check(WALK, [START, START, [[1, 0], [2, 0]]]) is None
    assert check(CUP, [STILL, [(0, 0), (0, -1)], [(0, 1), (0, -1)]]) is None


@pytest.mark.parametrize(
    ("puzzle", "plan", "step", "cause"),
    [
        (WALK, [], 0, "empty"),
        (WALK, [START[:1]], 0, "1 positions, not 2"),
        (WALK, [[(0, 1), (1, 0)]], 0, "agent a starts at (0, 0), not (0, 1)"),
        (WALK, [START, [(0.5, 0), (1, 0)]], 1, "whole numbers"),
        (WALK, [START, [(0, 0), (2, 1)]], 1, "agent b jumps"),
        (WALK, [START, [(0, 0), (1, 1)]], 1, "agent b walks into the wall"),
        (WALK, [START, [(-1, 0), (1, 0)]], 1, "agent a leaves the map"),
        (WALK, [START, START, [(1, 0), (1, 0)]], 2, "agents a and b share (1, 0)"),
        (WALK, [START, START[::-1]], 1, "agents a and b swap"),
        (WALK, [START, [(0, 0), (2, 0)]], 1, "agent a is on (0, 0) and its goal is (1, 0)"),
        (CUP, [[(0, 0), (0, -1)]], 0, "piece B starts at (0, 0)"),
        (CUP, [STILL, STILL], 1, "0 pieces slide"),
        (CUP, [STILL, [(0, 1), (0, -1)]], 1, "2 pieces slide"),
        (CUP, [STILL, [(0, 0), (0, -2)]], 1, "piece B jumps"),
        (CUP, [STILL, [(0, 0), (1, 0)]], 1, "pieces A and B overlap at (2, 0)"),
        (CUP, [STILL], 0, "the boxes of pieces A and B share a cell"),
    ],
)
def test_an_illegal_plan_is_refused_at_its_first_fault(puzzle, plan, step, cause):
    with pytest.raises(IllegalPlanError) as caught:
        check(puzzle, plan)
    assert caught.value.step == step
    assert cause in caught.value.cause


@pytest.mark.parametrize(
    "make",
    [
        lambda: Agents(("..", "."), ((0, 0),), ((1, 0),)),
        lambda: Agents((". ",), ((0, 0),), ((0, 0),)),
        lambda: Agents((".x.",), ((0, 0),), ((0, 0),)),
        lambda: Agents((".#",), ((0, 0),), ((1, 0),)),
        lambda: Agents(("..",), ((0, 0), (0, 0)), ((0, 0), (1, 0))),
        lambda: Agents(("..",), (), ()),
        lambda: Blocks((frozenset({(0, 0)}), frozenset({(0, 0)}))),
        lambda: Blocks((frozenset(),)),
    ],
)
def test_a_puzzle_that_makes_no_sense_cannot_be_made(make):
    with pytest.raises(ValueError, match=r"must|give"):
        make()
