"""The command's output survives pipes, redirections, full disks and other terminals."""

import os
import shlex
import subprocess
import sys

import pytest
from commands import start
from shells import needs_unix

from cpsolve.engine.catalog import source
from cpsolve.runtime.output import write_whole

EASY = "3 1 1\na.A\n"


def model_that(tmp_path, first_line):
    path = tmp_path / "mine.py"
    path.write_text(source("agents_boolean").replace("    model = CpModel()\n", first_line, 1))
    return str(path)


def test_lines_end_alike_on_every_system():
    words = [sys.executable, "-m", "cpsolve", "solve", "--backend=bfs"]
    assert subprocess.run(words, input=EASY.encode(), capture_output=True).stdout == b"2\n"


def test_a_closed_pipe_is_quiet():
    process = start("solve", "--backend", "bfs", stdin=subprocess.PIPE)
    process.stdout.close()
    process.stdin.write(EASY)
    process.stdin.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


@needs_unix
@pytest.mark.parametrize(
    ("redirected", "exit_code", "message", "kept"),
    [
        ("--plan-out a.in < a.in", 2, "a.in: is also an input; name another file\n", EASY),
        ("--plan-out a.in >> a.in < b.in", 0, "", f"{EASY}2\n0:(0,0),\n1:(1,0),\n2:(2,0),\n"),
        ("a.in --no-such-option 2>&-", 2, "", EASY),
        ("a.in >&-", 2, "cpsolve: standard output is closed\n", EASY),
        pytest.param(
            *("a.in > /dev/full", 2, "cpsolve: No space left on device\n", EASY),
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full"),
        ),
    ],
)
def test_redirections_lose_nothing(tmp_path, redirected, exit_code, message, kept):
    for name in ("a.in", "b.in"):
        (tmp_path / name).write_text(EASY)
    line = f"{shlex.quote(sys.executable)} -m cpsolve solve -q --backend bfs {redirected}"
    done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (exit_code, message)
    assert (tmp_path / "a.in").read_text() == kept


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("redirected", ["2>&-", "2>/dev/full"])
def test_answers_do_not_need_standard_error(tmp_path, redirected):
    model = model_that(tmp_path, "    print('building')\n    model = CpModel()\n")
    line = (
        f"{shlex.join([sys.executable, '-m', 'cpsolve', 'solve', '--model', model])} {redirected}"
    )
    done = subprocess.run(line, shell=True, input=EASY * 2, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "2\n2\n")


def test_a_name_that_the_terminal_cannot_show_is_spelled_out(tmp_path):
    (tmp_path / "迷路.in").write_text(EASY)
    process = start(
        "check", "迷路.in", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert process.communicate() == ("\\u8ff7\\u8def.in: 1 case, format halloween\n", "")


@needs_unix
def test_a_replaced_file_keeps_its_mode(tmp_path):
    (path := tmp_path / "plan.txt").touch()
    path.chmod(0o640)
    write_whole(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o640)


@needs_unix
def test_output_that_the_system_cuts_short_is_an_error_even_unbuffered(tmp_path):
    command = (
        f"ulimit -f 1; {shlex.quote(sys.executable)} -u -B -m cpsolve models agents_boolean > cut"
    )
    done = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "too large" in done.stderr) == (2, True)
