"""What the release d36acd5 wrote, and what was written against it. Never regenerate its files.

Its test sets are compared in difftest/test_extreme_cases.py.
"""

import inspect
import json
import shutil
from functools import reduce
from pathlib import Path

import pytest
from commands import run
from folders import RELEASED

import cpsolve
import cpsolve.models.relaxation
import cpsolve.render

STORED = RELEASED / "d36acd5"
GENERATED = json.loads((STORED / "gen.json").read_text())
COSTS = "suite/tee.in --objective sum-of-costs"
SOLVED = [  # The name of the stored results, how the input was read, and how it was solved.
    ("boards", "boards.txt --format rush", "--model cars.py"),
    ("frogs", "frogs.in --puzzle frogs.py", ""),
    ("costs", COSTS, "--model delays.py"),
    ("costs-apart", f"{COSTS} --no-following", "--model delays.py --backend groups"),
    ("apart", "suite/tee.in --no-following", ""),
    ("leaving", "suite/tee.in --leave-at-goal", ""),
]
READING, VARIANT = "format agents map puzzle", "objective no_following leave_at_goal"
PARAMETERS = {  # Those before the star may be given by position.
    "read": f"path * {READING}",
    "parse": f"text * name {READING}",
    "solve": f"puzzle * {VARIANT} backend prune model time_limit memory_limit on_progress",
    "check": f"puzzle plan * {VARIANT}",
    "render.render": "cases suffix title *",
    "Agents": f"rows starts goals names * {VARIANT}",
    "Blocks": "pieces names y_up *",
    "Rush": "rows *",
    "Progress": "* activity horizon lower_bound best_steps best_cost",
    "models.Encoding": "model decode *",
    "models.relaxation.CostEncoding": "model decode *",
    "models.relaxation.Cut": "first first_delay second second_delay *",
    "models.relaxation.Journey": "delay visits *",
    "models.relaxation.Relaxation": "windows cuts *",
    "models.relaxation.Window": "distance longest_delay candidates shortcuts *",
}
OTHER_NAMES = """Cell Plan Puzzle Result Status Proof CpsolveError InputError IllegalPlanError
    DisagreementError models.AgentCandidates models.BlockCandidates models.Pair
    models.relaxation.Visit"""


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "copy"))


def records(text):
    return list(map(json.loads, text.splitlines()))


def public(name):
    return reduce(getattr, name.split("."), cpsolve)


def missing(thing, names):
    return [name for name in names.split() if not hasattr(thing, name)]


@pytest.mark.parametrize("line", GENERATED)
def test_a_seed_keeps_its_bytes(line):
    assert run(f"gen {line}").stdout == GENERATED[line]


@pytest.mark.parametrize(("name", "reading", "solving"), SOLVED)
def test_model_and_puzzle_files_give_the_same_answers_under_the_same_keys(name, reading, solving):
    now = records(run(f"solve {reading} {solving} --json").stdout)
    for old, new in zip(records(Path(f"{name}.jsonl").read_text()), now, strict=True):
        assert old.keys() <= new.keys()
        for key in ("version", "case", "names", "status", "objective", "rules", "lower_bound"):
            assert new[key] == old[key]


@pytest.mark.parametrize(("name", "reading"), [row[:2] for row in SOLVED])
def test_stored_plans_are_judged_as_before(name, reading):
    now = records(run(f"check {reading} {name}.jsonl --json").stdout)
    for old, new in zip(records(Path(f"{name}.checked.jsonl").read_text()), now, strict=True):
        assert {key: new[key] for key in old} == old


def test_a_plan_for_the_visualizer_is_replayed_under_its_rule():
    done = run("check suite/tee.in leaving-plan.txt --leave-at-goal")
    assert done.stdout.startswith("case 1: legal, 6 steps, sum of costs 15 (")


@pytest.mark.parametrize(
    ("options", "answer"), [("", 6), ("--objective sum-of-costs --no-following", 16)]
)
def test_bench_keeps_every_stored_result_and_reuses_the_peers(options, answer):
    before = Path("results.jsonl").read_text()
    done = run(f"bench suite --out results.jsonl {options}", "--peer", "silent=echo unknown")
    assert done.exit_code == 0
    assert "1 of 2 runs are already in results.jsonl" in done.stderr
    assert "keeps 3 results" in done.stderr
    (added,) = records(Path("results.jsonl").read_text().removeprefix(before))
    assert (added["solver"], added["lower_bound"]) == ("cpsolve", answer)
    assert records(before)[0].keys() <= added.keys()


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_call_keeps_its_parameters(name):
    by_position, by_name = map(str.split, PARAMETERS[name].split("*"))
    parameters = inspect.signature(public(name)).parameters
    assert list(parameters)[: len(by_position)] == by_position
    assert set(by_name) <= parameters.keys()
    added = [parameters[new] for new in parameters.keys() - {*by_position, *by_name}]
    assert all(each.default is not each.empty for each in added)


def test_every_other_name_remains():
    assert all(map(public, OTHER_NAMES.split()))
    assert {"optimal", "unsolvable", "feasible", "unknown"} <= set(cpsolve.Status)
    assert {"distance", "joint-search", "cp-sat", "bfs"} <= set(cpsolve.Proof)


def test_puzzles_and_results_keep_their_attributes():
    (agents,), (blocks,) = cpsolve.read("suite/tee.in"), cpsolve.parse("ABA\nAAA")
    board = cpsolve.read("boards.txt", format="rush")[0]
    assert not missing(agents, "rows starts goals names width height is_free within_one_step")
    assert not missing(agents, VARIANT)
    assert not missing(blocks, "pieces names y_up overlap")
    assert not missing(blocks.box_offsets(0, 1), "min_x min_y max_x max_y holds span")
    assert not missing(board, "rows names walls")
    assert not missing(board.cars[0], "lane place length cells")
    result = cpsolve.solve(agents, backend="bfs")
    keys = records(Path("apart.jsonl").read_text())[0].keys() - {"version", "case", "names"}
    assert not missing(result, " ".join([*keys, "cost", "answer", "to_json"]))
    assert cpsolve.render.render([(agents, result)], ".gif", "title").startswith(b"GIF")


def test_errors_keep_their_fields_and_their_base():
    with pytest.raises(cpsolve.InputError) as unreadable:
        cpsolve.parse("5 2 2\naB.Ab\n", name="short")
    assert (unreadable.value.file, unreadable.value.line) == ("short", 2)
    with pytest.raises(cpsolve.IllegalPlanError) as illegal:
        cpsolve.check(cpsolve.Agents(["..."], [(0, 0)], [(2, 0)]), [[(0, 0)], [(2, 0)]])
    assert illegal.value.step == 1
    for error in (unreadable.value, illegal.value):
        assert error.cause in str(error)
        assert isinstance(error, cpsolve.CpsolveError)
    assert issubclass(cpsolve.DisagreementError, cpsolve.CpsolveError)
