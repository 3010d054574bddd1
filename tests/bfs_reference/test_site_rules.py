"""The reference under a site's rules, against hand-made answers and against the checker."""

import random
from dataclasses import replace
from itertools import product

import pytest
from drawn import random_fleet

from cpsolve import Agents, check, solve
from cpsolve.core.grid import HEADINGS, facing, heading_of
from cpsolve.puzzles.agents import checker
from cpsolve.puzzles.agents.puzzle import floor_of, reference_search

LINE = ["...."]
RING = ["...", ".#.", "..."]
CROSS = ["#.#", "...", "#.#", "#.#", "#.#"]


def best(puzzle):
    """The reference's answer, or None. The checker must find the same cost in its plan."""
    outcome = reference_search(puzzle, 100_000)
    if outcome.status == "unsolvable":
        return None
    check(puzzle, outcome.plan)
    costs = list(checker.costs(puzzle, outcome.plan))
    assert outcome.lower_bound == (max(costs) if puzzle.objective == "makespan" else sum(costs))
    return outcome.lower_bound


@pytest.mark.parametrize(
    ("rows", "starts", "goals", "rules", "makespan", "sum_of_costs"),
    [
        (RING, [(1, 0)], [(0, 0)], {"one_way": [((0, 0), (1, 0))]}, 7, 7),
        (LINE, [(1, 0)], [(0, 0)], {"one_way": [((0, 0), (1, 0))]}, None, None),
        (LINE, [(0, 0)], [(1, 0)], {"closed": [((1, 0), 3, 4)]}, 5, 5),
        (LINE, [(0, 0)], [(1, 0)], {"closed": [((1, 0), 3, 4)], "leave_at_goal": True}, 1, 1),
        (LINE, [(0, 0)], [(0, 0)], {"closed": [((0, 0), 0, 0)]}, None, None),
        (LINE, [(0, 0)], [(1, 0)], {"closed": [((0, 0), 1, 9)], "no_following": True}, 1, 1),
        (LINE, [(1, 0), (0, 0)], [(3, 0), (2, 0)], {"release": [2, 0]}, 4, 8),
        (LINE, [(0, 0), (2, 0)], [(0, 0), (3, 0)], {"release": [5, 0]}, 1, 1),
        (
            LINE,
            [(1, 0), (0, 0)],
            [(1, 0), (2, 0)],
            {"release": [5, 0], "leave_at_goal": True},
            2,
            2,
        ),
        (CROSS, [(0, 1), (1, 0)], [(2, 1), (1, 4)], {"deadline": [2, None]}, 5, 7),
        (CROSS, [(0, 1), (1, 0)], [(2, 1), (1, 4)], {"deadline": [2, 4]}, None, None),
        (LINE, [(0, 0), (3, 0)], [(2, 0), (1, 0)], {"any_goal": True}, 1, 2),
        (LINE, [(0, 0), (3, 0)], [], {"potential_goals": [[(1, 0)], [(1, 0)]]}, None, None),
    ],
)
def test_small_sites_have_the_answers_worked_out_by_hand(
    rows, starts, goals, rules, makespan, sum_of_costs
):
    puzzle = Agents(rows, starts, goals, **rules)
    assert best(puzzle) == makespan
    assert best(replace(puzzle, objective="sum-of-costs")) == sum_of_costs


@pytest.mark.parametrize(
    ("goal", "rules", "cost"),
    [
        (2, {"heading": ["east"]}, 2),
        (2, {"heading": ["west"]}, 4),
        (2, {"heading": ["east"], "goal_heading": ["west"]}, 4),
        (0, {"heading": ["east"], "goal_heading": ["north"], "release": [3]}, 4),
        (1, {"heading": ["east"], "goal_heading": ["north"], "deadline": [1]}, None),
        (0, {"stops": [[(0, 0)]]}, 0),
        (0, {"stops": [[((0, 0), 2), ((0, 0), 3)]], "release": [4]}, 5),
        (3, {"stops": [[(2, 0), (1, 0)]]}, 5),
        (1, {"stops": [[(3, 0)]], "leave_at_goal": True}, 5),
        (0, {"stops": [[((1, 0), 2)]], "heading": ["east"]}, 4),
        (2, {"stops": [[((1, 0), 2)]], "closed": [((1, 0), 3, 3)]}, 7),
        (2, {"closed": [((1, 0), 2, None)]}, 2),
        (2, {"closed": [((1, 0), 1, None)]}, None),
        (2, {"closed": [((2, 0), 9, None)]}, None),
        (2, {"closed": [((2, 0), 3, None)], "leave_at_goal": True}, 2),
    ],
)
def test_one_robot_has_the_cost_worked_out_by_hand(goal, rules, cost):
    puzzle = Agents(LINE, [(0, 0)], [(goal, 0)], **rules)
    assert best(puzzle) == best(replace(puzzle, objective="sum-of-costs")) == cost


def test_the_bfs_backend_gives_headings_to_just_the_agents_that_turn():
    puzzle = Agents(["."] * 3, [(0, 0), (0, 1)], [(0, 1), (0, 2)], heading=["east", None])
    plan = solve(puzzle, backend="bfs").plan
    headings = [list(map(heading_of, state)) for state in plan]
    assert headings == [["east", None], ["south", None], ["south", None]]


def test_an_agent_with_no_open_cell_in_reach_has_no_plan():
    closed = [((0, 0), 1, 1), ((1, 0), 1, 1)]
    assert best(Agents([".."], [(0, 0), (1, 0)], [(1, 0), (0, 0)], closed=closed)) is None


def random_site(rng):
    plain = Agents(rng.choice([["..", ".."], ["...", "#.#"], ["...", "..#"]]), [(1, 0)], [(1, 0)])
    floor = floor_of(plain)
    here, first = rng.choice(floor), rng.randint(0, 3)
    rules = {
        "one_way": [(here, rng.choice(plain.within_one_step(here)[1:]))],
        "closed": [(rng.choice(floor), first, rng.randint(first, 3)) for _ in range(2)],
        "release": [rng.randint(0, 2) for _ in range(2)],
        "deadline": [rng.choice([None, 0, 1, 2, 3, 4]) for _ in range(2)],
        "no_following": True,
        "leave_at_goal": True,
    }
    rules = {rule: value for rule, value in rules.items() if rng.random() < 0.5}
    goals = [rng.sample(floor, rng.randint(1, 2)) for _ in range(2)]
    return Agents(plain.rows, rng.sample(floor, 2), potential_goals=goals, **rules)


def positions_near(puzzle, position):
    """More than the legal ones: any heading on the cell, and any neighbour with the same."""
    heading = heading_of(position)
    turned = [facing(position, each) for each in HEADINGS if heading and each != heading]
    return [facing(cell, heading) for cell in puzzle.within_one_step(position)] + turned


def what_matters(puzzle, plan):
    """Plans of one length that agree in this can go on in the same ways, at the same costs."""
    waited = checker.served(puzzle, plan + plan[-1:] * 3)  # No dwell here is longer than 2.
    step = len(plan) - 1
    service = tuple(tuple(max(0, each - step) for each in own) for own in waited)
    return plan[-1], *map(heading_of, plan[-1]), service, *checker.costs(puzzle, plan)


def costs_by_the_checker(puzzle, horizon):
    """The agents' costs in every plan up to the horizon that the checker finds no fault in."""
    start = (tuple(map(facing, puzzle.starts, puzzle.heading or [None] * len(puzzle.starts))),)
    plans = [] if any(checker.Replay(puzzle, start).faults_at(0)) else [start]
    for step in range(horizon + 1):
        longer = {}
        for plan in plans:
            if not any(checker.Replay(puzzle, plan).ending_faults(step)):
                yield list(checker.costs(puzzle, plan))
            for then in product(*(positions_near(puzzle, each) for each in plan[-1])):
                new = (*plan, then)
                if step < horizon and not any(checker.Replay(puzzle, new).faults_at(step + 1)):
                    longer[what_matters(puzzle, new)] = new
        plans = longer.values()


def assert_agreement(puzzle):
    makespan, total = best(puzzle), best(replace(puzzle, objective="sum-of-costs"))
    costs = list(costs_by_the_checker(puzzle, 7 if total is None else total))
    assert makespan == min(map(max, costs), default=None)
    assert total == min(map(sum, costs), default=None)


@pytest.mark.parametrize("seed", range(60))
def test_sites_agree_with_a_search_that_asks_the_checker(seed):
    assert_agreement(random_site(random.Random(seed)))


@pytest.mark.parametrize("seed", range(30))
def test_fleets_agree_with_a_search_that_asks_the_checker(seed):
    assert_agreement(random_fleet(seed, width=2, height=2, count=1 if seed % 9 else 2))
