"""Teams and deadlines in a crowd: exchanges of goals, prices on a choice, and lateness."""

from dataclasses import replace
from random import Random

import pytest
from drawn import MEMORY, agents, by_bfs, distances_of, open_field, random_fleet, under_every_rule

import cpsolve
from cpsolve.core.errors import LimitError
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles.agents import AGENTS, checker, methods
from cpsolve.puzzles.agents.bounds.lagrangian import raise_by_prices
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.plans import lacam
from cpsolve.puzzles.agents.plans.makespan import ON_TIME
from cpsolve.puzzles.agents.puzzle import floor_of
from cpsolve.puzzles.agents.routing.lns import Lns
from cpsolve.puzzles.agents.routing.negotiation import Negotiation
from cpsolve.puzzles.agents.routing.routes import Routes

COSTS = "sum-of-costs"
CROSSED = replace(agents("ab..AB"), any_goal=True)
"""With the goals as they are drawn this has a plan, but not with the other assignment."""


def assigned(puzzle, goals, most_bytes=MEMORY):
    motion = Motion(puzzle)
    return Distances(motion.with_goals(motion.numbers(goals)), most_bytes)


def only(monkeypatch, *names):
    monkeypatch.setattr(methods, "METHODS", [m for m in methods.METHODS if m.name in names])


def test_prices_on_a_choice_of_goals_are_sound_and_often_beat_the_assignment():
    raised = 0
    for seed in range(70):
        rng, puzzle = Random(seed), random_fleet(seed, count=2 + seed % 2)
        plain = {"heading": (), "goal_heading": (), "stops": ()} if seed % 2 else {}
        teams = [rng.sample(floor_of(puzzle), rng.choice([0, 1, 2, 2, 3])) for _ in puzzle.names]
        puzzle = replace(puzzle, goals=(), potential_goals=teams, objective=COSTS, **plain)
        if (answer := by_bfs(puzzle)) >= 0:
            search = methods.search_for(SearchState(AGENTS, puzzle), Settings())
            next(methods.raise_by_distances(search))
            next(methods.assign_goals(search))
            before, sweeps = search.state.bound.value, raise_by_prices(search)
            for _ in range(12):
                next(sweeps)
            assert search.state.bound.value <= answer, seed
            raised += search.state.bound.value > before
    assert raised >= 4


def test_the_first_prices_are_those_of_the_assignment():
    puzzle = replace(CROSSED, objective=COSTS)
    search = methods.search_for(SearchState(AGENTS, puzzle), Settings())
    next(methods.raise_by_distances(search))
    assert search.state.bound.value == 7
    next(methods.assign_goals(search))
    next(raise_by_prices(search))
    assert search.notes.price_bounds == [8]


@pytest.mark.parametrize("most_bytes", [0, MEMORY], ids=["searched", "kept"])
def test_a_negotiation_exchanges_goals_that_no_way_round_would_mend(most_bytes):
    distances = assigned(CROSSED, CROSSED.goals[::-1], most_bytes)
    negotiation = Negotiation(routes := Routes(distances, 6, MEMORY), ON_TIME)
    negotiation.place([0, 1])
    for _ in range(30):
        negotiation.negotiate(routes.conflicted())
    cpsolve.check(CROSSED, routes.plan())
    assert distances.motion.cells(distances.motion.goals) == list(CROSSED.goals[::-1])


def test_a_shorter_horizon_undoes_exchanges_that_would_not_fit_it():
    puzzle = replace(agents("aA... ...Bb"), any_goal=True)
    distances = assigned(puzzle, puzzle.goals)
    negotiation = Negotiation(routes := Routes(distances, 9, MEMORY), ON_TIME)
    routes.distances = distances.exchanged(0, 1)
    negotiation.place([0, 1])
    assert routes.plan()[-1] == puzzle.goals[::-1]
    negotiation.set_horizon(1)
    negotiation.place([0, 1])
    assert routes.plan() == (puzzle.starts, puzzle.goals)


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("most_bytes", [0, MEMORY], ids=["searched", "kept"])
def test_neighbourhoods_exchange_goals_within_a_team_and_never_outside_it(most_bytes):
    field = agents("aB.C... ....... ...c.Ab")
    plan = cpsolve.solve(field).plan
    teams = [field.goals[:2], field.goals[:2], field.goals[2:]]
    puzzle = replace(field, goals=(), potential_goals=teams, objective=COSTS)
    lns = Lns(assigned(puzzle, field.goals, most_bytes), plan, MEMORY)
    lns.improve(0.1, 0)
    cpsolve.check(puzzle, lns.plan())
    assert list(checker.costs(puzzle, lns.plan())) == [1, 1, 2]


@under_every_rule
def test_lacam_waits_for_releases_and_keeps_off_closed_cells(rules):
    jam, rng = replace(open_field(6, 20), **rules), Random(0)
    jam = replace(jam, release=[rng.choice([0, 4, 9]) for _ in jam.names])
    if not jam.no_following:
        cells = [cell for cell in jam.goals if cell not in jam.starts]
        jam = replace(jam, closed=[(cell, 2 + n, 30 + n) for n, cell in enumerate(cells[:4])])
    cpsolve.check(jam, lacam.find_plan(distances_of(jam), MEMORY))


def test_less_lateness_makes_a_plan_of_one_that_ignores_the_deadlines(monkeypatch):
    field = open_field(6, 12)
    costs = cpsolve.solve(field, objective=COSTS).costs
    puzzle = replace(field, deadline=[cost + 1 for cost in costs])
    only(monkeypatch, "the distances", "LaCAM", "less lateness")
    assert cpsolve.solve(puzzle).plan is None
    monkeypatch.setattr(methods, "EFFORT_BEFORE_LACAM", -1)
    cpsolve.check(puzzle, cpsolve.solve(puzzle).plan)


@pytest.mark.parametrize("objective", ["makespan", COSTS])
def test_with_no_plan_the_result_says_who_was_late(monkeypatch, objective):
    def stop(progress):
        if "1 agent late" in progress.activity and next(rounds, None) is None:
            raise LimitError("enough")

    crossing, rounds = replace(agents("#a# b.B #A#"), deadline=[2, 2]), iter(range(3))
    only(monkeypatch, "the distances", "LaCAM", "less lateness", "the search for the makespan")
    monkeypatch.setattr(methods, "EFFORT_BEFORE_LACAM", -1)
    result = cpsolve.solve(crossing, objective=objective, on_progress=stop)
    assert (result.status, result.plan) == ("unknown", None)
    assert "the nearest attempt left 1 agent late: " in result.reason
    assert result.reason.endswith(" by 1 step")
