"""The maps that are drawn for agents, and what is claimed of them."""

from random import Random

import pytest

import cpsolve
from cpsolve.core.grid import is_connected
from cpsolve.difftest.reference import truth
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS, maps
from cpsolve.puzzles.agents.generate.guarantees import has_room_to_pass, violations
from cpsolve.puzzles.agents.puzzle import rows_of


def test_wild_maps_have_rings_open_areas_and_no_solution():
    recipe = Recipe(wild=True, small=True)
    cases = [FORMATS["halloween"].generator.generate(recipe, Random(seed)) for seed in range(60)]
    causes = " ".join(cause for case in cases for _, cause in violations(case))
    assert "2x2" in causes
    assert "the wall at" in causes
    assert -1 in [truth(case).answer for case in cases]


def test_a_map_with_room_to_pass_is_always_solvable():
    rng, claims = Random(0), []
    for _ in range(300):
        floor = rng.choice((maps.tree, maps.loops, maps.ring))(rng, 7, 6, rng.randint(4, 7))
        count = min(len(floor), rng.randint(2, 3))
        ends = (tuple(rng.sample(floor, count)) for _ in range(2))
        puzzle = cpsolve.Agents(rows_of(floor, 7, 6), *ends)
        claims.append((has_room_to_pass(puzzle), truth(puzzle).answer >= 0))
    assert set(claims) == {(True, True), (False, True), (False, False)}


@pytest.mark.parametrize("family", [maps.rooms, maps.shelves, maps.labyrinth])
def test_benchmark_maps_are_connected(family):
    floor = family(Random(1), 33, 33, 33 * 33)
    assert 400 < len(floor) < 31 * 31
    assert is_connected(floor)
