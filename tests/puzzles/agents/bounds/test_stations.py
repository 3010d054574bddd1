"""The stations' schedule: its bound against BFS, and the plans that its order leads to."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest
from drawn import agents, by_bfs, random_fleet

import cpsolve
from cpsolve.engine.pruning import NoPlanError
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles import type_of
from cpsolve.puzzles.agents import methods
from cpsolve.puzzles.agents.bounds import stations
from cpsolve.puzzles.agents.puzzle import floor_of

OBJECTIVES = ["makespan", "sum-of-costs"]
QUEUE = replace(agents(".a. b.c", ".a. b.c"), stops=[[((1, 1), 2)]] * 3)


def scheduled(puzzle):
    """The search after its distances and its schedule."""
    search = methods.search_for(SearchState(type_of(puzzle), puzzle), Settings())
    next(methods.raise_by_distances(search))
    search.before = search.state.bound.value
    next(stations.raise_by_schedule(search))
    return search


@pytest.mark.parametrize(
    ("rules", "bound"),
    [
        ({}, 10),
        ({"objective": "sum-of-costs"}, 4 + 7 + 10),
        ({"no_following": True}, 12),
        ({"release": [20, 0, 0]}, 24),
    ],
    ids=str,
)
def test_agents_at_one_station_take_turns(rules, bound):
    puzzle = replace(QUEUE, **rules)
    assert scheduled(puzzle).state.bound.value == bound == by_bfs(puzzle)


def test_two_stops_in_a_row_on_one_cell_share_a_step():
    puzzle = replace(agents("a.b", "a.b"), stops=[[((1, 0), 1), ((1, 0), 1)], [(1, 0)]])
    assert scheduled(puzzle).state.bound.value == by_bfs(puzzle) == 5


@pytest.mark.parametrize(
    ("rules", "bound"),
    [({}, 11), ({"no_following": True}, 12), ({"leave_at_goal": True}, 7)],
    ids=str,
)
def test_at_a_dead_end_one_agent_must_come_out_before_the_next_goes_in(rules, bound):
    puzzle = replace(agents("a.b #.# #.#", "a.b #.# #.#"), stops=[[((1, 2), 0)]] * 2, **rules)
    assert scheduled(puzzle).state.bound.value == bound <= by_bfs(puzzle)
    assert puzzle.leave_at_goal or by_bfs(puzzle) == bound


def test_deadlines_that_the_queue_cannot_meet_are_refuted():
    result = cpsolve.solve(replace(QUEUE, deadline=[9] * 3), backend="groups")
    assert (result.answer, result.proof, result.reason) == (-1, "cp-sat", stations.TOO_LATE)


@pytest.mark.parametrize("first", [8, 9, 10, 11])
@pytest.mark.parametrize("last", [None, 12])
def test_a_station_that_closes_for_good_must_have_served_everybody(first, last):
    puzzle = replace(QUEUE, closed=[((1, 1), 20, None), ((1, 1), first, last)])
    if first <= 9 and last is None:
        with pytest.raises(NoPlanError, match=stations.TOO_LATE):
            scheduled(puzzle)
        assert by_bfs(puzzle) == -1
    else:
        assert scheduled(puzzle).state.bound.value == 10 <= by_bfs(puzzle)


@pytest.mark.parametrize(("robots", "side", "dwell"), [(2, 4, 300), (3, 5, 30), (4, 8, 20)])
def test_a_few_agents_in_a_long_queue_are_not_left_to_the_whole_model(robots, side, dwell):
    starts = [(x, 0) for x in range(robots)]
    wave = cpsolve.Agents(("." * side,) * side, starts, starts, stops=[[((1, 2), dwell)]] * robots)
    result = cpsolve.solve(wave)
    assert (result.status, result.backend, result.solver_calls) == ("optimal", "groups", 1)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_the_bound_is_sound_under_every_rule_and_often_beats_the_distances(objective):
    raised = 0
    for seed in range(30):
        rng, puzzle = Random(seed), random_fleet(seed)
        cells = rng.sample(floor_of(puzzle), 2)
        stops = [
            [(rng.choice(cells), rng.randint(0, 2)) for _ in range(rng.randint(1, 2))]
            for _ in puzzle.names
        ]
        puzzle = replace(puzzle, stops=stops, objective=objective)
        answer, bound = by_bfs(puzzle), -1
        with suppress(NoPlanError):
            search = scheduled(puzzle)
            bound = search.state.bound.value
            raised += bound > search.before
        assert answer == -1 or 0 <= bound <= answer, seed
    assert raised >= 3


def test_a_saturated_station_gets_a_plan_near_its_bound():
    starts = [(x, y) for x in (10, 11) for y in range(8)]
    wave = cpsolve.Agents(("." * 12,) * 8, starts, starts, stops=[[((0, 3), 4)]] * 16)
    result = cpsolve.solve(wave, gap="3%")
    assert (result.lower_bound, result.proof) == (10 + 16 * 5 - 1 + 11, "cp-sat")
    assert result.gap <= 0.03
