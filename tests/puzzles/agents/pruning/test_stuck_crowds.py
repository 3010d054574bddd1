"""Tight crowds with no plan are proved so by the few states that they reach."""

from random import Random

import pytest
from drawn import distances_of

import cpsolve
from cpsolve import Agents
from cpsolve.puzzles.agents.bounds import crowd
from cpsolve.puzzles.agents.puzzle import floor_of, reference_search


def packed(rows, gaps):
    """Agents on all but the first few cells, of which the first two must trade places."""
    cells = floor_of(Agents(rows, [(0, 0)], [(0, 0)]))[gaps:]
    return Agents(rows, cells, [cells[1], cells[0], *cells[2:]])


@pytest.mark.slow
@pytest.mark.parametrize("backend", [None, "cp", "groups"])
@pytest.mark.parametrize(("teeth", "gaps"), [(3, 0), (4, 1), (40, 1)])
def test_a_comb_is_unsolvable_without_any_model(backend, teeth, gaps):
    result = cpsolve.solve(packed([".." * teeth + ".", "#." * teeth + "#"], gaps), backend=backend)
    assert (result.answer, result.proof, result.solver_calls) == (-1, "joint-search", 0)
    assert len(result.reason) < 150


def test_agents_in_another_room_neither_hide_a_stuck_crowd_nor_get_the_blame():
    lane, room = [(x, 0) for x in range(5)], [(x, y) for x in range(6) for y in (2, 4)]
    rows = ["......", "######", *["......"] * 4]
    result = cpsolve.solve(Agents(rows, room + lane, room[::-1] + lane[::-1]))
    assert result.solver_calls == 0
    assert result.reason == "agents 15 and 16 cannot get past each other to their goals"


@pytest.mark.slow
@pytest.mark.parametrize("no_following", [False, True])
@pytest.mark.parametrize("leave_at_goal", [False, True])
def test_the_search_agrees_with_the_reference(no_following, leave_at_goal):
    rng, verdicts = Random(1), set()
    for rows in [["...", "..."], ["....", "..##"], [".....", "#.###"], ["..#", "...", "#.#"]] * 8:
        floor, count = floor_of(Agents(rows, [(0, 0)], [(0, 0)])), rng.randint(4, 6)
        cells = rng.sample(floor, count), rng.sample(floor, count)
        puzzle = Agents(rows, *cells, no_following=no_following, leave_at_goal=leave_at_goal)
        stuck = crowd.stuck(distances_of(puzzle))
        verdicts.add(solvable := reference_search(puzzle, 10**5).status == "optimal")
        assert solvable == (not stuck)
        if not solvable:
            assert reference_search(puzzle.subset(stuck), 10**5).status == "unsolvable"
    assert verdicts == {False, True}
