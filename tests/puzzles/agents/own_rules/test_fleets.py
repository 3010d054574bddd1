"""A user's rule, for agents that turn or have stops."""

from dataclasses import replace
from itertools import count, pairwise
from random import Random

import pytest
import ruled
from drawn import MEMORY, agents, by_bfs, random_fleet
from folders import ROOT

from cpsolve import solve
from cpsolve.core.grid import Pose, heading_of
from cpsolve.puzzles import rule_files, with_rules
from cpsolve.puzzles.agents.own_rules.rule import FINAL_WAITS
from cpsolve.puzzles.agents.own_rules.tidy import tidied
from cpsolve.puzzles.agents.puzzle import floor_of


def one_way(moves):
    def add(model, puzzle, at):
        for now, then in pairwise(at):
            for before, after in zip(now, then, strict=True):
                for u, v in moves:
                    model.add_bool_or(~before[v], ~after[u])

    return add


def case_of(seed, objective):
    """A fleet, a rule, and the same fleet with a built-in rule that means the same, for BFS."""
    rng, puzzle = Random(seed), replace(random_fleet(seed), objective=objective)
    floor, stops = floor_of(puzzle), puzzle.stops or ((), ())
    if not (stops[0] or puzzle.leave_at_goal):
        cell = rng.choice(floor)
        return puzzle, ruled.visit([0], cell).add, replace(puzzle, stops=[[cell], stops[1]])
    edges = [(u, v) for u in floor for v in puzzle.within_one_step(u) if u < v]
    moves = [edge[:: rng.choice([1, -1])] for edge in rng.sample(edges, 2)]
    return replace(puzzle, one_way=()), one_way(moves), replace(puzzle, one_way=moves)


def tidiest(puzzle, path, rule=lambda *_: None):
    puzzle = with_rules(puzzle, rule_files(rule))
    *_, plan = tidied(puzzle, tuple(zip(path)), MEMORY)
    return [(position[0], heading_of(position)) for (position,) in plan]


@pytest.mark.parametrize("objective", ["makespan", "sum-of-costs"])
@pytest.mark.parametrize("backend", ["cp", "groups"])
@pytest.mark.parametrize("seed", range(0, 60, 20))
def test_a_rule_gives_the_answer_that_bfs_gives_for_its_built_in_twin(seed, objective, backend):
    cases = (case_of(each, objective) for each in count(seed))
    puzzle, rule, twin = next(case for case in cases if by_bfs(case[2]) > 0)
    assert solve(puzzle, rule=rule, backend=backend).answer == by_bfs(twin)


def test_a_long_dwell_on_the_goal_does_not_count_among_the_final_waits():
    dwell = FINAL_WAITS + 5

    def add(model, puzzle, at):
        model.add(sum(now[0][1, 0] for now in at) > dwell)

    puzzle = replace(agents("aA"), stops=[[((1, 0), dwell)]], objective="sum-of-costs")
    assert solve(puzzle, rule=add).answer == 1 + dwell


def test_tidying_leaves_no_needless_turn_in_a_dwell():
    puzzle = replace(agents("aA"), heading=["west"], release=[1], stops=[[((0, 0), 5)]])
    ways = ["west", "west", "north", "west", "south", "east"]
    path = [*(Pose((0, 0), way) for way in ways), Pose((1, 0), "east")]
    turning = [(0, "west"), (0, "west"), (0, "north")]
    assert tidiest(puzzle, path) == [*turning, *[(0, "east")] * 3, (1, "east")]


@pytest.mark.parametrize(("wanted", "other"), [("north", "south"), ("south", "north")])
def test_tidying_turns_no_agent_through_the_heading_with_which_it_would_leave(wanted, other):
    puzzle = replace(
        agents("a.", "a."), heading=["west"], goal_heading=[wanted], leave_at_goal=True
    )
    ways = ["west", "west", other, "east", "east", other, "west", "west", wanted]
    path = [Pose((x, 0), way) for x, way in zip([0, 0, 0, 0, 1, 1, 1, 0, 0], ways, strict=True)]
    assert tidiest(puzzle, path, ruled.visit([0], (1, 0)).add)[1] == (0, other)


def test_a_model_file_leaves_the_turns_of_a_tidy_plan_as_they_are():
    puzzle = replace(
        agents("a...A b.... B...."), heading=["east", "south"], closed=[((4, 0), 1, 9)]
    )
    plan = solve(puzzle, rule=lambda *_: None, model=ROOT / "models/agents_boolean.py").plan
    assert {heading_of(now[1]) for now in plan} == {"south"}


def test_tidying_removes_a_detour_between_stops():
    puzzle = replace(agents("A.a."), stops=[[(3, 0)]])
    path = [(x, 0) for x in (2, 1, 2, 3, 2, 1, 0)]
    assert [x for x, _ in tidiest(puzzle, path)] == [2, 3, 2, 1, 0]
