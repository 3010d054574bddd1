"""The Lagrangian bound: against its definition, against BFS, and with each safeguard removed."""

import inspect
from dataclasses import replace
from functools import cache
from itertools import product
from random import Random

import numpy as np
import pytest
from drawn import MEMORY, agents, by_bfs, distances_of, open_field, random_agents

from cpsolve.difftest.inputs import Input
from cpsolve.difftest.model_trial import ModelTrial
from cpsolve.puzzles import FORMATS
from cpsolve.puzzles.agents.bounds import constraints, lagrangian
from cpsolve.puzzles.agents.bounds.lagrangian import STEP
from cpsolve.puzzles.agents.graph import motion
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import PLACES
from cpsolve.puzzles.agents.routing import router
from cpsolve.runtime import kernels

APART, LEAVE = {"no_following": True}, {"leave_at_goal": True}
RULES = [{}, APART, LEAVE, APART | LEAVE]
optimum = cache(by_bfs)


def costed(puzzle, rules=None):
    return replace(puzzle, objective="sum-of-costs", **rules or {})


def swept(puzzle, sweeps, memory=MEMORY):
    search = lagrangian.Lagrangian(distances_of(puzzle), memory)
    for _ in range(sweeps):
        search.sweep()
    return search


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES, ids=str)
@pytest.mark.usefixtures("either_size")
def test_the_bound_is_sound_and_mostly_beats_the_distances(rules):
    delayed = raised = 0
    for seed in range(14):
        puzzle = costed(random_agents(seed, walls=0.15), rules)
        if (answer := optimum(puzzle)) >= 0:
            bounds = swept(puzzle, 25).bounds
            assert bounds[-1] <= answer, seed
            delayed, raised = delayed + (bounds[0] < answer), raised + (bounds[0] < bounds[-1])
    assert raised > delayed / 2


def test_a_goal_in_the_way_costs_its_owner_the_whole_wait():
    puzzle = costed(agents("b....AB #####a#"))
    assert swept(puzzle, 60).bound == optimum(puzzle) == 12


def test_each_kind_of_cut_raises_the_bound_of_a_crowd(monkeypatch):
    puzzle, kinds, bounds = (
        costed(random_agents(1, 12, 12, 40, 0.1)),
        constraints.all_constraints,
        [],
    )
    for count in (1, 2, 3):
        monkeypatch.setattr(
            lagrangian, "all_constraints", lambda *given, n=count: kinds(*given)[:n]
        )
        bounds.append(swept(puzzle, 100).bound)
    assert bounds[0] < bounds[1] < bounds[2]


def test_few_sweeps_give_most_of_the_bound():
    bounds = swept(costed(open_field(12, 60)), 200).bounds
    assert bounds[40] - bounds[0] > 0.85 * (bounds[-1] - bounds[0])


def does(search, kind, key, agent, path, arrival):
    """Whether a path does one of the things in a constraint. This restates their definitions."""
    size, moves = search.motion.size, search.motion.moves
    if kind == "GoalCuts":
        passer, owner, step = np.unravel_index(key, search.multipliers[1].constraints.shape)
        passes = agent == passer and search.motion.goals[owner] in path[step:]
        return passes or (agent == owner and arrival <= step)
    one = other = agent
    if kind == "HeadOnCuts":
        one, other, key = np.unravel_index(key, search.multipliers[2].constraints.shape)
    step, cell, place = np.unravel_index(key, (search.steps + 1, size, PLACES))
    if not place:
        return path[step] == cell
    edge = [cell, moves[cell, place - 1]]
    made = [path[t - 1 : t + 1] for t in range(step, step + 1 + (kind == "HeadOnCuts"))]
    return (agent == one and edge in made) or (agent == other and edge[::-1] in made)


def value_by_definition(search):
    """The bound at the present prices, from a list of all paths within the horizon."""
    priced = [
        (type(each.constraints).__name__, key, price)
        for each in search.multipliers
        for key, price in zip(each.keys, each.prices(), strict=True)
    ]
    total, steps = -sum(price for *_, price in priced), search.steps
    for agent, goal in enumerate(search.motion.goals):
        paths, least = [[search.motion.starts[agent]]], STEP * steps
        for _ in range(steps - 1):
            paths = [
                [*p, cell] for p in paths for cell in search.motion.neighbours[p[-1]] if cell >= 0
            ]
        for path in (path for path in paths if path[-1] == goal):
            arrival = max((t + 1 for t, cell in enumerate(path) if cell != goal), default=0)
            paid = sum(
                p for kind, key, p in priced if does(search, kind, key, agent, path, arrival)
            )
            least = min(least, STEP * arrival + paid)
        total += least
    return total


def at_random_prices(puzzle, seed, memory=MEMORY):
    """A search with a short horizon, whose constraints have been given arbitrary prices."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Distances, "roomy_horizon", lambda _: 5)
        search, rng = swept(puzzle, 12, memory), Random(seed)
    for each in search.multipliers:
        each.values = np.array([rng.choice([0, 0.3, 1.5, 300]) for _ in each.keys])
    return search


def where_coming_back_is_cheapest():
    """Dear cells drive b on to a's goal, off it, and over it again, which breaks one goal cut."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Distances, "roomy_horizon", lambda _: 7)
        search = swept(costed(agents("bAB #a#")), 1)
    places, goal_cuts, _ = search.multipliers
    dear = [(1, 0), (2, 1), (2, 2), (3, 0)]
    places.keys = np.array([PLACES * (step * search.motion.size + cell) for step, cell in dear])
    goal_cuts.keys = np.array([np.ravel_multi_index((1, 0, 0), goal_cuts.constraints.shape)])
    places.values, goal_cuts.values = np.full(4, 9.0), np.ones(1)
    return search


SMALL = [costed(agents(each)) for each in ("aB.Ab #.###", "bAB #a#", "aB bA", "#a# b.B #A#")]
WITNESSES = [*SMALL, costed(agents("b....AB #####a#")), costed(agents("abc.ABC"))]


def faults():
    """The cases in which a bound passes the optimum, or a value passes its definition."""
    for puzzle, rules in product(WITNESSES, RULES):
        puzzle = costed(puzzle, rules)
        if 0 <= optimum(puzzle) < swept(puzzle, 30).bound:
            yield puzzle
    for puzzle, seed, memory in product(SMALL, range(4), [MEMORY, 1]):
        search = at_random_prices(puzzle, seed, memory)
        if search.value() > value_by_definition(search):
            yield puzzle, seed, memory
    search = where_coming_back_is_cheapest()
    if search.value() > value_by_definition(search):
        yield search


@pytest.mark.slow
def test_no_witness_shows_a_fault():
    assert not list(faults())


def mutate(monkeypatch, module, old, new):
    """Replace some source text in the one function or class that holds it, as plain Python."""
    monkeypatch.setattr(motion, "_plain_seconds", lambda _: 1e9)
    monkeypatch.setattr(kernels, "_compiled", {})
    (source,) = [
        inspect.getsource(thing)
        for thing in vars(module).values()
        if getattr(thing, "__module__", None) == module.__name__
        and (inspect.isfunction(thing) or inspect.isclass(thing))
        and old in inspect.getsource(thing)
    ]
    changed = {}
    exec(
        source.replace(old, new).replace("@kernel", "").replace("@helper", ""),
        vars(module),
        changed,
    )
    for name, thing in changed.items():
        for user in (module, lagrangian):
            if hasattr(user, name):
                monkeypatch.setattr(user, name, thing)


UNSOUND = {
    "rounding too far": (lagrangian, "-(-self.value() // STEP)", "self.value() // STEP + 1"),
    "subtracting too little": (lagrangian, "int(prices.sum())", "int(prices.sum()) * 3 // 4"),
    "trusting a narrowed search": (lagrangian, "cost if is_exact else least", "cost"),
    "ignoring late arrivals": (lagrangian, "limit, least = STEP * steps", "limit, least = 1 << 30"),
    "charging a passer twice": (router, "if leaving else 0", "if False else 0"),
    "a goal cut for one who leaves": (constraints, "if not motion.leaves:", "if True:"),
    "charging an early passer": (constraints, "LEAVING, step + 1", "LEAVING, step"),
    "charging a late owner": (constraints, "ARRIVING, 0, step,", "ARRIVING, 0, step + 1,"),
    "a head-on cut of three steps": (
        constraints,
        "step, step + 1, prices",
        "step, step + 2, prices",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", UNSOUND)
def test_each_way_of_making_the_bound_unsound_is_caught(monkeypatch, name):
    mutate(monkeypatch, *UNSOUND[name])
    assert any(faults())


def test_diff_checks_the_bound(monkeypatch):
    given = Input(FORMATS["mapf"], (SMALL[3],))
    assert not ModelTrial().judge(given, [5]).failed
    mutate(monkeypatch, *UNSOUND["subtracting too little"])
    assert ModelTrial().judge(given, [5]).cause.startswith("the Lagrangian bound")
