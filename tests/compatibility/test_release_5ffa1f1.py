"""What the release 5ffa1f1 wrote, and what was written against it. Never regenerate its files."""

import inspect
import json
import runpy
import shutil
from functools import reduce
from pathlib import Path

import pytest
from commands import run
from folders import RELEASED

import cpsolve
import cpsolve.models

STORED = RELEASED / "5ffa1f1"
GENERATED = json.loads((STORED / "gen.json").read_text())
SITE, COSTS = "suite/site.yaml", "--objective sum-of-costs"
RULES = "room.in --rule call.py --rule rests.py"
SOLVED = [  # The name of the stored results, how the input was read, and how it was solved.
    ("site", SITE, ""),
    ("site-costs", f"{SITE} {COSTS}", "--model teams"),
    ("site-flows", SITE, "--model flows.py --cp-sat random_seed:1"),
    ("site-flows-costs", f"{SITE} {COSTS}", "--model flows.py"),
    ("drawn", "drawn.yaml", "--model teams"),
    ("any-goal", "room.in --any-goal", "--model flows.py"),
    ("call", "room.in --rule call.py", "--model flows.py"),
    ("rules", RULES, ""),
    ("rules-costs", f"{RULES} {COSTS}", "--backend groups"),
    ("pegs", "pegs.in --puzzle pegs.py", ""),
    ("board", "board.txt --target X", ""),
]
PARAMETERS = {  # Those before the star may be given by position.
    "read": "path * target leave_at_goal",
    "parse": "text * target leave_at_goal",
    "solve": "puzzle * any_goal rule cp_sat gap start_from",
    "check": "puzzle plan * any_goal rule",
    "show": "puzzle result *",
    "Agents": "rows starts goals names * any_goal one_way closed release deadline potential_goals",
    "Rush": "rows * target",
    "models.Encoding": "model decode at *",
    "models.Positions": "model horizon start cells alike *",
    "models.one_move_a_step": "model at moves *",
    "models.never_overlap": "model at shapes *",
}


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))


def stored(name):
    return json.loads(Path(f"{name}.jsonl").read_text())


def assert_same_answer(old, new):
    assert old.keys() <= new.keys()
    for key in ("version", "case", "names", "status", "objective", "rules", "lower_bound", "gap"):
        assert new[key] == old[key]
    for key in ("costs", "moves"):
        assert len(new[key] or ()) == len(old[key] or ())


@pytest.mark.parametrize("line", GENERATED)
def test_a_seed_keeps_its_bytes(line):
    assert run(f"gen {line}").stdout == GENERATED[line]


@pytest.mark.parametrize(("name", "reading", "solving"), SOLVED)
def test_users_files_give_the_same_answers_under_the_same_keys(name, reading, solving):
    assert_same_answer(stored(name), json.loads(run(f"solve {reading} {solving} --json").stdout))


@pytest.mark.parametrize(("name", "reading"), [row[:2] for row in SOLVED])
def test_stored_plans_are_judged_as_before(name, reading):
    old = stored(f"{name}.checked")
    new = json.loads(run(f"check {reading} {name}.jsonl --json").stdout)
    assert {key: new[key] for key in old} == old


@pytest.mark.parametrize("plans", ["rough.txt", "rules.jsonl"])
def test_a_stored_plan_is_improved(plans):
    done = run(f"solve room.in --start-from {plans} --log --json")
    assert_same_answer(stored("improved"), json.loads(done.stdout))


def test_a_stored_plan_within_the_gap_is_an_answer():
    done = run(f"solve {RULES} --start-from rough.txt --gap 300%")
    assert (done.exit_code, done.stdout) == (0, f"{stored('rules')['steps']}\n")


def test_bench_keeps_the_results_of_a_site_and_reuses_the_peers():
    before = Path("results.jsonl").read_text()
    done = run("bench suite --out results.jsonl --prune 1", "--peer", "silent=echo unknown")
    assert done.exit_code == 0
    assert "1 of 2 runs are already in results.jsonl" in done.stderr
    old = json.loads(before.splitlines()[0])
    new = json.loads(Path("results.jsonl").read_text().removeprefix(before))
    assert old.keys() <= new.keys()
    assert (new["solver"], new["steps"], new["rules"]) == ("cpsolve", old["steps"], old["rules"])


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_call_keeps_its_parameters(name):
    by_position, by_name = map(str.split, PARAMETERS[name].split("*"))
    parameters = inspect.signature(reduce(getattr, name.split("."), cpsolve)).parameters
    assert list(parameters)[: len(by_position)] == by_position
    assert set(by_name) <= parameters.keys()


def test_a_site_from_python_is_the_site_in_the_file():
    docks = [(2, 2), (4, 2)]
    site = cpsolve.Agents(
        rows=[[0, 0, 0, 0, 0], [0, 1, 0, 1, 0], [0, 0, 0, 0, 0]],
        starts=[(1, 0), (4, 0), (0, 1)],
        names=["a", "b", "c"],
        potential_goals=[[(0, 0)], docks, docks],
        one_way=[((0, 0), (1, 0)), ((2, 0), (2, 1))],
        closed=[((2, 1), 0, 2)],
        release=[0, 2, 0],
        deadline=[9, None, None],
    )
    assert [site] == cpsolve.read(SITE)
    assert list(map(list, site.teams)) == [[0], [1, 2]]
    assert site.allowed_goals[1] == set(docks)


def test_functions_stand_in_for_files_and_a_result_keeps_its_attributes():
    (room,), old = cpsolve.read("room.in"), stored("rules")
    rules = [runpy.run_path("call.py")["add"], Path("rests.py")]
    cpsolve.check(room, old["plan"], rule=rules)
    build = runpy.run_path("flows.py")["build"]
    result = cpsolve.solve(room, rule=rules, model=build, start_from=old["plan"], gap=0.0)
    assert result.answer == old["steps"]
    assert all(hasattr(result, key) for key in old.keys() - {"version", "case", "names"})
    assert "<iframe" in cpsolve.show(room, result)._repr_html_()


def test_a_listener_stops_the_search_and_keeps_the_given_plan():
    def stop(now):
        raise cpsolve.StopSearch

    (room,), plan = cpsolve.read("room.in"), stored("rules")["plan"]
    result = cpsolve.solve(room, start_from=plan, on_progress=stop)
    assert (result.status, result.steps) == ("feasible", len(plan) - 1)


def test_every_other_name_remains():
    assert cpsolve.models.AgentLiterals
    assert {"lagrangian", "assignment", "flow"} <= set(cpsolve.Proof)
