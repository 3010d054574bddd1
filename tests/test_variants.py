"""The optional rules and the objective for agents: what they mean, and how they are asked for."""

import json
from dataclasses import replace

import pytest
from click.testing import CliRunner

import cpsolve
from cpsolve import Agents, IllegalPlanError
from cpsolve.cli import cli
from cpsolve.difftest.inputs import Input
from cpsolve.puzzles import FORMATS

SUM = {"objective": "sum-of-costs"}
APART = {"no_following": True}
LEAVE = {"leave_at_goal": True}


def lane(length, *trips):
    """Agents in one corridor, each with the columns of its start and goal."""
    return Agents(("." * length,), [(a, 0) for a, _ in trips], [(b, 0) for _, b in trips])


def along(*states):
    return [[(x, 0) for x in state] for state in states]


CONVOY = lane(4, (1, 3), (0, 2))
IN_THE_WAY = lane(4, (1, 2), (0, 3))
PARKED = lane(3, (1, 1), (0, 2))
RING = Agents(("..", ".."), [(0, 0), (1, 0), (1, 1), (0, 1)], [(1, 0), (1, 1), (0, 1), (0, 0)])
# Agent 0 is on its goal, and must be in the pocket when agent 1 passes at step 3.
STEP_ASIDE = Agents((".....", "###.#"), [(3, 0), (0, 0)], [(3, 0), (4, 0)])
# The detour round the parked agents is slower than having them step aside, but cheaper.
DETOUR = Agents(
    ("#..##", ".....", ".###.", "....."), [(1, 1), (2, 1), (0, 2)], [(1, 1), (2, 1), (4, 1)]
)

ANSWERS = [
    (CONVOY, {}, 2),
    (CONVOY, APART, 3),
    (CONVOY, SUM, 4),
    (CONVOY, SUM | APART, 5),
    (RING, {}, 1),
    (RING, APART, -1),
    (IN_THE_WAY, {}, -1),
    (IN_THE_WAY, SUM, -1),
    (IN_THE_WAY, LEAVE, 3),
    (IN_THE_WAY, LEAVE | APART, 4),
    (IN_THE_WAY, LEAVE | SUM, 4),
    (PARKED, LEAVE, 2),
    (PARKED, LEAVE | APART, 3),
    (PARKED, LEAVE | APART | SUM, 3),
    (STEP_ASIDE, SUM, 8),
    (STEP_ASIDE, SUM | LEAVE, 4),
    (DETOUR, {}, 5),
    (DETOUR, SUM, 7),
]


def run(*words, stdin=None):
    return CliRunner().invoke(cli, words, input=stdin, catch_exceptions=False)


def text(puzzle):
    return Input(FORMATS["mapf"], (puzzle,)).text()


@pytest.mark.parametrize(("puzzle", "variant", "answer"), ANSWERS)
def test_the_reference_knows_each_variant(puzzle, variant, answer):
    assert cpsolve.solve(puzzle, backend="bfs", **variant).answer == answer


@pytest.mark.parametrize(
    ("puzzle", "variant", "plan", "fault"),
    [
        (CONVOY, APART, [(1, 0), (2, 1), (3, 2)], "step 1: agent 1 follows agent 0 into"),
        (PARKED, LEAVE | APART, [(1, 0), (1, 1), (1, 2)], "step 1: agent 1 follows agent 0"),
        (IN_THE_WAY, LEAVE, [(1, 0), (1, 0), (2, 1), (3, 2)], "step 3: agent 0 has left"),
        (lane(4, (3, 2), (1, 3)), LEAVE, [(3, 1), (2, 2), (2, 3)], "step 1: agents 0 and 1 share"),
        (lane(4, (3, 2), (0, 3)), LEAVE | APART, [(3, 0), (2, 1), (2, 2)], "step 2: agent 1 foll"),
    ],
)
def test_the_checker_holds_a_plan_to_the_rules(puzzle, variant, plan, fault):
    with pytest.raises(IllegalPlanError, match=fault):
        cpsolve.check(puzzle, along(*plan), **variant)


def test_a_keyword_overrides_the_puzzles_own_field_and_none_keeps_it():
    strict = replace(CONVOY, no_following=True)
    assert cpsolve.solve(strict, backend="bfs").answer == 3
    assert cpsolve.solve(strict, backend="bfs", no_following=False).answer == 2


def test_whatever_rebuilds_a_puzzle_keeps_its_variant():
    given = Input(FORMATS["mapf"], (replace(DETOUR, **SUM, **APART, **LEAVE),))
    for other in [given.reread(), *given.smaller()]:
        assert other.options() == ["--objective=sum-of-costs", "--no-following", "--leave-at-goal"]


def test_the_answer_and_the_bound_are_in_the_objectives_units_and_steps_stay_steps():
    words = ["solve", "--backend", "bfs", "--objective", "sum-of-costs", "--no-following"]
    assert run(*words, stdin=text(CONVOY)).stdout == "5\n"
    record = json.loads(run(*words, "--json", stdin=text(CONVOY)).stdout)
    keys = ("version", "objective", "rules", "steps", "sum_of_costs", "lower_bound")
    assert [record[key] for key in keys] == [1, "sum-of-costs", ["no_following"], 3, 5, 5]


@pytest.mark.parametrize("option", ["--objective=sum-of-costs", "--no-following"])
def test_other_puzzles_refuse_the_options(option):
    done = run("solve", option, stdin="ABA\nAAA\n")
    assert done.exit_code == 2
    assert f"{option} is for agents, not blocks" in done.stderr
    assert run("gen", "unlock", option).exit_code == 2


@pytest.mark.parametrize("variant", [{"objective": "fastest"}, {"no_following": "no"}])
def test_a_keyword_out_of_range_is_refused(variant):
    with pytest.raises(ValueError, match="must be"):
        cpsolve.solve(CONVOY, **variant)
