"""The commands on a site's YAML, and `--any-goal` on every format."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest
from commands import run
from folders import EXAMPLES, RELEASED
from manual import examples, page, section
from shells import python

from cpsolve.puzzles.agents.puzzle import SITE_RULES

RING = """\
map:
  file: ring.map
  one_way: [[[0, 0], [1, 0]]]
agents:
  - {start: [1, 0], goal: [0, 0]}
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ring.map").write_text("type octile\nheight 3\nwidth 3\nmap\n...\n.@.\n...\n")
    Path("lane.map").write_text("type octile\nheight 1\nwidth 4\nmap\n....\n")
    Path("ring.yaml").write_text(RING)


def bench(suite, *words):
    return run("bench", suite, "--out=out.jsonl", "--backend=bfs", *words)


@pytest.mark.parametrize(
    "text",
    [
        "4 1 2\naBAb\n",
        "version 1\n0 lane.map 4 1 0 0 2 0 2\n0 lane.map 4 1 3 0 1 0 2\n",
        "map_file=lane.map\nagents=2\n0,0,2,0\n3,0,1,0\n",
        "1 4\n. . . .\n2\n0 0 0 2\n0 3 0 1\n",
        "map: lane.map\nagents: [{start: [0, 0], goal: [2, 0]}, {start: [3, 0], goal: [1, 0]}]\n",
    ],
    ids=["halloween", "mapf", "pibt", "course", "yaml"],
)
def test_any_goal_holds_for_every_format(text):
    Path("in").write_text(text)
    solved = run("solve", "in", "--backend=bfs", "--any-goal", "--json", "--plan-out=plan")
    assert (json.loads(solved.stdout)["steps"], json.loads(solved.stdout)["rules"]) == (
        1,
        ["any_goal"],
    )
    assert run("check", "in", "plan", "--any-goal").exit_code == 0
    assert run("check", "in", "plan").exit_code == 1


def test_a_row_of_the_tracker_may_take_only_the_goals_of_its_own_agents():
    Path("lane-even-1.scen").write_text(
        "version 1\n0 lane.map 4 1 0 0 2 0 2\n0 lane.map 4 1 3 0 1 0 2\n"
    )
    Path("rows.csv").write_text(
        "map_name,scen_type,type_id,agents,solution_plan\nlane,even,1,1,r\n"
    )
    assert "its goal is (2, 0)" in run("check", "lane-even-1.scen", "rows.csv", "--any-goal").output


def test_bench_keeps_results_under_different_rules_apart():
    peer = python("assert 'one_way' in sys.stdin.read(); print(7)")
    done = bench("ring.yaml", f"--peer=other={peer}")
    assert (done.exit_code, done.stdout.count("ring with one_way")) == (0, 2)
    Path("ring.yaml").write_text(RING.replace("[[0, 0], [1, 0]]", "[[1, 0], [0, 0]]"))
    bench("ring.yaml", "--csv=out.csv")
    records = list(map(json.loads, Path("out.jsonl").read_text().splitlines()))
    assert [(each["steps"], each["rules"]) for each in records] == [
        (steps, ["one_way"]) for steps in (7, 7, 1)
    ]
    (row,) = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert (row["rules"], row["cost"]) == ("one_way", "1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--peer=other=solver {scenario}"], "has one_way, which a Moving AI file cannot hold"),
        (["--tracker-csv=t.csv", "--objective=sum-of-costs"], "has one_way, for which the tracker"),
    ],
)
def test_bench_never_hands_on_a_site_without_its_rules(options, message):
    Path("ring-even-1.yaml").write_text(RING)
    done = bench("ring-even-1.yaml", *options)
    assert done.exit_code == 2
    assert message in done.stderr


def test_the_guide_runs_as_written(capsys):
    shutil.copytree(EXAMPLES, "docs/examples")
    guide, site = page("docs/sites.md"), Path("docs/examples/site.yaml")
    assert site.read_text() in guide
    printed = ""
    for line, answer in re.findall(r"^cpsolve ([^#\n]*)(?:# (\d+))?$", guide, re.MULTILINE):
        done = run(line)
        printed += done.stdout
        assert (done.exit_code, done.stdout[: len(answer)]) == (0, answer)
    site.write_text(site.read_text().replace("deadline: 12", "deadline: 10"))
    printed += run("solve", str(site)).stderr
    shown = re.findall(r"^    +(\w.*)", section(guide, "When"), re.MULTILINE)
    assert shown
    assert [line for line in shown if line not in printed] == []
    exec(examples(guide, "python")[0], {})
    assert capsys.readouterr().out == "6\n"

    wave = section(guide, "From orders")
    assert Path("docs/examples/wave.yaml").read_text() in wave
    travel, total, service = re.search(r"(\d+) of the (\d+) steps .* and (\d+) are", wave).groups()
    assert f"sum of costs {total} (travel {travel}, service {service}, " in printed
    exec(program := examples(wave, "python")[0], {})
    assert program.endswith(f"  # {capsys.readouterr().out}")


@pytest.mark.parametrize(
    ("layout", "agent", "named"),
    [
        ("one_way: [[[0, 0], [1, 0]], [[2, 0], [1, 0]]]", "", ["one_way: (2, 0) to (1, 0)"]),
        (
            "closed: [{cell: [3, 0], from: 5, to: 6}]",
            "release: 1",
            ["closed: (3, 0) at steps 5 to 6"],
        ),
        (
            "",
            "release: 1, deadline: 3",
            ["release: agent 0 at step 1", "deadline: agent 0 at step 3"],
        ),
        ("", "release: 2, deadline: 9", ["release: agent 0 at step 2"]),
        ("one_way: [[[0, 0], [1, 0]]]", "deadline: 9", []),
        ("closed: [{cell: [3, 0], from: 5}]", "heading: west", ["closed: (3, 0) from step 5 on"]),
        ("", "heading: west, stops: [[2, 0]]", ["heading: agent 0 facing west"]),
        (
            "",
            "heading: east, goal_heading: west",
            ["goal_heading: agent 0 facing west", "heading: agent 0 facing east"],
        ),
        (
            "",
            "heading: east, stops: [[1, 0], {cell: [2, 0], dwell: 2}]",
            ["stops: agent 0 on (2, 0) with dwell 2"],
        ),
    ],
)
def test_why_names_just_the_restrictions_that_are_the_cause(layout, agent, named):
    agents = f"agents: [{{start: [0, 0], goal: [3, 0], {agent}}}]"
    Path("in").write_text(f"map: {{file: lane.map, {layout}}}\n{agents}\n")
    done = run("explain", "in", "--why", "--prune=1")
    assert done.exit_code == 0
    assert re.findall(rf"^    ((?:{'|'.join(SITE_RULES)}): .*)", done.stdout, re.M) == named
    assert ("restrictions lifted" in done.stdout) == (not named)


def test_a_model_that_does_not_list_a_sites_rule_is_refused():
    done = run("solve", "ring.yaml", f"--model={RELEASED / 'walkers.py'}")
    assert done.exit_code == 2
    assert "does not say that it supports the input's rule one_way" in done.stderr
