"""`gen` and `diff` under a site's rules."""

import json
import shlex
import sys
from dataclasses import replace
from itertools import combinations, count
from pathlib import Path
from random import Random

import pytest
from commands import run
from drawn import open_field

import cpsolve
from cpsolve import Agents
from cpsolve.core.grid import NEVER
from cpsolve.difftest import campaign
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.reference import truth
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents.generate import cases
from cpsolve.puzzles.agents.generate.cases import USUAL_RULES
from cpsolve.puzzles.agents.generate.sites import with_rules
from cpsolve.puzzles.agents.puzzle import SITE_RULES, floor_of
from cpsolve.puzzles.agents.restrictions import without

YAML = FORMATS["yaml"]
FLEET = ("heading", "goal_heading", "stops")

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


@pytest.mark.parametrize("rules", [*combinations(SITE_RULES, 1), USUAL_RULES, FLEET], ids="+".join)
def test_gen_writes_a_solvable_case_with_just_the_chosen_rules(rules):
    assert run("gen", "yaml", "--seed", 1, "--out", ".", *asking_for(rules)).exit_code == 0
    (puzzle,) = cpsolve.read("yaml-1.in")
    assert AGENTS.rules_of(puzzle) == (FLEET[:2] if rules == ("goal_heading",) else rules)
    assert int(Path("yaml-1.out").read_text()) == truth(puzzle).answer >= 0


@pytest.mark.slow
def test_the_rules_vary_unless_they_are_chosen():
    subsets = {AGENTS.rules_of(drawn(seed)) for seed in range(8)}
    assert len(subsets) > 4
    assert all(subsets)
    assert set().union(*subsets) == set(USUAL_RULES)


@pytest.mark.parametrize(
    ("words", "rules"),
    [([], SITE_RULES), (["--model=boolean"], USUAL_RULES), (["--program=cat"], USUAL_RULES)],
)
def test_unasked_diff_draws_headings_and_stops_only_for_cpsolve_itself(words, rules, monkeypatch):
    seen = set()

    def note_the_rules(recipe, rng, *, contest):
        seen.update(recipe.site_rules)
        return Agents([".."], [(0, 0)], [(1, 0)])

    monkeypatch.setattr(cases, "generate", note_the_rules)
    monkeypatch.setattr(campaign, "run", lambda _, inputs, *a, **k: [i.make() for i in inputs])
    assert run("diff", "yaml", "--seed=1", "--cases=30", *words).exit_code == 0
    assert seen == set(rules)


def test_a_cell_closes_for_good_only_beside_headings_or_stops():
    def ends(*rules):
        sites = (with_rules(Random(seed), open_field(3, 2), rules) for seed in range(20))
        return {closure.last for site in sites if site for closure in site.closed}

    assert NEVER in ends("closed", "stops") - ends(*USUAL_RULES)


@pytest.mark.parametrize("seed", range(10))
def test_a_drawn_deadline_allows_for_an_agents_stops_and_turns(seed):
    sites = (
        with_rules(Random(f"{seed}/{n}"), open_field(3, 1), [*FLEET, "deadline"]) for n in count()
    )
    assert truth(next(filter(None, sites))).plan


@pytest.mark.parametrize(("rules", "distance"), [({}, 7), ({"heading": ["east"]}, 9)])
def test_the_sum_of_distances_counts_stops_and_turns(rules, distance):
    puzzle = Agents(["...."], [(0, 0)], [(1, 0)], stops=[[((1, 0), 2), (3, 0)]], **rules)
    assert AGENTS.sum_of_distances(puzzle) == distance


@pytest.mark.parametrize("rule", ["one_way", "closed", "release"])
def test_a_drawn_rule_mostly_changes_the_answer(rule):
    sites = [drawn(seed, rule) for seed in range(8)]
    assert sum(truth(each).answer > truth(without(each, rule)).answer for each in sites) > 4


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

    first = next(filter(matters, (drawn(seed, *USUAL_RULES, count=2) for seed in range(50))))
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
    smallest = shrunk(puzzle, lambda each: len(AGENTS.rules_of(each)) == len(USUAL_RULES))
    assert smallest == Agents(
        ["..."],
        [(0, 0)],
        potential_goals=[[(2, 0)]],
        one_way=[((0, 0), (1, 0))],
        closed=[((1, 0), 0, 0)],
        release=[1],
        deadline=[0],
    )


def test_shrinking_simplifies_headings_stops_and_closures_for_good():
    def fails(each):
        has_dwell = any(dwell for stops in each.stops for _, dwell in stops)
        is_for_good = any(last == NEVER for *_, last in each.closed)
        return len(each.starts) == 2 and each.goal_heading and has_dwell and is_for_good

    puzzle = Agents(
        ["......"],
        [(2, 0), (3, 0)],
        [(2, 0), (3, 0)],
        closed=[((3, 0), 40, None), ((2, 0), 7, None)],
        heading=["east", "west"],
        goal_heading=["north", "south"],
        stops=[[(0, 0)], [(5, 0), ((3, 0), 90), (1, 0)]],
    )
    assert shrunk(puzzle, fails) == Agents(
        [".."],
        [(0, 0), (1, 0)],
        [(0, 0), (1, 0)],
        closed=[((0, 0), 0, None)],
        heading=[None, "west"],
        goal_heading=[None, "south"],
        stops=[[], [((1, 0), 1)]],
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
