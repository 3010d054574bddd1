"""Each method with headings and stops, against BFS."""

import json
from dataclasses import replace
from functools import cache
from random import Random

import pytest
from drawn import MEMORY, agents, by_bfs, distances_of, random_fleet

import cpsolve
from cpsolve.core.errors import LimitError
from cpsolve.core.grid import HEADINGS, facing, heading_of
from cpsolve.engine.checker import first_fault
from cpsolve.puzzles.agents import AGENTS, checker, methods
from cpsolve.puzzles.agents.bounds.lagrangian import Lagrangian, raise_by_prices
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import States
from cpsolve.puzzles.agents.plans.sum_of_costs import improve
from cpsolve.puzzles.agents.proofs.delays import cuts
from cpsolve.puzzles.agents.proofs.delays.floor import Floor
from cpsolve.puzzles.agents.pruning import forward
from cpsolve.puzzles.agents.routing.lns import Lns

optimum = cache(by_bfs)


def costed(seed):
    return replace(random_fleet(seed), objective="sum-of-costs")


@pytest.mark.parametrize("backend", ["groups", "cp"])
@pytest.mark.parametrize("draw", [random_fleet, costed])
def test_every_answer_is_that_of_bfs(draw, backend):
    answers = [cpsolve.solve(draw(seed), backend=backend).answer for seed in range(40)]
    assert answers == [optimum(draw(seed)) for seed in range(40)]
    assert 3 < answers.count(-1) < 20


def test_the_joint_search_finds_the_least_makespan():
    for puzzle in map(random_fleet, range(60)):
        steps = forward.fewest_steps(Motion(puzzle), [0, 1])
        assert (-1 if steps is None else steps) == optimum(puzzle), puzzle


@pytest.mark.parametrize("backend", [None, "cp"])
def test_an_agent_that_starts_on_its_goal_does_not_turn_before_its_release(backend):
    puzzle = cpsolve.Agents(
        (".#", "..", ".#"),
        starts=((0, 1), (1, 1)),
        goals=((0, 1), (0, 2)),
        release=(2, 0),
        heading=("east", None),
        objective="sum-of-costs",
    )
    assert cpsolve.solve(puzzle, backend=backend).answer == optimum(puzzle) == 12


@pytest.mark.parametrize("prune", [None, 1])
def test_an_agent_may_arrive_with_a_heading_that_it_reaches_at_no_risk(prune):
    puzzle = cpsolve.Agents(
        ("..", ".."),
        starts=((0, 1), (1, 1)),
        goals=((0, 1), (0, 0)),
        heading=(None, "west"),
        objective="sum-of-costs",
    )
    assert cpsolve.solve(puzzle, prune=prune).answer == optimum(puzzle) == 4


@pytest.mark.parametrize("prune", [None, 1])
def test_the_windows_of_agents_that_turn_lose_no_plan(prune, monkeypatch):
    rivals = improve, raise_by_prices  # They would mostly end the search before CP-SAT has a turn.
    monkeypatch.setattr(methods, "METHODS", [m for m in methods.METHODS if m.start not in rivals])
    cells = [(x, y) for x in range(3) for y in range(3)]
    for random in map(Random, range(60)):
        puzzle = cpsolve.Agents(
            ("...",) * 3,
            starts=tuple(random.sample(cells, 2)),
            goals=tuple(random.sample(cells, 2)),
            heading=tuple(random.choices(["east", "north", "west", "south"], k=2)),
            release=(random.randrange(3), 0),
            objective="sum-of-costs",
        )
        assert cpsolve.solve(puzzle, prune=prune).answer == optimum(puzzle), puzzle


def test_the_cuts_of_two_agents_that_turn_give_their_least_sum_of_costs():
    delayed = 0
    for puzzle in map(costed, range(150)):
        if not (puzzle.stops or puzzle.has_choice or puzzle.deadline or optimum(puzzle) < 0):
            floor = Floor(distances_of(puzzle), MEMORY)
            needed = cuts.least_delays(floor, 0, 1, floor.mdd(0, optimum(puzzle)), cuts.LAST_CAP)
            assert sum(floor.distances) + min(map(sum, enumerate(needed))) == optimum(puzzle)
            delayed += sum(floor.distances) < optimum(puzzle)
    assert delayed >= 5


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("most_bytes", [0, MEMORY], ids=["searched", "kept"])
def test_prices_and_neighbourhoods_close_in_on_the_optimum(most_bytes):
    raised = 0
    for puzzle in map(costed, range(24)):
        if not puzzle.has_choice and optimum(puzzle) > 0:
            prices = Lagrangian(distances := distances_of(puzzle, most_bytes), MEMORY)
            for _ in range(12):
                prices.sweep()
            lns = Lns(distances, cpsolve.solve(puzzle, objective="makespan").plan, MEMORY)
            lns.improve(1e-4, 0)
            cpsolve.check(puzzle, lns.plan())
            assert prices.bound <= optimum(puzzle) <= AGENTS.cost(puzzle, lns.plan()) <= lns.cost
            raised += prices.bound > distances.total()
    assert raised >= 3


def test_an_agent_that_must_cross_a_goal_again_and_again_pays_for_that_once():
    stops = [[], [(2, 0), (0, 0), (2, 0)]]
    puzzle = replace(agents("b.. #a#", "ba. #.#"), stops=stops, objective="sum-of-costs")
    prices = Lagrangian(distances_of(puzzle), MEMORY)
    for _ in range(60):
        prices.sweep()
    assert prices.bound <= by_bfs(puzzle) == 16


def could_arrive_sooner(puzzle, plan, agent):
    """Whether some other path is sooner, of all those that the checker allows step by step."""

    def with_path(path):
        pairs = zip(plan, path, strict=False)
        return tuple((*now[:agent], position, *now[agent + 1 :]) for now, position in pairs)

    headings = HEADINGS if heading_of(plan[0][agent]) else [None]
    paths = [[plan[0][agent]]]
    for step in range(1, list(checker.costs(puzzle, plan))[agent] + 1):
        longer = {}
        for path in paths:
            if not first_fault(AGENTS, puzzle, with_path(path + path[-1:] * len(plan))):
                return True
            for new in (
                [*path, facing(cell, heading)]
                for cell in puzzle.within_one_step(path[-1])
                for heading in headings
            ):
                replay = checker.Replay(puzzle, with_path(new))
                if not any(replay.faults_at(step)):
                    recent = tuple(new[-3:]), heading_of(new[-1])  # No dwell here is longer.
                    longer[*recent, *replay.served[agent][-1:], len(replay.served[agent])] = new
        paths = list(longer.values())
    return False


def test_in_a_tidy_plan_no_agent_could_arrive_sooner():
    puzzles = [each for each in map(random_fleet, range(30)) if not each.has_choice]
    for puzzle in (each for each in puzzles if 0 < optimum(each) < 10):
        plan = cpsolve.solve(puzzle, backend="cp").plan
        assert not any(could_arrive_sooner(puzzle, plan, agent) for agent in (0, 1)), puzzle
    dawdling = (((0, 0),), ((0, 0),), ((1, 0),))
    assert could_arrive_sooner(agents("aA"), dawdling, 0)


def test_a_long_dwell_takes_few_slots():
    assert States(1000, True, None, [(7, 1000)]).size == 4 * (1000 + 1000 + 1000)


def test_states_that_would_not_fit_in_their_numbers_are_a_limit():
    with pytest.raises(LimitError, match="too many steps"):
        States(1 << 20, True, None, [(7, 1000)])


def test_the_keywords_of_agents_take_the_mappings_of_a_file():
    site = {
        "one_way": [{"from": [0, 0], "to": [3, 0]}, [[0, 1], [0, 0]]],
        "closed": [{"cell": [1, 1], "from": 2}, {"cell": [2, 1], "from": 0, "to": 4}],
    }
    stops = [[2, 0], {"cell": [3, 1], "dwell": 2}]
    agent = {"name": "a", "start": [0, 0], "goal": [3, 0], "stops": stops}
    layout = {"dimensions": [4, 2], "obstacles": [], **site}
    (read,) = cpsolve.parse(json.dumps({"map": layout, "agents": [agent]}))
    assert read == cpsolve.Agents(["...."] * 2, [(0, 0)], [(3, 0)], ["a"], stops=[stops], **site)


@pytest.mark.parametrize(
    ("rule", "entry", "cause"),
    [
        ("one_way", {"from": (0, 0)}, "an aisle has the keys"),
        ("one_way", {"from": (0, 0), "to": (3, 1)}, "one row or one column"),
        ("one_way", {"from": 0, "to": 3}, "an aisle's ends"),
        ("closed", {"cell": (1, 0), "from": 0, "until": 3}, "a closure has the keys"),
        ("closed", {"cell": (1, 0), "to": 3}, "a closure has the keys"),
    ],
)
def test_a_bad_mapping_in_a_keyword_is_refused(rule, entry, cause):
    with pytest.raises(ValueError, match=cause):
        cpsolve.Agents(["...."] * 2, [(0, 0)], [(3, 0)], **{rule: [entry]})


@pytest.mark.parametrize(
    ("model", "objective"),
    [("integer", "makespan"), ("teams", "makespan"), ("sum_of_costs", "sum-of-costs")],
)
def test_a_built_in_model_that_knows_no_stops_says_what_to_do(model, objective):
    puzzle = cpsolve.Agents(["..."], [(0, 0)], [(1, 0)], stops=[[(2, 0)]], objective=objective)
    with pytest.raises(cpsolve.InputError, match="rule stops; leave out --model"):
        cpsolve.solve(puzzle, model=model, backend="cp")
