"""`explain --why`: the pieces to blame, the rules needed, and the plan without one of them."""

import math
import re
import time
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from commands import run
from drawn import agents, by_bfs, random_agents, random_blocks, random_fleet
from folders import EXAMPLES
from pysat.formula import CNF
from pysat.solvers import Solver

from cpsolve import Agents
from cpsolve.core.errors import LimitError
from cpsolve.engine.catalog import source
from cpsolve.engine.settings import Settings
from cpsolve.explain import culprits, subsets
from cpsolve.puzzles.agents import AGENTS
from cpsolve.render.text import show_start

TILES = EXAMPLES / "tiles.py"
PASSING = "5 4 3\naB.Ab\n#.###\n#####\nc...C\n"

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def why(text, *words):
    return run("explain", "--why", *words, stdin=text)


def needed(done):
    return re.findall(r"^    ([a-z_]+): ", done.stdout, re.MULTILINE)


def test_the_pair_is_named_and_drawn_without_the_bystander_and_a_swap_is_marked():
    done = why(PASSING)
    assert done.exit_code == 0
    assert (
        "Agents a and b cannot finish in 5 steps, even with the other 1 agent gone" in done.stdout
    )
    assert "    a B . A b\n    ##. ######\n    ##########\n    . . . . .\n" in done.stdout
    assert {"never_swap", "never_share_a_cell"} <= set(needed(done))
    (marked,) = [line for line in done.stdout.splitlines() if "<-- illegal" in line]
    assert re.search("agents a and b (swap|share)", marked)


def test_the_cause_comes_first_and_no_advice_is_a_jump():
    text = why(PASSING).stdout
    assert text.splitlines()[1].lstrip().startswith("Agents a and b cannot finish")
    assert "the fault of a plan of 5 steps that CP-SAT finds without that rule" in text
    assert "jumps" not in text


def test_a_line_names_every_agent_that_is_in_the_fault():
    text = why("5 5 3\n##a##\n##b##\nc...C\n##B##\n##A##\n").stdout
    (line,) = re.findall("never_share_a_cell: .*", text)
    assert set(re.findall(r"\b[abc]\b", line)) == {"a", "b", "c"}


def test_a_rule_that_plays_no_part_is_not_named():
    done = why("3 3 2\n#a#\nb B\n#A#\n")
    assert "never_share_a_cell" in needed(done)
    assert "It can do without any one of: never_swap" in done.stdout


@pytest.mark.parametrize(
    ("text", "words", "who", "rule"),
    [
        ("A.A.C\nA.A.C\nABA..\nAAA..\n", [], "Pieces A and B", "never_overlap"),
        ("..CCD..B.DAAB...EE......x", ["--format", "rush"], "Cars A, B, C and E", "never_sweep_a"),
        ("2 3\n1 .\n", ["--puzzle", TILES], "Pieces 1, 2 and 3", "one_move_a_step"),
        (PASSING, ["--model", "mine.py"], "Agents a and b", "my_own_rule"),
        (PASSING, ["--model", "integer"], "Agents a and b", "never_swap"),
        ("4 1 2\nabAB\n", ["--no-following"], "Agents a and b", "never_follow"),
    ],
)
def test_it_works_for_every_puzzle_and_model(text, words, who, rule):
    Path("mine.py").write_text(source("agents_boolean").replace("never_swap", "my_own_rule"))
    done = why(text, *words)
    assert (done.exit_code, done.stdout.count("<-- illegal")) == (0, 1)
    assert f"{who} cannot finish" in done.stdout
    assert any(name.startswith(rule) for name in needed(done))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("draw", [lambda seed: random_agents(seed, count=4), random_blocks])
def test_the_set_is_stuck_and_minimal_by_bfs(draw, seed):
    def too_slow(puzzle):
        steps = by_bfs(puzzle)
        return steps == -1 or (horizon is not None and steps > horizon)

    puzzle = draw(seed)
    answer = by_bfs(puzzle)
    horizon = answer - 1 if answer > 0 else None
    found = culprits.find_culprits(puzzle, horizon, Settings())
    assert found.minimal
    assert too_slow(found.puzzle)
    everyone = range(len(found.puzzle.names))
    for gone in everyone if len(everyone) > 1 else ():
        assert not too_slow(found.puzzle.subset([kept for kept in everyone if kept != gone]))


@pytest.mark.parametrize("leave_at_goal", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_lifting_a_restriction_never_makes_a_fleet_harder(seed, leave_at_goal):
    def steps(puzzle):
        return math.inf if (answer := by_bfs(puzzle)) < 0 else answer

    puzzle = replace(random_fleet(seed, width=3, height=2), leave_at_goal=leave_at_goal)
    every = list(AGENTS.restrictions(puzzle))
    assert AGENTS.only_under(puzzle, every) == puzzle
    Random(seed).shuffle(every)
    answers = [steps(AGENTS.only_under(puzzle, every[:n])) for n in range(len(every) + 1)]
    assert answers == sorted(answers)


def test_a_set_that_a_limit_left_unchecked_is_not_called_minimal(monkeypatch):
    def limited(work, state, settings):
        raise LimitError("the time limit was reached")

    monkeypatch.setattr(subsets, "run_in_limits", limited)
    done = why(PASSING)
    assert done.exit_code == 3
    assert "Agents a, b and c cannot finish" in done.stdout
    assert "may not be minimal" in done.stdout


@pytest.mark.parametrize(
    ("text", "words", "said"),
    [
        (PASSING, ["--horizon", 6], "horizon 6: feasible, so there is nothing to explain"),
        (PASSING, ["--horizon", 3], "Agent c cannot finish in 3 steps"),
        ("4 3 3\naBAb\n####\nc..C\n", [], "Agents a and b cannot finish at all"),
        ("A.B", ["--format", "picture"], "optimal, 0 steps"),
    ],
)
def test_other_horizons_and_answers(text, words, said):
    done = why(text, *words)
    assert done.exit_code == 0
    assert said in done.stdout


def test_the_export_is_the_small_refutation():
    assert why(PASSING, "--export", "small.cnf").exit_code == 0
    text = Path("small.cnf").read_text()
    assert ("at[5][a]" in text, "at[6]" in text, "[c]" in text) == (True, False, False)
    assert not Solver(name="minisat22", bootstrap_with=CNF(from_string=text)).solve()


def test_on_a_wide_map_numbers_become_letters_so_that_it_can_be_drawn():
    line = agents("a" + "." * 68 + "A")
    lines = list(show_start(Agents(line.rows, line.starts, line.goals, ("123",))))
    assert (lines[1], lines[-1]) == ("a is 123", "a " + ". " * 68 + "A")


def test_compiling_is_not_charged_to_the_time_limit(monkeypatch):
    skipped, real = [0], time.monotonic

    def compile_for_an_hour(puzzle):
        skipped[0] = 3600

    monkeypatch.setitem(vars(AGENTS), "prepare", compile_for_an_hour)
    monkeypatch.setattr(time, "monotonic", lambda: real() + skipped[0])
    done = why(PASSING)
    assert (skipped, done.exit_code) == ([3600], 0)
    assert "never_swap" in needed(done)
