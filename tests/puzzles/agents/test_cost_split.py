"""The split of a sum of costs into travel, service, waits and detours."""

from dataclasses import replace

import pytest
from walked import plan_of, random_walks

from cpsolve import Agents, check
from cpsolve.puzzles.agents.checker import costs
from cpsolve.puzzles.agents.cost_split import cost_split
from cpsolve.puzzles.agents.puzzle import reference_search

EAST, WEST = {"heading": ["east"]}, {"heading": ["west"]}
CHOICE = {"goals": (), "potential_goals": [[(1, 0), (2, 0)]]}


@pytest.mark.parametrize(
    ("rules", "path", "parts"),
    [
        ({}, "0,0 0,0 0,1 1,1 2,1 2,0 2,0 2,0", (2, 0, 1, 2)),
        ({}, "0,0 1,0 2,0 2,0 2,1 2,0", (2, 0, 1, 2)),  # It steps off its goal again.
        ({}, "0,0e 0,0n 1,0n 2,0n", (2, 0, 1, 0)),  # Only an agent with a heading turns.
        ({"release": [2]}, "0,0 0,0 0,0 1,0 2,0", (2, 0, 2, 0)),
        ({"closed": [((1, 0), 0, 1)]}, "0,0 0,0 1,0 2,0", (2, 0, 1, 0)),
        ({"closed": [((1, 0), 0, 9)]}, "0,0 0,1 1,1 2,1 2,0", (2, 0, 0, 2)),
        ({"closed": [((1, 0), 0, None)]}, "0,0 0,1 1,1 2,1 2,0", (4, 0, 0, 0)),  # It is a wall.
        ({"one_way": [((1, 0), (0, 0))]}, "0,0 0,1 1,1 2,1 2,0", (4, 0, 0, 0)),
        (CHOICE, "0,0 1,0 2,0", (1, 0, 0, 1)),
        ({"goals": (), "potential_goals": [[]]}, "0,0 0,0 1,0", (0, 0, 1, 1)),
        ({"stops": [[((1, 0), 1), ((1, 0), 1)]]}, "0,0 1,0 1,0 1,0 1,0 2,0", (2, 2, 1, 0)),
        ({"stops": [[((1, 0), 2)]]}, "0,0 1,0 1,0 0,0 1,0 1,0 1,0 2,0", (2, 2, 1, 2)),
        (EAST, "0,0e 0,0s 0,0e 1,0e 2,0e 2,0s", (2, 0, 0, 2)),  # Its last turn costs nothing.
        (EAST | {"goal_heading": ["south"]}, "0,0e 1,0e 2,0e 2,0e 2,0s", (3, 0, 1, 0)),
        ({"heading": ["south"], "stops": [[((0, 0), 1)]]}, "0,0s 0,0e 1,0e 2,0e", (2, 1, 0, 0)),
        (
            {"heading": ["south"], "stops": [[((0, 0), 1)]]},
            "0,0s 0,0s 0,0e 1,0e 2,0e",
            (2, 1, 0, 1),
        ),
        (WEST | {"stops": [[((0, 0), 3)]]}, "0,0w 0,0w 0,0s 0,0e 1,0e 2,0e", (2, 3, 0, 0)),
    ],
)
def test_each_step_goes_to_its_part(rules, path, parts):
    puzzle, plan = replace(Agents(["...", "..."], [(0, 0)], [(2, 0)]), **rules), plan_of(path)
    check(puzzle, plan)
    names = "travel", "service", "waits", "detours"
    assert cost_split(puzzle, plan) == dict(zip(names, parts, strict=True))


def test_agents_with_the_same_goals_each_travel_to_their_nearest():
    puzzle = Agents(["......"], [(1, 0), (3, 0)], [(0, 0), (5, 0)], any_goal=True)
    assert cost_split(puzzle, plan_of("1,0 0,0", "3,0 4,0 5,0"))["travel"] == 3


def test_the_kernels_of_a_large_split_are_compiled_with_a_notice(monkeypatch):
    notices = []
    monkeypatch.setattr(f"{cost_split.__module__}.compile_once", notices.extend)
    for side, expected in ((5, []), (40, ["the search for distances"])):
        puzzle = Agents(("." * side,) * side, ((0, 0),), ((1, 0),))
        assert cost_split(puzzle, (puzzle.starts, puzzle.goals))["travel"] == 1
        assert notices == expected


def test_under_every_rule_no_part_is_negative_and_travel_and_service_are_what_bfs_needs_alone():
    for puzzle, plan in map(random_walks, range(60)):
        split, free = cost_split(puzzle, plan), replace(puzzle, release=(), closed=())
        assert min(split.values()) >= 0
        assert sum(split.values()) == sum(costs(puzzle, plan))
        searches = [reference_search(free.subset([agent]), 10**6) for agent in range(4)]
        alone = sum(each.lower_bound for each in searches)
        assert split["travel"] + split["service"] == alone
