"""`bench` by map and number of agents: success rates, gaps, kept plans and the tracker's CSV."""

import csv
from dataclasses import replace
from pathlib import Path

import pytest
from commands import run
from shells import copying

from cpsolve.bench.measurement import Measurement
from cpsolve.bench.suite import read_suite
from cpsolve.bench.summary import Score, scores
from cpsolve.core.statement import Statement, Status
from cpsolve.engine.catalog import source

TEE = "type octile\nheight 2\nwidth 3\nmap\n...\n@.@\n"
EAST, WEST, STILL = (f"0 tee.map 3 2 {ends} 2\n" for ends in ("0 0 2 0", "2 0 0 0", "1 1 1 1"))
SUM = "--objective=sum-of-costs"
SLOW = "--peer=slow=" + copying("0:(0,0),\n1:(0,0),\n2:(1,0),\n3:(2,0),\n", "{plan}")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("suite").mkdir()
    Path("suite/tee.map").write_text(TEE)
    Path("suite/tee-even-1.scen").write_text(f"version 1\n{EAST}{WEST}")
    Path("suite/tee-even-2.scen").write_text(f"version 1\n{EAST}")


def bench(*words, suite="suite"):
    return run("bench", suite, "--out=out.jsonl", "--backend=bfs", *words)


def sheet(name, *columns):
    with open(name, newline="") as file:
        return [[row[column] for column in columns] for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("cost", "bound", "gap"),
    [(105, 100, 0.05), (7, 7, 0), (0, 0, 0), (7, 0, None), (7, None, None), (None, 7, None)],
)
def test_the_gap_is_the_costs_share_above_the_bound(cost, bound, gap):
    assert Statement(steps=cost, lower_bound=bound).gap == gap
    assert (
        Statement(steps=1, sum_of_costs=cost, lower_bound=bound, objective="sum-of-costs").gap
        == gap
    )


@pytest.mark.slow
def test_a_sweep_skips_what_a_scenario_lacks_and_is_summed_up_by_map_and_agents():
    done = bench("--agents=1:3", "--csv=out.csv")
    assert done.exit_code == 0
    assert "tee-even-1.scen: skipped --agents 3, as it has too few agents" in done.stderr
    assert "tee-even-2.scen: skipped --agents 2,3, as it has too few agents" in done.stderr
    assert sheet("out.csv", "map", "agents") == [["tee", "1"], ["tee", "2"], ["tee", "1"]]
    assert [" ".join(line.split()) for line in done.stdout.splitlines()[-3:-1]] == [
        "tee 1 cpsolve 2 100% (2) 100% (2) 0.0% 0.0%",
        "tee 2 cpsolve 1 100% (1) 100% (1) 0.0% 0.0%",
    ]


def test_a_table_skips_a_row_that_asks_for_too_many_agents():
    rows = "".join(f"tee.map,tee-even-1.scen,{agents}\n" for agents in (9, 1))
    Path("suite/t.csv").write_text(f"map,scenario,agents\n{rows}")
    done = bench("--csv=out.csv", suite="suite/t.csv")
    assert "t.csv:2: " in done.stderr
    assert "but the scenario has only 2, so this row is skipped" in done.stderr
    assert sheet("out.csv", "map", "agents") == [["tee", "1"]]


def test_a_flagged_run_is_a_failure_and_a_run_with_no_plan_is_in_no_mean():
    instance = replace(read_suite(Path("suite"))[0], optimum=10)
    runs = [
        Measurement(status=Status.OPTIMAL, steps=10, lower_bound=10),
        Measurement(status=Status.FEASIBLE, steps=15, lower_bound=5),
        Measurement(status=Status.UNKNOWN, lower_bound=5),
        Measurement(status=Status.OPTIMAL, steps=9, lower_bound=9),
    ]
    expected = Score(instances=4, proven=1, with_plan=2, own_gap=1, best_gap=0.25)
    assert scores([(instance, {"a": each}) for each in runs]) == {"tee": {2: {"a": expected}}}


@pytest.mark.slow
def test_the_plot_has_panels_for_each_map_and_keeps_names_as_text():
    pytest.importorskip("matplotlib")
    Path(r"suite/$^$.map").write_text(TEE)
    Path("suite/tee-even-2.scen").write_text(f"version 1\n{EAST}".replace("tee", "$^$"))
    assert bench("--plot-agents=p.svg", "--peer=_$^$=echo unknown").exit_code == 0
    picture = Path("p.svg").read_text()
    assert picture.count("success rate (%)") == picture.count("mean gap (%)") == 2
    assert "<!-- $^$ -->" in picture
    assert "_$^$: with a plan" in picture


def test_the_plot_needs_scenarios():
    pytest.importorskip("matplotlib")
    Path("cup.in").write_text(".CC\nABA\nAAA\n")
    assert (
        "--plot-agents has nothing to draw" in bench("--plot-agents=p.svg", suite="cup.in").stderr
    )


@pytest.mark.slow
def test_every_solvers_legal_plans_are_kept_and_pass_check():
    jump = "--peer=jump=" + copying("0:(0,0),\n1:(2,0),\n", "{plan}")
    bench("--agents=1", "--plans=kept", "--csv=out.csv", "--jobs=2", SLOW, jump)
    ours, slow, illegal = (file for (file,) in sheet("out.csv", "plan")[:3])
    assert "legal, 2 steps" in run("check", "suite/tee-even-1.scen", ours, "--agents=1").stdout
    assert "legal, 3 steps" in run("check", "suite/tee-even-1.scen", slow, "--agents=1").stdout
    assert not illegal
    assert len(list(Path("kept").iterdir())) == 4
    assert '"plan"' not in Path("out.jsonl").read_text()


@pytest.mark.slow
def test_a_resumed_run_measures_again_only_where_a_plan_is_missing():
    bench()
    assert "kept lacks the plans of 2 runs" in bench("--plans=kept").stderr
    lost = min(Path("kept").iterdir())
    lost.unlink()
    assert "1 of 2 runs are already in" in bench("--plans=kept").stderr
    assert lost.exists()
    assert bench("--plans=kept").stderr == "2 of 2 runs are already in out.jsonl\n"


@pytest.mark.slow
def test_the_trackers_csv_has_bounds_and_plans_that_check_accepts():
    Path("suite/tee-even-2.scen").write_text(f"version 1\n{EAST}{STILL}")
    Path("suite/tee-random-3.scen").write_text(f"version 1\n{EAST}{WEST}{STILL}")
    done = bench(SUM, "--tracker-csv=t.csv")
    assert "tee-random-3.scen is left out of the tracker's CSV" in done.stderr
    columns = "map_name", "scen_type", "type_id", "agents", "lower_cost", "solution_cost"
    rows = [",".join(row) for row in sheet("t.csv", *columns)]
    assert rows == ["tee,even,1,2,7,7", "tee,even,2,2,2,3"]
    assert "legal, 4 steps, sum of costs 7" in run("check", "suite/tee-even-1.scen", "t.csv").stdout
    assert "legal, 2 steps, sum of costs 2" in run("check", "suite/tee-even-2.scen", "t.csv").stdout

    assert "3 of 3 runs are already in" in bench(SUM, "--tracker-csv=again.csv").stderr
    assert Path("again.csv").read_text() == Path("t.csv").read_text()
    min(Path("out.jsonl.plans").iterdir()).write_text("0:(0,0),(2,0),\n")
    assert "is no longer the plan that was kept" in bench(SUM, "--tracker-csv=t.csv").stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "needs --objective sum-of-costs and no optional rule"),
        ([SUM, "--leave-at-goal"], "needs --objective sum-of-costs and no optional rule"),
        ([SUM, "--backend=cp", "--model=mine.py"], "leave out --model"),
        ([SUM, "--map=other.map"], "needs a benchmark's MAP-even-N.scen"),
        ([SUM, "--csv=t.csv"], "t.csv: is also --csv"),
        ([SUM, "--plans=other.map"], "other.map: cannot be written"),
    ],
)
def test_what_the_tracker_cannot_hold_is_refused_before_anything_runs(words, message):
    Path("mine.py").write_text(source("agents_boolean"))
    Path("other.map").write_text(TEE)
    done = bench("--tracker-csv=t.csv", *words)
    assert done.exit_code == 2
    assert message in done.stderr
    assert not Path("out.jsonl").exists()
