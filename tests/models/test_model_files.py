"""Copying, changing and explaining a model."""

import re
import sys
from pathlib import Path

import pytest
from commands import run
from folders import EXAMPLES
from manual import page
from ortools.sat.python import cp_model

from cpsolve.engine.catalog import NAMES, source

GUIDE = page("docs/models.md")
POCKET = "5 2 2\naB.Ab\n#.###\n"

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def edit(old, new):
    """Save a changed copy of a model, and return the number of the changed line."""
    text = run("models agents_boolean").stdout
    Path("mine.py").write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


@pytest.mark.parametrize("name", NAMES)
def test_a_model_is_listed_and_explained_rule_by_rule(name):
    assert name in run("models").stdout
    rules = re.findall(r"^def (\w+)\(\s*model: CpModel[^)]*\) -> None", source(name), re.MULTILINE)
    assert len(rules) >= 4
    assert [rule for rule in rules if f"`{rule}`" not in GUIDE] == []


def test_a_copy_of_a_model_runs():
    edit("Agents,", "Agents,")
    assert run("solve --model mine.py", stdin=POCKET).stdout == "6\n"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("    model = CpModel()", "    model = CpModel(", "SyntaxError"),
        ("from itertools import", "from itertool import", "ModuleNotFoundError"),
        ("model.add_at_most_one(rivals)", "model.add_at_most_one(rival)", "NameError"),
        ("model.add_at_most_one(rivals)", "model.add_bool_or(['x'])", "TypeError"),
        ("solver.boolean_value(places[place])", "1 / 0", "ZeroDivisionError"),
    ],
)
def test_an_error_in_a_model_points_to_its_line(old, new, cause):
    line = edit(old, new)
    done = run("solve --model mine.py", stdin=POCKET)
    assert done.exit_code == 2
    assert done.stderr.startswith(f"mine.py:{line}: {cause}")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("def build(", "def make(", "has no function build"),
        (
            "return Encoding(model, decode=partial(read_plan, at, pose), at=at, ready=ready)",
            "return model",
            "must return",
        ),
        ("    return Encoding", "    model.new_int_var(1, 0, '')\n    return Encoding", "rejects"),
    ],
)
def test_a_file_that_is_no_model_is_refused(old, new, cause):
    edit(old, new)
    done = run("solve --model mine.py", stdin=POCKET)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_model_of_the_other_puzzle_or_of_no_name_is_refused():
    assert "is a model of blocks" in run("solve --model blocks_integer", stdin=POCKET).stderr
    assert "no such model" in run("solve --model agents", stdin=POCKET).stderr
    assert "gives only a bound" in run("solve --model stations", stdin=POCKET).stderr


def test_an_illegal_plan_is_never_shown():
    edit("never_swap(model, puzzle, now, then, t)", "pass")
    done = run("solve --model mine.py --show", stdin=POCKET)
    assert (done.exit_code, done.stdout) == (1, "")
    assert re.search(r"illegal plan.*step \d: agents a and b swap", done.stderr)


def test_a_model_that_contradicts_the_joint_search_gives_no_answer():
    edit("    return Encoding", "    model.add_bool_or([])\n    return Encoding")
    done = run("solve --model mine.py --backend cp", stdin=POCKET)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "has no plan of 6 steps" in done.stderr


def test_explain_shows_each_bound_and_each_model():
    text = run("explain", stdin=POCKET).stdout
    assert "lower bound 3 (distance): agent a alone on the map" in text
    assert "horizon 3 (K=1): infeasible\n    candidates   48 before pruning, 8 after" in text
    assert "pruning strength K=1, 4 CP-SAT calls\n  optimal, 6 steps, proven by CP-SAT in" in text
    last = text.split("constraints")[-1]
    total, *rules = (int(n) for n in re.findall(r"^ +(\d+)(?: [a-z_]+)?$", last, re.MULTILINE))
    assert (total, len(rules)) == (sum(rules), 5)


@pytest.mark.parametrize(("horizon", "status"), [(5, cp_model.INFEASIBLE), (6, cp_model.OPTIMAL)])
@pytest.mark.parametrize(
    ("model", "name"), [("boolean", "at[0][a][0,0]"), ("integer", "cell[0][a]")]
)
def test_plain_or_tools_solves_an_exported_model(horizon, status, model, name):
    done = run(f"explain --horizon {horizon} --model {model} --export m.pbtxt", stdin=POCKET)
    assert done.exit_code == 0
    loaded = cp_model.CpModel()
    assert loaded.proto.parse_text_format(Path("m.pbtxt").read_text())
    assert loaded.proto.variables[0].name == name
    assert cp_model.CpSolver().solve(loaded) == status


def test_breaking_symmetry_saves_two_thirds_of_the_conflicts():
    Path("lean.py").write_text(source("rush_boolean").replace("  keep_to_one_order(", "  ("))
    board = (EXAMPLES / "jam.in").read_text()
    with_it, without = (
        int(re.search(r"([\d,]+) conflicts", text)[1].replace(",", ""))
        for model in ("boolean", "lean.py")
        for text in [run(f"explain --format rush --horizon 9 --model {model}", stdin=board).stdout]
    )
    assert without > 3 * with_it


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14 on")
def test_a_model_may_annotate_with_names_that_it_never_imports():
    text = run("models agents_boolean").stdout.replace("puzzle: Agents", "puzzle: OnlyForMypy")
    Path("mine.py").write_text(text)
    assert "never_swap" in run("explain --model mine.py", stdin=POCKET).stdout
