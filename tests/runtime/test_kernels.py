"""Kernels give equal results whether plain or compiled, and are compiled once and only at need."""

import errno
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import psutil
import pytest
from drawn import open_field
from llvmlite import binding as llvm
from numba.core.caching import IndexDataCacheFile

import cpsolve
from cpsolve.puzzles.agents import compiling
from cpsolve.puzzles.agents.graph import motion
from cpsolve.runtime import kernels

SOLVE = [sys.executable, "-X", "importtime", "-m", "cpsolve", "solve"]


def call_every_kernel():
    compiling.call_routing_kernels()
    compiling.call_sum_of_costs_kernels()
    compiling.call_choice_kernels()
    compiling.call_distance_kernels()


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"no_following": True},
        {"any_goal": True},
        {"leave_at_goal": True, "objective": "sum-of-costs"},
    ],
)
@pytest.mark.usefixtures("either_size")
def test_plain_and_compiled_kernels_give_the_same_plan(monkeypatch, variant):
    def plan(seconds):
        monkeypatch.setattr(motion, "_plain_seconds", lambda _: seconds)
        return cpsolve.solve(open_field(7, 12), backend="groups", **variant).plan

    compiled = plan(0)
    assert kernels._compiled
    monkeypatch.setattr(kernels, "_compiled", {})
    assert plan(1e9) == compiled is not None
    assert not kernels._compiled


def test_compiling_reaches_every_kernel_so_that_none_is_compiled_on_the_clock(monkeypatch):
    called = set()
    monkeypatch.setattr(kernels.Runner, "__call__", lambda _, f, *args: called.add(f) or f(*args))
    call_every_kernel()
    assert called == set(kernels._kernels)


@pytest.mark.parametrize("rules", [{}, {"any_goal": True}, {"closed": [((5, 5), 3, 4)]}])
@pytest.mark.parametrize("objective", ["makespan", "sum-of-costs"])
def test_a_solve_needs_each_kernel_for_only_one_set_of_types(objective, rules):
    kernels._load()
    call_every_kernel()
    cpsolve.solve(replace(open_field(12, 30), **rules), objective=objective, backend="groups")
    assert {len(each.signatures) for each in kernels._compiled.values()} == {1}


@pytest.mark.slow
def test_the_largest_contest_file_never_imports_numba():
    inside = ["#aB" + " " * 11 + "C#", *["#" + " " * 14 + "#"] * 12, "#c" + " " * 11 + "bA#"]
    text = "\n".join(["16 16 3", "#" * 16, *inside, "#" * 16, "0 0 0"])
    done = subprocess.run([*SOLVE, "--show"], input=text, capture_output=True, text=True)
    assert done.stdout.split()[0] == "26"
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert imported & {"numpy", "numba"} == {"numpy"}


@kernels.helper
def item(numbers, index):
    return numbers[index]


@pytest.mark.parametrize("first", [lambda numbers: numbers[0], lambda numbers: item(numbers, 0)])
def test_the_tests_run_kernels_and_helpers_with_bounds_checking(monkeypatch, first):
    kernels._load()
    monkeypatch.setattr(kernels, "_kernels", [first])
    monkeypatch.setattr(kernels, "_compiled", {})
    monkeypatch.setattr(kernels, "_folder", lambda: None)
    with pytest.raises(IndexError):
        kernels.Runner(plain_seconds=0)(first, memoryview(bytearray(1))[:0])
    assert first in kernels._compiled


def test_compiling_is_announced_and_happens_once(monkeypatch, tmp_path, capsys):
    calls = []
    monkeypatch.setattr(kernels, "_folder", lambda: tmp_path)
    monkeypatch.setattr(kernels, "_load", lambda: None)
    for _ in range(2):
        monkeypatch.setattr(kernels, "_ready", set())  # As in a new process.
        kernels.compile_once({"the router": lambda: calls.append("compiled")})
    assert calls == ["compiled"]
    assert capsys.readouterr().err.count("compiling the router") == 1


@pytest.mark.slow
def test_another_process_loads_the_kernels_that_this_one_compiled():
    code = """
import cpsolve
from cpsolve.puzzles.agents import compiling
from cpsolve.runtime import kernels
cpsolve.solve(cpsolve.Agents(['.' * 2000], [(0, 0)], [(9, 0)]))
kernels._load()
compiling.call_routing_kernels()
stats = [each.stats for each in kernels._compiled.values()]
print(any(each.cache_hits for each in stats), any(each.cache_misses for each in stats))
"""
    again = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (again.stdout, again.stderr) == ("True False\n", "")


def test_compiled_code_goes_to_the_first_folder_that_can_be_made(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    places = [tmp_path / "file" / "below", tmp_path / "cache"]
    monkeypatch.setattr(kernels, "_places", lambda: places)
    assert kernels._folder.__wrapped__().parent == places[1]
    places.pop()
    assert kernels._folder.__wrapped__() is None


def double(number):
    return 2 * number


@pytest.fixture
def new_process(monkeypatch, tmp_path, capsys):
    """Run one small kernel as a new process would, with a cache of its own.

    That gives its answer, what was said, and whether the solve was left to compile it.
    """
    kernels._load()
    monkeypatch.setattr(kernels, "_kernels", [double])
    monkeypatch.setattr(kernels, "_places", lambda: [tmp_path])
    monkeypatch.setattr(kernels, "_folder", kernels._folder.__wrapped__)

    def call():
        return kernels.Runner(plain_seconds=0)(double, 21)

    def new_process():
        for name, empty in [("_compiled", {}), ("_ready", set()), ("_unsaved", [])]:
            monkeypatch.setattr(kernels, name, empty)
        kernels.compile_once({"the router": call})
        was_loaded, answer = bool(kernels._compiled), call()
        on_the_clock = not was_loaded and bool(kernels._compiled[double].stats.cache_misses)
        return answer, capsys.readouterr().err, on_the_clock

    return new_process


COMPILES = (
    42,
    "cpsolve: compiling the router, which takes a few seconds; this happens once\n",
    False,
)
LOADS = 42, "", False


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc", "call"])
def test_a_cut_empty_or_missing_file_in_the_cache_is_compiled_afresh(new_process, tmp_path, files):
    assert new_process() == COMPILES
    for damage in (lambda f: os.truncate(f, 30), lambda f: os.truncate(f, 0), os.remove):
        (file,) = tmp_path.rglob(files)
        damage(file)
        assert [new_process(), new_process()] == [COMPILES, LOADS]


def call_nothing():
    pass


def note_the_process():
    with open(os.environ["NOTED"], "a") as file:
        print(os.getpid(), file=file)


def die_unless_in_the_test():
    if os.getpid() != int(os.environ["TEST_PID"]):
        os._exit(1)
    note_the_process()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("in_a_command", "cores", "call", "processes"),
    [
        (True, 2, note_the_process, 2),
        (True, 1, note_the_process, 1),
        (True, 2, die_unless_in_the_test, 1),
        (False, 2, note_the_process, 1),
    ],
)
@pytest.mark.usefixtures("new_process")
def test_children_compile_the_groups_first_if_they_can(
    monkeypatch, tmp_path, in_a_command, cores, call, processes
):
    monkeypatch.setenv("NOTED", str(tmp_path / "noted"))
    monkeypatch.setenv("TEST_PID", str(os.getpid()))
    monkeypatch.syspath_prepend(os.path.dirname(__file__))
    monkeypatch.setattr(kernels, "usable_cores", lambda: cores)
    monkeypatch.setattr(kernels.IN_A_COMMAND, "is_set", lambda: in_a_command)
    monkeypatch.setattr(kernels, "_ready", set())
    kernels.compile_once({"the first": call_nothing, "the second": call})
    noted = (tmp_path / "noted").read_text().split()
    assert (len(set(noted)), noted[-1]) == (processes, str(os.getpid()))
    assert all(int(pid) == os.getpid() or not psutil.pid_exists(int(pid)) for pid in noted)


def test_a_full_disk_leaves_the_answer_and_no_marker(new_process, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as disk:
        disk.setattr(IndexDataCacheFile, "_save_data", full)
        answer, said, _ = new_process()
    assert answer == 42
    assert "No space left on device" in said
    assert [new_process(), new_process()] == [COMPILES, LOADS]


def test_the_marker_holds_for_one_processor_and_one_setting_of_numba(monkeypatch, tmp_path):
    def folder(model="Zen 3", flags="avx2", speed=3000):
        info = f"model name\t: {model}\ncpu MHz\t: {speed}\nflags\t: {flags}\n\n"
        with monkeypatch.context() as machine:
            machine.setattr(kernels.Path, "read_text", lambda *_: info)
            return kernels._folder.__wrapped__()

    monkeypatch.setattr(kernels, "_places", lambda: [tmp_path])
    usual = folder()
    assert folder(speed=800) == usual
    assert usual not in (folder(model="Skylake"), folder(flags="sse2"))
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert folder() != usual


@pytest.mark.skipif(sys.platform == "win32", reason="there the signal would kill the process")
def test_a_ctrl_c_during_a_callback_from_llvm_is_not_lost(new_process, monkeypatch):
    find = llvm.ExecutionEngine._find_module_ptr

    def interrupted(engine, pointer):
        monkeypatch.setattr(llvm.ExecutionEngine, "_find_module_ptr", find)
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.05)
        return find(engine, pointer)

    monkeypatch.setattr(llvm.ExecutionEngine, "_find_module_ptr", interrupted)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            new_process()
    finally:
        signal.signal(signal.SIGINT, usual)
