"""What every puzzle must do. A new one in the list of puzzles is tested here unasked."""

import io
from random import Random

import pytest
from drawn import by_bfs
from folders import EXAMPLES
from PIL import Image

from cpsolve import IllegalPlanError, check, solve
from cpsolve.difftest.examine import examine, shrink
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.model_trial import ModelTrial
from cpsolve.difftest.reference import truth
from cpsolve.difftest.verdict import Verdict, VerdictKind
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS, own
from cpsolve.render import render
from cpsolve.render.text import show
from cpsolve.runtime.python_file import PythonFile

pytestmark = pytest.mark.slow

TILES = own.load(PythonFile.read(EXAMPLES / "tiles.py"))
GENERATED = [format for format in (*FORMATS.values(), *TILES.formats) if format.generator]


@pytest.fixture(scope="module", params=GENERATED, ids=lambda format: format.name)
def cases(request):
    recipe = Recipe(wild=True, small=True, prefer_quick_bfs=True)
    puzzles = (request.param.generator.generate(recipe, Random(seed)) for seed in range(8))
    return [Input(request.param, (puzzle,)).reread() for puzzle in puzzles]


@pytest.fixture(scope="module")
def hardest(cases):
    return max(cases, key=lambda case: truth(*case.puzzles).answer)


def test_text_round_trips(cases):
    for case in cases:
        again = case.reread()
        assert (again.puzzles, again.text()) == (case.puzzles, case.text())


def test_the_default_backend_equals_bfs(cases):
    ours = [solve(*case.puzzles) for case in cases]
    assert [r.answer for r in ours] == [by_bfs(*c.puzzles) for c in cases]
    assert all(result.solver_calls for result in ours if result.plan)
    assert max(result.answer for result in ours) > 2


def test_an_illegal_plan_is_refused_at_its_step(hardest):
    (puzzle,) = hardest.puzzles
    plan = truth(puzzle).plan
    check(puzzle, plan)
    far = tuple((x + 50, y + 50) for x, y in plan[1])
    for wrong, step in [
        ((far, *plan[1:]), 0),
        ((plan[0], far, *plan[2:]), 1),
        ((plan[0], plan[1][1:]), 1),
        (plan[:-1], len(plan) - 2),
    ]:
        with pytest.raises(IllegalPlanError) as caught:
            check(puzzle, wrong)
        assert caught.value.step == step


def test_a_plan_is_shown_in_every_way(hardest):
    (puzzle,) = hardest.puzzles
    result = solve(puzzle, backend="bfs")
    lines = list(show(puzzle, result.plan))
    assert lines[result.steps - 1].startswith(f"step {result.steps}: ")
    assert Image.open(io.BytesIO(render([(puzzle, result)], ".gif", "t"))).n_frames > result.steps
    assert f'"steps":{result.steps}' in render([(puzzle, result)], ".html", "t").decode()


class FailsOnAnyMove(ModelTrial):
    def judge(self, given, answers):
        return Verdict(VerdictKind.WRONG_ANSWER if answers[0] > 0 else VerdictKind.AGREED)


def test_a_failure_shrinks_to_a_few_pieces(hardest):
    trial = FailsOnAnyMove()
    smallest = shrink(trial, examine(trial, hardest))
    assert smallest.verdict.failed
    assert len(smallest.input.text()) < len(hardest.text())
    assert len(smallest.input.puzzles[0].names) <= 3
