"""The vocabulary from which a puzzle file builds its model."""

from itertools import pairwise

from ortools.sat.python.cp_model import CpModel, CpSolver

from cpsolve.models import Positions, never_overlap, one_move_a_step


def all_plans(model, at):
    plans, solver = set(), CpSolver()
    solver.parameters.num_workers = 1
    while solver.status_name(solver.solve(model)) == "OPTIMAL":
        plans.add(at.decode(solver))
        literals = [literal for now in at for on in now for literal in on.values()]
        model.add_bool_or(~literal for literal in literals if solver.value(literal))
    return plans


def test_the_vocabulary_allows_exactly_the_plans_that_its_rules_describe():
    """Two alike squares and a bar of two cells slide along a row, and may idle only at the end."""
    row, start, lengths = [(x, 0) for x in range(6)], ((0, 0), (2, 0), (3, 0)), (1, 1, 2)
    model = CpModel()
    at = Positions(model, 2, start, [row, row, row[:-1]], [[0, 1]])
    slides = [[(p, *way)] for p in range(3) for a, b in pairwise(row) for way in ((a, b), (b, a))]
    one_move_a_step(model, at, slides)
    never_overlap(model, at, [row[:length] for length in lengths])

    def successors(state):
        for ((piece, old, new),) in slides:
            moved = (*state[:piece], new, *state[piece + 1 :])
            covered = [x + i for (x, _), n in zip(moved, lengths, strict=True) for i in range(n)]
            if old == state[piece] and len(set(covered) & set(range(6))) == 4:
                yield moved

    expected = {(start, one, two) for one in successors(start) for two in (one, *successors(one))}
    assert all_plans(model, at) == expected | {(start,) * 3}


def test_a_move_can_be_given_a_further_condition():
    model = CpModel()
    at = Positions(model, 1, [(0, 0)], [[(1, 0), (2, 0)]])
    step, leap = ((0, (0, 0), (1, 0)),), ((0, (0, 0), (2, 0)),)
    made = one_move_a_step(model, at, [step, leap])
    model.add_bool_and(~made[0][leap])
    assert {plan[-1] for plan in all_plans(model, at)} == {((0, 0),), ((1, 0),)}
