"""The solvers under a site's rules: each method against BFS, and all of them in a crowd."""

from dataclasses import replace
from random import Random

import pytest
from drawn import MEMORY, agents, by_bfs, distances_of, open_field, random_agents

import cpsolve
from cpsolve import InputError, solve
from cpsolve.engine.catalog import source
from cpsolve.engine.checker import replay
from cpsolve.engine.pruning import NoPlanError
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents.bounds.flow import TeamFlow
from cpsolve.puzzles.agents.bounds.lagrangian import Lagrangian
from cpsolve.puzzles.agents.pruning import forward
from cpsolve.puzzles.agents.puzzle import floor_of

COSTS = "sum-of-costs"


def with_rules(puzzle, rng, *, closures=2, deadlines=(None, None, 5, 7)):
    """The puzzle with some one-way moves, closures, releases and deadlines."""
    floor = floor_of(puzzle)
    edges = [(a, b) for a in floor for b in puzzle.within_one_step(a) if a < b]
    firsts = [rng.randint(3, 6) for _ in range(closures)]
    return replace(
        puzzle,
        one_way=[rng.sample(edge, 2) for edge in edges if rng.random() < 0.1],
        closed=[(rng.choice(floor), first, first + rng.randint(0, 2)) for first in firsts],
        release=[rng.choice([0, 0, 1, 2]) for _ in puzzle.starts],
        deadline=[rng.choice(deadlines) for _ in puzzle.starts],
    )


def in_teams(puzzle, teams):
    goals = [puzzle.goals[agent % teams :: teams] for agent in range(len(puzzle.goals))]
    return replace(puzzle, goals=(), potential_goals=goals)


def small_site(seed):
    rng = Random(seed)
    site = with_rules(random_agents(seed, 3, 3, walls=0.1), rng)
    return replace(site, no_following=rng.random() < 0.25, leave_at_goal=rng.random() < 0.3)


def pruning_of(puzzle):
    """The pruning at strength 1, or None if that already shows that there is no plan."""
    pruning = AGENTS.pruning(puzzle, MEMORY)
    try:
        pruning.strengthen(1)
    except NoPlanError:
        return None
    return pruning


@pytest.mark.slow
@pytest.mark.parametrize("teams", [0, 2])
@pytest.mark.parametrize("objective", ["makespan", COSTS])
@pytest.mark.parametrize("backend", ["cp", "groups"])
def test_small_sites_agree_with_bfs(backend, objective, teams):
    answers = []
    for seed in range(16):
        site = replace(small_site(seed), objective=objective)
        site = in_teams(site, teams) if teams else site
        answers.append(solve(site, backend=backend).answer)
        assert answers[-1] == by_bfs(site), seed
    assert min(answers) == -1 < max(answers)


@pytest.mark.slow
def test_the_forward_search_and_the_distances_are_exact():
    for seed in range(40):
        site = in_teams(small_site(seed), 2) if seed % 2 else small_site(seed)
        distances = distances_of(site)
        assert (forward.fewest_steps(distances.motion, range(3)) or -1) == (by_bfs(site) or -1)
        alone = by_bfs(replace(site.subset([0]), deadline=()))
        assert (distances.earliest_path(0) is None) if alone < 0 else distances.distance(0) == alone


@pytest.mark.slow
def test_a_lone_teams_flow_is_full_just_when_there_is_a_plan():
    beyond_the_assignment = 0
    for seed in range(40):
        site = with_rules(agents("ab#AB c...C"), Random(seed), deadlines=[None])
        site = replace(site, any_goal=True, leave_at_goal=seed % 3 == 0)
        if (answer := by_bfs(site)) < 0:
            continue
        pruning = pruning_of(site)
        assigned, motion = pruning.assignments.within(0), pruning.motion
        flow = TeamFlow(motion, assigned, motion.agents, answer)
        assert not flow.missing
        replay(AGENTS, site, motion.plan(flow.paths()))
        if answer > pruning.bound.value:
            beyond_the_assignment += 1
            assert TeamFlow(motion, assigned, motion.agents, answer - 1).missing
    assert beyond_the_assignment > 5


def test_prices_never_rule_out_a_legal_plan():
    for seed in range(25):
        site = replace(small_site(seed), objective=COSTS)
        if (answer := by_bfs(site)) >= 0:
            lagrangian = Lagrangian(distances_of(site), MEMORY)
            for _ in range(15):
                lagrangian.sweep()
            assert lagrangian.bound <= answer, seed


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("teams", [0, 3])
@pytest.mark.parametrize("rules", [{}, {"leave_at_goal": True}, {"objective": COSTS}])
def test_a_crowd_gets_a_legal_plan_near_its_bound(rules, teams):
    site = with_rules(open_field(12, 24), Random(1), closures=12, deadlines=[None, 24])
    site = replace(in_teams(site, teams) if teams else site, **rules)
    result = solve(site, backend="groups", gap=0.1)
    replay(AGENTS, site, result.plan)
    assert result.lower_bound <= result.cost <= 1.1 * result.lower_bound


def test_an_agent_waits_out_a_long_closure_of_its_goal():
    site = replace(open_field(20, 3), closed=[(open_field(20, 3).goals[0], 40, 600)])
    assert solve(site).answer == 601


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"deadline": [1, None]}, "agent a cannot reach its goal, given its deadline at step 1"),
        ({"closed": [((0, 0), 0, 1)]}, "given the closing of its start at step 0"),
        ({"goals": (), "potential_goals": [[(2, 0)]] * 2}, "agents a and b can reach only 1 goal"),
    ],
)
def test_rules_that_cannot_be_met_are_named(rules, reason):
    result = solve(replace(agents("a.A b.B"), **rules))
    assert result.answer == -1
    assert reason in result.reason


def test_a_door_that_a_team_cannot_pass_in_time_is_proved_by_its_flow():
    site = agents("ab#AB cd.CD ef#EF")
    site = replace(site, any_goal=True, deadline=[6] * 6)
    result = solve(site, backend="groups")
    assert (result.answer, result.proof) == (-1, "flow")
    assert solve(replace(site, deadline=()), backend="groups").answer == 7


@pytest.mark.parametrize(
    ("model", "old", "new", "cause"),
    [
        ("agents_teams", "model.minimize(", "model.maximize(", "must minimise the sum of costs"),
        (
            "agents_sum_of_costs",
            "SUPPORTS = {",
            'SUPPORTS = {"potential_goals", ',
            'OBJECTIVE = "either"',
        ),
    ],
)
def test_a_model_that_cannot_prove_a_choices_sum_is_refused(tmp_path, model, old, new, cause):
    (file := tmp_path / "mine.py").write_text(source(model).replace(old, new))
    with pytest.raises(InputError, match=cause):
        cpsolve.solve(agents("a#A ... b#B"), any_goal=True, objective=COSTS, model=str(file))


def test_a_model_of_a_choice_that_rules_out_a_legal_plan_is_caught(tmp_path):
    strict = source("agents_teams").replace("model.minimize(", "model.add(False); model.minimize(")
    (file := tmp_path / "mine.py").write_text(strict)
    with pytest.raises(cpsolve.DisagreementError, match="but a legal plan takes 4"):
        solve(agents("a.A b.B"), any_goal=True, objective=COSTS, model=str(file), time_limit=5)
