"""`bench` for a paper: sweeps, other objectives and rules, peers without proofs, and CSV."""

import csv
import json
from pathlib import Path

import pytest
from commands import run
from shells import python

from cpsolve.bench.measurement import Measurement, read_answer
from cpsolve.bench.spreadsheet import as_csv
from cpsolve.bench.suite import Choices, read_suite
from cpsolve.core.statement import Status

SUM = {"objective": "sum-of-costs"}
CONVOY = "version 1\n0 lane.map 4 1 1 0 3 0 2\n0 lane.map 4 1 0 0 2 0 2\n"
SLOW_PLAN = "0:(1,0),(0,0),\n1:(2,0),(0,0),\n2:(3,0),(1,0),\n3:(3,0),(2,0),\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("lane.map").write_text("type octile\nheight 1\nwidth 4\nmap\n....\n")
    Path("convoy.scen").write_text(CONVOY)
    Path("slow.txt").write_text(SLOW_PLAN)
    Path("t.csv").write_text("map,scenario,agents,optimum,sum_of_costs\nlane.map,convoy.scen,2,2,4")


def bench(suite, *words):
    return run("bench", suite, "--out=out.jsonl", "--backend=bfs", *words)


def sheet(*columns):
    with open("out.csv", newline="") as file:
        return [[row[column] for column in columns] for row in csv.DictReader(file)]


def test_a_sweep_runs_each_number_of_agents():
    assert bench("convoy.scen", "--agents=1:2", "--no-following", "--csv=out.csv").exit_code == 0
    assert sheet("instance", "agents", "rules", "cost") == [
        ["convoy.scen:1", "1", "no_following", "2"],
        ["convoy.scen:2", "2", "no_following", "3"],
    ]


@pytest.mark.parametrize("words", ["0", "2:1", "1:2:0", "1,,2", "3", "1 --csv=out.jsonl"])
def test_a_bad_sweep_runs_nothing(words):
    assert bench("convoy.scen", "--agents", *words.split()).exit_code == 2
    assert not Path("out.jsonl").exists()


def test_no_result_is_resumed_under_other_rules():
    for options in ([], ["--no-following"], []):
        done = bench("t.csv", *options)
        assert done.exit_code == 0
    assert done.stderr.startswith("1 of 1 runs are already in out.jsonl\n")
    records = map(json.loads, Path("out.jsonl").read_text().splitlines())
    found = [(each["rules"], each["steps"], each["optimum"]) for each in records]
    assert found == [([], 2, 2), (["no_following"], 3, None)]


def test_peers_are_judged_in_the_objectives_units_and_a_plan_alone_shows_its_gap():
    copy = python("import shutil; shutil.copy('slow.txt', sys.argv[1])")
    peers = ["--peer=right=echo 4", "--peer=steps=echo 2", f"--peer=slow={copy} {{plan}}"]
    done = bench("t.csv", "--objective=sum-of-costs", "--csv=out.csv", *peers)
    assert sheet("solver", "status", "cost", "gap", "fault") == [
        ["cpsolve", "optimal", "4", "0.0", ""],
        ["right", "optimal", "4", "0.0", ""],
        ["steps", "optimal", "2", "", "says optimal, sum of costs 2, but the known answer is 4"],
        ["slow", "feasible", "5", "0.25", ""],
    ]
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[2].endswith(" s, gap 25.0%")
    assert "with a plan 1 of 1 1 of 1 0 of 1 1 of 1" in lines
    assert "with no gap 1 of 1 1 of 1 0 of 1 0 of 1" in lines


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ({"sum_of_costs": 4}, "optimal"),
        ({"steps": 2}, "error"),
        ({"sum_of_costs": 4, "objective": "makespan"}, "error"),
        ({"sum_of_costs": 3, "plan": [[[1 + t, 0], [t, 0]] for t in range(3)]}, "illegal"),
    ],
)
def test_a_peers_json_must_speak_of_the_objective(claim, status):
    (instance,) = read_suite(Path("t.csv"), Choices(variant=SUM))
    assert read_answer(json.dumps({"status": "optimal", **claim}), instance.puzzle).status == status


def test_generated_answers_are_known_only_under_their_own_options():
    run("gen", "mapf", "--seed=1", "--objective=sum-of-costs", "--out=cases")
    known = [read_suite(Path("cases"), Choices(variant=each))[0].optimum for each in (SUM, {})]
    assert known == [int(Path("cases/mapf-1.out").read_text()), None]


def test_names_stay_text_in_a_spreadsheet():
    (instance,) = read_suite(Path("t.csv"))
    risky, plain = ["=1+1", "-x", "@a", "007", "1-2", "1e5", "MAR1"], ['a,"b";=c', "8x8", "e"]
    measurements = dict.fromkeys(risky + plain, Measurement(status=Status.UNKNOWN))
    names = [
        row["solver"] for row in csv.DictReader(as_csv([(instance, measurements)]).splitlines())
    ]
    assert names == [f"'{name}" for name in risky] + plain
