"""An agent's distances are true, whether they are kept or searched for again."""

from dataclasses import replace

import numpy as np
import pytest
from drawn import MEMORY, agents, by_bfs, distances_of, random_agents, random_fleet

import cpsolve
from cpsolve import Agents
from cpsolve.core import grid
from cpsolve.puzzles.agents.graph.states import FAR
from cpsolve.puzzles.agents.puzzle import floor_of


@pytest.mark.parametrize("memory", [0, MEMORY])
@pytest.mark.parametrize("seed", range(6))
def test_distances_are_true_on_every_walk_within_the_detour(seed, memory):
    puzzle = random_agents(seed, 9 + seed, 12, count=8, walls=0.3)
    found, floor = distances_of(puzzle, memory), set(floor_of(puzzle))
    for agent, (start, goal) in enumerate(zip(puzzle.starts, puzzle.goals, strict=True)):
        to_goal, from_start = grid.distances(goal, floor), grid.distances(start, floor)
        assert found.distance(agent) == to_goal.get(start, FAR)
        for detour in (0, 1, 4) if start in to_goal else ():
            near = [c for c in to_goal if to_goal[c] + from_start[c] <= to_goal[start] + detour]
            numbers = found.motion.numbers(near)
            assert found.to_goal(agent, detour)[numbers].tolist() == [to_goal[c] for c in near]
            assert list(found.from_start(agent, detour)[numbers]) == [from_start[c] for c in near]


@pytest.mark.parametrize("memory", [0, MEMORY])
def test_the_distance_of_an_agent_of_a_fleet_is_the_answer_of_bfs_for_it_alone(memory):
    answers = set()
    for seed in range(100):
        fleet = replace(random_fleet(seed, 4, 3), deadline=())
        distances = distances_of(fleet, memory)
        for agent in (0, 1):
            answers.add(answer := by_bfs(fleet.subset([agent])))
            assert distances.distance(agent) == (FAR if answer == -1 else answer), seed
    assert answers > {-1, 0, 1, 15}


def test_a_search_with_stops_and_turns_that_ends_early_is_true_as_far_as_the_detour():
    for seed in range(40):
        fleet = replace(random_fleet(seed, 5, 4, others=False), heading=("east", "north"))
        whole = distances_of(fleet)
        for detour in (0, 3):
            near = whole.to_goal(0) <= whole.fewest_moves(0) + detour
            expected = np.where(near, whole.to_goal(0), FAR)
            assert list(distances_of(fleet, 0).to_goal(0, detour)) == list(expected), seed


@pytest.mark.parametrize(("heading", "most"), [((), 100), (("east",), 400)])
def test_a_short_walk_searches_little_of_a_map_whose_distances_are_not_kept(heading, most):
    distances = distances_of(Agents(("." * 100,) * 100, ((5, 5),), ((7, 5),), heading=heading), 0)
    assert 0 < np.count_nonzero(distances.to_goal(0, 4) < FAR) < most


@pytest.mark.usefixtures("either_size")
def test_a_goal_that_is_cut_off_is_named():
    assert cpsolve.solve(agents("aA#b#B")).reason == "agent b cannot reach its goal"
