"""Agents, the textbook way: one integer for each agent and step, with tables and all-different.

Every agent walks from its start to its goal within the horizon. In a step each one waits or moves
to a neighbouring cell, all at the same time. Two may neither share a cell nor swap cells.

    cell[t][agent]   the number of the cell where `agent` stands after `t` steps

Cells are numbered in reading order. A variable's domain is its candidates. That makes the model
smaller, but the rules are complete without any pruning.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations, pairwise, permutations

from ortools.sat.python.cp_model import CpModel, CpSolver, Domain, IntVar

from cpsolve import Agents, Cell, Plan
from cpsolve.models import AgentCandidates, Encoding

Layer = list[IntVar]  # One step's variables: layer[agent].
Moves = list[set[tuple[int, int]]]  # One step's possible (from, to) numbers: moves[agent].

# The optional rules that this model knows.
SUPPORTS = {"no_following", "leave_at_goal"}
SUPPORTS |= {"one_way", "closed", "release", "deadline", "potential_goals"}


def build(puzzle: Agents, candidates: AgentCandidates) -> Encoding:
    model = CpModel()
    cell = position_variables(model, puzzle, candidates)
    stand_on(model, puzzle, cell[0], [[start] for start in puzzle.starts])
    stand_on(model, puzzle, cell[-1], puzzle.allowed_goals)
    fills = leave_at_goal(model, puzzle, cell) if puzzle.leave_at_goal else cell
    for now in fills:
        never_share_a_cell(model, now)
    for t, (now, then) in enumerate(pairwise(cell)):
        moves = [possible_moves(puzzle, cells) for cells in candidates[t]]
        wait_or_step_to_a_neighbour(model, moves, now, then)
        never_swap(model, moves, now, then)
        if puzzle.no_following:
            never_follow(model, fills[t], fills[t + 1])
        never_go_the_wrong_way(model, puzzle, moves, now, then)
    keep_off_closed_cells(model, puzzle, fills)
    wait_for_the_release(model, puzzle, cell)
    meet_the_deadline(model, puzzle, cell)
    return Encoding(model, decode=partial(read_plan, puzzle, cell))


def number(puzzle: Agents, cell: Cell) -> int:
    x, y = cell
    return y * puzzle.width + x


def cell_of(puzzle: Agents, number: int) -> Cell:
    return number % puzzle.width, number // puzzle.width


def numbers(puzzle: Agents, cells: Iterable[Cell]) -> Domain:
    return Domain.from_values([number(puzzle, cell) for cell in cells])


def possible_moves(puzzle: Agents, cells: Sequence[Cell]) -> set[tuple[int, int]]:
    return {
        (number(puzzle, cell), number(puzzle, near))
        for cell in cells
        for near in puzzle.within_one_step(cell)
    }


def position_variables(model: CpModel, puzzle: Agents, candidates: AgentCandidates) -> list[Layer]:
    def variable(cells: Sequence[Cell], name: str) -> IntVar:
        return model.new_int_var_from_domain(numbers(puzzle, cells), name)

    return [
        [variable(step[agent], f"cell[{t}][{name}]") for agent, name in enumerate(puzzle.names)]
        for t, step in enumerate(candidates)
    ]


def stand_on(model: CpModel, puzzle: Agents, now: Layer, allowed: Sequence[Iterable[Cell]]) -> None:
    """Each agent stands on one of its given cells."""
    for position, cells in zip(now, allowed, strict=True):
        model.add_linear_expression_in_domain(position, numbers(puzzle, cells))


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
            goals, nowhere = numbers(puzzle, puzzle.allowed_goals[agent]), -1 - agent
            gone = model.new_bool_var(f"gone[{t}][{name}]")
            for cells, case in ((goals, gone), (goals.complement(), ~gone)):
                model.add_linear_expression_in_domain(now[agent], cells).only_enforce_if(case)
            model.add(then[agent] == now[agent]).only_enforce_if(gone)
            domain = Domain(nowhere, nowhere).union_with(then[agent].domain)
            fills[t].append(model.new_int_var_from_domain(domain, f"fills[{t}][{name}]"))
            model.add(fills[t][agent] == nowhere).only_enforce_if(gone)
            model.add(fills[t][agent] == then[agent]).only_enforce_if(~gone)
    return fills


def never_go_the_wrong_way(
    model: CpModel, puzzle: Agents, moves: Moves, now: Layer, then: Layer
) -> None:
    """No agent steps from the second cell of a one-way move to the first."""
    for agent, table in enumerate(moves if puzzle.one_way else ()):
        wrong = [
            (v, u) for v, u in table if (cell_of(puzzle, u), cell_of(puzzle, v)) in puzzle.one_way
        ]
        model.add_forbidden_assignments([now[agent], then[agent]], sorted(wrong))


def keep_off_closed_cells(model: CpModel, puzzle: Agents, fills: list[Layer]) -> None:
    """Nobody fills a closed cell. Unless agents leave, the last step stands for all later ones."""
    for closed, first, last in puzzle.closed:
        since = first if puzzle.leave_at_goal else min(first, len(fills) - 1)
        for now in fills[since : last + 1]:
            for position in now:
                model.add(position != number(puzzle, closed))


def wait_for_the_release(model: CpModel, puzzle: Agents, cell: list[Layer]) -> None:
    """An agent stays on its start until its release."""
    for agent, release in enumerate(puzzle.release):
        for now in cell[1 : release + 1]:
            model.add(now[agent] == cell[0][agent])


def meet_the_deadline(model: CpModel, puzzle: Agents, cell: list[Layer]) -> None:
    """From its deadline on, an agent is where it ends."""
    for agent, deadline in enumerate(puzzle.deadline):
        if deadline is not None:
            for now in cell[deadline:-1]:
                model.add(now[agent] == cell[-1][agent])


def read_plan(puzzle: Agents, cell: list[Layer], solver: CpSolver) -> Plan:
    return tuple(tuple(cell_of(puzzle, solver.value(each)) for each in now) for now in cell)
