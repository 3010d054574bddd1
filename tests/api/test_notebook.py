"""What a notebook gives to the API: arrays and functions. And the picture that it gets back."""

from functools import partial

import numpy as np
import pytest
from manual import examples, page, section

import cpsolve
from cpsolve import Agents
from cpsolve.models import agents_boolean, agents_sum_of_costs

WALLS = np.array([[0, 0, 0, 0, 0], [1, 0, 1, 1, 1]])
ENDS = [(0, 0), (4, 0)], [(3, 0), (1, 0)]
POCKET = Agents([".....", "#.###"], *ENDS)


@pytest.mark.parametrize(
    "grid", [WALLS, WALLS == 1, WALLS * 1.0, WALLS.tolist(), np.where(WALLS, "#", ".")]
)
def test_one_or_true_in_an_array_is_a_wall(grid):
    assert Agents(grid, *ENDS) == POCKET


@pytest.mark.parametrize("wall", [255, -1, 0.5, np.nan, "@", "1", None])
def test_any_other_value_is_refused_with_its_place(wall):
    with pytest.raises(ValueError, match=r"1 or True for a wall.*\[1, 0\] is"):
        Agents(np.where(WALLS, np.array(wall, object), 0), *ENDS)


def test_an_array_that_marks_the_floor_is_refused():
    with pytest.raises(ValueError, match="True or 1 is a wall"):
        Agents(WALLS == 0, *ENDS)


def test_a_function_is_a_model_with_the_constants_beside_it():
    result = cpsolve.solve(POCKET, model=agents_boolean.build, no_following=True)
    assert (result.answer, result.proof, result.cross_checked) == (7, "cp-sat", True)
    by_cost = partial(agents_sum_of_costs.build)
    assert cpsolve.solve(POCKET, model=by_cost, objective="sum-of-costs").answer == 11
    with pytest.raises(cpsolve.InputError, match="<lambda>: does not say that it supports"):
        cpsolve.solve(POCKET, model=lambda *given: agents_boolean.build(*given), no_following=True)


def test_a_function_is_judged_like_a_file():
    def strict(puzzle, candidates):
        encoding = agents_boolean.build(puzzle, candidates)
        encoding.model.add_bool_or([len(candidates) > 8])
        return encoding

    with pytest.raises(cpsolve.DisagreementError):
        cpsolve.solve(POCKET, model=strict)
    with pytest.raises(cpsolve.InputError, match="ZeroDivisionError"):
        cpsolve.solve(POCKET, model=lambda puzzle, candidates: 1 / 0)


def test_the_example_in_the_manual_shows_its_plan():
    example = examples(section(page("docs/api.md"), "In a notebook"), "python")[0]
    *lines, last = example.splitlines()
    names = {"cpsolve": cpsolve}
    exec("\n".join(lines), names)
    picture = eval(last, names)
    assert "optimal, 6 steps" in repr(picture)
    assert "Optimal, 6 steps" in picture._repr_html_()
