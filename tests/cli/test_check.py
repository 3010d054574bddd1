"""What `check` reports about plans."""

import json
import re
from pathlib import Path

import pytest
from commands import run
from PIL import Image, ImageColor

from cpsolve import parse
from cpsolve.formats.plans import write_visualizer
from cpsolve.puzzles import type_of
from cpsolve.render.style import ALERT

# b follows a, and then a walks on alone.
CONVOY = "7 3 2\n#######\n#baB A#\n#######\n"
PLAN = [[[2, 1], [1, 1]], [[3, 1], [2, 1]], [[4, 1], [3, 1]], [[5, 1], [3, 1]]]
LEGAL = "legal, 3 steps, sum of costs 5 (travel 5, service 0, waits 0, detours 0)"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("convoy.in").write_text(CONVOY)


def check(*words, **claim):
    stdin = json.dumps({"plan": PLAN, **claim})
    return run("check", "convoy.in", "-", *words, stdin=stdin)


def test_a_legal_plan_is_reported_with_its_sum_of_costs():
    assert check().stdout == f"case 1: {LEGAL}\n"
    assert json.loads(check("--json", "--strict").stdout) == {
        "version": 1,
        "case": 1,
        "status": "legal",
        "steps": 3,
        "sum_of_costs": 5,
        "cost_split": {"travel": 5, "service": 0, "waits": 0, "detours": 0},
        "objective": "makespan",
        "rules": [],
        "illegal_step": None,
        "reason": None,
    }


@pytest.mark.parametrize("objective", ["makespan", "sum-of-costs"])
def test_a_false_sum_of_costs_is_a_fault(objective):
    done = check(f"--objective={objective}", sum_of_costs=4)
    assert (done.exit_code, done.stdout) == (
        1,
        "case 1: claims a sum of costs of 4, but the plan's is 5\n",
    )


@pytest.mark.parametrize(
    ("words", "plan", "step", "drawn"),
    [
        ([], PLAN, None, 3),
        (["--no-following"], PLAN, 1, 1),
        ([], PLAN[:3], 2, 2),
        ([], PLAN[1:], 0, 0),
    ],
)
def test_a_plan_is_drawn_up_to_its_illegal_step(words, plan, step, drawn):
    done = check("--json", "--render=plan.html", *words, plan=plan)
    assert (done.exit_code, json.loads(done.stdout)["illegal_step"]) == (step is not None, step)
    assert re.search(r'"steps":(\d+)', Path("plan.html").read_text())[1] == str(drawn)


def test_no_picture_replaces_the_plans():
    Path("plans.html").write_text(json.dumps({"plan": PLAN}))
    done = run("check", "convoy.in", "plans.html", "--render=plans.html")
    assert (done.exit_code, json.loads(Path("plans.html").read_text())) == (2, {"plan": PLAN})


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("soc=5\nmakespan=3\nlb_soc=1\n", LEGAL),
        ("soc=4\nmakespan=3\n", "claims a sum of costs of 4, but the plan's is 5"),
        ("soc=5\nmakespan=2\n", "claims 2 steps, but the plan takes 3"),
        ("solved=0\nsoc=1\n", "no plan to replay"),
    ],
)
def test_the_costs_in_a_solvers_log_must_be_true(header, words):
    log = f"{header}solution=\n{write_visualizer(PLAN)}"
    done = run("check", "convoy.in", "-", stdin=log)
    assert (done.exit_code, done.stdout) == ("claims" in words, f"case 1: {words}\n")


@pytest.mark.parametrize(
    ("text", "options", "step", "blamed", "cells"),
    [
        (CONVOY, [], [[2, 1], [2, 1]], [0, 1], [[2, 1]]),
        (CONVOY, [], [[2, 1], [1, 0]], [1], [[1, 0]]),
        (CONVOY, [], [[2, 1], [10**18, 1]], [1], []),
        ("3 1 1\na.A\n", [], [[-1, 0]], [0], [[0, 1]]),
        ("AB\nAA\n", [], [[0, 0], [-1, 0]], [0, 1], [[0, 0]]),
        ("AB\nAA\n", [], [[0, 0], [10**18, 0]], [1], []),
        ("AAB...B.........", ["--format=rush"], [[2, 0], [2, 0]], [0, 1], [[3, 1]]),
        ("AAB...B.........", ["--format=rush"], [[-1, 0], [2, 0]], [0], []),
    ],
)
def test_the_illegal_step_is_drawn_with_its_pieces_and_cell(text, options, step, blamed, cells):
    Path("case.in").write_text(text)
    (puzzle,) = parse(text, format="rush" if options else None)
    plan = json.dumps({"plan": [type_of(puzzle).start(puzzle), step]})
    for picture in ("plan.gif", "plan.html"):
        words = ["check", "case.in", "-", *options, f"--render={picture}"]
        assert run(*words, stdin=plan).exit_code == 1
    (case,) = json.loads(re.search(r'json">(.*?)</script', Path(picture).read_text())[1])["cases"]
    assert (case["blamed"], case["blamed_cells"]) == (blamed, cells)
    with Image.open("plan.gif") as gif:
        gif.seek(gif.n_frames - 1)
        assert ImageColor.getrgb(ALERT) in {colour for _, colour in gif.convert("RGB").getcolors()}
