"""Kernels give equal results whether plain or compiled, and are compiled once and only at need."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from drawn import open_field

import cpsolve
from cpsolve.puzzles.agents import compiling, motion
from cpsolve.runtime import kernels

ROOT = Path(__file__).parents[1]
SOLVE = [sys.executable, "-X", "importtime", "-m", "cpsolve", "solve"]


def call_every_kernel():
    compiling.call_routing_kernels()
    compiling.call_sum_of_costs_kernels()


@pytest.mark.parametrize(
    "variant", [{}, {"no_following": True}, {"leave_at_goal": True, "objective": "sum-of-costs"}]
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


@pytest.mark.parametrize("objective", ["makespan", "sum-of-costs"])
def test_a_solve_needs_each_kernel_for_only_one_set_of_types(objective):
    kernels._load()
    call_every_kernel()
    cpsolve.solve(open_field(12, 30), objective=objective, backend="groups")
    assert {len(each.signatures) for each in kernels._compiled.values()} == {1}


def test_the_largest_contest_file_never_imports_numba():
    inside = ["#aB" + " " * 11 + "C#", *["#" + " " * 14 + "#"] * 12, "#c" + " " * 11 + "bA#"]
    text = "\n".join(["16 16 3", "#" * 16, *inside, "#" * 16, "0 0 0"])
    done = subprocess.run([*SOLVE, "--show"], input=text, capture_output=True, text=True)
    assert done.stdout.split()[0] == "26"
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert imported & {"numpy", "numba"} == {"numpy"}


def test_the_router_passes_its_tests_with_bounds_checking_and_compiles_once(tmp_path):
    env = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = [
        "tests/test_router.py",
        "tests/test_tidy.py::test_no_agent_could_arrive_sooner",
        "tests/test_lns.py::test_the_best_plan_is_legal_and_gets_cheaper",
        "tests/test_lagrangian.py::test_the_bound_is_sound_and_mostly_beats_the_distances",
    ]
    command = [sys.executable, "-m", "pytest", "-qs", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "compiling the router" in done.stderr

    code = "import cpsolve; cpsolve.solve(cpsolve.Agents(['.' * 2000], [(0, 0)], [(9, 0)]))"
    again = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, check=True)
    assert again.stderr == b""


def test_compiled_code_goes_to_the_first_folder_that_can_be_made(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    places = [tmp_path / "file" / "below", tmp_path / "cache"]
    monkeypatch.setattr(kernels, "_places", lambda: places)
    assert kernels._folder.__wrapped__().parent == places[1]
    places.pop()
    assert kernels._folder.__wrapped__() is None
