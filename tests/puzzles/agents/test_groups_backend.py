"""The groups backend: its plans, its proofs and its parts."""

import pytest
from drawn import agents, blocks, by_bfs, open_field, random_agents

from cpsolve import Agents, solve
from cpsolve.engine.probe import distance_bound
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents.bounds import subsets


def beside_a_crowd(small):
    """The small puzzle, walled off above a field of 40 agents with short walks."""
    rows = (*(row.ljust(20, "#") for row in small.rows), "#" * 20, *["." * 20] * 8)
    starts = [(x, len(small.rows) + 1 + y) for x in range(0, 20, 2) for y in range(0, 8, 2)]
    goals = [(x + 1, y + 1) for x, y in starts]
    return Agents(rows, (*starts, *small.starts), (*goals, *small.goals))


@pytest.mark.parametrize("seed", range(12))
def test_groups_agrees_with_bfs_on_small_crowded_maps(seed):
    puzzle = random_agents(seed, 3 + seed % 2, 3, count=4, walls=0.15)
    assert solve(puzzle, backend="groups").answer == by_bfs(puzzle)


def test_a_large_puzzle_goes_to_groups_and_repeats():
    puzzle = open_field(24, 120)
    result = solve(puzzle)
    assert (result.backend, result.proof, result.solver_calls) == ("groups", "distance", 0)
    assert result.answer == distance_bound(AGENTS, puzzle)
    assert solve(puzzle).plan == result.plan


def test_a_few_agents_raise_the_bound_for_the_crowd():
    small = agents("aB.Ab #.###")
    result = solve(beside_a_crowd(small), backend="groups")
    assert (result.answer, result.proof) == (6, "cp-sat")


def test_a_stuck_pair_in_a_crowd_is_named():
    result = solve(beside_a_crowd(agents("ab", "ba")), backend="groups")
    assert result.reason == "agents 40 and 41 cannot get past each other to their goals"


@pytest.mark.parametrize("backend", ["cp", "groups"])
def test_a_walled_off_pair_is_searched_jointly_however_large_the_rest_of_the_map(backend):
    rows = ("...".ljust(120, "#"), "#" * 120, *["." * 120] * 120)
    starts, goals = [(0, 0), (2, 0), (0, 2)], [(2, 0), (0, 0), (3, 2)]
    count = 2 if backend == "cp" else 3
    result = solve(Agents(rows, tuple(starts[:count]), tuple(goals[:count])), backend=backend)
    assert result.reason == "agents 0 and 1 cannot get past each other to their goals"


def test_a_limit_leaves_the_best_plan_and_a_bound_that_no_stall_has_raised(monkeypatch):
    monkeypatch.setattr(subsets, "_raises_the_bound", lambda *_: False)

    def enough(progress):
        if progress.best_steps == 6:
            raise MemoryError

    result = solve(agents("aB.Ab #.###"), backend="groups", on_progress=enough)
    assert (result.status, result.answer) == ("feasible", None)
    assert (result.steps, result.lower_bound, result.proof) == (6, 3, "distance")


def test_groups_is_not_for_blocks():
    with pytest.raises(ValueError, match="agents, not blocks"):
        solve(blocks("AB"), backend="groups")
