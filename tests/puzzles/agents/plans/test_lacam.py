"""LaCAM finds a legal plan, in a jam and where moves cannot be undone."""

from dataclasses import replace

from drawn import (
    CLOCKWISE,
    MEMORY,
    agents,
    distances_of,
    open_field,
    under_every_rule,
)

import cpsolve
from cpsolve.puzzles.agents.plans import lacam


@under_every_rule
def test_lacam_finds_a_plan_in_a_jam(rules):
    for seed in range(3):
        puzzle = replace(open_field(6, 24, seed), **rules)
        plan = lacam.find_plan(distances_of(puzzle), MEMORY)
        assert plan
        cpsolve.check(puzzle, plan)


def test_the_swap_rule_lets_two_agents_pass_in_a_long_corridor_without_a_search(monkeypatch):
    monkeypatch.setattr(lacam, "TRIES", 0)
    monkeypatch.setattr(lacam, "TRIES_PER_STEP", 5)
    puzzle = agents("#.########## ..aB......Ab #.##########")
    plan = lacam.find_plan(distances_of(puzzle), MEMORY)
    assert plan
    cpsolve.check(puzzle, plan)


def test_lacam_does_not_assume_that_a_move_can_be_undone():
    plan = lacam.find_plan(distances_of(CLOCKWISE), MEMORY)
    cpsolve.check(CLOCKWISE, plan)
    assert len(plan) == 8
