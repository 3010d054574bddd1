"""The literals from which a subproblem's objective is made: late steps, and needless moves."""

from collections.abc import Container, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from cpsolve.core.grid import Cell
from cpsolve.puzzles.agents.own_rules.literals import Places

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar


def late_steps(
    model: "CpModel",
    walk: Sequence[Places],
    ready: Sequence[Sequence["IntVar"]],
    allowed_goals: Container[Cell],
) -> list["IntVar"]:
    """A literal for each step but the last, which is true if the agent is yet to finish."""
    late: list[IntVar] = []
    for (now, then), conditions in zip(pairwise(walk), ready, strict=False):
        late.append(is_late := model.new_bool_var(""))
        for condition in conditions:
            model.add_bool_or(is_late, condition)
        goals = [cell for cell in now if cell in allowed_goals]
        model.add_bool_or(is_late, *(now[goal] for goal in goals))
        for goal in goals:
            model.add_bool_or(is_late, ~now[goal], then.get(goal, False))
    for earlier, later in pairwise(late):
        model.add_implication(later, earlier)
    return late


def limit_delays(model: "CpModel", lates: Sequence[Sequence["IntVar"]], most: int) -> None:
    """Allow only so many late steps in all. This counter makes better clauses than a sum does."""
    so_far: list[Any] = [True]  # `so_far[k]` is true if the agents so far have k or more.
    for late in lates:
        total: list[Any] = [*(model.new_bool_var("") for _ in range(most + 1)), False]
        for k, before in enumerate(so_far):
            for own, then in zip([True, *late], total[k:], strict=False):
                model.add_bool_or(then).only_enforce_if(before, own)
        so_far = total


def needless_moves(
    model: "CpModel", walk: Sequence[Places], left: Mapping[Cell, int]
) -> list["IntVar"]:
    """A literal for each step, which is true if the agent moves but gets no nearer to a goal."""
    detours: list[IntVar] = []
    for now, then in pairwise(walk):
        detours.append(detour := model.new_bool_var(""))
        for (x, y), here in now.items():
            around = ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1))
            onward = [then[c] for c in around if c in then and left[c] < left[x, y]]
            model.add_bool_or(detour, ~here, then.get((x, y), False), *onward)
    return detours
