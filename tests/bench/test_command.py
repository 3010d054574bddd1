"""`cpsolve bench` from end to end: results, resuming, plots and clusters."""

import json
import os
import shlex
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from commands import run
from shells import eventually, needs_unix, python

from cpsolve.bench.results import open_results
from cpsolve.engine.catalog import source

pytestmark = pytest.mark.slow

BFS = ["--backend", "bfs"]


@pytest.fixture(autouse=True)
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "suite"
    folder.mkdir()
    (folder / "a.in").write_text("4 3 1\n####\n#aA#\n####\n0 0 0\n")
    (folder / "a.out").write_text("1\n")
    (folder / "b $(touch x).in").write_text("5 3 1\n#####\n#a A#\n#####\n0 0 0\n")
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


def bench(*arguments):
    return run("bench", "suite", "--out", "out.jsonl", *arguments)


def records(out):
    return [json.loads(line) for line in out.read_text().splitlines()]


def test_a_run_leaves_no_file_but_its_results(tmp_path):
    assert bench("--jobs", "1", *BFS).exit_code == 0
    assert {file.name.partition(".")[0] for file in tmp_path.iterdir()} == {"suite", "out"}


def test_every_solver_is_recorded_and_a_wrong_answer_is_flagged(out):
    two = python("open(sys.argv[1]); print(2)")
    done = bench("--jobs", "2", "--peer", f"two={two} {{input}}", *BFS)
    assert done.exit_code == 1
    assert done.stdout.count("WRONG") == 1
    assert "WRONG a.in: two: says optimal, 2 steps, but the known answer is 1" in done.stdout
    found = sorted((r["file"][0], r["solver"], r["steps"], r["version"]) for r in records(out))
    assert found == [
        ("a", "cpsolve", 1, 1),
        ("a", "two", 2, 1),
        ("b", "cpsolve", 2, 1),
        ("b", "two", 2, 1),
    ]
    assert not os.path.exists("x")


def test_a_run_resumes_wherever_its_file_was_cut(out):
    assert bench(*BFS).exit_code == 0
    whole = out.read_bytes()
    first = whole.index(b"\n")
    for cut in range(len(whole) + 1):
        out.write_bytes(whole[:cut])
        kept = (cut >= first) + (cut >= len(whole) - 1)
        with open_results(out) as results:
            assert len(results.measurements) == kept
        assert out.read_bytes().splitlines(True) == whole.splitlines(True)[:kept]
    out.write_bytes(whole[: first + 30])
    assert "1 of 2 runs are already in" in bench(*BFS).stderr
    assert out.read_bytes().startswith(whole[:first])
    assert len({record["key"] for record in records(out)}) == len(records(out)) == 2


def test_a_mended_answer_needs_no_new_run_but_other_settings_do(suite, out):
    (suite / "a.out").write_text("7\n")
    assert bench(*BFS).exit_code == 1
    (suite / "a.out").write_text("1\n")
    assert bench(*BFS).exit_code == 0
    assert len(records(out)) == 2
    assert bench(*BFS, "--time-limit", "20").exit_code == 0
    assert len(records(out)) == 4


@pytest.mark.parametrize(
    "content",
    [
        b"my notes",
        b"a\tb\n1\t2\n",
        b"\x89PNG\0",
        b"[1]\n",
        b'{"version": 1, "status": "optimal"}',
        b'{"version": 1, "key": "of another program"}',
        b'{"version": 1, "key": "a", "status": "unknown"}\r' * 2,
    ],
)
def test_some_other_file_is_refused_and_left_as_it_was(out, content):
    out.write_bytes(content)
    done = bench()
    assert done.exit_code == 2
    assert done.stderr.startswith("out.jsonl:1: is not a result")
    assert out.read_bytes() == content


@pytest.mark.parametrize("note", [b"my notes", b'{"mine": 1'])
def test_a_last_line_of_someone_elses_is_kept(out, note):
    content = b'{"version": 1, "key": "a", "status": "unknown"}\n' + note
    out.write_bytes(content)
    assert bench().stderr.startswith("out.jsonl:2: is not a result")
    assert out.read_bytes() == content


def test_two_runs_cannot_share_a_results_file(out):
    with open_results(out):
        assert "another bench is writing" in bench().stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--peer", "nameless"], "is not NAME=COMMAND"),
        (["--peer", "cpsolve=true"], "two solvers are called"),
        (["--plot", "plot.doc"], "must end in .png"),
        (["--plot", "plot.png"], 'pip install ".[plot]"'),
        (["--scheduler", "tcp://127.0.0.1:1"], 'pip install ".[cluster]"'),
        (["--model", "lost.py"], "lost.py: cannot be read"),
        (["--out", "suite/a.out"], "is also an input"),
    ],
)
def test_bad_usage_is_reported_before_anything_runs(arguments, message, out, monkeypatch):
    for extra in ("matplotlib", "distributed"):
        monkeypatch.setitem(sys.modules, extra, None)
    done = bench(*arguments)
    assert done.exit_code == 2
    assert message in done.stderr
    assert not out.exists() or not records(out)


def test_an_error_in_a_model_names_the_users_file_and_line(tmp_path, out):
    (tmp_path / "mine.py").write_text("\n\ndef build(:\n")
    done = bench("--model", "mine.py")
    assert done.exit_code == 2
    assert " mine.py:3: " in done.stderr
    assert not records(out)


def test_the_plot_names_each_solver_with_its_count(tmp_path):
    pytest.importorskip("matplotlib")
    assert bench("--plot", "plot.svg", "--peer", r"_$\x$=echo unknown", *BFS).exit_code == 0
    picture = (tmp_path / "plot.svg").read_text()
    assert "cpsolve (2)" in picture
    assert r"_$\x$ (0)" in picture


def test_an_unreachable_scheduler_gets_one_message(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("cpsolve.runtime.cluster.SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        done = bench("--scheduler", f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert done.exit_code == 2
    assert len(done.stderr.splitlines()) == 1
    assert "no Dask scheduler answers" in done.stderr


@needs_unix
def test_a_run_outlives_one_of_two_dask_workers_and_reports_a_lost_scheduler(tmp_path, out):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "mine.py").write_text(source("agents_boolean"))
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    contact = elsewhere / "scheduler.json"
    env = os.environ | {"TMPDIR": str(elsewhere)}  # Killed processes leave their scratch folders.
    with ExitStack() as stack:

        def start(role, *arguments):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", role, "--scheduler-file", contact]
            process = subprocess.Popen([*command, *local, *arguments], cwd=elsewhere, env=env)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        options = ["--no-nanny", "--nthreads", "1"]
        workers = [start("worker", *options) for _ in range(2)]
        assert eventually(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        # The first worker to run this peer is killed in the middle of the run.
        marker = shlex.quote(str(tmp_path / "killed"))
        peer = f"fatal=mkdir {marker} && kill -9 $PPID; echo unknown"
        done = bench("--scheduler", address, "--model", "mine.py", "--peer", peer, "--plans=kept")
        assert sorted(worker.poll() or 0 for worker in workers) == [-9, 0]

        fatal = f"fatal=kill -9 {scheduler.pid}; sleep 100"
        command = ["bench", "suite", "--out", "lost.jsonl", "--scheduler", address, *BFS]
        lost = subprocess.run(
            [sys.executable, "-m", "cpsolve", *command, "--peer", fatal], capture_output=True
        )
    assert lost.returncode == 2
    assert lost.stderr.decode() == f"{address}: the connection to the scheduler was lost\n"
    assert done.exit_code == 0
    found = sorted((record["solver"], record["steps"] or 0) for record in records(out))
    assert found == [("cpsolve", 1), ("cpsolve", 2), ("fatal", 0), ("fatal", 0)]
    kept = [json.loads(file.read_text())["plan"] for file in sorted(tmp_path.glob("kept/*"))]
    assert kept == [[[[1, 1]], [[2, 1]]], [[[1, 1]], [[2, 1]], [[3, 1]]]]
