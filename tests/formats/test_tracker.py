"""How `check` reads the public MAPF tracker's CSV."""

import csv
import json
from pathlib import Path

import pytest
from commands import run
from manual import examples, page

from cpsolve.formats import plans, tracker

TEE = "type octile\nheight 2\nwidth 3\nmap\n...\n@.@\n"
SWAP = "version 1\n0 tee.map 3 2 0 0 2 0 2\n0 tee.map 3 2 2 0 0 0 2\n"
HEADER = "map_name,scen_type,type_id,agents,solution_cost,solution_plan,flip_up_down\n"
ONE = "tee,even,1,1,2,2r,FALSE\n"
BOTH = 'tee,even,1,2,7,"w2r\nldul",FALSE\n'
LEGAL = "case 1: legal, 4 steps, sum of costs 7 (travel 4, service 0, waits 1, detours 2)\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tee.map").write_text(TEE)
    for name in ("tee-even-1.scen", "renamed.scen"):
        Path(name).write_text(SWAP)


def check(text, *words, scenario="tee-even-1.scen"):
    Path("t.csv").write_bytes(text.encode())
    return run("check", scenario, "t.csv", *words)


def test_a_row_that_is_commented_out_is_refused():
    done = check(f"{HEADER}#{ONE}{BOTH}")
    assert (done.exit_code, "t.csv:2: this could be a comment" in done.stderr) == (2, True)


def test_the_manuals_example_is_legal():
    (example,) = [text for text in examples(page("docs/formats.md")) if text.startswith("map_name")]
    assert check(example).stdout == (
        "case 1 (1 agent): legal, 2 steps, sum of costs 2"
        " (travel 2, service 0, waits 0, detours 0)\n"
        "case 2 (2 agents): legal, 4 steps, sum of costs 7"
        " (travel 4, service 0, waits 1, detours 2)\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BOTH,
        HEADER + BOTH.replace("w2r", "1wrr"),
        HEADER + BOTH.replace("ldul", "ludl").replace("FALSE", "true"),
        HEADER + BOTH.replace("7", "").replace("FALSE", ""),
        HEADER + BOTH.replace("7", "8").replace("w2r", "w2rw"),
        HEADER + BOTH.replace("w2r", "w2rw"),
        "\ufeff" + (HEADER + BOTH).replace(",", ";").replace("\n", "\r\n"),
        "My results\n\n" + HEADER + ",,,,,,\n" + HEADER + BOTH,
        'solution_plan,agents,note,type_id,scen_type,map_name\n"w2r\nldul",2.0,hi,1,even,tee',
    ],
)
def test_a_row_reads_the_same_however_it_is_written(text):
    assert check(text).stdout == LEGAL


def test_rows_are_chosen_by_the_scenarios_name_and_the_number_of_agents():
    text = HEADER + ONE + "tee,even,2,1,1,u,FALSE\n" + BOTH
    found = map(json.loads, check(text, "--json").stdout.splitlines())
    assert [(each["agents"], each["status"]) for each in found] == [(1, "legal"), (2, "legal")]
    assert check(text, "--agents=2").stdout == LEGAL
    assert "no row is for the scenario 'renamed'" in check(text, scenario="renamed.scen").stderr
    assert check(HEADER + BOTH, scenario="renamed.scen").stdout == LEGAL


@pytest.mark.parametrize(
    ("row", "code", "words"),
    [
        (BOTH.replace("FALSE", "TRUE"), 1, "the other value of flip_up_down would mend it"),
        (BOTH.replace("7", "6"), 1, "claims a sum of costs of 6, but the plan's is 7"),
        (BOTH.replace("w2r", "2r"), 1, "illegal at step 1"),
        ("tee,even,1,2,7,,", 1, "claims a solution, but gives no plan"),
        ("tee,even,1,2,,,", 0, "no plan to replay"),
    ],
)
def test_a_row_is_judged_like_any_other_plan(row, code, words):
    done = check(HEADER + row)
    assert done.exit_code == code
    assert words in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("map_name", "map", "1: the header must have one column called map_name"),
        ("solution_cost", "agents", "1: the header must have one column called agents"),
        ("ldul", "l2", "3: expected moves such as `r2dw` for agent 1, found 'l2'"),
        ("\nldul", "", "3: agents is 2, but solution_plan has 1 path"),
        ('ldul",FALSE', "ld", "3: this row is cut short"),
        ('",FALSE', '"', "3: row has 6 cells but the header has 7"),
        ('",FALSE', '",maybe', "3: flip_up_down must be TRUE or FALSE, not 'maybe'"),
        (",7,", ",seven,", "3: solution_cost must be a whole number, not 'seven'"),
        ('2,7,"', '3,7,"w\n', "3: the row has 3 agents, but tee-even-1.scen has 2"),
        ("w2r", "999999999w", "3: too large"),
        ("even", "random", "2: no row is for the scenario 'tee-even-1'"),
    ],
)
def test_a_bad_file_gets_its_line_and_the_cause(old, new, message):
    done = check((HEADER + ONE + BOTH).replace(old, new))
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.startswith(f"t.csv:{message}")


def test_the_short_rows_of_a_bulk_download_are_passed_over_and_counted():
    header = "map_name,scen_type,type_id,agents,lower_cost,solution_cost,flip_up_down,solution_plan"
    unsolved = "tee,even,1,3,9,\ntee,even,1,4,9,12\n"
    done = check(f'{header}\ntee,even,1,2,7,7,true,"w2r\nludl"\n{unsolved}')
    assert (done.exit_code, done.stdout) == (0, LEGAL)
    assert "passed over 2 of 3 rows" in done.stderr
    assert "t.csv:2: the tracker has no plan" in check(f"{header}\n{unsolved}").stderr
    assert "row has 7 cells" in check(f"{header}\ntee,even,1,2,7,7,true").stderr


@pytest.mark.parametrize("scenario", ["tee-even-1.scen", "renamed.scen"])
def test_the_file_of_an_instances_page_fits_any_scenario_and_is_flipped(scenario):
    header = "agents,lower_cost,lower_date,solution_cost,solution_date,path\n"
    assert check(header + '2,7,null,7,2023-05-06,"wrr\nludl\n"', scenario=scenario).stdout == LEGAL


def test_the_rows_fit_no_other_kind_of_puzzle():
    Path("cup.in").write_text(".CC\nABA\nAAA\n")
    assert "are for one scenario of agents" in check(HEADER + ONE, scenario="cup.in").stderr


def test_a_plan_may_be_longer_than_pythons_usual_limit_on_a_cell():
    usual = csv.field_size_limit()
    Path("t.csv").write_text(HEADER + f"tee,even,1,1,,{'w' * usual}r,")
    (entry,) = plans.read("t.csv")
    assert entry.in_order(["0"], ((0, 0),)).plan[usual:] == (((0, 0),), ((1, 0),))
    assert csv.field_size_limit() == usual


def test_written_paths_end_at_the_last_move_and_are_never_empty():
    walker = [(0, 1), (0, 1), (1, 1), (2, 1), (2, 0), (2, 0)]
    paths = tracker.paths_of(tuple((cell, (5, 5)) for cell in walker))
    assert paths == ("w2ru", "w")
    assert tracker.cost_of(paths) == 5
