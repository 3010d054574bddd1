"""Commands and workers keep their limits and leave nothing behind."""

import itertools
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from cpsolve.batch.process import Ending, run
from cpsolve.batch.workers import run_all
from cpsolve.errors import InputError

LIMITS = {"time_limit": 30, "output_limit": 100_000}
PYTHON = shlex.quote(sys.executable)


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_command_gets_its_input_and_folder_and_gives_both_outputs(tmp_path):
    (tmp_path / "here").write_text("there")
    done = run("cat; cat here >&2; exit 7", stdin=b"hello", cwd=tmp_path, **LIMITS)
    assert (done.ending, done.exit_code) == (Ending.EXITED, 7)
    assert (done.stdout, done.stderr) == (b"hello", b"there")


def test_a_list_is_not_read_by_the_shell():
    assert run(["echo", "$HOME; *"], **LIMITS).stdout == b"$HOME; *\n"


def test_a_hang_ends_at_the_time_limit_with_its_children():
    done = run("sleep 100 & echo $!; wait", time_limit=0.3, output_limit=100)
    assert done.ending is Ending.TIME
    assert is_gone(done.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="orphans are found through /proc")
@pytest.mark.parametrize("escapes", [False, True])
def test_an_orphan_is_ended_even_in_a_session_of_its_own(escapes):
    start = f"Popen(['sleep', '100'], start_new_session={escapes})"
    done = run([sys.executable, "-c", f"from subprocess import *; print({start}.pid)"], **LIMITS)
    assert done.ending is Ending.EXITED
    assert is_gone(done.stdout)


@pytest.mark.parametrize("command", ["yes", "yes >&2", "yes > big", "yes | head -c 100001"])
def test_too_much_output_is_cut_off_wherever_it_goes(command, tmp_path):
    done = run(command, cwd=tmp_path, watch=[tmp_path / "big"], **LIMITS)
    assert done.ending is Ending.OUTPUT
    assert len(done.stdout + done.stderr) <= LIMITS["output_limit"]


def test_a_grandchilds_memory_counts():
    hog = f"{PYTHON} -c 'import time; x = b\"x\" * (90 << 20); time.sleep(100)'; true"
    done = run(hog, memory_limit=80 << 20, **LIMITS)
    assert done.ending is Ending.MEMORY
    assert done.peak_memory > 80 << 20


def test_the_callers_memory_does_not_count():
    assert run(["sleep", "0.1"], **LIMITS).peak_memory < psutil.Process().memory_info().rss / 2


@pytest.mark.parametrize("jobs", [1, 2])
def test_endless_items_are_taken_as_needed_and_keep_their_index(jobs):
    before = psutil.Process().children()
    with closing(run_all(str, itertools.count(10), jobs=jobs)) as results:
        some = dict(itertools.islice(results, 20))
    assert len(some) == 20
    assert all(text == str(index + 10) for index, text in some.items())
    assert psutil.Process().children() == before


def test_a_workers_error_is_raised_in_the_caller():
    with pytest.raises(ValueError, match="'x'"):
        list(run_all(int, ["1", "x"], jobs=2))


def test_a_dead_workers_item_goes_to_another(tmp_path):
    die_once = f"mkdir {shlex.quote(str(tmp_path / 'died'))} 2>/dev/null && kill -9 $PPID; exit 0"
    assert dict(run_all(os.system, [die_once] * 3, jobs=2)) == {0: 0, 1: 0, 2: 0}
    assert (tmp_path / "died").exists()


def test_an_item_that_kills_every_worker_ends_the_run():
    with pytest.raises(InputError, match="two workers died"):
        list(run_all(os._exit, [1], jobs=2))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_caller_leaves_no_process_and_no_traceback(jobs, stop, tmp_path: Path):
    script = f"""
import contextlib, functools, signal
from cpsolve.batch import process, workers
signal.signal(signal.SIGINT, signal.default_int_handler)
hang = functools.partial(process.run, time_limit=100, output_limit=100)
with contextlib.suppress(KeyboardInterrupt):
    list(workers.run_all(hang, ["sleep 100 & touch $!; wait"] * 2, jobs={jobs}))
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE, process_group=0
    ) as caller:
        assert eventually(lambda: len(list(tmp_path.iterdir())) == jobs)
        family = psutil.Process(caller.pid).children(recursive=True)
        os.killpg(caller.pid, stop)
        assert caller.communicate(timeout=30)[1] == b""
    assert eventually(lambda: all(is_gone(member.pid) for member in family))
