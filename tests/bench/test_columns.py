"""`cpsolve bench` with a column for each value of a repeated option."""

import json
import re

import pytest
from commands import run
from folders import EXAMPLES

import cpsolve
from cpsolve.bench import benchmark
from cpsolve.bench.measurement import Measurement

POCKET = EXAMPLES / "pocket.in"


def bench(folder, options):
    return run("bench", str(POCKET), "--out", str(folder / "out.jsonl"), *options.split())


@pytest.mark.slow
def test_each_model_gets_a_column_with_its_own_conflicts(tmp_path):
    options = "--model boolean --model integer --model boolean --prune 0"
    table = bench(tmp_path, options).stdout
    (puzzle,) = cpsolve.read(POCKET)
    results = [cpsolve.solve(puzzle, model=model, prune=0) for model in ("boolean", "integer")]
    conflicts = [str(result.solver_conflicts) for result in results]
    assert len(set(conflicts)) == 2
    assert table.split("\n")[0].split()[2:] == ["model=boolean", "model=integer"]
    assert re.findall(r"6 in [\d.]+ s, (\d+) conflict", table) == conflicts
    assert re.findall(r"conflicts on the 1 that all proved +(\d+) +(\d+)", table) == [(*conflicts,)]
    assert bench(tmp_path, options).stdout == table  # Now it comes from the results file.


def test_every_combination_is_run_and_a_crash_in_any_is_a_fault(tmp_path, monkeypatch):
    def crash_each(measure, runs, **_):
        yield from ((run, Measurement(status="error", reason="it crashed")) for run in runs)

    monkeypatch.setattr(benchmark, "run_all", crash_each)
    options = "--cp-sat random_seed:1 --cp-sat random_seed:2 --model boolean --model integer"
    assert bench(tmp_path, options).exit_code == 1
    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert {r["solver"]: (r["settings"]["cp_sat"], r["settings"]["model"]) for r in records} == {
        f"model={model} cp-sat=random_seed:{seed}": (f"random_seed:{seed}", model)
        for seed in (1, 2)
        for model in ("boolean", "integer")
    }


def test_the_tracker_takes_one_column(tmp_path):
    refusal = bench(tmp_path, "--model boolean --model integer --tracker-csv tracker.csv")
    assert (refusal.exit_code, "one column" in refusal.stderr) == (2, True)
