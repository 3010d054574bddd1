"""The API takes lists, arrays and any integers, and refuses all else clearly."""

import json
import math

import numpy as np
import pytest

from cpsolve import Agents, Blocks, Rush, check, parse, show, solve

WALK = Agents(("...",), ((0, 0),), ((2, 0),))


@pytest.mark.parametrize("backend", ["bfs", "cp"])
@pytest.mark.parametrize("number", [np.int16, np.uint8])
def test_small_integer_types_do_not_overflow(number, backend):
    start, goal = (number(0), number(199)), (number(1), number(199))
    result = solve(Agents(("." * 200,) * 200, (start,), (goal,)), backend=backend)
    assert json.dumps(result.plan) == "[[[0, 199]], [[1, 199]]]"
    cup = np.array([[0, 0], [0, 1], [1, 1], [2, 1], [2, 0]], number)
    assert solve(Blocks([cup, np.array([[1, 0]], number)]), backend=backend).answer == 1


def test_lists_and_arrays_make_the_same_puzzle_as_tuples():
    other = Agents(np.array(["..."]), [[0, 0]], np.array([[2, 0]]), np.array([0]))
    assert (other, hash(other)) == (WALK, hash(WALK))


def test_a_plan_may_be_an_array():
    assert check(WALK, np.array(solve(WALK).plan, np.uint8)) is None


@pytest.mark.parametrize("backend", ["bfs", "cp", "groups", "both"])
@pytest.mark.parametrize("limit", [2e9, math.inf, np.int64(2 << 30), np.float32(2e9)])
def test_a_limit_may_be_any_positive_number(limit, backend):
    result = solve(WALK, backend=backend, memory_limit=limit, time_limit=limit, prune=np.int8(1))
    assert json.loads(json.dumps(result.to_json()))["steps"] == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda: Agents(("...",), ((0.5, 0),), ((2, 0),)),
        lambda: Agents(("...",), (0, 0), (2, 0)),
        lambda: Agents(("...",), {(0, 0), (1, 0)}, [(1, 0), (2, 0)]),
        lambda: Agents(("...",), ((0, 0, 0),), ((2, 0),)),
        lambda: Agents("...", ((0, 0),), ((0, 2),)),
        lambda: Agents(np.zeros(2), ((0, 0),), ((1, 0),)),
        lambda: Agents(np.zeros((1, 2, 3)), ((0, 0),), ((1, 0),)),
        lambda: Agents(np.zeros((0, 2)), ((0, 0),), ((1, 0),)),
        lambda: Agents([[0, 0], [0]], ((0, 0),), ((1, 0),)),
        lambda: show(solve(WALK), WALK),
        lambda: Blocks([[("0", "0")]]),
        lambda: Blocks(None),
        lambda: Rush("AA.............."),
        lambda: check(WALK, None),
        lambda: check(WALK, [[("0", "0")]]),
        lambda: solve([WALK]),
        lambda: solve(WALK, prune=1.5),
        lambda: solve(WALK, model=3),
        lambda: solve(WALK, memory_limit="4G"),
        lambda: solve(WALK, memory_limit=math.nan),
        lambda: solve(WALK, time_limit=None),
        lambda: parse("AB", agents="1"),
    ],
)
def test_anything_else_is_a_value_error(call):
    with pytest.raises(ValueError, match=r"must|expected|not numbers"):
        call()
