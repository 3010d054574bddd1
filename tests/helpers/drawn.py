"""Puzzles for tests: from small pictures, and at random."""

from dataclasses import replace
from itertools import pairwise, product
from random import Random

import pytest

from cpsolve import Agents, Blocks, solve
from cpsolve.core.grid import HEADINGS
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.puzzle import floor_of

MEMORY = 1 << 30
"""A memory limit that no test meets."""

SITE_RULES = {
    "never_go_the_wrong_way": "one_way",
    "keep_off_closed_cells": "closed",
    "wait_for_the_release": "release",
    "meet_the_deadline": "deadline",
}
"""The function of a model file that states each of a site's rules."""


def agents(starts, goals=None):
    """One picture with starts and capital goals, or a picture of each. Rows are split at spaces."""
    before, after = starts.split(), goals.split() if goals else starts.swapcase().split()
    names = sorted(c for c in "".join(before) if c.islower())

    def find(rows):
        return tuple(next((r.index(n), y) for y, r in enumerate(rows) if n in r) for n in names)

    rows = tuple("".join(c if c == "#" else "." for c in row) for row in before)
    return Agents(rows, find(before), find(after), tuple(names))


def blocks(picture):
    cells = [(c, (x, y)) for y, row in enumerate(picture.split()) for x, c in enumerate(row)]
    names = sorted({c for c, _ in cells} - {"."})
    pieces = tuple(frozenset(cell for c, cell in cells if c == name) for name in names)
    return Blocks(pieces, tuple(names), y_up=False)


def by_bfs(puzzle):
    """The right answer. It is never None, which would equal that of a solver that gave up."""
    answer = solve(puzzle, backend="bfs").answer
    assert answer is not None
    return answer


def random_agents(seed, width=4, height=3, count=3, walls=0.25):
    rng = Random(seed)
    while True:
        rows = ["".join(".#"[rng.random() < walls] for _ in range(width)) for _ in range(height)]
        floor = [(x, y) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "."]
        if len(floor) > count:
            starts, goals = rng.sample(floor, count), rng.sample(floor, count)
            return Agents(tuple(rows), tuple(starts), tuple(goals))


def random_fleet(seed, width=3, height=3, count=2, others=True):
    """Agents that turn, have stops or both. With `others`, any of the other rules may hold too."""
    rng, puzzle = Random(seed), random_agents(seed, width, height, count, walls=0.15)
    floor, words = floor_of(puzzle), list(HEADINGS)
    turning, stopping = rng.choice([(0.8, 0), (0, 0.8), (0.6, 0.6)])

    def for_each(chance, draw, otherwise=None):
        return [draw() if rng.random() < chance else otherwise for _ in range(count)]

    def stops():
        return [(rng.choice(floor), rng.choice([0, 0, 1, 2])) for _ in range(rng.randint(1, 2))]

    def closure():
        first = rng.randint(1, 6)
        return rng.choice(floor), first, rng.choice([first, first + 2, None])

    heading = for_each(turning, lambda: rng.choice(words))
    fields = {
        "heading": heading,
        "goal_heading": [each and rng.choice([None, None, *words]) for each in heading],
        "stops": for_each(stopping, stops, ()),
    }
    moves = [(a, b) for a in floor for b in puzzle.within_one_step(a) if a < b]
    rules = [
        {"no_following": True},
        {"leave_at_goal": True},
        {"any_goal": True},
        {"one_way": rng.sample(moves, min(2, len(moves)))},
        {"closed": [closure(), closure()]},
        {"release": for_each(0.6, lambda: rng.randint(1, 3), 0)},
        {"deadline": for_each(0.6, lambda: rng.randint(4, 14))},
        {"goals": (), "potential_goals": for_each(0.8, lambda: rng.sample(floor, 2), ())},
    ]
    for rule in rules if others else ():
        fields |= rule if rng.random() < 0.2 else {}
    return replace(puzzle, **fields)


def random_blocks(seed, side=4, count=3):
    """Scattered cells interlock far more often than connected pieces do."""
    rng = Random(seed)
    cells = rng.sample([(x, y) for x in range(side) for y in range(side)], 3 * count)
    return Blocks(tuple(frozenset(cells[i::count]) for i in range(count)))


def open_field(side, count, seed=0):
    return random_agents(seed, side, side, count, walls=0)


def distances_of(puzzle, most_bytes=MEMORY):
    return Distances(Motion(puzzle), most_bytes)


under_every_rule = pytest.mark.parametrize(
    "rules",
    [{"no_following": a, "leave_at_goal": b} for a, b in product([False, True], repeat=2)],
    ids=lambda rules: "+".join(rule for rule in rules if rules[rule]) or "plain",
)


RING = [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0)]
CLOCKWISE = replace(agents("Aa. .#. .bB"), one_way=list(pairwise(RING)))  # The goals lie behind.
