"""`--schedule-out` on `solve` and `check`."""

import json
from pathlib import Path

import pytest
from commands import run

POCKET, STUCK = "5 2 2\naB.Ab\n#.###\n", "4 1 2\naBAb\n"
TRAIN = "map: {dimensions: [3, 1], obstacles: []}\nagents:\n"
TRAIN += "- {name: a, start: [0, 0], goal: [1, 0]}\n- {name: b, start: [1, 0], goal: [2, 0]}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.yaml").write_text(TRAIN)
    Path("train.txt").write_text("0:(0,0),(1,0),\n1:(1,0),(2,0),\n")


def test_check_accepts_following_and_the_follower_waits_for_its_leader():
    assert run("check train.yaml train.txt --schedule-out s.json").exit_code == 0
    after = {"agent": "b", "index": 0}
    assert json.loads(Path("s.json").read_text()) == {
        "version": 1,
        "agents": {
            "a": [{"action": "move", "cell": [1, 0], "step": 1, "after": after}],
            "b": [{"action": "move", "cell": [2, 0], "step": 1, "after": None}],
        },
    }


def test_solve_and_check_write_the_same_line_for_each_case():
    Path("two.in").write_text(POCKET + "2 1 1\naA\n")
    solved = run("solve two.in --backend bfs --no-following --json --schedule-out s.json")
    run("check two.in - --schedule-out c.json", stdin=solved.stdout)
    lines = Path("s.json").read_text().splitlines()
    assert [list(json.loads(line)["agents"]) for line in lines] == [["a", "b"], ["a"]]
    assert Path("c.json").read_text().splitlines() == lines


def test_check_refuses_a_ring_and_names_it_without_the_agents_that_only_follow():
    cells = ["0,0", "1,0", "1,1", "0,1", "2,0", "3,0"]
    goals = ["1,0", "1,1", "0,1", "0,0", "2,1", "2,0"]
    agents = "".join(
        f"- {{start: [{a}], goal: [{b}]}}\n" for a, b in zip(cells, goals, strict=True)
    )
    Path("ring.yaml").write_text(f"map: {{dimensions: [4, 2], obstacles: []}}\nagents:\n{agents}")
    states = [f"({'),('.join(state)})," for state in (cells, cells, goals)]
    Path("ring.txt").write_text("".join(f"{t}:{state}\n" for t, state in enumerate(states)))
    done = run("check ring.yaml ring.txt --schedule-out s.json")
    assert (done.exit_code, Path("s.json").exists()) == (2, False)
    assert done.stdout.startswith("case 1: legal")
    ring = "0 (line 3), 1 (line 4), 2 (line 5) and 3 (line 6)"
    assert f"ring.txt:1: at step 2 agents {ring} move in a ring through (0, 0)" in done.stderr


def test_nothing_is_written_unless_every_case_has_a_legal_plan():
    Path("two.in").write_text(POCKET + STUCK)
    solved = run("solve two.in --backend bfs --no-following --json --schedule-out s.json")
    missing = run("check two.in - --schedule-out s.json", stdin=solved.stdout)
    illegal = run("check train.yaml train.txt --no-following --schedule-out s.json")
    for done, code in ((solved, 0), (missing, 0), (illegal, 1)):
        assert (done.exit_code, "s.json: not written" in done.stderr) == (code, True)
    assert not Path("s.json").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve train.yaml --schedule-out s.json", "needs --no-following"),
        ("solve cup.in --schedule-out s.json", "cup.in: --schedule-out is for agents"),
        ("check cup.in train.txt --schedule-out s.json", "cup.in: --schedule-out is for agents"),
        ("check train.yaml --schedule-out s.json", "need PLANS"),
        ("check train.yaml train.txt --schedule-out train.txt", "is also an input"),
        ("solve train.yaml --no-following --schedule-out s --plan-out s", "is given to both"),
    ],
)
def test_what_cannot_be_written_is_refused_before_any_work(line, message):
    Path("cup.in").write_text("A.A\nABA\nAAA\n")
    done = run(line)
    assert (done.exit_code, done.stdout, message in done.stderr) == (2, "", True)
