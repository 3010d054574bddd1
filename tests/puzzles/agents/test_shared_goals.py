"""Agents that leave at their goals may have the same goal."""

from dataclasses import replace
from random import Random

import pytest
from drawn import by_bfs, open_field, random_agents

from cpsolve import Agents, InputError, parse, solve

STATION = """map: {dimensions: [5, 1], obstacles: []}
agents:
  - {name: west, start: [0, 0], goal: [2, 0]}
  - {name: east, start: [4, 0], goal: [2, 0]}
"""


def to_stations(puzzle, stations, seed, **variant):
    goals = Random(seed).choices(puzzle.goals[:stations], k=len(puzzle.goals))
    return replace(puzzle, goals=goals, leave_at_goal=True, **variant)


@pytest.mark.parametrize("backend", ["cp", "groups", "bfs"])
def test_agents_arrive_at_one_goal_in_turn(backend):
    (puzzle,) = parse(STATION, leave_at_goal=True)
    assert solve(puzzle, backend=backend).answer == 3
    assert solve(puzzle, backend=backend, no_following=True).answer == 4
    assert solve(puzzle, backend=backend, objective="sum-of-costs").answer == 5


def test_agents_that_stay_may_not_share_a_goal():
    with pytest.raises(InputError, match=r"4: agent east has the same goal .* --leave-at-goal"):
        parse(STATION)
    with pytest.raises(ValueError, match="unless agents leave"):
        Agents(["..."], [(0, 0), (2, 0)], [(1, 0), (1, 0)])


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["makespan", "sum-of-costs"])
@pytest.mark.parametrize("no_following", [False, True])
def test_every_method_agrees_with_bfs(objective, no_following):
    ways = [{"backend": "cp"}, {"backend": "groups"}, {"backend": "cp", "prune": 3}]
    ways += [{"model": "integer"}] if objective == "makespan" else []
    for seed in range(15):
        variant = {"objective": objective, "no_following": no_following}
        puzzle = to_stations(random_agents(seed, count=3 + seed % 2), 2, seed, **variant)
        assert {solve(puzzle, **way).answer for way in ways} == {by_bfs(puzzle)}


def test_a_crowd_gets_a_plan_to_a_few_stations():
    result = solve(to_stations(open_field(20, 40), 8, seed=1), time_limit=20)
    assert result.status == "optimal"
