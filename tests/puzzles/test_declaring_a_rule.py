"""One line declares a rule that takes a number, and every command and result then has it.

The line is added to a copy of the package, just as a contributor would add it. The rule forbids
nothing, so the checker and the model need not state it.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from folders import ROOT

pytestmark = pytest.mark.slow

DECLARATION = '    margin: int | None = optional_rule(None, "Keep K steps apart.", least=0)\n'
REFERENCE = """
_solve_agents = solve_agents

def solve_agents(*arguments, margin=None, **keywords):
    return _solve_agents(*arguments, **keywords)
"""
MODEL = 'from cpsolve.models.agents_boolean import build\nSUPPORTS = {"margin"}\n'
API = """
import inspect, cpsolve

(puzzle,) = cpsolve.read("pocket.in")
result = cpsolve.solve(puzzle, margin=2, backend="bfs")
cpsolve.check(puzzle, result.plan, margin=2)
print(result.rules, "with --margin=2" in cpsolve.show(puzzle, result)._repr_html_())
print(all("margin" in inspect.signature(f).parameters for f in (cpsolve.solve, cpsolve.check)))
for unfit in (-1, 1.5, True):
    try:
        cpsolve.solve(puzzle, margin=unfit)
    except ValueError as error:
        print(error)
"""


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    for folder in ("cpsolve", "bfs_reference", "models"):
        shutil.copytree(ROOT / folder, clone / folder, ignore=shutil.ignore_patterns("*.nb?"))
    puzzle = clone / "cpsolve/puzzles/agents/puzzle.py"
    puzzle.write_text(
        puzzle.read_text().replace("    _: KW_ONLY\n", "    _: KW_ONLY\n" + DECLARATION)
    )
    with (clone / "bfs_reference/__init__.py").open("a") as reference:
        reference.write(REFERENCE)
    return clone


@pytest.fixture(autouse=True)
def in_the_clone(clone, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(clone), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    Path("pocket.in").write_text("5 2 2\naB.Ab\n#.###\n")


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True)


def command(line):
    return python("-m", "cpsolve", *line.split())


def test_the_json_and_the_page_give_the_number_even_if_it_is_zero():
    solved = command(
        "solve pocket.in --margin 0 --no-following --backend bfs --json --render p.html"
    )
    assert json.loads(solved.stdout)["rules"] == ["margin=0", "no_following"]
    assert "with --margin=0 and --no-following" in Path("p.html").read_text("utf-8")
    assert "Keep K steps apart." in Path("p.html").read_text("utf-8")
    Path("plan.json").write_text(solved.stdout)
    checked = command("check pocket.in plan.json --margin 3 --json")
    assert json.loads(checked.stdout)["rules"] == ["margin=3"]


def test_the_api_takes_the_keyword_and_checks_it():
    refusals = [f"margin must be a whole number, at least 0, not {v}" for v in (-1, 1.5, True)]
    assert python("-c", API).stdout.splitlines() == ["('margin=2',) True", "True", *refusals]


def test_a_number_out_of_range_and_another_puzzle_are_refused():
    Path("jam.in").write_text("..CCD\n..B.D\nAAB..\n.EE..\n....x\n")
    for line, cause in [
        ("solve pocket.in --margin -1", "-1 is not in the range x>=0"),
        ("solve jam.in --margin 0", "--margin=0 is for agents, not rush"),
    ]:
        done = command(line)
        assert done.returncode == 2
        assert cause in done.stderr


def test_a_model_must_say_that_it_supports_the_rule():
    line = "explain pocket.in --margin 2 --horizon 6"
    assert "does not say that it supports --margin" in command(line).stderr
    Path("mine.py").write_text(MODEL)
    assert "horizon 6 (K=1): feasible" in command(f"{line} --model mine.py").stdout


@pytest.mark.slow
def test_saved_cases_and_bench_results_hold_for_that_number_alone():
    command("gen halloween --seed 1 --size 5 --agents 1 --margin 2 --out cases")
    assert Path("cases/halloween-1.options").read_text() == "--margin=2\n"
    for margin in (2, 3, 2):
        command(f"bench cases --backend bfs --margin {margin} --out results")
    same, other = map(json.loads, Path("results").read_text().splitlines())
    assert (same["rules"], same["optimum"]) == (["margin=2"], same["steps"])
    assert (other["rules"], other["optimum"]) == (["margin=3"], None)


def test_diff_gives_a_command_with_the_number():
    words = ["diff", "pocket.in", "--margin", "2", "--program", "echo 99", "--json"]
    failure = json.loads(python("-m", "cpsolve", *words).stdout)["failure"]
    assert "--margin=2" in failure["command"]
