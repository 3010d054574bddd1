"""A user's own rule: its answers against a brute-force search, its faults, and the commands."""

import json
import runpy
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
import ruled
from commands import run
from drawn import agents, blocks, open_field, random_agents
from folders import ROOT

from cpsolve import IllegalPlanError, InputError, check, solve
from cpsolve.puzzles.agents.own_rules.rule import FINAL_WAITS
from cpsolve.puzzles.agents.puzzle import floor_of

WAYPOINT, BEFORE, TURNS = (
    str(ROOT / f"docs/examples/{name}.py") for name in ("waypoint", "before", "turns")
)
STOP_BEFORE_A_TURN = ruled.stop_before_a_turn(runpy.run_path(TURNS)["add"])
ROOM = agents("a...A ..... b...B")
OBJECTIVES = ("makespan", "sum-of-costs")

on_both_objectives = pytest.mark.parametrize("objective", OBJECTIVES)
on_both_backends = pytest.mark.parametrize("backend", ["cp", "groups"])


@on_both_backends
@on_both_objectives
@pytest.mark.parametrize(
    ("file", "twins"),
    [
        (WAYPOINT, [ruled.visit([0], (0, 1))]),
        (BEFORE, [ruled.visit([1], (1, 1)), ruled.not_before(0, 1, (1, 1))]),
        (TURNS, [STOP_BEFORE_A_TURN]),
    ],
    ids=["waypoint", "before", "turns"],
)
def test_each_example_gives_the_answer_of_a_brute_force_search(file, twins, objective, backend):
    puzzle = replace(agents("Ba. ... b.A"), objective=objective)
    result = solve(puzzle, rule=file, backend=backend)
    assert result.answer == ruled.least_cost(puzzle, twins) > ruled.least_cost(puzzle, [])
    assert ruled.keeps(result.plan, twins)
    assert result.rules == (file,)


def random_case(seed):
    """Two agents on a small map, with one of the built-in rules and two of the user's."""
    rng = Random(seed)
    puzzle = random_agents(seed, 3, 3, 2, walls=0.1)
    cells = rng.choices(floor_of(puzzle), k=4)
    built_in = [
        {"no_following": True},
        {"leave_at_goal": True},
        {"any_goal": True},
        {"goals": (), "potential_goals": [[goal, cells[2]] for goal in puzzle.goals]},
        {"release": [2, 0], "closed": [(cells[3], 3, 4)]},
        {"deadline": [4, 5]},
        {"one_way": [puzzle.within_one_step(puzzle.starts[0])[1::-1]]},
    ]
    own = [
        ruled.visit([0], cells[0]),
        ruled.visit([0, 1], cells[1]),
        ruled.visit_by_iterating(1, cells[1]),
        ruled.not_before(0, 1, cells[0]),
        ruled.dwell(0, puzzle.goals[0]),
        STOP_BEFORE_A_TURN,
    ]
    variant = {"objective": OBJECTIVES[seed % 2], **built_in[seed % len(built_in)]}
    return replace(puzzle, **variant), rng.sample(own, 2)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(14))
def test_own_rules_go_with_each_built_in_rule_under_both_objectives(seed):
    puzzle, twins = random_case(seed)
    answer = ruled.least_cost(puzzle, twins)
    rules = [twin.add for twin in twins]
    if answer == -1:  # Only deadlines can prove that, and only of a rule that names its steps.
        puzzle = replace(puzzle, deadline=[3, 3])
        rules = [lambda model, puzzle, at, add=add: add(model, puzzle, at[:9]) for add in rules]
    result = solve(puzzle, rule=rules, backend="groups")
    assert result.answer == answer
    assert answer == -1 or ruled.keeps(result.plan, twins)


@on_both_objectives
def test_an_agent_is_not_bounded_alone_if_another_could_keep_the_rule(objective):
    """Either agent may visit the cell. Agent a is the slower, so b should."""
    puzzle = replace(agents("a...A ..... .bB.."), objective=objective)
    twins = [ruled.visit([0, 1], (0, 1))]
    result = solve(puzzle, rule=twins[0].add, backend="groups")
    assert result.answer == ruled.least_cost(puzzle, twins)


@pytest.mark.parametrize(("objective", "answer"), [("makespan", 3), ("sum-of-costs", 1)])
def test_waits_at_the_end_stay_in_the_plan_and_add_only_to_the_makespan(objective, answer):
    result = solve(agents("aA"), rule=ruled.dwell(0, (1, 0)).add, objective=objective)
    assert (result.answer, result.steps) == (answer, 3)


def test_a_step_past_the_end_is_the_last_step():
    def off_the_goal_at_step_three(model, puzzle, at):
        model.add_bool_or(~at[3][0][1, 0])

    assert solve(agents("aA"), rule=off_the_goal_at_step_three).answer == 4


@on_both_backends
def test_a_missing_cell_can_be_negated_like_any_literal(backend):
    def never_on_the_way(model, puzzle, at):
        model.add(sum(~now[0].get((2, 0), False) for now in at) == len(at))

    assert solve(ROOM, rule=never_on_the_way, backend=backend).answer == 6


def test_a_rule_that_is_kept_anyway_leaves_the_proof_without_it():
    result = solve(ROOM, rule=ruled.visit([0], (2, 0)).add, backend="groups")
    assert (result.answer, result.proof) == (4, "distance")


def test_a_puzzle_with_no_plan_has_none_under_a_rule():
    assert solve(agents("ab", "ba"), rule=WAYPOINT).answer == -1


@on_both_backends
@on_both_objectives
def test_deadlines_that_the_rule_cannot_meet_make_the_puzzle_unsolvable(objective, backend):
    puzzle = replace(agents("aA .."), deadline=[2], objective=objective)

    def waypoint(model, puzzle, at):
        model.add_bool_or([now[0][0, 1] for now in at[:10]])

    result = solve(puzzle, rule=waypoint, backend=backend)
    assert result.answer == -1
    assert result.reason.startswith("no plan meets the deadlines and keeps waypoint")


def test_an_impossible_rule_is_unknown_and_never_unsolvable():
    result = solve(agents("aA"), rule=WAYPOINT, time_limit=0.2)
    assert (result.status, result.plan) == ("unknown", None)
    assert "no plan keeps your rule" in result.reason


def test_tidying_removes_the_moves_that_the_rule_does_not_need():
    wandering = [(0, 0), (0, 1), (0, 0), (1, 0), (2, 0), (3, 0), (4, 0)]
    dithering = [(0, 2), (1, 2), (0, 2), (1, 2), (2, 2), (3, 2), (4, 2)]
    result = solve(ROOM, rule=WAYPOINT, start_from=zip(wandering, dithering, strict=True))
    assert result.costs == (6, 4)
    assert (0, 1) in [now[0] for now in result.plan]


def test_many_agents_that_each_have_a_waypoint_get_a_plan_that_keeps_them_all():
    puzzle = open_field(5, 7)
    twins = [ruled.visit([agent], (agent % 5, 2)) for agent in range(7)]
    result = solve(puzzle, rule=[twin.add for twin in twins], backend="groups")
    assert result.status == "optimal"
    assert ruled.keeps(result.plan, twins)


def test_check_names_the_rule_and_the_agent_that_breaks_it():
    puzzle, turning = agents("a. .A"), [[(0, 0)], [(1, 0)], [(1, 1)]]
    check(puzzle, [*turning[:2], *turning[1:]], rule=TURNS)
    with pytest.raises(IllegalPlanError, match=r"step 1: agent a on \(1, 0\) breaks the rule"):
        check(puzzle, turning, rule=TURNS)
    with pytest.raises(IllegalPlanError, match="step 2: the plan ends, but does not keep the rule"):
        solve(puzzle, rule=WAYPOINT, start_from=turning)


def arrives_at_the_last_step(model, puzzle, at):
    model.add_bool_or(at[-2][0][3, 0])


def needs_a_long_plan(model, puzzle, at):
    model.add(len(at) > FINAL_WAITS + 6)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (arrives_at_the_last_step, "no longer when everyone waits at its end"),
        (needs_a_long_plan, f"for more than {FINAL_WAITS} steps"),
        (lambda model, puzzle, at: (0, 1) in at[1][0], "returns a bool"),
        (lambda model, puzzle, at: model.minimize(at[0][0][0, 0]), "sets an objective"),
        (lambda model, puzzle, at: at[0][7], "IndexError"),
    ],
)
def test_a_function_that_is_no_rule_is_refused(rule, cause):
    plan = solve(ROOM).plan
    waits = plan[-1:] * (FINAL_WAITS + 5) if rule is needs_a_long_plan else ()
    with pytest.raises(InputError, match=cause):
        check(ROOM, plan + waits, rule=rule, objective="sum-of-costs")


@pytest.mark.parametrize(
    ("puzzle", "keywords", "cause"),
    [
        (ROOM, {"backend": "bfs"}, "BFS cannot follow"),
        (ROOM, {"backend": "both"}, "BFS cannot follow"),
        (ROOM, {"model": "integer"}, "gives --rule no literals"),
        (ROOM, {"model": "sum_of_costs", "objective": "sum-of-costs"}, "cannot be chosen"),
        (blocks("AB"), {}, "--rule is for agents, not blocks"),
    ],
)
def test_what_cannot_honour_a_rule_says_so(puzzle, keywords, cause):
    with pytest.raises((ValueError, InputError), match=cause):
        solve(puzzle, rule=WAYPOINT, **keywords)


def test_a_users_model_that_gives_its_literals_takes_a_rule():
    assert solve(ROOM, rule=WAYPOINT, model=ROOT / "models/agents_boolean.py").answer == 6


class TestCommands:
    @pytest.fixture(autouse=True)
    def files(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        Path("room.in").write_text("5 3 2\na...A\n.....\nb...B\n")
        Path("room.out").write_text("4\n")
        Path("way.py").write_text(Path(WAYPOINT).read_text())

    def test_solve_takes_several_rules_and_check_tests_each(self):
        both = run("solve room.in", "--rule=way.py", f"--rule={TURNS}", "--json").stdout
        assert json.loads(both)["steps"] == 8
        Path("both.json").write_text(both)
        assert run("check room.in", "both.json", f"--rule={TURNS}").exit_code == 0
        broken = run("check room.in", "both.json", "--rule=way.py", f"--rule={BEFORE}")
        assert broken.exit_code == 1
        assert f"does not keep the rule {BEFORE}" in broken.stdout

    def test_why_names_the_rule_and_only_its_agent(self):
        said = run("explain room.in", "--rule=way.py", "--why").stdout
        assert "optimal, 6 steps" in said
        assert "not cross-checked by BFS" in said
        assert "Agent a cannot finish in 5 steps" in said
        assert "way.py: step 5: the plan ends, but does not keep the rule way.py" in said

    def test_a_fault_in_a_rule_is_reported_at_its_line(self):
        Path("way.py").write_text("def add(model, puzzle, at):\n    model.add_or([])\n")
        done = run("solve room.in", "--rule=way.py")
        assert done.exit_code == 2
        assert "way.py:2: AttributeError" in done.stderr

    def test_bench_judges_by_the_rule_and_not_by_the_known_answer(self):
        done = run("bench room.in", "--rule=way.py", "--out=out.jsonl")
        record = json.loads(Path("out.jsonl").read_text())
        assert (done.exit_code, record["steps"], record["rules"]) == (0, 6, ["way.py"])
