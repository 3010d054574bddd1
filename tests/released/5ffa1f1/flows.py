"""A user's model of teams, written against the third release. It serves both objectives."""

from itertools import pairwise, permutations

from ortools.sat.python.cp_model import CpModel

from cpsolve import Agents
from cpsolve.models import AgentCandidates, Encoding

OBJECTIVE = "either"
SUPPORTS = {"one_way", "closed", "release", "deadline", "potential_goals", "any_goal"}
PARAMETERS = "linearization_level:1"


def build(puzzle: Agents, candidates: AgentCandidates) -> Encoding:
    model = CpModel()
    at = [[{c: model.new_bool_var("") for c in cells} for cells in now] for now in candidates]
    costs = []
    for team in puzzle.teams:
        for agent in team:
            walk = [now[agent] for now in at]
            travel(model, puzzle, agent, walk)
            costs.append(cost(model, puzzle, agent, walk))
    keep_apart(model, at)
    if puzzle.objective == "sum-of-costs":
        model.minimize(sum(costs))

    def decode(solver):
        return [[next(c for c in own if solver.value(own[c])) for own in now] for now in at]

    return Encoding(model, decode, at)


def travel(model, puzzle, agent, walk):
    model.add_bool_or(walk[0].get(puzzle.starts[agent], False))
    model.add_bool_or([walk[-1].get(goal, False) for goal in puzzle.allowed_goals[agent]])
    for now in walk:
        model.add_exactly_one(now.values())
    for now, then in pairwise(walk):
        for u, here in now.items():
            onward = [v for v in puzzle.within_one_step(u) if (v, u) not in puzzle.one_way]
            model.add_bool_or(~here, *(then[v] for v in onward if v in then))
    for cell, first, last in puzzle.closed:
        for now in walk[min(first, len(walk) - 1) : last + 1]:
            model.add_bool_and([~now[cell]] if cell in now else [])


def cost(model, puzzle, agent, walk):
    release = puzzle.release[agent] if puzzle.release else 0
    deadline = puzzle.deadline[agent] if puzzle.deadline else None
    late = [model.new_bool_var("") for _ in walk[1:]]
    for earlier, later in pairwise(late):
        model.add_implication(later, earlier)
    for t, (now, then) in enumerate(pairwise(walk)):
        may_move = t >= release and (deadline is None or t < deadline)
        for cell, here in now.items():
            model.add_bool_or(~here, then.get(cell, False), late[t] if may_move else False)
    return sum(late)


def keep_apart(model, at):
    for now, then in pairwise(at):
        for a, b in permutations(range(len(now)), 2):
            for v in then[a].keys() & then[b].keys():
                model.add_bool_or(~then[a][v], ~then[b][v])
            for u in now[a].keys() & then[b].keys():
                for v in then[a].keys() & now[b].keys():
                    model.add_bool_or(~now[a][u], ~then[a][v], ~now[b][v], ~then[b][u])
