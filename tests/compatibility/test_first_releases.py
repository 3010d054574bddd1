"""What earlier releases wrote, and what was written against them. Never regenerate `released/`."""

import json
import shutil
from pathlib import Path

import pytest
from commands import run
from folders import RELEASED

import cpsolve
from bfs_reference.verify import main

GENERATED = json.loads((RELEASED / "gen.json").read_text())


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "copy"))


def records(text):
    return list(map(json.loads, text.splitlines()))


@pytest.mark.parametrize("line", GENERATED)
def test_a_seed_keeps_its_bytes(line):
    assert run("gen", *line.split()).stdout == GENERATED[line]


@pytest.mark.parametrize(("name", "model"), [("ghosts", "walkers.py"), ("cup", "sliders.py")])
def test_a_model_file_gives_the_same_answers_and_the_json_keeps_its_keys(name, model):
    now = records(run("solve", f"suite/{name}.in", "--json", "--model", model).stdout)
    for old, new in zip(records(Path(f"{name}.jsonl").read_text()), now, strict=True):
        assert old.keys() <= new.keys()
        for key in ("version", "case", "names", "status", "steps", "lower_bound"):
            assert new[key] == old[key]
    first = cpsolve.read(f"suite/{name}.in")[0]
    assert cpsolve.solve(first, model=model, prune=0).answer == now[0]["steps"]


def test_stored_plans_are_replayed():
    assert run("check", "suite/cup.in", "cup.jsonl").stdout.startswith("case 1: legal, 2 steps")
    first, second = run("check", "suite/ghosts.in", "ghosts.jsonl").stdout.splitlines()
    assert first.startswith("case 1: legal, 6 steps")
    assert second == "case 2: no plan to replay"
    done = run("check", "-", "pocket-plan.txt", stdin="5 2 2\naB.Ab\n#.###\n")
    assert done.stdout.startswith("case 1: legal, 6 steps")


def test_bench_keeps_every_stored_result_and_runs_only_the_changed_cpsolve_again():
    before = Path("results.jsonl").read_text()
    words = ["--out", "results.jsonl", "--model", "walkers.py", "--peer", "silent=echo unknown"]
    done = run("bench", "suite/ghosts.in", *words)
    assert done.exit_code == 0
    assert "2 of 4 runs are already in results.jsonl" in done.stderr
    assert "keeps 6 results" in done.stderr
    added = records(Path("results.jsonl").read_text().removeprefix(before))
    assert [each["solver"] for each in added] == ["cpsolve", "cpsolve"]
    assert [each["steps"] for each in added] == [6, None]


def test_the_public_names_remain():
    names = """Agents Blocks Cell CpsolveError DisagreementError IllegalPlanError InputError Plan
        Progress Proof Puzzle Result Status check parse read solve"""
    assert [name for name in names.split() if not hasattr(cpsolve, name)] == []
    assert isinstance(cpsolve.parse("ABA")[0], cpsolve.Puzzle)


def test_a_stored_plan_gives_its_stored_schedule():
    run("check schedule-1/wave.yaml schedule-1/plan.txt --schedule-out new.json")
    stored = Path("schedule-1/schedule.json").read_text()
    assert records(Path("new.json").read_text()) == records(stored)


def test_stored_certificates_still_hold(capsys):
    assert main("certificate-1/certificates.jsonl") == 0
    stored = Path("certificate-1/verified.txt").read_text()
    assert capsys.readouterr().out == stored
