"""The reference under a site's rules, against hand-made answers and against the checker."""

import random
from dataclasses import replace
from itertools import product

import pytest

from cpsolve import Agents, check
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


def costs_by_the_checker(puzzle, horizon):
    """The agents' costs in every plan up to the horizon that the checker finds no fault in."""
    start = (puzzle.starts,)
    plans = [] if any(checker.Replay(puzzle, start).faults_at(0)) else [start]
    for step in range(horizon + 1):
        longer = {}
        for plan in plans:
            now = plan[-1]
            if not any(checker.Replay(puzzle, plan).ending_faults(step)):
                yield list(checker.costs(puzzle, plan))
            for then in product(*map(puzzle.within_one_step, now)):
                new = (*plan, then)
                if not any(checker.Replay(puzzle, new).faults_at(step + 1)):
                    longer[then, *checker.costs(puzzle, new)] = new
        plans = longer.values()


@pytest.mark.parametrize("seed", range(60))
def test_sites_agree_with_a_search_that_asks_the_checker(seed):
    puzzle = random_site(random.Random(seed))
    makespan, total = best(puzzle), best(replace(puzzle, objective="sum-of-costs"))
    costs = list(costs_by_the_checker(puzzle, 7 if total is None else total))
    assert makespan == min(map(max, costs), default=None)
    assert total == min(map(sum, costs), default=None)
