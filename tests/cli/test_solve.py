"""`solve`, `check` and `demo`, as a user runs them."""

import json
import re
from pathlib import Path

import pytest
from commands import run
from manual import page
from shells import needs_unix

POCKET = "5 2 2\naB.Ab\n#.###\n"
STUCK = "4 1 2\naBAb\n"
JAM = "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM"
CUP = "A.A\nABA\nAAA\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pocket.in").write_text(POCKET)
    Path("cup.in").write_text(CUP)
    Path("tee.map").write_text("type octile\nheight 2\nwidth 5\nmap\n...@.\n@.@@@\n")
    rows = ["0 0 2 0", "2 0 0 0", "1 1 4 0"]
    Path("tee.scen").write_text("version 1\n" + "".join(f"0 tee.map 5 2 {r} 0\n" for r in rows))


@pytest.mark.parametrize("backend", ["auto", "cp", "groups", "bfs", "both"])
def test_standard_output_is_what_the_judge_wants(backend):
    done = run(f"solve --backend {backend}", stdin=POCKET + STUCK + "0 0 0\n")
    assert (done.exit_code, done.stdout) == (0, "6\n-1\n")
    assert done.stderr.count(" proven by ") == 2
    assert "agents a (line 5) and b (line 5) cannot get past each other" in done.stderr


def test_the_note_is_in_plain_words():
    note = run("solve pocket.in").stderr
    assert re.fullmatch(r"case 1: optimal, 6 steps, proven by CP-SAT in (under )?[\d.]+ s\n", note)


@pytest.mark.parametrize(
    ("text", "words", "advice"),
    [
        (STUCK, "--prune 1 --backend cp --time-limit 0.2", "--backend auto, or a higher limit"),
        (STUCK, "--prune 1 --time-limit 0.2", "a higher limit"),
        (JAM, "--format rush --backend cp --time-limit 1e-9", "--backend bfs, or a higher limit"),
    ],
)
def test_a_note_that_ends_at_a_limit_says_what_to_try(text, words, advice):
    done = run(f"solve {words}", stdin=text)
    assert done.stdout == "unknown\n"
    assert done.stderr.endswith(f"; try {advice}\n")


@pytest.mark.parametrize("command", ["solve", "diff", "bench", "explain"])
def test_a_long_help_has_headings_and_ends_with_examples(command):
    options, examples = run(command, "--help").stdout.split("Examples:")
    sections = re.split(r"(?m)^[A-Z].*:$", options)
    assert max(len(re.findall(r"(?m)^  -", section)) for section in sections) <= 12
    assert examples.count(f"cpsolve {command} ") >= 2


def test_yes_no_prints_one_or_zero_and_quiet_adds_nothing():
    assert run("solve cup.in --yes-no --quiet").output == "1\n"
    assert run("solve --yes-no", stdin="AAA\nABA\nAAA\n").stdout == "0\n"


def test_a_limit_prints_unknown_and_exits_with_3():
    done = run("solve --prune 1 --time-limit 0.3 --quiet --plan-out plan.txt", stdin=STUCK)
    assert (done.exit_code, done.stdout) == (3, "unknown\n")
    assert "time limit" in done.stderr
    assert not Path("plan.txt").exists()


def test_both_says_when_an_answer_was_not_cross_checked():
    done = run("solve --backend both --prune 1 --time-limit 0.6 --quiet", stdin=STUCK)
    assert (done.exit_code, done.stdout) == (0, "-1\n")
    assert "not cross-checked" in done.stderr


def test_json_has_the_documented_keys():
    result = json.loads(run("solve cup.in --json").stdout)
    manual = page("docs/cli.md")
    assert all(f"`{key}`" in manual for key in result)
    assert result.pop("seconds") >= 0
    assert result.pop("solver_calls") > 0
    assert result.pop("solver_conflicts") >= 0
    plan = result.pop("plan")
    assert (plan[0], plan[2][1][1] - plan[2][0][1]) == ([[0, 0], [0, 0]], -2)
    assert result == {
        "version": 1,
        "case": 1,
        "names": ["A", "B"],
        "status": "optimal",
        "steps": 2,
        "sum_of_costs": None,
        "objective": "makespan",
        "rules": [],
        "lower_bound": 2,
        "backend": "cp",
        "proof": "distance",
        "prune": 1,
        "reason": None,
        "cross_checked": False,
        "partly_tidy": False,
        "costs": None,
        "moves": None,
        "gap": 0,
        **dict.fromkeys(["headings", "served", "given_cost", "given_gap"]),
    }


def test_show_keeps_the_names_of_the_input():
    assert "step 2: " in run("solve --show", stdin=CUP.replace("B", "x")).stdout
    assert "x" in run("solve --show", stdin=CUP.replace("B", "x")).stdout.split("step 2")[-1]


def test_check_accepts_our_own_json():
    Path("two.in").write_text(POCKET + STUCK)
    done = run("check two.in -", stdin=run("solve two.in --json").stdout)
    assert (done.exit_code, done.stdout) == (
        0,
        "case 1: legal, 6 steps, sum of costs 11 (travel 6, service 0, waits 3, detours 2)\n"
        "case 2: no plan to replay\n",
    )


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ({"plan": [[[0, 0], [0, 0]], [[0, 0], [1, 0]]]}, "step 1: pieces A and B overlap"),
        ({"status": "optimal", "steps": 2, "plan": None}, "gives no plan"),
        ({"steps": 1, "plan": [[[0, 0], [0, -t]] for t in range(3)]}, "the plan takes 2"),
        ({"status": "unsolvable", "plan": [[[0, 0], [0, -t]] for t in range(3)]}, "unsolvable"),
    ],
)
def test_check_refuses_a_false_claim(claim, verdict):
    done = run("check cup.in -", stdin=json.dumps(claim))
    assert done.exit_code == 1
    assert verdict in done.stdout


def test_a_scenario_is_solved_written_for_the_visualizer_and_checked():
    assert run("solve tee.scen --agents 2 --plan-out plan.txt").stdout == "4\n"
    assert Path("plan.txt").read_text().startswith("0:(0,0),(2,0),\n1:")
    checked = run("check tee.scen plan.txt --agents 2").stdout
    assert checked.startswith("case 1: legal, 4 steps, sum of costs 7 (")
    assert "give --agents 2" in run("check tee.scen plan.txt").stdout


def test_an_unreachable_goal_is_reported_by_agent_and_line():
    done = run("solve tee.scen")
    assert done.stdout == "-1\n"
    assert "agent 2 (line 4) cannot reach its goal" in done.stderr
    assert "proven by distances" in done.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve missing.in", "missing.in: "),
        ("solve cup.in --backend groups", "cup.in: the groups backend solves agents, not blocks"),
        ("solve cup.in --plan-out plan.txt", "--plan-out is for agents"),
        ("solve pocket.in --plan-out pocket.in", "pocket.in: is also an input"),
        ("solve tee.scen --plan-out tee.map", "tee.map: is also an input"),
        (
            "solve pocket.in --plan-out nowhere/plan.txt",
            f"{Path('nowhere/plan.txt')}: cannot be written",
        ),
        ("solve pocket.in --plan-out .", "is a folder"),
        ("solve pocket.in --render plan.png", "plan.png: --render writes"),
        ("solve pocket.in --render a.gif --plan-out a.gif", "both"),
        ("solve pocket.in --time-limit nan", "positive number"),
        ("solve pocket.in --memory-limit 4", "such as 512M"),
        ("solve pocket.in --json --show", "--json goes with neither"),
        ("solve \x1b[31m.in", "\\x1b[31m.in: "),
        ("solve pocket.in --backend bfs --model no.py", "no.py: cannot be read"),
        ("check pocket.in cup.in", "cup.in:1: "),
    ],
)
def test_a_mistake_is_reported_before_anything_is_solved_or_written(line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = run(line)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_demo_solves_every_puzzle_on_both_backends():
    done = run("demo")
    assert done.exit_code == 0
    assert done.stdout.count("cp:  optimal") == done.stdout.count("bfs: optimal") == 3
    assert done.stdout.count("unsolvable: pieces A and B are locked together") == 2


@needs_unix
@pytest.mark.parametrize("path", ["loop.html", "loop.html/inside.html"])
@pytest.mark.parametrize(
    "line",
    [
        "solve pocket.in --plan-out",
        "solve pocket.in --plan-out plan.txt --render",
        "bench pocket.in --out",
        "bench pocket.in --out out.jsonl --csv",
        "gen rush --seed 1 --out",
    ],
)
def test_a_loop_of_links_as_an_output_gets_one_message(line, path):
    Path("loop.html").symlink_to("loop.html")
    done = run(f"{line} {path}")
    assert (done.exit_code, done.stderr.startswith("loop.html")) == (2, True)
