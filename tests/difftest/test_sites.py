"""`gen` and `diff` under a site's rules."""

import json
import shlex
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from random import Random

import pytest
from commands import run

import cpsolve
from cpsolve import Agents
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.reference import truth
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents.puzzle import SITE_RULES, floor_of

YAML = FORMATS["yaml"]

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def asking_for(rules):
    return [f"--site-rule={rule.replace('_', '-')}" for rule in rules]


def drawn(seed, *rules, **recipe):
    return YAML.generator.generate(Recipe(site_rules=rules, **recipe), Random(seed))


def shrunk(puzzle, fails, format=YAML):
    """The end of shrinking, if the failure is that `fails` holds. Each case must be writable."""
    case = Input(format, (puzzle,))
    while smaller := next((each for each in case.smaller() if fails(*each.puzzles)), None):
        case = smaller.reread()
    return case.puzzles[0]


@pytest.mark.parametrize("rules", [*combinations(SITE_RULES, 1), tuple(SITE_RULES)], ids="+".join)
def test_gen_writes_a_solvable_case_with_just_the_chosen_rules(rules):
    assert run("gen", "yaml", "--seed", 1, "--out", ".", *asking_for(rules)).exit_code == 0
    (puzzle,) = cpsolve.read("yaml-1.in")
    assert AGENTS.rules_of(puzzle) == rules
    assert int(Path("yaml-1.out").read_text()) == truth(puzzle).answer >= 0


@pytest.mark.slow
def test_the_rules_vary_unless_they_are_chosen():
    subsets = {AGENTS.rules_of(drawn(seed)) for seed in range(8)}
    assert len(subsets) > 4
    assert all(subsets)
    assert set().union(*subsets) == set(SITE_RULES)


@pytest.mark.parametrize("rule", ["one_way", "closed", "release"])
def test_a_drawn_rule_mostly_changes_the_answer(rule):
    cases = [drawn(seed, rule) for seed in range(8)]
    assert sum(truth(c).answer > truth(replace(c, **{rule: ()})).answer for c in cases) > 4


def test_a_climb_keeps_the_chosen_rules():
    puzzle = drawn(1, "one_way", "potential_goals", min_steps=7)
    assert AGENTS.rules_of(puzzle) == ("one_way", "potential_goals")
    assert truth(puzzle).answer >= 7


def test_on_a_large_map_each_agent_alone_has_a_plan():
    puzzle = drawn(1, *SITE_RULES, size=10, count=12)
    assert all(truth(puzzle.subset([agent])).plan for agent in range(12))


def test_a_format_that_cannot_hold_the_rules_is_refused():
    done = run("gen", "mapf", "--site-rule", "closed")
    assert (done.exit_code, "--site-rule is for yaml" in done.stderr) == (2, True)


@pytest.mark.parametrize("rule", ["one_way", "closed", "release"])
def test_shrinking_drops_the_rules_that_a_failure_does_not_need(rule):
    def matters(puzzle):
        return truth(puzzle).answer > truth(replace(puzzle, **{rule: ()})).answer

    first = next(filter(matters, (drawn(seed, *SITE_RULES, count=2) for seed in range(50))))
    smallest = shrunk(first, matters)
    assert AGENTS.rules_of(smallest) == (rule,)
    assert len(floor_of(smallest)) < len(floor_of(first))


def test_shrinking_moves_the_rules_with_their_cells_and_simplifies_them():
    puzzle = Agents(
        ["......"],
        [(3, 0)],
        potential_goals=[[(0, 0), (5, 0)]],
        one_way=[((3, 0), (4, 0)), ((2, 0), (3, 0))],
        closed=[((4, 0), 40, 90)],
        release=[70],
        deadline=[900],
    )
    smallest = shrunk(puzzle, lambda each: len(AGENTS.rules_of(each)) == len(SITE_RULES))
    assert smallest == Agents(
        ["..."],
        [(0, 0)],
        potential_goals=[[(2, 0)]],
        one_way=[((0, 0), (1, 0))],
        closed=[((1, 0), 0, 0)],
        release=[1],
        deadline=[0],
    )


def test_under_any_goal_a_scenario_shrinks_to_fewer_agents_and_stays_a_scenario():
    puzzle = Agents(["...."], [(0, 0), (1, 0)], [(2, 0), (3, 0)], any_goal=True)
    smallest = shrunk(puzzle, lambda _: True, FORMATS["mapf"])
    assert (len(smallest.goals), smallest.any_goal) == (1, True)


def test_a_programs_failure_is_saved_with_a_rule_so_that_it_is_given_yaml_again():
    Path("wrong.py").write_text("print(99 if 'dimensions' in open(0).read() else 0)")
    program = ["--program", shlex.join([sys.executable, "-S", "wrong.py"])]
    done = run("diff", "yaml", "--seed", 1, "--json", *asking_for(["closed", "release"]), *program)
    failure = json.loads(done.stdout)["failure"]
    (puzzle,) = cpsolve.read(failure["file"])
    assert len(AGENTS.rules_of(puzzle)) == 1
    again = run(*shlex.split(failure["command"])[1:], "--json")
    assert json.loads(again.stdout)["failure"]["got"] == "99"
