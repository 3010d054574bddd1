"""The Boolean model under headings and stops."""

from dataclasses import replace
from itertools import product

import pytest
from drawn import agents, by_bfs, random_fleet
from ortools.sat.python import cp_model

from cpsolve import IllegalPlanError, check, solve
from cpsolve.core.grid import facing
from cpsolve.models import agents_boolean
from cpsolve.puzzles.agents.puzzle import floor_of


def encoded(puzzle, horizon):
    candidates = [[floor_of(puzzle)] * len(puzzle.names)] * (horizon + 1)
    return agents_boolean.build(puzzle.spelled_out(), candidates)


def plan_within(puzzle, horizon):
    return plan_of(encoded(puzzle, horizon))


def plan_of(encoding):
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.cp_model_presolve = 1, False
    return encoding.decode(solver) if solver.solve(encoding.model) == cp_model.OPTIMAL else None


def assert_it_needs(puzzle, steps):
    """The model has no shorter plan, and its plans are legal even with steps to spare."""
    assert not (steps and plan_within(puzzle, steps - 1))
    for horizon in (steps, steps + 3):
        check(puzzle, plan_within(puzzle, horizon))


@pytest.mark.parametrize("seed", range(12))
def test_the_model_has_a_plan_exactly_when_bfs_has(seed):
    puzzle = random_fleet(seed)
    if (steps := by_bfs(puzzle)) < 0:
        assert plan_within(puzzle, 16) is None
    else:
        assert_it_needs(puzzle, steps)


@pytest.mark.parametrize("dwell", range(8))
def test_a_stop_takes_its_whole_dwell(dwell):
    assert_it_needs(replace(agents("a.A"), stops=[[((1, 0), dwell)]]), 2 + dwell)


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"stops": [[(1, 0), (0, 0)]]}, "0 1"),
        ({"stops": [[((0, 0), 2)]]}, "0 0 1 0 0 1"),
        ({"stops": [[((1, 0), 1)]], "leave_at_goal": True}, "0 1 1 0 1"),
        ({"stops": [[((1, 0), 2)]], "deadline": [2]}, "0 1 1 1"),
        ({"heading": ["west"]}, "0west 0east 1east"),
        ({"heading": ["north"], "release": [1]}, "0north 0east 1east"),
        ({"heading": ["east"], "leave_at_goal": True}, "0east 1east 1north"),
        ({"heading": ["east"], "goal_heading": ["north"], "deadline": [1]}, "0east 1east 1north"),
    ],
    ids=["order", "in a row", "leaving", "dwells late", "about", "release", "gone", "turns late"],
)
def test_the_model_forbids_a_path_that_just_breaks_a_rule(fields, path):
    puzzle = replace(agents("aA"), **fields)
    plan = [[facing((int(word[0]), 0), word[1:])] for word in path.split()]
    with pytest.raises(IllegalPlanError):
        check(puzzle, plan)
    assert plan_of(agents_boolean.build(puzzle, [[now] for now in plan])) is None


def test_an_agent_crosses_its_goal_without_leaving_while_it_has_a_stop_to_serve():
    assert_it_needs(replace(agents("aA."), stops=[[(2, 0)]], leave_at_goal=True), 3)


def test_a_long_dwell_takes_few_constraints_for_each_step():
    sizes = [
        len(encoded(replace(agents("aA"), stops=[[((0, 0), dwell)]]), 600).model.proto.constraints)
        for dwell in (0, 500)
    ]
    assert sizes[1] - sizes[0] < 20 * 600


@pytest.mark.parametrize("objective", ["makespan", "sum-of-costs"])
@pytest.mark.parametrize("any_goal", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_whole_model_gives_the_answer_of_bfs(seed, any_goal, objective):
    puzzle = replace(random_fleet(seed, others=False), any_goal=any_goal, objective=objective)
    assert solve(puzzle, backend="cp", prune=0).answer == by_bfs(puzzle)


@pytest.mark.parametrize(
    ("model", "objective"),
    [*product(["boolean", "integer", "teams"], ["makespan"]), ("sum_of_costs", "sum-of-costs")],
)
def test_every_model_goes_round_a_cell_that_is_closed_for_good(model, objective):
    puzzle = replace(agents("a.A ..."), closed=[((1, 0), 1, None)], objective=objective)
    assert solve(puzzle, backend="cp", prune=0, model=model).answer == 4
