"""Agents, with one Boolean for each agent, step and cell.

Every agent walks from its start to its goal within the horizon. In a step each one waits or moves
to a neighbouring cell, all at the same time. Two may neither share a cell nor swap cells.

    at[t][agent][cell]   true when `agent` stands on `cell` after `t` steps

Only the candidates get a variable. That makes the model smaller, but the rules are complete
without any pruning.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cpsolve import Agents, Cell, Plan
from cpsolve.models import AgentCandidates, Encoding

Layer = list[dict[Cell, IntVar]]  # One step's variables: layer[agent][cell].

SUPPORTS = {"no_following", "leave_at_goal"}  # The optional rules that this model knows.


def build(puzzle: Agents, candidates: AgentCandidates) -> Encoding:
    model = CpModel()
    at = position_variables(model, puzzle, candidates)
    stand_on(model, at[0], puzzle.starts)
    stand_on(model, at[-1], puzzle.goals)
    fills = leave_at_goal(model, puzzle, at) if puzzle.leave_at_goal else at
    for now, filled in zip(at, fills, strict=True):
        stand_on_one_cell(model, now)
        never_share_a_cell(model, filled)
    for t, (now, then) in enumerate(pairwise(at)):
        wait_or_step_to_a_neighbour(model, puzzle, now, then)
        never_swap(model, puzzle, now, then, t)
        if puzzle.no_following:
            never_follow(model, fills[t], fills[t + 1], t)
    return Encoding(model, decode=partial(read_plan, at))


def position_variables(model: CpModel, puzzle: Agents, candidates: AgentCandidates) -> list[Layer]:
    return [
        [
            {cell: model.new_bool_var(f"at[{t}][{name}][{cell[0]},{cell[1]}]") for cell in cells}
            for name, cells in zip(puzzle.names, step, strict=True)
        ]
        for t, step in enumerate(candidates)
    ]


def stand_on(model: CpModel, now: Layer, cells: Sequence[Cell]) -> None:
    """Each agent stands on its given cell. A cell that has no variable counts as false."""
    for places, cell in zip(now, cells, strict=True):
        model.add_bool_or([places.get(cell, False)])


def stand_on_one_cell(model: CpModel, now: Layer) -> None:
    """An agent is in exactly one place."""
    for places in now:
        model.add_exactly_one(list(places.values()))


def never_share_a_cell(model: CpModel, now: Layer) -> None:
    """A cell holds at most one agent."""
    visitors = defaultdict(list)
    for places in now:
        for cell, here in places.items():
            visitors[cell].append(here)
    for rivals in visitors.values():
        if len(rivals) > 1:
            model.add_at_most_one(rivals)


def wait_or_step_to_a_neighbour(model: CpModel, puzzle: Agents, now: Layer, then: Layer) -> None:
    """Standing here implies standing here or next door one step later, and one step earlier.

    Either half would do. Together they about halve the search.
    """
    for one, other in ((now, then), (then, now)):
        for places, adjacent in zip(one, other, strict=True):
            for cell, here in places.items():
                nearby = [adjacent[c] for c in puzzle.within_one_step(cell) if c in adjacent]
                model.add_bool_or(~here, *nearby)


def never_swap(model: CpModel, puzzle: Agents, now: Layer, then: Layer, t: int) -> None:
    """In each step an edge is a one-way street, and a Boolean says which way.

    That takes one clause for each agent on the edge, not one for each pair of agents.
    """
    crossers = defaultdict(set)
    for agent, places in enumerate(now):
        for u in places:
            for v in puzzle.within_one_step(u):
                if v != u and v in then[agent]:
                    crossers[u, v].add(agent)
    for (u, v), forward in crossers.items():
        backward = crossers.get((v, u))
        if u < v and backward and len(forward | backward) > 1:
            u_to_v = model.new_bool_var(f"one_way[{t}][{u[0]},{u[1]}>{v[0]},{v[1]}]")
            for agent in forward:
                model.add_bool_or(~now[agent][u], ~then[agent][v], u_to_v)
            for agent in backward:
                model.add_bool_or(~now[agent][v], ~then[agent][u], ~u_to_v)


def never_follow(model: CpModel, now: Layer, then: Layer, t: int) -> None:
    """Whoever fills a cell that was in use a step earlier must be the agent that used it."""
    shared = sorted(set[Cell]().union(*now) & set[Cell]().union(*then))
    in_use = {cell: model.new_bool_var(f"in_use[{t}][{cell[0]},{cell[1]}]") for cell in shared}
    for before, after in zip(now, then, strict=True):
        for cell in filter(in_use.__contains__, before):
            model.add_implication(before[cell], in_use[cell])
        for cell in filter(in_use.__contains__, after):
            model.add_bool_or(~after[cell], ~in_use[cell], before.get(cell, False))


def leave_at_goal(model: CpModel, puzzle: Agents, at: list[Layer]) -> list[Layer]:
    """An agent stays listed on its goal, but the layers returned have it fill that cell once."""
    fills = [[dict(places) for places in now] for now in at]
    for t, (now, then) in enumerate(pairwise(at), 1):
        for agent, goal in enumerate(puzzle.goals):
            if goal in now[agent]:
                was_there, is_there = now[agent][goal], then[agent].get(goal, False)
                fills[t][agent][goal] = arrives = model.new_bool_var(f"arrives[{t}][{agent}]")
                model.add(arrives == is_there - was_there)  # Never -1, so it stays.
    return fills


def read_plan(at: list[Layer], solver: CpSolver) -> Plan:
    def chosen(places: dict[Cell, IntVar]) -> Cell:
        return max(places, key=lambda cell: solver.boolean_value(places[cell]))

    return tuple(tuple(chosen(places) for places in now) for now in at)
