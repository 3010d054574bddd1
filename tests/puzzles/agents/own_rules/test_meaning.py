"""A user's rule means one thing, whatever the candidates and the horizon are, or it is refused."""

from dataclasses import replace

import numpy as np
import pytest
from drawn import agents
from ortools.sat.python.cp_model import CpModel

from cpsolve import IllegalPlanError, InputError, StopSearch, check, solve
from cpsolve.puzzles.agents.own_rules.ties import Ties

ROW = agents("a.A ...")
STRAIGHT = [[(0, 0)], [(1, 0)], [(2, 0)]]
HURRIED = replace(ROW, deadline=[3])  # That is too soon for any cell of the second row.
MIDDLE, GOAL, BELOW = (1, 0), (2, 0), (1, 1)

on_both_objectives = pytest.mark.parametrize("objective", ["makespan", "sum-of-costs"])
on_both_backends = pytest.mark.parametrize("backend", ["cp", "groups"])


def avoiding(key):
    def add(model, puzzle, at):
        model.add_bool_and([~now[0][key] for now in at])

    return add


@pytest.mark.parametrize(
    "has_it",
    [
        lambda places: BELOW in places,
        lambda places: list(BELOW) in places.keys(),  # noqa: SIM118
        lambda places: places.get(BELOW) is not None,
        lambda places: (1, 2) not in places and places.get((1, 2)) is None,
    ],
)
def test_a_guard_finds_every_floor_cell_and_no_other(has_it):
    def add(model, puzzle, at):
        if all(has_it(now[0]) for now in at):
            avoiding(MIDDLE)(model, puzzle, at)

    assert solve(ROW, rule=add).answer == 4
    with pytest.raises(IllegalPlanError):
        check(ROW, STRAIGHT, rule=add)


@on_both_backends
@on_both_objectives
@pytest.mark.parametrize(
    "shows",
    [
        lambda places: BELOW in list(places),
        lambda places: any(cell == BELOW for cell, _ in places.items()),
        lambda places: len(places) > 1,
        lambda places: len(places.values()) == 1,
    ],
)
def test_a_rule_that_depends_on_the_listed_cells_is_refused(shows, objective, backend):
    def add(model, puzzle, at):
        if any(shows(now[0]) for now in at):
            model.add_bool_or([now[0][0, 1] for now in at])

    with pytest.raises(InputError, match="two verdicts"):
        solve(ROW, rule=add, objective=objective, backend=backend)
    with pytest.raises(InputError, match="two verdicts"):
        check(ROW, STRAIGHT, rule=add, objective=objective)


@pytest.mark.parametrize("key", [[1, 0], np.array([1, 0]), (np.int64(1), np.int8(0)), (1.0, 0)])
def test_any_pair_of_whole_numbers_is_a_cell(key):
    assert solve(ROW, rule=avoiding(key)).answer == 4


@pytest.mark.parametrize(
    "key", ["1,0", "10", 1, None, (1,), (1, 0, 0), ("1", "0"), (0.5, 0), {0, 1}]
)
@pytest.mark.parametrize(
    "use", [lambda p, key: p[key], lambda p, key: p.get(key, False), lambda p, key: key in p]
)
def test_a_key_that_is_no_cell_is_refused(key, use):
    with pytest.raises(InputError, match="a cell is a pair of whole numbers"):
        check(ROW, STRAIGHT, rule=lambda model, puzzle, at: [use(at[0][0], key)])


@on_both_objectives
@pytest.mark.parametrize("steps", [slice(5, 8), slice(7, 4, -1), slice(np.int64(5), 8, 2)])
def test_a_slice_with_an_end_reaches_past_the_plan(steps, objective):
    def add(model, puzzle, at):
        model.add_bool_and([now[0][BELOW] for now in at[steps]])

    assert solve(ROW, rule=add, objective=objective).answer == 9
    with pytest.raises(IllegalPlanError):
        check(ROW, STRAIGHT, rule=add)


@pytest.mark.parametrize("late", [lambda at: at[900:], lambda at: list(at)[70:75]])
def test_a_rule_on_late_steps_that_a_short_plan_escapes_is_refused(late):
    def add(model, puzzle, at):
        model.add_bool_and([now[0][BELOW] for now in late(at)])

    with pytest.raises(InputError, match="no longer when everyone waits"):
        solve(ROW, rule=add)


@on_both_backends
@on_both_objectives
@pytest.mark.parametrize(
    ("rule", "why"),
    [
        (avoiding((0, 2)), "forbade nothing, as it looked up no floor cell: (x, y) = (0, 2)"),
        (lambda model, puzzle, at: [at[1][0][MIDDLE] == 0], "forbade nothing, as it added no"),
        (avoiding(BELOW), None),
    ],
)
def test_the_result_names_a_rule_that_did_nothing(rule, why, objective, backend):
    result = solve(ROW, rule=rule, objective=objective, backend=backend)
    assert result.answer == 2
    assert why in result.reason if why else result.reason is None


def stays_in_all(model, puzzle, at):
    model.add(sum(now[0][GOAL] for now in at) >= 50)


def stays_in_a_row(model, puzzle, at):
    begins = [model.new_bool_var("") for _ in range(len(at) - 49)]
    model.add_bool_or(begins)
    for t, begin in enumerate(begins):
        model.add_implication(begin, at[t][0][GOAL])


@on_both_backends
@pytest.mark.parametrize("rule", [stays_in_all, stays_in_a_row])
def test_deadlines_do_not_limit_the_waits_that_a_rule_asks_for(rule, backend):
    assert solve(HURRIED, rule=rule, backend=backend).answer == 51
    with pytest.raises(InputError, match="more than 32 steps"):
        solve(HURRIED, rule=rule, backend=backend, objective="sum-of-costs")


@on_both_objectives
@pytest.mark.parametrize(
    "rule",
    [
        lambda model, puzzle, at: model.add(len(at) > 5000),
        lambda model, puzzle, at: model.add(sum(now[0][GOAL] for now in at) > 5000),
        lambda model, puzzle, at: model.add(model.new_int_var(0, len(at), "") > 5000),
        lambda model, puzzle, at: model.add_bool_or(at[0][0][BELOW], len(at[1:]) > 5000),
        lambda model, puzzle, at: model.add_bool_or(at[0][0][BELOW], len(at[:-5000]) > 0),
        lambda model, puzzle, at: model.add_bool_or(at[0][0][BELOW], len([*reversed(at)]) > 5000),
    ],
)
def test_a_rule_that_longer_waits_would_keep_is_never_unsolvable(rule, objective):
    def stop_past_the_deadline(now):
        if now.lower_bound > 50:
            raise StopSearch

    result = solve(HURRIED, rule=rule, objective=objective, on_progress=stop_past_the_deadline)
    assert result.status == "unknown"
    assert result.lower_bound > 3


@on_both_objectives
def test_the_result_says_how_to_write_a_rule_so_that_it_can_be_refuted(objective):
    def add(model, puzzle, at):
        model.add_bool_or([now[0][BELOW] for now in at])

    def run_out_of_memory(now):
        if now.lower_bound > 50:
            raise MemoryError

    result = solve(HURRIED, rule=add, objective=objective, on_progress=run_out_of_memory)
    assert "loop over at[:T]" in result.reason


@on_both_objectives
def test_a_rule_that_no_wait_can_help_is_unsolvable(objective):
    def add(model, puzzle, at):
        model.add(sum(x for now in at[:9] for cell, x in now[0].items() if cell == BELOW) >= 1)
        model.add_bool_or(at[-1][0][GOAL])

    assert solve(HURRIED, rule=add, objective=objective).answer == -1


@on_both_backends
@pytest.mark.parametrize("deadline", [4, None])
def test_a_rule_that_forbids_the_final_waits_is_refused_under_the_sum_of_costs(deadline, backend):
    def restless(model, puzzle, at):
        model.add_bool_or([now[0][BELOW] for now in at])
        model.add(sum(now[0][GOAL] for now in at) <= 2)

    puzzle = replace(ROW, deadline=[deadline], objective="sum-of-costs")
    with pytest.raises(InputError, match="no longer when everyone waits"):
        solve(puzzle, rule=restless, backend=backend)


def test_a_fault_that_only_tidying_meets_leaves_the_answer():
    is_tidying = []

    def add(model, puzzle, at):
        assert not any(is_tidying)
        avoiding(MIDDLE)(model, puzzle, at)

    def listen(now):
        is_tidying.append("tidying" in now.activity)

    assert solve(ROW, rule=add, on_progress=listen).answer == 4
    assert any(is_tidying)


@pytest.mark.parametrize(
    "join",
    [
        lambda m, x, y: m.add_implication(x, ~y),
        lambda m, x, y: m.add_bool_or(x).only_enforce_if(y),
        lambda m, x, y: m.add(x + y <= 1),
        lambda m, x, y: m.add_max_equality(x, [y, 0]),
        lambda m, x, y: m.add_element(x, [0, y], 1),
        lambda m, x, y: m.add_allowed_assignments([x, y], [(0, 1)]),
        lambda m, x, y: m.add_inverse([x], [y]),
        lambda m, x, y: m.add_circuit([(0, 1, x), (1, 0, y)]),
        lambda m, x, y: m.add_reservoir_constraint_with_active([x], [1], [y], 0, 1),
        lambda m, x, y: m.add_no_overlap([m.new_fixed_size_interval_var(v, 1, "") for v in (x, y)]),
        lambda m, x, y: m.add_cumulative([m.new_fixed_size_interval_var(x, 1, "")], [1], y),
    ],
)
def test_every_kind_of_constraint_links_its_agents_and_a_constant_links_none(join):
    model = CpModel()
    x, y, z = (model.new_bool_var("") for _ in range(3))
    join(model, x, y)
    for literal in (x, z):
        model.add_bool_or(literal, False)
    assert Ties(model, {x.index: 0, y.index: 1, z.index: 2}).groups() == [(0, 1), (2,)]
