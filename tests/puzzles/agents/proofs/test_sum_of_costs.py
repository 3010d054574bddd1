"""The least sum of costs: against the cheapest-first search, at limits, and with broken models."""

import re
from dataclasses import replace

import pytest
from commands import run
from drawn import SITE_RULES, agents, by_bfs, distances_of, open_field, random_agents

import cpsolve
from cpsolve import DisagreementError, IllegalPlanError, InputError
from cpsolve.api.solving import solve_with
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.model_trial import ModelTrial
from cpsolve.engine import sat
from cpsolve.engine.catalog import source
from cpsolve.engine.settings import Settings
from cpsolve.models.relaxation import Cut
from cpsolve.puzzles import FORMATS
from cpsolve.puzzles.agents.proofs.delays import cuts
from cpsolve.puzzles.agents.proofs.delays.floor import Floor
from cpsolve.runtime.python_file import PythonFile

APART, LEAVE = {"no_following": True}, {"leave_at_goal": True}
each_set_of_rules = pytest.mark.parametrize("rules", [{}, APART, LEAVE, APART | LEAVE], ids=str)
MODEL = source("agents_sum_of_costs")


def costed(puzzle, rules=None):
    return replace(puzzle, objective="sum-of-costs", **rules or {})


POCKET = costed(agents("aB.Ab #.###"))
CROSSING = costed(agents("#a# b.B #A#"))
STEP_ASIDE = costed(agents("b..a. ###.#", "...ab ###.#"))


@pytest.mark.slow
@each_set_of_rules
@pytest.mark.parametrize(("backend", "prune"), [(None, None), ("groups", 1), ("cp", 1)])
def test_small_puzzles_cost_what_the_joint_search_says(rules, backend, prune):
    for seed in range(15):
        puzzle = costed(random_agents(seed, walls=0.15), rules)
        assert cpsolve.solve(puzzle, backend=backend, prune=prune).answer == by_bfs(puzzle), seed


@each_set_of_rules
def test_a_pair_s_cuts_allow_exactly_its_least_cost(rules):
    for seed in range(60):
        puzzle = costed(random_agents(seed, width=5, count=2), rules)
        if (answer := by_bfs(puzzle)) >= 0:
            floor = Floor(distances_of(puzzle), most_bytes=1 << 20)
            needed = cuts.least_delays(floor, 0, 1, floor.mdd(0, answer), cuts.LAST_CAP)
            assert sum(floor.distances) + min(map(sum, enumerate(needed))) == answer, seed
            capped = cuts.least_delays(floor, 0, 1, floor.mdd(0, answer), cuts.FIRST_CAP)
            assert capped == [min(need, cuts.FIRST_CAP) for need in needed], seed


def test_a_cut_asks_for_the_whole_of_a_long_delay():
    floor = Floor(distances_of(costed(agents("b.......aA.B #########.##"))), most_bytes=1 << 20)
    assert cuts.PairCuts(floor).between(1, 0, slack=0) == [Cut(1, 1, 0, 9)]


def test_waiting_on_the_goal_counts_if_the_agent_steps_aside_later():
    result = cpsolve.solve(STEP_ASIDE)
    assert (result.answer, result.proof) == (8, "cp-sat")


def test_agents_that_never_meet_need_no_model():
    result = cpsolve.solve(costed(agents("a.A b.B")))
    assert (result.answer, result.proof, result.solver_calls) == (4, "distance", 0)


@pytest.mark.parametrize("picture", ["a#A", "aBAb"])
def test_a_puzzle_with_no_plan_is_proven_unsolvable(picture):
    assert cpsolve.solve(costed(agents(picture))).status == "unsolvable"


@each_set_of_rules
def test_groups_agree_with_the_whole_model_beyond_the_joint_search(rules):
    puzzle = costed(random_agents(3, width=8, height=8, count=14, walls=0.1), rules)
    result = cpsolve.solve(puzzle)
    assert (result.status, result.proof, result.backend) == ("optimal", "cp-sat", "groups")
    assert result.answer == cpsolve.solve(puzzle, backend="cp").answer
    assert result.plan == cpsolve.solve(puzzle).plan


def test_a_model_that_is_cut_short_is_tried_again(monkeypatch):
    puzzle = costed(open_field(7, 22))
    answer, attempts = cpsolve.solve(puzzle).answer, []
    minimise, efforts = sat.Sat.minimise, iter([1e-9])  # Only the first model is cut short.
    monkeypatch.setattr(
        sat.Sat, "minimise", lambda *given: minimise(*given[:-1], next(efforts, given[-1]))
    )
    assert solve_with(puzzle, Settings(), on_entry=attempts.append).answer == answer
    assert "unknown" in [getattr(each, "feasibility", None) for each in attempts]


def test_the_prices_take_over_from_a_model_too_large_for_the_memory(monkeypatch):
    monkeypatch.setattr(sat, "BYTES_PER_CONSTRAINT", 1 << 60)
    result = cpsolve.solve(CROSSING)
    assert (result.answer, result.proof, result.solver_calls) == (5, "lagrangian", 0)
    result = cpsolve.solve(POCKET, backend="cp")
    assert (result.status, result.proof, result.lower_bound) == ("feasible", "distance", 6)
    assert "memory" in result.reason


def diff_fails(puzzle, text=None):
    trial = ModelTrial(model=text and PythonFile("mine.py", text))
    return trial.judge(Input(FORMATS["mapf"], (puzzle,)), [by_bfs(puzzle)]).failed


WITNESSES = {
    "come_from_next_door": POCKET,
    "stay_on_the_goal": STEP_ASIDE,
    "leave_at_goal": costed(CROSSING, LEAVE),
    "never_share_a_cell": CROSSING,
    "never_swap": POCKET,
    "never_follow": costed(CROSSING, APART),
    "keep_off_closed_cells": replace(
        costed(CROSSING, LEAVE), closed=[(goal, 3, 4) for goal in CROSSING.goals]
    ),
}
NEEDED_RULES = re.findall(r'def (\w+)\(model[^)]*\) -> None:\s+"""(?!Redundant)', MODEL)


# The site's other rules have their mutants in difftest/test_mutants.py.
@pytest.mark.parametrize("rule", [r for r in NEEDED_RULES if r in WITNESSES or r not in SITE_RULES])
def test_a_dropped_rule_is_caught(rule):
    assert not diff_fails(WITNESSES[rule], MODEL)
    assert diff_fails(WITNESSES[rule], re.sub(rf"  {rule}\(model, .*", "  pass", MODEL))


def test_a_cut_that_claims_one_step_too_many_is_caught(monkeypatch):
    def unsound(*arguments, sound=cuts.least_delays):
        return [delay and delay + 1 for delay in sound(*arguments)]

    monkeypatch.setattr(cuts, "least_delays", unsound)
    assert diff_fails(CROSSING)


@pytest.mark.parametrize(
    ("new", "backend", "error", "words"),
    [
        ("pass", "cp", InputError, "must minimise"),
        ("model.maximize(sum(delays))", "cp", InputError, "must minimise"),
        ("model.add(delays[0] < 0)", "cp", DisagreementError, "rules out every plan"),
        ("model.minimize(sum(delays)); model.add(delays[0] > 0)", "groups", InputError, "forbids"),
        ("model.minimize(sum(delays)); model.add(delays[0] > 0)", "bfs", InputError, "forbids"),
    ],
)
def test_a_user_s_model_is_never_passed_over(tmp_path, new, backend, error, words):
    (file := tmp_path / "mine.py").write_text(MODEL.replace("model.minimize(sum(delays))", new))
    with pytest.raises(error, match=words):
        cpsolve.solve(costed(agents("a.A b.B")), model=file, backend=backend)


def forbidding(tmp_path, cell):
    """A model in which no agent may stand on this cell."""
    rule = f"""for places in (places for walk in walks for places in walk):
        model.add_bool_and(~here for cell, here in places.items() if cell == {cell})
    model.minimize(sum(delays))"""
    (file := tmp_path / "mine.py").write_text(MODEL.replace("model.minimize(sum(delays))", rule))
    return file


@pytest.mark.parametrize("leave_at_goal", [False, True])
@pytest.mark.parametrize("backend", ["cp", "groups", "bfs"])
@pytest.mark.parametrize("cell", [(1, 0), (2, 0), (1, 1), (2, 1)])
def test_no_plan_is_returned_that_a_user_s_model_forbids(tmp_path, backend, cell, leave_at_goal):
    puzzle, file = costed(agents("a..B b..A")), forbidding(tmp_path, cell)
    try:
        plan = cpsolve.solve(puzzle, model=file, backend=backend, leave_at_goal=leave_at_goal).plan
    except (InputError, DisagreementError) as error:
        refusal, plan = str(error), ()
    else:
        refusal = None
    assert plan or re.search("forbids the legal plan|but a legal plan takes", refusal)
    assert not any(cell in state for state in plan)


def test_a_model_that_forbids_the_first_plan_is_refused_where_agents_conflict(tmp_path):
    with pytest.raises((InputError, DisagreementError), match=r"forbids|rule[sd] out"):
        cpsolve.solve(POCKET, model=forbidding(tmp_path, (1, 1)), backend="groups")


@pytest.mark.parametrize("leave_at_goal", [False, True])
@pytest.mark.parametrize("backend", ["cp", "groups", "bfs"])
def test_a_right_model_confirms_the_plan_of_every_backend(tmp_path, backend, leave_at_goal):
    rules = {"leave_at_goal": leave_at_goal}
    result = cpsolve.solve(POCKET, model=forbidding(tmp_path, (9, 9)), backend=backend, **rules)
    assert result.answer == cpsolve.solve(POCKET, backend="bfs", **rules).answer
    assert result.solver_calls


def test_groups_report_the_rule_that_a_user_s_model_lacks(tmp_path):
    (file := tmp_path / "mine.py").write_text(re.sub(r"  never_share_a_cell.*", "  pass", MODEL))
    with pytest.raises(IllegalPlanError, match="share"):
        cpsolve.solve(CROSSING, model=file, backend="groups", prune=1)


def test_a_model_of_the_other_objective_is_refused():
    with pytest.raises(InputError, match="is a model for --objective makespan"):
        cpsolve.solve(POCKET, model="integer")
    with pytest.raises(InputError, match="is a model for --objective sum-of-costs"):
        cpsolve.solve(POCKET, model="sum_of_costs", objective="makespan")


def test_explain_shows_each_model_but_has_no_horizon_to_try():
    def explain(*words):
        command = ["explain", "--objective", "sum-of-costs", *words]
        return run(*command, stdin="5 2 2\naB.Ab\n#.###\n")

    assert re.search(r"\(distance\).*least delay.*never_swap.*optimal", explain().output, re.DOTALL)
    assert "are for the makespan" in explain("--horizon", "5").output
