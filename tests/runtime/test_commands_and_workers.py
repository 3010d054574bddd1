"""Commands and workers keep their limits and leave nothing behind."""

import itertools
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import psutil
import pytest
from shells import ENDLESS, eventually, is_gone, needs_unix, python, sleeping

from cpsolve.core.errors import InputError
from cpsolve.runtime.process import Ending, run
from cpsolve.runtime.workers import run_all

LIMITS = {"time_limit": 30, "output_limit": 100_000}
SLEEPER = (
    "import subprocess as s; p = s.Popen([sys.executable, '-c', 'import time; time.sleep(100)']"
)


def test_a_command_gets_its_input_and_folder_and_gives_both_outputs(tmp_path):
    (tmp_path / "here").write_text("there")
    code = "sys.stdout.write(sys.stdin.read()); sys.stderr.write(open('here').read()); sys.exit(7)"
    done = run(python(code), stdin=b"hello", cwd=tmp_path, **LIMITS)
    assert (done.ending, done.exit_code) == (Ending.EXITED, 7)
    assert (done.stdout, done.stderr) == (b"hello", b"there")


def test_a_list_is_not_read_by_the_shell():
    command = [sys.executable, "-c", "import sys; print(end=sys.argv[1])", "$HOME; * & %PATH%"]
    assert run(command, **LIMITS).stdout == b"$HOME; * & %PATH%"


@pytest.mark.slow
def test_a_hang_ends_at_the_time_limit_with_its_children():
    hang = python(f"{SLEEPER}); print(p.pid, flush=True); p.wait()")
    done = run(hang, time_limit=3, output_limit=100)
    assert done.ending is Ending.TIME
    assert is_gone(done.stdout)


@pytest.mark.parametrize(
    "how", ["", "start_new_session=True", pytest.param("env={}", marks=needs_unix)]
)
def test_an_orphan_is_ended_even_in_a_session_or_an_environment_of_its_own(how):
    done = run(python(f"{SLEEPER}, {how}); print(p.pid)"), **LIMITS)
    assert done.ending is Ending.EXITED
    assert is_gone(done.stdout)


@pytest.mark.parametrize(
    "command", [ENDLESS, f"{ENDLESS} 1>&2", f"{ENDLESS} > big", python("print(end='y' * 100001)")]
)
def test_too_much_output_is_cut_off_wherever_it_goes(command, tmp_path):
    done = run(command, cwd=tmp_path, watch=[tmp_path / "big"], **LIMITS)
    assert done.ending is Ending.OUTPUT
    assert len(done.stdout + done.stderr) <= LIMITS["output_limit"]


def test_a_grandchilds_memory_counts():
    hog = python("x = b'x' * (90 << 20); time.sleep(100)")
    done = run(f"{hog} && exit 0", memory_limit=80 << 20, **LIMITS)
    assert done.ending is Ending.MEMORY
    assert done.peak_memory > 80 << 20


def test_the_callers_memory_does_not_count():
    ballast = b"x" * (200 << 20)
    assert 0 < run(sleeping(0.3), **LIMITS).peak_memory < len(ballast) / 2


@pytest.mark.parametrize("jobs", [1, 2])
def test_endless_items_are_taken_as_needed_and_come_back_in_order(jobs):
    before = psutil.Process().children()
    with closing(run_all(str, itertools.count(10), jobs=jobs)) as results:
        some = list(itertools.islice(results, 20))
    assert some == [(number, str(number)) for number in range(10, 30)]
    assert psutil.Process().children() == before


@pytest.mark.slow
@pytest.mark.parametrize(("in_order", "first"), [(True, 2), (False, 0)])
def test_a_quick_item_overtakes_a_slow_one_only_if_it_may(in_order, first):
    with closing(run_all(time.sleep, [2, 0], jobs=2, in_order=in_order)) as results:
        assert next(results) == (first, None)


def test_a_workers_error_is_raised_in_the_caller():
    with pytest.raises(ValueError, match="'x'"):
        list(run_all(int, ["1", "x"], jobs=2))


def test_a_dead_workers_item_goes_to_another(tmp_path):
    marker = str(tmp_path / "died")
    die_once = f"import os\ntry: os.mkdir({marker!r})\nexcept OSError: pass\nelse: os._exit(1)"
    assert list(run_all(exec, [die_once] * 3, jobs=2)) == [(die_once, None)] * 3
    assert (tmp_path / "died").exists()


def test_an_item_that_kills_every_worker_ends_the_run():
    with pytest.raises(InputError, match="two workers died"):
        list(run_all(os._exit, [1], jobs=2))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("stop", [pytest.param("ctrl-c", marks=needs_unix), "kill"])
def test_a_stopped_caller_leaves_no_process_and_no_traceback(jobs, stop, tmp_path):
    hang = python(f"{SLEEPER}); open(str(p.pid), 'w'); p.wait()")
    script = f"""
import contextlib, functools, signal
from cpsolve.runtime import process, workers
signal.signal(signal.SIGINT, signal.default_int_handler)
hang = functools.partial(process.run, time_limit=100, output_limit=100)
with contextlib.suppress(KeyboardInterrupt):
    list(workers.run_all(hang, [{hang!r}] * 2, jobs={jobs}))
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE, process_group=0
    ) as caller:
        assert eventually(lambda: len(list(tmp_path.iterdir())) == jobs)
        family = psutil.Process(caller.pid).children(recursive=True)
        if stop == "kill":
            caller.kill()
        else:
            os.killpg(caller.pid, signal.SIGINT)
        assert caller.communicate(timeout=30)[1] == b""
    assert eventually(lambda: all(is_gone(member.pid) for member in family))


def test_on_dask_a_tasks_own_error_is_raised_and_its_process_gets_no_tuning(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # That is what Dask sets for its workers.
    monkeypatch.setenv("MKL_NUM_THREADS", "7")
    command = python("print(os.getenv('OMP_NUM_THREADS'), os.getenv('MKL_NUM_THREADS'))")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        on_dask = partial(run_all, scheduler=cluster.scheduler_address)
        ((_, finished),) = on_dask(partial(run, time_limit=60, output_limit=99), [command])
        with pytest.raises(FileNotFoundError):
            list(on_dask(os.stat, ["no such file"]))
    assert finished.stdout.split() == [b"None", b"7"]
