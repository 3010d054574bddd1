"""The router and what stands on it: the table of conflicts, and negotiation."""

from dataclasses import replace
from itertools import combinations
from random import Random

import numpy as np
import pytest
from drawn import (
    CLOCKWISE,
    MEMORY,
    distances_of,
    open_field,
    random_agents,
    under_every_rule,
)

import cpsolve
from cpsolve import Agents, IllegalPlanError
from cpsolve.core import grid
from cpsolve.puzzles.agents.plans import makespan
from cpsolve.puzzles.agents.plans.tidy import Tidying
from cpsolve.puzzles.agents.puzzle import floor_of
from cpsolve.puzzles.agents.routing.negotiation import Negotiation
from cpsolve.puzzles.agents.routing.router import NO_LIMIT, Costs
from cpsolve.puzzles.agents.routing.routes import Routes

EARLIEST = Costs(step=1, move=0, claim=NO_LIMIT, noise=0, greed=0)


def stroll(puzzle, agent, steps, rng):
    """A random path that ends on the agent's goal."""
    goal, path = puzzle.goals[agent], [puzzle.starts[agent]]
    left = grid.distances(goal, set(floor_of(puzzle)))
    for step in range(steps - 1, -1, -1):
        is_gone = puzzle.leave_at_goal and path[-1] == goal
        near = [goal] if is_gone else puzzle.within_one_step(path[-1])
        path.append(rng.choice([cell for cell in near if left[cell] <= step]))
    return path


def all_paths(puzzle, agent, steps):
    paths = [[puzzle.starts[agent]]]
    for _ in range(steps):
        paths = [[*path, cell] for path in paths for cell in puzzle.within_one_step(path[-1])]
    return [path for path in paths if path[-1] == puzzle.goals[agent]]


def cost_if_legal(puzzle, *paths):
    try:
        cpsolve.check(puzzle, list(zip(*paths, strict=True)))
    except IllegalPlanError:
        return None
    return sum(
        max((t + 1 for t, cell in enumerate(path) if cell != path[-1]), default=0) for path in paths
    )


def settled(distances, horizon, rounds=200):
    negotiation = Negotiation(
        Routes(distances, horizon, MEMORY, makespan.ONCOMING), makespan.ON_TIME
    )
    negotiation.place(distances.longest_first())
    for _ in range(rounds):
        if not (conflicted := negotiation.routes.conflicted()):
            return negotiation.routes
        negotiation.negotiate(conflicted)
    raise AssertionError("the negotiation did not settle")


@under_every_rule
@pytest.mark.usefixtures("either_size")
def test_the_table_finds_just_the_conflicts_that_the_checker_finds(rules):
    rng, outcomes = Random(0), set()
    for seed in range(25):
        puzzle = replace(random_agents(seed, 4, 3, count=4, walls=0), **rules)
        paths = [[*stroll(puzzle, agent, 6, rng), puzzle.goals[agent]] for agent in range(4)]
        routes = Routes(distances_of(puzzle), 7, MEMORY)
        routes.put_all(np.array([routes.motion.numbers(path) for path in paths]))
        illegal = {
            pair
            for pair in combinations(range(4), 2)
            if cost_if_legal(puzzle.subset(pair), *(paths[agent] for agent in pair)) is None
        }
        assert routes.conflicts() == illegal
        outcomes.add(len(illegal))
    assert len(outcomes) > 3


@under_every_rule
@pytest.mark.usefixtures("either_size")
def test_a_wide_search_finds_the_earliest_of_all_legal_paths(rules):
    rng, outcomes = Random(0), set()
    for seed in range(12):
        puzzle = replace(random_agents(seed, 3, 2, count=2, walls=0), **rules)
        other = stroll(puzzle, 0, 5, rng)
        costs = {cost_if_legal(puzzle, other, path) for path in all_paths(puzzle, 1, 5)} - {None}
        routes = Routes(distances_of(puzzle), 5, MEMORY)
        routes.put(0, routes.motion.numbers(other))
        path, _ = routes.route(1, EARLIEST, deadline=5, width=100)
        found = None if path is None else cost_if_legal(puzzle, other, routes.motion.cells(path))
        assert (found, path is None) == (min(costs, default=None), not costs)
        outcomes.add(found)
    assert len(outcomes) > 2


@under_every_rule
@pytest.mark.usefixtures("either_size")
def test_negotiation_and_tidying_give_a_legal_plan(rules):
    puzzle = replace(open_field(8, 14), **rules)
    routes = settled(distances_of(puzzle), 24)
    before = routes.arrivals.copy()
    list(Tidying(routes).rounds())
    cpsolve.check(puzzle, routes.plan())
    assert (routes.arrivals <= before).all()


@pytest.mark.usefixtures("either_size")
def test_the_router_does_not_assume_that_a_move_can_be_undone():
    distances = distances_of(CLOCKWISE)
    assert [distances.distance(0), distances.distance(1)] == [7, 7]
    routes = settled(distances, 12)
    list(Tidying(routes).rounds())
    assert routes.arrivals.tolist() == [7, 7]


def test_a_crowd_settles_at_its_bound_within_its_usual_work():
    distances = distances_of(open_field(16, 100))
    routes = settled(distances, max(map(distances.distance, range(100))))
    assert routes.effort < 0.1


def test_a_beam_keeps_a_long_walk_cheap():
    distances = distances_of(Agents(("." * 60,) * 60, ((0, 0),), ((59, 59),)))
    assert settled(distances, 300).effort < 5e-4
