"""Headings and stops in results and plans, on every way that those travel."""

import json
import sys

import oslex
import pytest
from commands import run

import cpsolve
from cpsolve.api.results import BestSoFar
from cpsolve.engine.settings import Settings

# Agent a must turn to go down and turn again there. Agent b does not turn, and has a stop.
FLEET = """\
map: {dimensions: [3, 2], obstacles: [[1, 1], [2, 1]]}
agents:
  - {name: a, start: [0, 0], heading: east, goal: [0, 1], goal_heading: west}
  - {name: b, start: [2, 0], goal: [2, 0], stops: [{cell: [1, 0], dwell: 1}]}
"""
PLAN = [[[0, 0], [2, 0]], [[0, 0], [1, 0]], [[0, 1], [1, 0]], [[0, 1], [2, 0]]]
HEADINGS = [["east", None], ["south", None], ["south", None], ["west", None]]
LINES = """\
0:(0,0,X_PLUS),(2,0),
1:(0,0,Y_PLUS),(1,0),
2:(0,1,Y_PLUS),(1,0),
3:(0,1,X_MINUS),(2,0),
"""
JSON = json.dumps({"plan": PLAN, "headings": HEADINGS})
LONGER = LINES.replace("1,X_MINUS", "1,Y_PLUS") + "4:(0,1,X_MINUS),(2,0),\n"
TURNING = "type octile\nheight 2\nwidth 1\nmap\n.\n.\nrotation 1\n0 a.map 1 2 0 1 1 0 0 3 1\n"
(PUZZLE,) = cpsolve.parse(FLEET)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fleet.yaml").write_text(FLEET)
    (tmp_path / "turning.scen").write_text(TURNING)
    return tmp_path


def test_a_result_gives_the_headings_and_when_each_stop_is_served(folder):
    data = json.loads(run("solve fleet.yaml --backend bfs --json --plan-out plan.txt").stdout)
    assert (data["plan"], data["headings"], data["served"]) == (PLAN, HEADINGS, [[], [2]])
    assert (folder / "plan.txt").read_text() == LINES
    assert cpsolve.solve(PUZZLE, backend="bfs").to_json().items() >= {"served": [[], [2]]}.items()


def test_without_turns_stops_or_a_given_plan_the_keys_are_null():
    result = cpsolve.solve(cpsolve.Agents([".."], [(0, 0)], [(1, 0)]), backend="bfs").to_json()
    assert [result[key] for key in ("headings", "served", "given_cost", "given_gap")] == [None] * 4


def test_north_is_the_way_to_a_lower_y(folder):
    run("solve turning.scen --backend bfs --plan-out plan.txt")
    lines = (folder / "plan.txt").read_text().split()
    assert lines[1:3] == ["1:(0,1,Y_MINUS),", "2:(0,0,Y_MINUS),"]


@pytest.mark.parametrize("plan", [JSON, LINES])
def test_headings_are_read_and_tested(plan):
    result = run("check fleet.yaml -", stdin=plan)
    assert (result.exit_code, result.stderr) == (0, "")
    assert "legal, 3 steps, sum of costs 6" in result.stdout
    wrong = plan.replace("west", "east").replace("X_MINUS", "X_PLUS")
    result = run("check fleet.yaml -", stdin=wrong)
    assert result.exit_code == 1
    assert "agent a faces east and its goal heading is west" in result.stdout


@pytest.mark.parametrize(
    "plan",
    [
        json.dumps({"plan": PLAN}),
        JSON.replace('"west"', "null"),
        "0:(0,0),(2,0),\n",
        "Agent 0: (0,0)->(1,0)->\nAgent 1: (0,2)->\n",
        "schedule:\n  a: [{x: 0, y: 0, t: 0}]\n  b: [{x: 2, y: 0, t: 0}]\n",
        'agents,solution_cost,path\n2,2,"u\nw"\n',
    ],
)
@pytest.mark.parametrize("command", ["check fleet.yaml -", "solve fleet.yaml --start-from -"])
def test_a_plan_that_lacks_a_heading_is_refused(command, plan):
    result = run(command, stdin=plan)
    assert (result.exit_code, result.stdout) == (2, "")
    (message,) = result.stderr.splitlines()
    assert "<stdin>:" in message
    assert "agent a turns, but the plan gives it no heading at step" in message


@pytest.mark.parametrize(
    ("headings", "cause"),
    [
        (HEADINGS[1:], "a word or null for each position"),
        (["east", None], "a word or null for each position"),
        (7, "a word or null for each position"),
        ([*HEADINGS[:3], [3, None]], r"headings[3] must be north, east, south or west, not 3"),
    ],
)
def test_headings_that_do_not_fit_the_plan_are_refused(headings, cause):
    result = run("check fleet.yaml -", stdin=json.dumps({"plan": PLAN, "headings": headings}))
    assert result.exit_code == 2
    assert "<stdin>:1: " in result.stderr
    assert cause in result.stderr


def test_headings_that_the_puzzle_cannot_test_are_noted_and_not_passed_on():
    plan = LINES.replace(",0),\n", ",0,X_PLUS),\n")
    result = run("check fleet.yaml -", stdin=plan)
    assert result.exit_code == 0
    assert "<stdin>:1: the headings of agent b are not tested" in result.stderr
    result = run("solve fleet.yaml --backend bfs --json --start-from -", stdin=plan)
    assert json.loads(result.stdout)["headings"] == HEADINGS


@pytest.mark.parametrize(("objective", "cost"), [("makespan", 4), ("sum-of-costs", 7)])
def test_the_json_holds_the_given_plans_cost_and_its_gap_to_the_final_bound(objective, cost):
    command = f"solve fleet.yaml --backend bfs --json --objective {objective} --start-from -"
    data = json.loads(run(command, stdin=LONGER).stdout)
    assert (data["given_cost"], data["lower_bound"]) == (cost, cost - 1)
    assert data["given_gap"] == 1 / (cost - 1)


def test_a_results_plan_holds_its_headings_and_one_from_json_is_given_them():
    result = cpsolve.solve(PUZZLE, backend="bfs")
    cpsolve.check(PUZZLE, result.plan)
    cpsolve.check(PUZZLE, PLAN, headings=HEADINGS)
    with pytest.raises(cpsolve.IllegalPlanError, match="gives it no heading"):
        cpsolve.check(PUZZLE, PLAN)
    again = cpsolve.solve(PUZZLE, backend="bfs", start_from=result.plan)
    assert (again.headings, again.given_cost, again.given_gap) == (result.headings, 3, 0)
    plain = cpsolve.Agents(PUZZLE.rows, PUZZLE.starts, PUZZLE.goals)
    assert cpsolve.solve(plain, gap="500%", backend="bfs", start_from=result.plan).headings is None


def test_a_search_that_is_stopped_keeps_the_headings():
    start = cpsolve.solve(PUZZLE, backend="bfs").plan
    data = BestSoFar(PUZZLE, Settings(), start).result().to_json()
    assert (data["headings"], data["served"], data["given_cost"]) == (HEADINGS, [[], [2]], 3)


def test_bench_replays_and_keeps_the_headings_of_its_own_plans_and_of_a_peers(folder):
    (folder / "plan.txt").write_text(LINES)
    (folder / "bare.txt").write_text("0:(0,0),(2,0),\n")
    copy = oslex.join([sys.executable, "-c", "import shutil, sys; shutil.copy(*sys.argv[1:])"])
    peers = [f"--peer={name}={copy} {name}.txt {{plan}}" for name in ("plan", "bare")]
    result = run("bench fleet.yaml --backend bfs --jobs 2 --out out.jsonl --plans kept", *peers)
    assert "WRONG fleet.yaml: bare: illegal at step 0: agent a turns, but" in result.stdout
    kept = [json.loads(file.read_text()) for file in (folder / "kept").iterdir()]
    assert [each["headings"] for each in kept] == [HEADINGS] * 2


def test_a_peer_gets_headings_in_a_scenario_only_if_that_can_hold_the_case(folder):
    copy = oslex.join([sys.executable, "-c", "import shutil, sys; shutil.copy(*sys.argv[1:])"])
    options = "--backend bfs --out out.jsonl", f"--peer=p={copy} {{scenario}} got.txt"
    assert run(f"bench turning.scen {options[0]}", options[1]).exit_code == 0
    assert (folder / "got.txt").read_text().split() == [
        *("rotation", "1", "0", "instance.map", "1", "2"),
        *("0", "1", "1", "0", "0", "3", "0"),
    ]
    result = run(f"bench fleet.yaml {options[0]}", options[1])
    assert result.exit_code == 2
    assert "which a Moving AI file cannot hold" in result.stderr


def test_the_tracker_gets_no_results_of_agents_that_turn(folder):
    (folder / "a.map").write_text(TURNING[: TURNING.index("rotation")])
    (folder / "a-even-1.scen").write_text(TURNING[TURNING.index("rotation") :])
    result = run("bench a-even-1.scen --objective sum-of-costs --out o.jsonl --tracker-csv t.csv")
    assert result.exit_code == 2
    assert "has heading and goal_heading, for which the tracker takes no results" in result.stderr


def test_a_program_that_is_wrong_about_turns_is_shown_a_scenario_with_headings(folder):
    program = oslex.join([sys.executable, "-c", "print(9)"])
    report = json.loads(run("diff turning.scen --json --out saved --program", program).stdout)
    assert "rotation 1" in (folder / "saved" / "mapf-1.scen").read_text()
    assert report["failure"]["headings"][0][0] == ["east"]


def test_solve_starts_from_a_plan_and_its_headings_as_the_json_has_them():
    best = cpsolve.solve(PUZZLE, start_from=PLAN, headings=HEADINGS, time_limit=1e-9)
    assert best.cost == len(PLAN) - 1
    cpsolve.check(PUZZLE, best.plan)
    with pytest.raises(ValueError, match="give start_from too"):
        cpsolve.solve(PUZZLE, headings=HEADINGS)
