"""What `check` reports about plans."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from cpsolve.cli import cli

# b follows a, and then a walks on alone.
CONVOY = "7 3 2\n#######\n#baB A#\n#######\n"
PLAN = [[[2, 1], [1, 1]], [[3, 1], [2, 1]], [[4, 1], [3, 1]], [[5, 1], [3, 1]]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("convoy.in").write_text(CONVOY)


def check(*words, **claim):
    stdin = json.dumps({"plan": PLAN, **claim})
    return CliRunner().invoke(cli, ["check", "convoy.in", "-", *words], input=stdin)


def test_a_legal_plan_is_reported_with_its_sum_of_costs():
    assert check().stdout == "case 1: legal, 3 steps, sum of costs 5\n"
    assert json.loads(check("--json", "--strict").stdout) == {
        "version": 1,
        "case": 1,
        "status": "legal",
        "steps": 3,
        "sum_of_costs": 5,
        "objective": "makespan",
        "rules": [],
        "illegal_step": None,
        "reason": None,
    }


def test_a_false_sum_of_costs_is_a_fault_under_that_objective():
    done = check("--objective=sum-of-costs", sum_of_costs=4)
    assert (done.exit_code, done.stdout) == (
        1,
        "case 1: claims a sum of costs of 4, but the plan's is 5\n",
    )


@pytest.mark.parametrize(
    ("words", "plan", "step", "drawn"),
    [
        ([], PLAN, None, 3),
        (["--no-following"], PLAN, 1, 0),
        ([], PLAN[:3], 2, 2),
        ([], PLAN[1:], 0, 0),
    ],
)
def test_a_plan_is_drawn_as_far_as_it_is_legal(words, plan, step, drawn):
    done = check("--json", "--render=plan.html", *words, plan=plan)
    assert (done.exit_code, json.loads(done.stdout)["illegal_step"]) == (step is not None, step)
    assert re.search(r'"steps":(\d+)', Path("plan.html").read_text())[1] == str(drawn)


def test_no_picture_replaces_the_plans():
    Path("plans.html").write_text(json.dumps({"plan": PLAN}))
    done = CliRunner().invoke(cli, ["check", "convoy.in", "plans.html", "--render=plans.html"])
    assert (done.exit_code, json.loads(Path("plans.html").read_text())) == (2, {"plan": PLAN})
