"""A user's file that will not stop: the commands kill it, and Python can still exit."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from folders import EXAMPLES
from shells import LOADING_SECONDS, WINDOWS, eventually, is_gone, needs_unix

from cpsolve.engine.catalog import source

pytestmark = pytest.mark.slow

TILES = (EXAMPLES / "tiles.py").read_text()
EASY_HARD_EASY = "3 1 1\na.A\n4 1 1\na..A\n3 1 1\na.A\n"
NATIVE = "sum(range(10**12))"
# This native call holds the interpreter's lock too, but takes no processor time while it waits.
IDLE_NATIVE = NATIVE if WINDOWS else "__import__('ctypes').PyDLL(None).sleep(1000)"
DEAF = "while True:\n            try: time.sleep(0.01)\n            except: pass"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("three.in").write_text(EASY_HARD_EASY)


def model_that(statement):
    """It does this on the hard case alone, once it has written its process's id."""
    lines = [
        "import os, time",
        "print('building')",
        "if puzzle.width > 3:",
        "    open('pid', 'w').write(str(os.getpid()))",
        f"    {statement}",
        "model = CpModel()",
    ]
    text = source("agents_boolean").replace("model = CpModel()", "\n    ".join(lines), 1)
    Path("mine.py").write_text(text)


def python(*words):
    return subprocess.run(
        [sys.executable, *words], capture_output=True, text=True, timeout=120, input="1 .\n"
    )


def has_ended():
    return is_gone(Path("pid").read_text())


@pytest.mark.parametrize(
    ("statement", "limit", "reason"),
    [
        (IDLE_NATIVE, f"--time-limit={LOADING_SECONDS + 1}", "the time limit was reached"),
        ("list(range(10**8))", "--memory-limit=300M", "the memory limit was reached"),
    ],
)
def test_native_code_is_stopped_with_its_bound_and_the_next_case_runs(statement, limit, reason):
    model_that(statement)
    done = python("-m", "cpsolve", "solve", "three.in", "--json", "--model=mine.py", limit)
    first, hard, last = map(json.loads, done.stdout.splitlines())
    assert (hard["status"], hard["lower_bound"], hard["reason"]) == ("unknown", 3, reason)
    assert (first["steps"], last["steps"], done.returncode) == (2, 2, 3)
    assert "building" in done.stderr
    assert has_ended()


@needs_unix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_native_code(stop):
    model_that(NATIVE)
    with subprocess.Popen(
        [sys.executable, "-m", "cpsolve", "solve", "three.in", "--model=mine.py"],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as command:
        while command.poll() is None and not (Path("pid").exists() and Path("pid").read_text()):
            time.sleep(0.02)
        command.send_signal(stop)
        assert (command.communicate(timeout=30)[0], command.returncode) == (b"2\n", 130)
    assert has_ended()


def test_native_code_ends_when_the_command_is_killed():
    model_that(NATIVE)
    words = [sys.executable, "-m", "cpsolve", "solve", "three.in", "--model=mine.py"]
    with subprocess.Popen(words) as command:
        assert eventually(lambda: Path("pid").exists() and Path("pid").read_text())
        command.kill()
    assert eventually(has_ended)


@pytest.mark.parametrize(
    ("before", "command"),
    [("Tiles = ", "check -"), ("    rows = [", "solve"), ("    width = ", "gen --seed=1")],
)
def test_a_puzzle_file_is_stopped_outside_a_solve_too(before, command):
    indent = before[: -len(before.lstrip())]
    Path("mine.py").write_text(
        TILES.replace(before, f"{indent}open('in', 'w'); {IDLE_NATIVE}\n{before}")
    )
    limit = f"--time-limit={LOADING_SECONDS}"
    done = python("-m", "cpsolve", *command.split(), "--puzzle=mine.py", limit)
    assert Path("in").exists()
    assert (done.returncode, done.stderr) == (3, "mine.py: the time limit was reached\n")


def test_a_file_that_ends_its_process_is_named():
    model_that("os._exit(0)")
    done = python("-m", "cpsolve", "solve", "three.in", "--model=mine.py")
    assert (done.returncode, done.stdout) == (2, "2\n")
    assert "mine.py: the process that ran it crashed" in done.stderr


@pytest.mark.parametrize("statement", ["time.sleep(1000)", DEAF])
def test_python_exits_though_a_model_never_returns(statement):
    model_that(statement)
    script = (
        "import cpsolve; easy, hard, _ = cpsolve.read('three.in'); cpsolve.solve(easy);"
        "print(cpsolve.solve(hard, model='mine.py', time_limit=0.5).status)"
    )
    done = python("-c", script)
    assert (done.returncode, done.stdout, done.stderr) == (0, "building\nunknown\n", "")


def test_a_limit_works_under_a_profiler():
    rows = ["abcdefgh" + "." * 8, *["." * 16] * 6, "." * 8 + "ABCDEFGH"]
    Path("crowd.in").write_text("\n".join(["16 8 8", *rows]))
    words = ["solve", "crowd.in", "--backend=bfs", "--time-limit=0.1"]
    assert python("-m", "cProfile", "-m", "cpsolve", *words).stdout.startswith("unknown\n")
