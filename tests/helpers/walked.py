"""Legal plans that no solver made: agents walk at random, and a puzzle is fitted to their walks."""

from dataclasses import replace
from itertools import groupby, pairwise
from random import Random

from cpsolve import Agents, check
from cpsolve.core.grid import HEADINGS, facing, heading_of, in_steps, neighbours, rectangle
from cpsolve.puzzles.agents.checker import Replay

COMPASS = ["north", "east", "south", "west"]


def path(text):
    """A path from words such as `0,0 1,0`, or with headings `0,0e 0,0n`."""
    words = {word[0]: word for word in COMPASS}
    return [facing((int(w[0]), int(w[2])), words.get(w[3:])) for w in text.split()]


def plan_of(*paths):
    return in_steps(list(map(path, paths)))


def random_walks(seed, side=3, count=4, steps=14):
    """A puzzle under any of the rules, and a wasteful but legal plan with following and no ring."""
    rng, floor = Random(seed), rectangle(side, side)
    paths = [[facing(cell, rng.choice([None, *COMPASS]))] for cell in rng.sample(floor, count)]
    release = [rng.choice([0, 0, 2]) for _ in paths]
    for step in range(1, steps + 1):
        for agent in rng.sample(range(count), count):
            here, taken = paths[agent][-1], {each[-1] for each in paths}
            moves = [there for there in _moves(here) if there in floor and there not in taken]
            choices = [here, *_turns(here), *moves * 3] if step > release[agent] else [here]
            paths[agent].append(rng.choice(choices))
    plan, ends = in_steps(paths), [each[-1] for each in paths]
    made = {move for each in paths for move in pairwise(each)}
    unused = [(cell, t, t) for t, now in enumerate(plan) for cell in floor if cell not in now]
    puzzle = Agents(
        ["." * side] * side,
        plan[0],
        potential_goals=[rng.choice([[end], [end], [end, rng.choice(floor)], []]) for end in ends],
        heading=[heading_of(each[0]) for each in paths],
        goal_heading=[rng.choice([None, heading_of(end)]) for end in ends],
        stops=[_stops(rng, each) for each in paths],
        release=release,
        one_way=sorted((a, b) for a, b in made if (b, a) not in made)[: rng.choice([0, 4])],
        closed=rng.sample(unused, rng.choice([0, 3])),
    )
    if rng.random() < 0.5:
        replay = Replay(puzzle, plan)
        for agent, each in enumerate(paths):
            del each[1 + next(t for t in range(steps + 1) if not replay.unfinished(agent, t)) :]
        puzzle, plan = replace(puzzle, leave_at_goal=True), in_steps(paths)
    check(puzzle, plan)
    return puzzle, plan


def _moves(here):
    if not (heading := heading_of(here)):
        return neighbours(here)
    return [facing((here[0] + HEADINGS[heading][0], here[1] + HEADINGS[heading][1]), heading)]


def _turns(here):
    ways = [COMPASS.index(here.heading) - by for by in (1, 3)] if heading_of(here) else []
    return [facing(here, COMPASS[way]) for way in ways]


def _stops(rng, walk):
    """Some of the walk's stays on a cell, each of which is one stop or two in a row."""
    stops = []
    for cell, stay in groupby(walk):
        most = len(list(stay)) - 1
        first = rng.randint(0, most)
        stops += [(cell, first), (cell, most - first)][: rng.choice([0, 0, 0, 0, 1, 2])]
    return stops
