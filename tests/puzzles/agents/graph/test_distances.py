"""An agent's distances are true, whether they are kept or searched for again."""

import numpy as np
import pytest
from drawn import MEMORY, agents, distances_of, random_agents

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


def test_a_short_walk_searches_little_of_a_map_whose_distances_are_not_kept():
    distances = distances_of(Agents(("." * 100,) * 100, ((5, 5),), ((7, 5),)), 0)
    assert 0 < np.count_nonzero(distances.to_goal(0, 4) < FAR) < 100


@pytest.mark.usefixtures("either_size")
def test_a_goal_that_is_cut_off_is_named():
    assert cpsolve.solve(agents("aA#b#B")).reason == "agent b cannot reach its goal"
