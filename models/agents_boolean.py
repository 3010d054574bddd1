"""Agents, with one Boolean for each agent, step and cell.

Every agent walks from its start to its goal within the horizon. In a step each one waits or moves
to a neighbouring cell, all at the same time. Two may neither share a cell nor swap cells.

    at[t][agent][cell]   true when `agent` stands on `cell` after `t` steps

Only the candidates get a variable. That makes the model smaller, but the rules are complete
without any pruning.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cpsolve import Agents, Cell, Plan
from cpsolve.models import AgentCandidates, Encoding

Layer = list[dict[Cell, IntVar]]  # One step's variables: layer[agent][cell].

# The optional rules that this model knows.
SUPPORTS = {"no_following", "leave_at_goal"}
SUPPORTS |= {"one_way", "closed", "release", "deadline", "potential_goals"}


def build(puzzle: Agents, candidates: AgentCandidates) -> Encoding:
    model = CpModel()
    at = position_variables(model, puzzle, candidates)
    stand_on(model, at[0], [[start] for start in puzzle.starts])
    stand_on(model, at[-1], puzzle.allowed_goals)
    fills = leave_at_goal(model, puzzle, at) if puzzle.leave_at_goal else at
    for now, filled in zip(at, fills, strict=True):
        stand_on_one_cell(model, now)
        never_share_a_cell(model, filled)
    for t, (now, then) in enumerate(pairwise(at)):
        wait_or_step_to_a_neighbour(model, puzzle, now, then)
        never_swap(model, puzzle, now, then, t)
        if puzzle.no_following:
            never_follow(model, fills[t], fills[t + 1], t)
    never_go_the_wrong_way(model, puzzle, at)
    keep_off_closed_cells(model, puzzle, fills)
    wait_for_the_release(model, puzzle, at)
    meet_the_deadline(model, puzzle, at)
    return Encoding(model, decode=partial(read_plan, at), at=at)


def position_variables(model: CpModel, puzzle: Agents, candidates: AgentCandidates) -> list[Layer]:
    return [
        [
            {cell: model.new_bool_var(f"at[{t}][{name}][{cell[0]},{cell[1]}]") for cell in cells}
            for name, cells in zip(puzzle.names, step, strict=True)
        ]
        for t, step in enumerate(candidates)
    ]


def stand_on(model: CpModel, now: Layer, allowed: Sequence[Iterable[Cell]]) -> None:
    """Each agent stands on one of its given cells. A cell that has no variable counts as false."""
    for places, cells in zip(now, allowed, strict=True):
        model.add_bool_or([places.get(cell, False) for cell in sorted(cells)])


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
    """In each step an edge is used in one direction only, and a Boolean says which.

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
            u_to_v = model.new_bool_var(f"direction[{t}][{u[0]},{u[1]}>{v[0]},{v[1]}]")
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
        for agent, goals in enumerate(puzzle.allowed_goals):
            for goal in sorted(goals.intersection(now[agent])):
                was_there, is_there = now[agent][goal], then[agent].get(goal, False)
                fills[t][agent][goal] = arrives = model.new_bool_var(f"arrives[{t}][{agent}]")
                model.add(arrives == is_there - was_there)  # Never -1, so it stays.
    return fills


def never_go_the_wrong_way(model: CpModel, puzzle: Agents, at: list[Layer]) -> None:
    """No agent steps from the second cell of a one-way move to the first."""
    for now, then in pairwise(at if puzzle.one_way else ()):
        for before, after in zip(now, then, strict=True):
            for v in before:
                for u in puzzle.within_one_step(v):
                    if (u, v) in puzzle.one_way and u in after:
                        model.add_bool_or(~before[v], ~after[u])


def keep_off_closed_cells(model: CpModel, puzzle: Agents, fills: list[Layer]) -> None:
    """Nobody fills a closed cell. Unless agents leave, the last step stands for all later ones."""
    for cell, first, last in puzzle.closed:
        since = first if puzzle.leave_at_goal else min(first, len(fills) - 1)
        for now in fills[since : last + 1]:
            model.add_bool_and([~places[cell] for places in now if cell in places])


def wait_for_the_release(model: CpModel, puzzle: Agents, at: list[Layer]) -> None:
    """An agent stays on its start until its release."""
    for agent, release in enumerate(puzzle.release):
        stay_put(model, [now[agent] for now in at[: release + 1]])


def meet_the_deadline(model: CpModel, puzzle: Agents, at: list[Layer]) -> None:
    """From its deadline on, an agent stays where it is. Since it ends there, that is a goal."""
    for agent, deadline in enumerate(puzzle.deadline):
        if deadline is not None:
            stay_put(model, [now[agent] for now in at[deadline:]])


def stay_put(model: CpModel, steps: list[dict[Cell, IntVar]]) -> None:
    """An agent is on the same cell in all these steps."""
    for before, after in pairwise(steps):
        for cell, here in before.items():
            model.add_bool_or(~here, after.get(cell, False))


def read_plan(at: list[Layer], solver: CpSolver) -> Plan:
    def chosen(places: dict[Cell, IntVar]) -> Cell:
        return max(places, key=lambda cell: solver.boolean_value(places[cell]))

    return tuple(tuple(chosen(places) for places in now) for now in at)
