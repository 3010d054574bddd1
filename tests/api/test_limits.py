"""Limits and Ctrl-C end any phase cleanly. How promptly is for the benchmarks to show."""

import json
import math
import signal
import subprocess
import sys
import threading

import pytest
from commands import start
from drawn import agents, open_field
from shells import needs_unix

from cpsolve import Agents, DisagreementError, solve
from cpsolve.core.limits import Limits, checkpoint, run_within
from cpsolve.engine.catalog import source
from cpsolve.puzzles.agents.formats import halloween
from cpsolve.runtime.process import run

SHUTTLE = agents("#.################.# .......abcCBA.......")
EASY = "3 1 1\na.A\n"


def settle():
    for thread in threading.enumerate():
        if thread.name == "cpsolve":
            thread.join(30)
            assert not thread.is_alive()


def model_that(tmp_path, first_line):
    path = tmp_path / "mine.py"
    path.write_text(source("agents_boolean").replace("    model = CpModel()\n", first_line, 1))
    return str(path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("puzzle", "way"),
    [
        (SHUTTLE, {"prune": 1}),
        (open_field(10, 4), {"prune": 4, "backend": "cp"}),
        (open_field(30, 12), {"backend": "bfs"}),
        (open_field(64, 3500), {"backend": "groups"}),
    ],
    ids=["solving", "pruning", "bfs", "groups"],
)
def test_the_time_limit_ends_the_work_and_keeps_the_bound(puzzle, way):
    solve(agents("aA"))  # So that imports take none of the time.
    result = solve(puzzle, time_limit=1, **way)
    assert (result.answer, result.reason) == (None, "the time limit was reached")
    assert result.lower_bound > 0
    settle()


def test_ctrl_c_still_raises_after_a_solve():
    """`signal.getsignal` would not see a handler that native code has changed."""
    script = f"""
import cpsolve, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
print(cpsolve.solve(*cpsolve.parse({EASY!r})).solver_calls, flush=True)
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print("raised")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "1\nraised\n"


def test_the_time_limit_ends_a_model_that_never_finishes_building(tmp_path):
    solve(agents("aA"))
    model = model_that(tmp_path, "    while True:\n        pass\n")
    result = solve(agents("a.A"), model=model, time_limit=0.3)
    assert (result.status, result.lower_bound) == ("unknown", 2)
    settle()


def test_a_limit_during_the_import_of_or_tools_does_not_spoil_the_next_solve():
    script = (
        f"import cpsolve; (p,) = cpsolve.parse({EASY!r});"
        "print(*(cpsolve.solve(p, time_limit=t).status for t in (0.01, 0.1, 60)))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout.split()[::2], done.stderr) == (["unknown", "optimal"], "")


def test_both_says_when_it_could_not_cross_check():
    result = solve(agents("a.b", "b.a"), backend="both", prune=1, time_limit=0.6)
    assert (result.answer, result.proof, result.cross_checked) == (-1, "bfs", False)


def test_a_model_too_large_for_the_memory_limit_is_not_built():
    result = solve(open_field(60, 80), backend="cp", prune=1)
    assert (result.status, result.solver_calls) == ("unknown", 0)
    assert "would not fit in the memory limit" in result.reason


@pytest.mark.slow
def test_the_memory_limit_ends_in_unknown_and_the_next_case_still_runs(tmp_path):
    greedy = "    hoard = []\n    while puzzle.width > 3:\n        hoard.append(b'x' * 10**5)\n"
    model = model_that(tmp_path, f"{greedy}    model = CpModel()\n")
    words = ["solve", "--json", "--model", model, "--memory-limit", "400M"]
    process = start(*words, stdin=subprocess.PIPE)
    first, second = map(json.loads, process.communicate("4 1 1\na..A\n" + EASY)[0].splitlines())
    assert (first["status"], first["lower_bound"]) == ("unknown", 3)
    assert first["reason"] == "the memory limit was reached"
    assert (second["steps"], process.returncode) == (2, 3)


@pytest.mark.slow
def test_bfs_keeps_to_the_memory_limit(tmp_path):
    path = tmp_path / "wide.in"
    corners = Agents(("." * 99,) * 99, ((0, 0), (0, 98)), ((98, 98), (98, 0)))
    path.write_text(halloween.write([corners]))
    words = [sys.executable, "-m", "cpsolve", "solve", path, "--backend=bfs", "--memory-limit=80M"]
    done = run(words, time_limit=100, memory_limit=200 << 20, output_limit=1000)
    assert (done.stdout, b"memory limit" in done.stderr) == (b"unknown\n", True)
    assert 40 << 20 < done.peak_memory <= 80 << 20


@needs_unix
@pytest.mark.parametrize("way", [["--prune", "1"], ["--backend", "bfs"]])
def test_ctrl_c_keeps_the_answers_so_far_and_draws_them(tmp_path, way):
    path = tmp_path / "two.in"
    hard = SHUTTLE if "--prune" in way else open_field(30, 12)
    path.write_text(EASY + halloween.write([hard]))
    process = start(
        *("solve", path, "--quiet", "--render", tmp_path / "plan.html", *way),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    assert process.stdout.readline() == "2\n"
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=30) == ("", "interrupted\n")
    assert process.returncode == 130
    assert sorted(tmp_path.iterdir()) == [tmp_path / "plan.html", path]


def test_an_error_raised_as_a_limit_strikes_is_not_hidden():
    def work():
        try:
            while True:
                checkpoint()
        finally:
            raise DisagreementError("found late")

    with pytest.raises(DisagreementError, match="found late"):
        run_within(work, lambda: Limits(0.01, math.inf))


def test_nothing_is_imported_before_the_command_can_catch_ctrl_c():
    script = "import sys, cpsolve.__main__; print(*sorted(m for m in sys.modules if 'cps' in m))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert [name for name in done.stdout.split() if name.startswith("cpsolve")] == [
        "cpsolve",
        "cpsolve.__main__",
    ]


@pytest.mark.parametrize("objective", ["makespan", "sum-of-costs"])
def test_no_thread_runs_on_after_a_limit_on_a_long_winding_map(objective):
    side, turns = 1023, ("#" * 1022 + ".", "." + "#" * 1022)
    rows = [turns[y // 2 % 2] if y % 2 else "." * side for y in range(side)]
    puzzle = Agents(rows, [(0, 0)], [(0, side - 1)], objective=objective)
    assert solve(puzzle, time_limit=0.5).status == "unknown"
    settle()
