"""`cpsolve gen`, the guarantees that it keeps, and `check --strict`."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from commands import run
from drawn import by_bfs

import cpsolve
from cpsolve.api import reading
from cpsolve.difftest.reference import broken_guarantees, truth
from cpsolve.puzzles import generating
from cpsolve.puzzles.agents.puzzle import floor_of
from cpsolve.puzzles.blocks import pieces
from cpsolve.puzzles.blocks.puzzle import reference_search

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def quick_answer(puzzle):
    return truth(puzzle).answer


def gen(*words):
    return run("gen", *words)


def broken(text):
    Path("x.in").write_text(text)
    return broken_guarantees(reading.load("x.in"))


@pytest.mark.slow
def test_a_seed_gives_the_same_bytes_in_any_process_and_no_solver_is_imported():
    script = (
        "import sys; from cpsolve.cli import cli\n"
        "for kind in ('unlock', 'halloween', 'mapf', 'yaml', 'rush'):\n"
        "    for more in ([], ['--wild'], ['--min-steps', '8']):\n"
        "        cli(['gen', kind, '--seed', '5', *more], standalone_mode=False)\n"
        "assert not {'numpy', 'ortools'} & sys.modules.keys()"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, text=True
        )
        for seed in "12"
    )
    assert first == second
    assert first.startswith(gen("unlock", "--seed", 5).stdout)


def test_without_a_seed_it_reports_the_one_it_chose():
    result = gen("halloween")
    word, seed = result.stderr.split()
    assert word == "seed"
    assert gen("halloween", "--seed", seed).stdout == result.stdout


def test_halloween_inputs_keep_the_guarantees_and_reach_the_largest_size():
    texts = [gen("halloween", "--seed", seed, "--count", 10).stdout for seed in range(0, 40, 10)]
    assert [broken(text) for text in texts] == [[]] * 4
    cases = [case for text in texts for case in cpsolve.parse(text)]
    assert len(set(cases)) == 40
    assert min(case.width for case in cases) < 7
    assert any(len(case.starts) == 3 and len(floor_of(case)) > 100 for case in cases)


@pytest.mark.slow
def test_unlock_inputs_keep_the_guarantees_and_are_of_every_kind():
    texts = [gen("unlock", "--seed", seed).stdout for seed in range(50)]
    assert not any(map(broken, texts))
    outcomes = [reference_search(cpsolve.parse(text)[0], 1500) for text in texts]
    assert any(outcome.plan and outcome.lower_bound == 0 for outcome in outcomes)
    assert any(outcome.status == "unsolvable" for outcome in outcomes)
    assert sum(outcome.lower_bound > 3 for outcome in outcomes) > 25


def test_wedged_pieces_are_locked_though_no_pair_is():
    drawn = (pieces.wedged(Random(seed), 7, 3) for seed in range(5))
    puzzles = [cpsolve.Blocks(tuple(map(frozenset, each))) for each in drawn]
    assert any(
        quick_answer(puzzle) == -1
        and all(quick_answer(puzzle.subset(pair)) >= 0 for pair in [(0, 1), (0, 2), (1, 2)])
        for puzzle in puzzles
    )


@pytest.mark.parametrize(("kind", "steps"), [("unlock", 14), ("halloween", 25), ("mapf", 12)])
def test_min_steps_is_reached_within_the_guarantees(kind, steps):
    size = [] if kind == "mapf" else ["--size", 9]
    text = gen(kind, "--seed", 1, "--min-steps", steps, *size).stdout
    assert by_bfs(cpsolve.parse(text)[0]) >= steps
    assert broken(text) == []


def test_min_steps_out_of_reach_ends_with_the_best_found(monkeypatch):
    monkeypatch.setattr(generating, "CLIMB_BUDGET", 20_000)
    result = gen("halloween", "--seed", 1, "--size", 4, "--min-steps", 50)
    assert (result.exit_code, result.stdout) == (3, "")
    assert "needs 50 steps, and the hardest needs 2" in result.stderr


@pytest.mark.parametrize("kind", ["unlock", "halloween", "mapf"])
def test_pairs_of_files_hold_the_right_answers_and_overwrite_nothing(kind):
    assert gen(kind, "--seed", 3, "--size", 6, "--count", 2, "--out", "a/b").exit_code == 0
    for seed in (3, 4):
        path = Path(f"a/b/{kind}-{seed}.in")
        assert path.read_text() == gen(kind, "--seed", seed, "--size", 6).stdout
        answer = by_bfs(cpsolve.read(path)[0])
        assert path.with_suffix(".out").read_text() == f"{answer}\n"
    before = {path: path.read_bytes() for path in Path("a/b").iterdir()}
    again = gen(kind, "--seed", 2, "--count", 2, "--out", "a/b")
    assert again.exit_code == 2
    assert "exists already" in again.stderr
    assert {path: path.read_bytes() for path in Path("a/b").iterdir()} == before


def test_a_scenario_on_a_given_map_stays_in_its_largest_part():
    Path("m.map").write_text("type octile\nheight 4\nwidth 7\nmap\n" + "G....T.\n" * 4)
    assert gen("mapf", "--map", "m.map", "--agents", 9, "--seed", 1, "--out", ".").exit_code == 0
    (puzzle,) = cpsolve.read("mapf-1.scen")
    assert puzzle.rows == (".....#.",) * 4
    assert len(puzzle.starts) == 9
    assert all(x < 5 for x, _ in puzzle.starts + puzzle.goals)
    crowded = gen("mapf", "--map", "m.map", "--agents", 21)
    assert crowded.exit_code == 2
    assert "room for only 20" in crowded.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("unlock --pieces 4", "add --wild"),
        ("halloween --size 17", "add --wild"),
        ("halloween --size 3", "must be 4 to"),
        ("unlock --count 2", "add --out"),
        ("unlock --map m.map", "is for mapf"),
    ],
)
def test_impossible_requests_are_usage_errors(words, cause):
    result = gen(*words.split())
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4 3 1/####/#aA#/####/0 0 0", "1: the map is 4 by 3, but each side must be 4 to 16"),
        ("4 4 1/####/#aA /####/####/0 0 0", "3: the border is not wall at column 4"),
        ("4 4 1/####/#aA#/#  #/####/0 0 0", "3: the 2x2 area from column 2 has no wall"),
        ("6 4 1/######/#aA# #/######/######/0 0 0", "3: the corridor at column 5 is cut off"),
        ("5 5 1/#####/#aA #/# # #/#   #/#####/0 0 0", "4: the wall at column 3 is cut off"),
        ("6 4 2/######/#abBA#/######/######/0 0 0", "1: the case is unsolvable"),
        (
            "4 4 1/####/#zZ#/####/####/0 0 0",
            "1: the ghosts are z, but their letters must run from a",
        ),
        ("4 4 1/####/#aA#/####/####", "5: the closing `0 0 0` is missing"),
        ("4 4 1/####/#aA#/####/####/" * 11 + "0 0 0", "51: there are more than 10 cases"),
        ("3 1/0 0/0 1/1 0/1 1", "1: there must be 3 pieces, not 2"),
        ("2 1 1/0 0/1 1/5 5/6 6", "1: piece 1 is not connected"),
        ("1 1 1/0 0/1 1/5 10", "1: piece 3 has the cell (5, 10), but coordinates must be 0 to 9"),
    ],
)
def test_each_broken_guarantee_is_named_with_its_line(text, message):
    assert broken(text.replace("/", "\n")) == [f"x.in:{message}"]
