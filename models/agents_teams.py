"""Agents that have a choice of goals, with one layer of Booleans for each team.

A team is the agents that have the same goals and the same deadline. It does not matter which of
them goes where, so the model says only where the team is. That is far smaller than a layer for
each agent, and spares the solver from trying the team's agents in every order.

    at[t][team][cell]    true when one of `team` fills `cell` after `t` steps
    go[t][team][u, v]    true when one of `team` goes from u to v in the next step; u = v is a wait

A team flows through the steps as water does through pipes. The model serves both objectives.
Its rules are linear, so under the sum of costs CP-SAT's linear programming does most of the work.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cpsolve import Agents, Cell, Plan
from cpsolve.models import AgentCandidates, Encoding

Move = tuple[Cell, Cell]
Layer = list[dict[Cell, IntVar]]  # One step's variables: layer[team][cell].
Moves = list[dict[Move, IntVar]]  # One step's variables: moves[team][u, v].

OBJECTIVE = "either"
# The optional rules that this model knows.
SUPPORTS = {"no_following", "leave_at_goal"}
SUPPORTS |= {"one_way", "closed", "release", "deadline", "potential_goals"}


def build(puzzle: Agents, candidates: AgentCandidates) -> Encoding:
    model = CpModel()
    at = position_variables(model, puzzle, candidates)
    go = [move_variables(model, puzzle, *layers, t) for t, layers in enumerate(pairwise(at))]
    stand_on_the_starts(model, puzzle, at[0])
    end_on_goals(model, puzzle, at[-1])
    for moves, (now, then) in zip(go, pairwise(at), strict=True):
        go_on_from_each_cell(model, puzzle, now, moves)
        arrive_by_one_move(model, moves, then)
        never_share_a_cell(model, then)
        never_swap(model, moves)
        if puzzle.no_following:
            never_follow(model, now, moves)
        never_go_the_wrong_way(model, puzzle, moves)
    keep_off_closed_cells(model, puzzle, at)
    wait_for_the_release(model, puzzle, go)
    meet_the_deadline(model, puzzle, go)
    if puzzle.objective == "sum-of-costs":
        minimise_the_sum_of_costs(model, puzzle, go)
    return Encoding(model, decode=partial(read_plan, puzzle, go))


def goals_of(puzzle: Agents, team: int) -> frozenset[Cell]:
    return puzzle.allowed_goals[puzzle.teams[team][0]]


def leaves_from(puzzle: Agents, team: int, cell: Cell) -> bool:
    return puzzle.leave_at_goal and cell in goals_of(puzzle, team)


def grouped(pairs: Iterable[tuple[object, IntVar]]) -> dict[object, list[IntVar]]:
    groups = defaultdict(list)
    for key, variable in pairs:
        groups[key].append(variable)
    return groups


def of_all_teams(moves: Moves) -> Iterator[tuple[Move, IntVar]]:
    return (item for own in moves for item in own.items())


def position_variables(model: CpModel, puzzle: Agents, candidates: AgentCandidates) -> list[Layer]:
    def variables(t: int, team: int) -> dict[Cell, IntVar]:
        cells = sorted({cell for agent in puzzle.teams[team] for cell in candidates[t][agent]})
        return {(x, y): model.new_bool_var(f"at[{t}][{team}][{x},{y}]") for x, y in cells}

    return [[variables(t, k) for k in range(len(puzzle.teams))] for t in range(len(candidates))]


def move_variables(model: CpModel, puzzle: Agents, now: Layer, then: Layer, t: int) -> Moves:
    """There is no move from a goal at which the team leaves."""
    return [
        {
            (u, v): model.new_bool_var(f"go[{t}][{team}][{u[0]},{u[1]}>{v[0]},{v[1]}]")
            for u in places
            if not leaves_from(puzzle, team, u)
            for v in puzzle.within_one_step(u)
            if v in then[team]
        }
        for team, places in enumerate(now)
    ]


def stand_on_the_starts(model: CpModel, puzzle: Agents, now: Layer) -> None:
    """A team fills its agents' starts, and no other cell."""
    for places, team in zip(now, puzzle.teams, strict=True):
        starts = {puzzle.starts[agent] for agent in team}
        model.add_bool_and([places.get(start, False) for start in sorted(starts)])
        model.add_bool_and([~here for cell, here in places.items() if cell not in starts])


def end_on_goals(model: CpModel, puzzle: Agents, now: Layer) -> None:
    """In the end a team fills only goals of its own."""
    for team, places in enumerate(now):
        model.add_bool_and([~places[c] for c in places if c not in goals_of(puzzle, team)])


def go_on_from_each_cell(model: CpModel, puzzle: Agents, now: Layer, moves: Moves) -> None:
    """One wait or move leads on from a filled cell, and none from an empty one."""
    for team, places in enumerate(now):
        onward = grouped((u, move) for (u, _), move in moves[team].items())
        for cell, here in places.items():
            if not leaves_from(puzzle, team, cell):
                model.add_exactly_one(~here, *onward[cell])


def arrive_by_one_move(model: CpModel, moves: Moves, then: Layer) -> None:
    """One wait or move leads to a filled cell, and none to an empty one."""
    for own, places in zip(moves, then, strict=True):
        inward = grouped((v, move) for (_, v), move in own.items())
        for cell, here in places.items():
            model.add_exactly_one(~here, *inward[cell])


def never_share_a_cell(model: CpModel, now: Layer) -> None:
    """One team at most fills a cell."""
    for rivals in grouped(item for places in now for item in places.items()).values():
        if len(rivals) > 1:
            model.add_at_most_one(rivals)


def never_swap(model: CpModel, moves: Moves) -> None:
    """One agent at most crosses an edge, in either direction."""
    crossings = (((min(u, v), max(u, v)), move) for (u, v), move in of_all_teams(moves) if u != v)
    for rivals in grouped(crossings).values():
        if len(rivals) > 1:
            model.add_at_most_one(rivals)


def never_follow(model: CpModel, now: Layer, moves: Moves) -> None:
    """Nobody enters a cell that is filled before the step."""
    filling = grouped(item for places in now for item in places.items())
    entering = grouped((v, move) for (u, v), move in of_all_teams(moves) if u != v)
    for cell, comers in entering.items():
        model.add_at_most_one(*comers, *filling[cell])


def never_go_the_wrong_way(model: CpModel, puzzle: Agents, moves: Moves) -> None:
    """No agent steps from the second cell of a one-way move to the first."""
    if wrong := [~move for (v, u), move in of_all_teams(moves) if (u, v) in puzzle.one_way]:
        model.add_bool_and(wrong)


def keep_off_closed_cells(model: CpModel, puzzle: Agents, at: list[Layer]) -> None:
    """Nobody fills a closed cell. Unless agents leave, the last step stands for all later ones."""
    for cell, first, last in puzzle.closed:
        since = first if puzzle.leave_at_goal else min(first, len(at) - 1)
        for now in at[since : last + 1]:
            model.add_bool_and([~places[cell] for places in now if cell in places])


def wait_for_the_release(model: CpModel, puzzle: Agents, go: list[Moves]) -> None:
    """Until an agent's release its start has a wait, so the agent on it is still that one."""
    for team, agents in enumerate(puzzle.teams if puzzle.release else ()):
        for agent in agents:
            if not leaves_from(puzzle, team, start := puzzle.starts[agent]):
                for moves in go[: puzzle.release[agent]]:
                    model.add_bool_or([moves[team].get((start, start), False)])


def meet_the_deadline(model: CpModel, puzzle: Agents, go: list[Moves]) -> None:
    """From its deadline on, a team only waits. Since it ends where it is, it is on goals."""
    for team, agents in enumerate(puzzle.teams if puzzle.deadline else ()):
        if (deadline := puzzle.deadline[agents[0]]) is not None:
            for moves in go[deadline:]:
                model.add_bool_and([~move for (u, v), move in moves[team].items() if u != v])


def minimise_the_sum_of_costs(model: CpModel, puzzle: Agents, go: list[Moves]) -> None:
    """Each wait and move costs one, except a wait on a goal that lasts until the end."""
    free: list[IntVar] = []
    for team in range(len(puzzle.teams)):
        for goal in sorted(goals_of(puzzle, team)):
            for t in reversed(range(len(go))):
                if (wait := go[t][team].get((goal, goal))) is None:
                    break
                settled = model.new_bool_var(f"settled[{t}][{team}][{goal[0]},{goal[1]}]")
                model.add_implication(settled, wait)
                if t + 1 < len(go):
                    model.add_implication(settled, free[-1])  # That is the next step's.
                free.append(settled)
    model.minimize(sum(move for moves in go for _, move in of_all_teams(moves)) - sum(free))


def read_plan(puzzle: Agents, go: list[Moves], solver: CpSolver) -> Plan:
    """Follow each agent from its start. One that has left stays listed on its goal."""
    team_of = {agent: team for team, agents in enumerate(puzzle.teams) for agent in agents}
    plan = [puzzle.starts]
    for moves in go:
        onward = [{u: v for (u, v), move in own.items() if solver.value(move)} for own in moves]
        plan.append(tuple(onward[team_of[a]].get(cell, cell) for a, cell in enumerate(plan[-1])))
    return tuple(plan)
