"""The one place that calls CP-SAT."""

import pytest
from drawn import agents, blocks
from ortools.sat.python.cp_model import CpSolver

import cpsolve

POCKET = agents("aB.Ab #.###")


@pytest.mark.parametrize(
    ("puzzle", "objective"),
    [(POCKET, "makespan"), (POCKET, "sum-of-costs"), (blocks("ABA AAA"), "makespan")],
)
def test_an_early_unknown_is_not_blamed_on_memory(monkeypatch, puzzle, objective):
    solve = CpSolver.solve

    def give_up(solver, model):
        solver.parameters.max_time_in_seconds = 0
        return solve(solver, model)

    monkeypatch.setattr(CpSolver, "solve", give_up)
    result = cpsolve.solve(puzzle, objective=objective, backend="cp", prune=1)
    assert result.answer is None
    assert result.reason == "CP-SAT reached a limit of its own before it had an answer"
