"""A model of agents with one rule left to write. The lab in models/README.md goes with it.

    at[t][agent][cell]   true when `agent` stands on `cell` after `t` steps

Agents are numbered from 0, and a cell is (x, y). A cell that is missing from `at[t][agent]` is one
that the agent cannot be on at that step.
"""

from itertools import combinations, pairwise

from ortools.sat.python.cp_model import CpModel

from cpsolve.models import Encoding


def build(puzzle, candidates):
    model = CpModel()
    at = [
        [
            {(x, y): model.new_bool_var(f"at[{t}][{name}][{x},{y}]") for x, y in cells}
            for name, cells in zip(puzzle.names, step, strict=True)
        ]
        for t, step in enumerate(candidates)
    ]
    stand_on(model, at[0], puzzle.starts)
    stand_on(model, at[-1], puzzle.goals)
    for now in at:
        stand_on_one_cell(model, now)
        never_share_a_cell(model, now)
    for now, then in pairwise(at):
        wait_or_step_to_a_neighbour(model, puzzle, now, then)
        never_swap(model, puzzle, now, then)

    def decode(solver):
        return [
            [cell for places in now for cell, here in places.items() if solver.value(here)]
            for now in at
        ]

    return Encoding(model, decode, at)


def stand_on(model, now, cells):
    """Each agent stands on its given cell."""
    for places, cell in zip(now, cells, strict=True):
        model.add_bool_or([places.get(cell, False)])


def stand_on_one_cell(model, now):
    """An agent is in exactly one place."""
    for places in now:
        model.add_exactly_one(places.values())


def never_share_a_cell(model, now):
    """No two agents stand on the same cell."""
    for a, b in combinations(range(len(now)), 2):
        for cell in now[a]:
            if cell in now[b]:
                model.add_bool_or([~now[a][cell], ~now[b][cell]])


def wait_or_step_to_a_neighbour(model, puzzle, now, then):
    """An agent that stands here now stands here or next door one step later."""
    for a in range(len(now)):
        for cell in now[a]:
            nearby = [then[a][near] for near in puzzle.within_one_step(cell) if near in then[a]]
            model.add_bool_or([~now[a][cell], *nearby])


def never_swap(model, puzzle, now, then):
    """No agent goes from u to v while another goes from v to u."""
    # Write this rule.
