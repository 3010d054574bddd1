"""Agents, the textbook way: one integer for each agent and step, with tables and all-different.

Every agent walks from its start to its goal within the horizon. In a step each one waits or moves
to a neighbouring cell, all at the same time. Two may neither share a cell nor swap cells.

    cell[t][agent]   the number of the cell where `agent` stands after `t` steps

Cells are numbered in reading order. A variable's domain is its candidates. That makes the model
smaller, but the rules are complete without any pruning.
"""

from collections.abc import Sequence
from functools import partial
from itertools import combinations, pairwise, permutations

from ortools.sat.python.cp_model import CpModel, CpSolver, Domain, IntVar

from cpsolve import Agents, Cell, Plan
from cpsolve.models import AgentCandidates, Encoding

Layer = list[IntVar]  # One step's variables: layer[agent].
Moves = list[set[tuple[int, int]]]  # One step's possible (from, to) numbers: moves[agent].

SUPPORTS = {"no_following", "leave_at_goal"}  # The optional rules that this model knows.


def build(puzzle: Agents, candidates: AgentCandidates) -> Encoding:
    model = CpModel()
    cell = position_variables(model, puzzle, candidates)
    stand_on(model, puzzle, cell[0], puzzle.starts)
    stand_on(model, puzzle, cell[-1], puzzle.goals)
    fills = leave_at_goal(model, puzzle, cell) if puzzle.leave_at_goal else cell
    for now in fills:
        never_share_a_cell(model, now)
    for t, (now, then) in enumerate(pairwise(cell)):
        moves = [possible_moves(puzzle, cells) for cells in candidates[t]]
        wait_or_step_to_a_neighbour(model, moves, now, then)
        never_swap(model, moves, now, then)
        if puzzle.no_following:
            never_follow(model, fills[t], fills[t + 1])
    return Encoding(model, decode=partial(read_plan, puzzle, cell))


def number(puzzle: Agents, cell: Cell) -> int:
    x, y = cell
    return y * puzzle.width + x


def possible_moves(puzzle: Agents, cells: Sequence[Cell]) -> set[tuple[int, int]]:
    return {
        (number(puzzle, cell), number(puzzle, near))
        for cell in cells
        for near in puzzle.within_one_step(cell)
    }


def position_variables(model: CpModel, puzzle: Agents, candidates: AgentCandidates) -> list[Layer]:
    def variable(cells: Sequence[Cell], name: str) -> IntVar:
        domain = Domain.from_values([number(puzzle, cell) for cell in cells])
        return model.new_int_var_from_domain(domain, name)

    return [
        [variable(step[agent], f"cell[{t}][{name}]") for agent, name in enumerate(puzzle.names)]
        for t, step in enumerate(candidates)
    ]


def stand_on(model: CpModel, puzzle: Agents, now: Layer, cells: Sequence[Cell]) -> None:
    """Each agent stands on its given cell."""
    for position, cell in zip(now, cells, strict=True):
        model.add(position == number(puzzle, cell))


def never_share_a_cell(model: CpModel, now: Layer) -> None:
    """A cell holds at most one agent."""
    model.add_all_different(now)


def wait_or_step_to_a_neighbour(model: CpModel, moves: Moves, now: Layer, then: Layer) -> None:
    """An agent's two successive cells are a row of its table of moves."""
    for agent, table in enumerate(moves):
        model.add_allowed_assignments([now[agent], then[agent]], sorted(table))


def never_swap(model: CpModel, moves: Moves, now: Layer, then: Layer) -> None:
    """No agent goes from u to v while another goes from v to u."""
    for a, b in combinations(range(len(now)), 2):
        swaps = sorted((u, v, v, u) for u, v in moves[a] if u != v and (v, u) in moves[b])
        if swaps:
            model.add_forbidden_assignments([now[a], then[a], now[b], then[b]], swaps)


def never_follow(model: CpModel, now: Layer, then: Layer) -> None:
    """No agent fills a cell that another filled a step earlier."""
    for a, b in permutations(range(len(now)), 2):
        model.add(then[a] != now[b])


def leave_at_goal(model: CpModel, puzzle: Agents, cell: list[Layer]) -> list[Layer]:
    """An agent stays listed on its goal. The layers returned then put it off the map."""
    fills = [cell[0]]
    for t, (now, then) in enumerate(pairwise(cell), 1):
        fills.append([])
        for agent, name in enumerate(puzzle.names):
            goal, nowhere = number(puzzle, puzzle.goals[agent]), -1 - agent
            gone = model.new_bool_var(f"gone[{t}][{name}]")
            model.add(now[agent] == goal).only_enforce_if(gone)
            model.add(now[agent] != goal).only_enforce_if(~gone)
            model.add(then[agent] == goal).only_enforce_if(gone)
            domain = Domain(nowhere, nowhere).union_with(then[agent].domain)
            fills[t].append(model.new_int_var_from_domain(domain, f"fills[{t}][{name}]"))
            model.add(fills[t][agent] == nowhere).only_enforce_if(gone)
            model.add(fills[t][agent] == then[agent]).only_enforce_if(~gone)
    return fills


def read_plan(puzzle: Agents, cell: list[Layer], solver: CpSolver) -> Plan:
    numbers = [[solver.value(position) for position in now] for now in cell]
    return tuple(tuple((n % puzzle.width, n // puzzle.width) for n in now) for now in numbers)
