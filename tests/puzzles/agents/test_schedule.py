"""Schedules, run by a simulator that knows only the file and the puzzle."""

import json
from functools import cache
from random import Random

import pytest
from walked import plan_of, random_walks

from cpsolve import Agents, check
from cpsolve.puzzles.agents.checker import served
from cpsolve.puzzles.agents.schedule import schedule

AHEAD = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


class Collision(Exception):
    pass


class Robot:
    """It fills both cells of a move until that move is done."""

    def __init__(self, puzzle, agent, actions):
        self.cells, self.actions = [puzzle.starts[agent]], actions
        self.heading = puzzle.heading[agent] if puzzle.heading else None
        self.done, self.is_busy, self.served = 0, False, []

    def begin(self, filled):
        action, (x, y) = self.actions[self.done], self.cells[0]
        cell, self.is_busy = tuple(action["cell"]), True
        if action["action"] == "move":
            ways = [AHEAD[self.heading]] if self.heading else AHEAD.values()
            assert (cell[0] - x, cell[1] - y) in ways
            if cell in filled:
                raise Collision
            self.cells.append(cell)
            return
        assert cell == (x, y)
        if action["action"] == "turn":
            assert abs(AHEAD[action["heading"]][0]) != abs(AHEAD[self.heading][0])
            self.heading = action["heading"]
        else:
            self.served.append((cell, action["dwell"]))

    def finish(self):
        self.cells, self.done, self.is_busy = self.cells[-1:], self.done + 1, False

    def has_work(self):
        return self.done < len(self.actions)


def simulate(puzzle, agents, seed):
    """Begin and end actions in a random order, in which some robots are far slower than others."""
    rng = Random(seed)
    robots = {name: Robot(puzzle, i, agents[name]) for i, name in enumerate(puzzle.names)}
    speed = {robot: rng.choice([1, 10, 1000]) for robot in robots.values()}

    def may_act(robot):
        after = robot.actions[robot.done]["after"]
        return robot.is_busy or not after or robots[after["agent"]].done > after["index"]

    while working := [robot for robot in robots.values() if robot.has_work()]:
        ready = list(filter(may_act, working))
        assert ready, "the robots are stuck"
        (robot,) = rng.choices(ready, [speed[each] for each in ready])
        present = working if puzzle.leave_at_goal else robots.values()
        if robot.is_busy:
            robot.finish()
        else:
            robot.begin({cell for each in present for cell in each.cells})
    for agent, robot in enumerate(robots.values()):
        assert robot.cells[0] in puzzle.allowed_goals[agent]
        assert robot.served == list(puzzle.stops[agent] if puzzle.stops else [])
        assert not puzzle.goal_heading or puzzle.goal_heading[agent] in (None, robot.heading)


def written(puzzle, plan):
    check(puzzle, plan)
    return json.loads(json.dumps(schedule(puzzle, plan)))["agents"]


@cache
def walks():
    return list(map(random_walks, range(120)))


def test_under_any_delays_nobody_collides_or_is_stuck_and_every_stop_is_served():
    for puzzle, plan in walks():
        agents = written(puzzle, plan)
        for seed in range(4):
            simulate(puzzle, agents, seed)


@pytest.mark.parametrize("kind", ["move", "serve"])
def test_robots_collide_once_they_do_not_wait_for_one_kind_of_action(kind):
    def run_all():
        for seed, (puzzle, plan) in enumerate(walks()):
            agents = written(puzzle, plan)
            for action in (action for own in agents.values() for action in own):
                if (by := action["after"]) and agents[by["agent"]][by["index"]]["action"] == kind:
                    action["after"] = None
            simulate(puzzle, agents, seed)

    with pytest.raises(Collision):
        run_all()


def test_a_step_is_that_at_which_the_plan_shows_the_action_done():
    for puzzle, plan in walks():
        for agent, own in enumerate(written(puzzle, plan).values()):
            assert all(plan[each["step"]][agent] == tuple(each["cell"]) for each in own)
            ends = [each["step"] for each in own if each["action"] == "serve"]
            assert ends == served(puzzle, plan)[agent]


def test_a_turn_during_a_dwell_comes_before_its_serve_and_waits_are_left_out():
    stops = [[((0, 0), 0), ((1, 0), 2), ((1, 0), 1)]]
    puzzle = Agents([".."], [(0, 0)], [(1, 0)], heading=["east"], stops=stops, release=[1])
    (actions,) = written(puzzle, plan_of("0,0e 0,0e 1,0e 1,0e 1,0n 1,0n")).values()
    assert [tuple(each.values()) for each in actions] == [
        ("serve", [0, 0], 0, 0, None),
        ("move", [1, 0], 2, None),
        ("turn", [1, 0], "north", 4, None),
        ("serve", [1, 0], 2, 4, None),
        ("serve", [1, 0], 1, 5, None),
    ]


@pytest.mark.parametrize(("stops", "after"), [([], None), ([(1, 0)], {"agent": "0", "index": 0})])
def test_a_move_waits_for_the_last_action_of_an_agent_that_leaves_if_it_has_one(stops, after):
    puzzle = Agents([".."], [(1, 0), (0, 0)], [(1, 0)] * 2, leave_at_goal=True, stops=[stops, []])
    assert written(puzzle, plan_of("1,0", "0,0 1,0"))["1"][0]["after"] == after


def test_an_agent_that_leaves_by_turning_to_its_goal_heading_is_waited_for():
    turning = {"heading": ["east", None], "goal_heading": ["north", None]}
    puzzle = Agents([".."], [(1, 0), (0, 0)], [(1, 0)] * 2, leave_at_goal=True, **turning)
    agents = written(puzzle, plan_of("1,0e 1,0n", "0,0 0,0 1,0"))
    assert agents["1"][0]["after"] == {"agent": "0", "index": 0}


def test_an_agent_that_returns_to_a_cell_does_not_wait_for_itself():
    (actions,) = written(Agents([".."], [(0, 0)], [(0, 0)]), plan_of("0,0 1,0 0,0")).values()
    assert [each["after"] for each in actions] == [None, None]


def test_the_heading_that_a_plan_gives_to_an_agent_that_does_not_turn_is_no_action():
    assert written(Agents(["."], [(0, 0)], [(0, 0)]), plan_of("0,0e 0,0n")) == {"0": []}
