"""CP against BFS on seeded random puzzles, and the pruning that it rests on."""

from dataclasses import replace
from itertools import combinations

import pytest
from drawn import agents, blocks, by_bfs, random_agents, random_blocks

import bfs_reference
from cpsolve import Blocks, DisagreementError, solve
from cpsolve.engine.probe import probe
from cpsolve.engine.pruning import NoPlanError
from cpsolve.engine.sat import Sat
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles import type_of
from cpsolve.puzzles.agents.pruning import joint
from cpsolve.puzzles.agents.pruning.backward import JointSubset

RANDOM = [
    *(random_agents(seed, count=2 + seed % 3) for seed in range(15)),
    *(random_blocks(seed, count=2 + (seed % 3 > 0)) for seed in range(15)),
]


def feasibility(puzzle, horizon, **settings):
    return probe(type_of(puzzle), puzzle, horizon, Settings(**settings))[0].feasibility


def pruned(puzzle, strength):
    pruning = type_of(puzzle).pruning(puzzle, 1 << 30)
    pruning.strengthen(strength)
    return pruning


@pytest.mark.slow
@pytest.mark.parametrize("puzzle", RANDOM)
def test_cp_agrees_with_bfs_at_every_strength(puzzle):
    answer = by_bfs(puzzle)
    everyone = len(puzzle.names)
    for prune in (0, 1, 2, everyone, None) if answer >= 0 else (everyone, None):
        assert solve(puzzle, backend="cp", prune=prune).answer == answer
    if answer >= 0:
        assert solve(puzzle, backend="cp", prune=2, model="integer").answer == answer


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_four_pieces_agree_with_bfs(seed):
    puzzle = random_blocks(seed, side=5, count=4)
    answer = by_bfs(puzzle)
    assert [solve(puzzle, prune=prune).answer for prune in (3, 4)] == [answer, answer]


@pytest.mark.parametrize("puzzle", RANDOM)
def test_pruning_keeps_a_plan_that_dawdles(puzzle):
    plan = solve(puzzle, backend="bfs").plan
    if by_bfs(puzzle) < 0:
        with pytest.raises(NoPlanError):
            pruned(puzzle, len(puzzle.names))
        return
    plan = (*plan[:2], plan[0], *plan[1:]) if len(plan) > 1 else plan
    for strength in range(len(puzzle.names)):
        candidates = pruned(puzzle, strength).candidates(len(plan) - 1).given
        for state, step in zip(plan, candidates, strict=True):
            if isinstance(puzzle, Blocks):
                for a, b in combinations(range(len(state)), 2):
                    assert (state[b][0] - state[a][0], state[b][1] - state[a][1]) in step[a, b]
            else:
                assert all(cell in cells for cell, cells in zip(state, step, strict=True))


@pytest.mark.parametrize("seed", range(12))
def test_moving_agents_in_turn_finds_the_same_distances(seed, monkeypatch):
    puzzle = random_agents(seed, 5, 4, count=3, walls=0.3)

    def distances(wide):
        monkeypatch.setattr(joint, "WIDE_LAYER", wide)
        pruning = pruned(replace(puzzle, no_following=seed % 3 == 0), 0)
        space = joint.JointSpace(pruning.motion, 3)
        search = joint.JointSearch(space, space.state(pruning.motion.starts))
        while len(search.frontier):
            search.advance()
        return search.marks.tolist()

    assert distances(wide=1) == distances(wide=10**9)


@pytest.mark.parametrize(
    ("puzzle", "prune", "proof"),
    [
        (agents("a..A"), None, "distance"),
        (agents("aB.Ab #.###"), None, "cp-sat"),
        (agents("aB.Ab #.###"), 2, "joint-search"),
        (blocks("A.A A.A ABA AAA"), None, "cp-sat"),
        (blocks("A.A A.A ABA AAA"), 2, "joint-search"),
    ],
)
def test_the_result_says_what_proved_the_bound(puzzle, prune, proof):
    result = solve(puzzle, prune=prune)
    assert (result.proof, result.backend, result.lower_bound) == (proof, "cp", result.steps)
    assert result.solver_calls > 0


def test_a_bound_that_the_pairs_found_first_is_credited_to_them():
    puzzle = agents("..........aBAb #.############")
    result = solve(puzzle)
    assert (result.prune, result.proof) == (2, "joint-search")
    assert result.answer == by_bfs(puzzle)


def test_a_long_shuttle_falls_back_on_joint_search():
    puzzle = agents("#.################.# .......abcCBA.......")
    result = solve(puzzle)
    assert (result.prune, result.proof) == (3, "joint-search")
    assert result.answer == by_bfs(puzzle)


@pytest.mark.slow
@pytest.mark.parametrize("rule", [None, "no_following", "leave_at_goal"])
def test_a_beam_finds_only_plans_that_exist_and_its_candidates_hold_one(rule, monkeypatch):
    found, beam = [], JointSubset.beam_search
    monkeypatch.setattr(JointSubset, "beam_search", lambda *a: found.append(beam(*a)) or found[-1])
    shuttle = agents("#.########.# ...abcCBA...")
    for drawn in [shuttle, *(random_agents(seed, 5, 3) for seed in range(60))]:
        puzzle = replace(drawn, **({rule: True} if rule else {}))
        if (answer := by_bfs(puzzle)) < 0:
            continue
        pruning = pruned(puzzle, 2)
        pruning.strengthen(3)
        assert (pruning.exact, pruning.bound.value) == (True, answer)
        sat = Sat(SearchState(type_of(puzzle), puzzle), Settings())
        assert sat.attempt(puzzle, pruning.candidates(answer), "").plan
    assert found.count(True) > 10
    assert found[0] is (rule == "leave_at_goal")  # Else the shuttle takes longer than any pair.


def test_weak_pruning_runs_no_joint_search_and_cp_never_calls_the_reference(monkeypatch):
    monkeypatch.delattr(joint.JointSearch, "advance")
    monkeypatch.delattr(bfs_reference, "solve_agents")
    assert solve(agents("aB.Ab #.###"), prune=1).answer == 6


@pytest.mark.parametrize("model", ["boolean", "integer"])
def test_a_horizon_below_the_distance_bound_is_refuted_by_the_model(model):
    for puzzle in (agents("a...A"), blocks("A...A A.B.A A...A")):
        assert feasibility(puzzle, 1, prune=1, model=model) == "infeasible"


@pytest.mark.parametrize("puzzle", [agents("a...b ..... ..... ..... B...A"), blocks("A.A ABA AAC")])
def test_every_horizon_from_the_answer_up_is_feasible_under_full_pruning(puzzle):
    answer = by_bfs(puzzle)
    found = [feasibility(puzzle, answer + more, prune=3) for more in (-1, 0, 1, 6, 8)]
    assert found == ["infeasible"] + ["feasible"] * 4


def test_far_coordinates_change_nothing():
    near = blocks("A.A A.A ABA AAA")
    far = Blocks(tuple(frozenset((x + 10**17, y - 10**17) for x, y in p) for p in near.pieces))
    assert solve(far, model="integer").answer == solve(far).answer == 3


def test_a_solve_repeats():
    puzzle = agents("abc..CBA #.##.###")
    assert solve(puzzle).plan == solve(puzzle).plan is not None


def test_both_fails_when_the_two_disagree(monkeypatch):
    real = bfs_reference.solve_agents
    assert solve(agents("a.A"), backend="both").cross_checked
    monkeypatch.setattr(
        bfs_reference,
        "solve_agents",
        lambda *a, **k: real(*a, **k)._replace(status="unsolvable", stuck=(0,)),
    )
    with pytest.raises(DisagreementError, match="cp says optimal, 2 steps, bfs unsolvable"):
        solve(agents("a.A"), backend="both")
