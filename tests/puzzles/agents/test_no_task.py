"""An agent with no task, which may end anywhere."""

from dataclasses import replace
from random import Random

import pytest

import cpsolve
from cpsolve import Agents, IllegalPlanError
from cpsolve.puzzles import FORMATS
from cpsolve.puzzles.agents.generate.shrink import smaller
from cpsolve.puzzles.agents.scene import lay_out

# The idle agent must back away to the pocket, which is two steps off.
TEXT = """map: {dimensions: [5, 2], obstacles: [[0, 1], [1, 1], [3, 1], [4, 1]]}
agents:
  - {name: busy, start: [0, 0], goal: [4, 0]}
  - {name: idle, start: [3, 0], potentialGoals: []}
"""
(CORRIDOR,) = cpsolve.parse(TEXT)


@pytest.mark.parametrize("backend", ["cp", "groups", "bfs"])
@pytest.mark.parametrize(
    ("rules", "makespan", "sum_of_costs"),
    [
        ({}, 4, 6),
        ({"any_goal": True}, 4, 6),
        ({"leave_at_goal": True}, 4, 4),
        ({"no_following": True}, 5, 7),
        ({"deadline": (None, 1)}, -1, -1),
    ],
)
def test_it_gives_way_and_stays_where_it_is_then(backend, rules, makespan, sum_of_costs):
    puzzle = replace(CORRIDOR, **rules)
    assert cpsolve.solve(puzzle, backend=backend).answer == makespan
    assert cpsolve.solve(puzzle, backend=backend, objective="sum-of-costs").answer == sum_of_costs


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("objective", ["makespan", "sum-of-costs"])
def test_the_solver_agrees_with_bfs(seed, objective):
    rng, rows = Random(seed), ["....", "#.#."]
    floor = [(x, y) for y in range(2) for x in range(4) if rows[y][x] == "."]
    goals = [[goal] for goal in rng.sample(floor, 2)]
    puzzle = Agents(rows, rng.sample(floor, 3), potential_goals=[*goals, []], any_goal=seed > 3)
    found, reference = (
        cpsolve.solve(puzzle, backend=b, objective=objective) for b in (None, "bfs")
    )
    assert found.answer == reference.answer


def test_under_any_goal_the_others_still_have_their_tasks():
    puzzle = replace(CORRIDOR, any_goal=True)
    assert puzzle.subset([0, 1]).allowed_goals[0] == {(4, 0)}
    with pytest.raises(IllegalPlanError, match="busy"):
        cpsolve.check(puzzle, [puzzle.starts])


def test_a_model_is_given_all_the_floor_as_its_goals():
    assert [len(goals) for goals in CORRIDOR.spelled_out().potential_goals] == [1, 6]


def test_it_is_written_back_and_shrunk_with_no_task():
    yaml = FORMATS["yaml"]
    assert "potentialGoals: []" in yaml.write([CORRIDOR])
    assert cpsolve.parse(yaml.write([CORRIDOR])) == [CORRIDOR]
    pairs = [each for each in smaller(CORRIDOR) if len(each.starts) == 2]
    assert {tuple(map(len, each.tasks)) for each in pairs} == {(1, 0)}


def test_no_goal_is_drawn_for_it():
    scene = lay_out(CORRIDOR, (CORRIDOR.starts,))
    assert (scene.shared_goals, scene.figures[1].goal) == ((), None)
    assert "may end anywhere" in scene.figures[1].remark


def test_too_few_goals_are_unsolvable_and_the_reason_says_how_to_write_no_task():
    result = cpsolve.solve(*cpsolve.parse(TEXT.replace("[]", "[[4, 0]]")))
    assert (result.answer, "`potentialGoals: []`" in result.reason) == (-1, True)
