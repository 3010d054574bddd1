"""The Boolean model under headings and stops."""

from dataclasses import replace

import pytest
from drawn import agents, by_bfs, random_fleet
from ortools.sat.python import cp_model

from cpsolve import check
from cpsolve.models import agents_boolean
from cpsolve.puzzles.agents.puzzle import floor_of


def encoded(puzzle, horizon):
    candidates = [[floor_of(puzzle)] * len(puzzle.names)] * (horizon + 1)
    return agents_boolean.build(puzzle.spelled_out(), candidates)


def plan_within(puzzle, horizon):
    encoding, solver = encoded(puzzle, horizon), cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.cp_model_presolve = 1, False
    return encoding.decode(solver) if solver.solve(encoding.model) == cp_model.OPTIMAL else None


def assert_it_needs(puzzle, steps):
    """The model has no shorter plan, and its plans are legal even with steps to spare."""
    assert not (steps and plan_within(puzzle, steps - 1))
    for horizon in (steps, steps + 3):
        check(puzzle, plan_within(puzzle, horizon))


@pytest.mark.parametrize("seed", range(25))
def test_the_model_has_a_plan_exactly_when_bfs_has(seed):
    puzzle = random_fleet(seed)
    if (steps := by_bfs(puzzle)) < 0:
        assert plan_within(puzzle, 16) is None
    else:
        assert_it_needs(puzzle, steps)


@pytest.mark.parametrize("dwell", range(8))
def test_a_stop_takes_its_whole_dwell(dwell):
    assert_it_needs(replace(agents("a.A"), stops=[[((1, 0), dwell)]]), 2 + dwell)
