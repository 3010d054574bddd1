"""The optional rules and the objective for agents: what they mean, and how they are asked for."""

import json
import re
from dataclasses import replace

import oslex
import pytest
from commands import run
from folders import RELEASED

import cpsolve
from cpsolve import Agents, IllegalPlanError
from cpsolve.core.variant import flags
from cpsolve.difftest import campaign
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.model_trial import ModelTrial
from cpsolve.engine import catalog
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS
from cpsolve.runtime.python_file import PythonFile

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


MAKESPANS = [case for case in ANSWERS if "objective" not in case[1]]
RULES = [APART, LEAVE, APART | LEAVE]


def named(variant):
    return "+".join(variant) or "default"


@pytest.mark.parametrize(("puzzle", "variant", "answer"), MAKESPANS)
def test_every_backend_and_model_knows_the_rules(puzzle, variant, answer):
    ways = [{}, {"backend": "groups"}, {"prune": len(puzzle.names)}]
    if answer >= 0:
        ways += [{"prune": 0}, {"prune": 0, "model": "integer"}]
    assert {cpsolve.solve(puzzle, **variant, **way).answer for way in ways} == {answer}


@pytest.mark.slow
@pytest.mark.parametrize("variant", RULES, ids=named)
def test_diff_agrees_under_the_rules(variant):
    assert run("diff", "mapf", "--seed=1", "--cases=10", *flags(variant)).exit_code == 0


@pytest.fixture(scope="module")
def crowd():
    (puzzle,) = cpsolve.parse(run("gen", "mapf", "--seed=1", "--size=16", "--agents=20").stdout)
    return puzzle


@pytest.mark.slow
@pytest.mark.parametrize("variant", RULES, ids=named)
@pytest.mark.usefixtures("either_size")
def test_groups_routes_a_crowd_under_the_rules(crowd, variant):
    assert cpsolve.solve(crowd, backend="groups", **variant).status == "optimal"


@pytest.mark.parametrize(
    ("model", "pattern", "replacement", "variant"),
    [
        (model, *mutation)
        for model in ("agents_boolean", "agents_integer")
        for mutation in [
            (r"if puzzle.no_following:", "if False:", APART),
            (r"\) if puzzle.leave_at_goal else", ") if False else", LEAVE),
            (r"model.add\((arrives|then\[agent\]) == .*", "pass", LEAVE),
            (r"never_follow\(model, fills\[t\]", "never_follow(model, now", APART | LEAVE),
        ]
    ],
)
def test_diff_catches_a_broken_rule(model, pattern, replacement, variant):
    source, changes = re.subn(pattern, replacement, catalog.source(model))
    assert changes == 1
    summary, trial = campaign.Summary(), ModelTrial(model=PythonFile("mutant.py", source))
    recipe = Recipe(wild=True, variant=variant)
    campaign.run(
        trial, campaign.orders(FORMATS["mapf"], recipe, 1, 200, for_a_program=False), summary
    )
    assert summary.failure.verdict.kind in ("wrong-answer", "illegal-plan")


def test_a_saved_failure_reproduces_with_its_options(tmp_path):
    (tmp_path / "convoy.in").write_text(text(CONVOY))
    words = [tmp_path / "convoy.in", "--program=echo 2", "--out", tmp_path, "--json"]
    assert run("diff", *words).exit_code == 0
    failure = json.loads(run("diff", *words, "--no-following").stdout)["failure"]
    again = json.loads(run(*oslex.split(failure["command"])[1:], "--json").stdout)["failure"]
    assert "--no-following" in failure["command"]
    assert again == failure


@pytest.mark.slow
def test_generated_cases_have_agents_wait_on_their_goals_and_then_step_aside():
    recipe, found = Recipe(wild=True, variant=SUM), 0
    for order in campaign.orders(FORMATS["mapf"], recipe, 1, 40, for_a_program=False):
        (puzzle,) = order.make().puzzles
        plan = cpsolve.solve(puzzle, backend="bfs").plan or [puzzle.goals]
        for goal, *path in zip(puzzle.goals, *plan, strict=True):
            marks = "".join("g" if cell == goal else "-" for cell in path)
            found += "gg-" in marks
    assert found >= 2


def test_a_model_file_is_refused_under_a_rule_that_it_does_not_list(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(catalog.source("agents_boolean") + 'SUPPORTS.remove("leave_at_goal")\n')
    assert cpsolve.solve(CONVOY, model=file, no_following=True).answer == 3
    with pytest.raises(cpsolve.InputError, match="does not say that it supports --leave-at-goal"):
        cpsolve.solve(CONVOY, model=file, leave_at_goal=True)
    released = RELEASED / "walkers.py"
    with pytest.raises(cpsolve.InputError, match="--no-following"):
        cpsolve.solve(RING, model=released, no_following=True)
