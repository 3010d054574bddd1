"""CP-SAT's parameters, from a model file and from the user."""

import json
from fnmatch import filter as matching
from itertools import chain

import pytest
from commands import run
from ortools.sat.python.cp_model import CpSolver
from ortools.sat.sat_parameters_pb2 import SatParameters

import cpsolve
from cpsolve.engine.catalog import source
from cpsolve.engine.parameters import (
    FOR_A_HORIZON,
    FOR_THE_LEAST_DELAY,
    FOR_THE_LEAST_SUM,
    REFUSED,
    solver_with,
)

POCKET = "5 2 2\naB.Ab\n#.###\n"
(PUZZLE,) = cpsolve.parse(POCKET)


def model_with(parameters, folder, name="agents_boolean"):
    path = folder / "mine.py"
    path.write_text(f"{source(name)}\nPARAMETERS = {parameters!r}\n", "utf-8")
    return path


@pytest.mark.parametrize(
    ("name", "objective", "answer"),
    [("agents_boolean", "makespan", 6), ("agents_sum_of_costs", "sum-of-costs", 11)],
)
def test_the_user_overrides_the_model_file_which_overrides_us(
    name, objective, answer, tmp_path, monkeypatch
):
    seen, solve = set(), CpSolver.solve

    def spy(solver, model):
        if model.proto.variables:
            given = solver.parameters
            numbers = given.symmetry_level, given.linearization_level, given.num_workers
            seen.add((*numbers, *given.ignore_subsolvers))
        return solve(solver, model)

    monkeypatch.setattr(CpSolver, "solve", spy)
    model = model_with("linearization_level:2 num_workers:3 ignore_subsolvers:'a'", tmp_path, name)
    mine = "num_workers:2 ignore_subsolvers:'b'"
    result = cpsolve.solve(PUZZLE, objective=objective, model=model, cp_sat=mine, prune=1)
    assert result.answer == answer
    assert seen == {(0, 2, 2, "b")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("workers:8", 'no field named "workers"'),
        ("num_workers=8", "name:value"),
        ("num_workers:-1", "should be in"),
        ("relative_gap_limit:0.5", "may not set relative_gap_limit"),
        ("stop_after_first_solution:true", "before it has a proof"),
        ("fix_variables_to_their_hinted_value:true", "might no longer hold"),
        ("use_exact_lp_reason:false", "may not set use_exact_lp_reason"),
        ("subsolver_params { name:'a' absolute_gap_limit:9 }", "may not set absolute_gap_limit"),
        ("max_time_in_seconds:999", "the time limit"),
        ({"num_workers": 8}, "must be a string"),
    ],
)
def test_bad_or_unsound_parameters_are_refused_wherever_they_stand(text, cause, tmp_path):
    with pytest.raises(ValueError, match=f"^cp_sat .*{cause}"):
        cpsolve.solve(PUZZLE, cp_sat=text)
    with pytest.raises(cpsolve.InputError, match=f"mine.py: PARAMETERS .*{cause}"):
        cpsolve.solve(PUZZLE, model=model_with(text, tmp_path))
    if isinstance(text, str):
        refusal = run("solve", "--cp-sat", text, stdin=POCKET)
        assert refusal.exit_code == 2
        assert cause in refusal.stderr


def test_each_refused_pattern_names_a_parameter():
    names = SatParameters.DESCRIPTOR.fields_by_name
    assert [each for each in chain(*REFUSED.values()) if not matching(names, each)] == []


def test_the_log_of_cp_sat_keeps_out_of_the_answers():
    result = run("solve", "--json", "--cp-sat", "log_search_progress:true", stdin=POCKET)
    assert json.loads(result.stdout)["steps"] == 6
    assert "CpSolverResponse" in result.stderr


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--cp-sat=workers:8", "no field named"), ("--gap=5", "ambiguous"), ("--target=12", "letter")],
)
def test_an_options_error_gives_its_reason(option, cause):
    refusal = run("solve", option, stdin=POCKET)
    assert refusal.exit_code == 2
    assert cause in refusal.stderr


def test_by_default_cp_sat_has_one_worker_and_no_presolve_as_both_have_given_false_proofs():
    for ours in (FOR_A_HORIZON, FOR_THE_LEAST_DELAY, FOR_THE_LEAST_SUM):
        given = solver_with(ours, (), 1).parameters
        assert (given.num_workers, given.cp_model_presolve) == (1, False)
