"""A user's model of agents, written against the first release."""

from itertools import combinations, pairwise

from ortools.sat.python.cp_model import CpModel

from cpsolve import Agents
from cpsolve.models import AgentCandidates, Encoding


def build(puzzle: Agents, candidates: AgentCandidates) -> Encoding:
    model = CpModel()
    at = [
        [{cell: model.new_bool_var("") for cell in cells if puzzle.is_free(cell)} for cells in step]
        for step in candidates
    ]
    for agent, (start, goal) in enumerate(zip(puzzle.starts, puzzle.goals, strict=True)):
        model.add_bool_and(at[0][agent].get(start, False), at[-1][agent].get(goal, False))
        for now in at:
            model.add_exactly_one(now[agent].values())
    for now, then in pairwise(at):
        walk(model, puzzle, now, then)

    def decode(solver):
        return [[next(c for c in places if solver.value(places[c])) for places in s] for s in at]

    return Encoding(model, decode)


def walk(model, puzzle, now, then):
    for old, new in zip(now, then, strict=True):
        for u in old:
            model.add_bool_or(~old[u], *(new[v] for v in puzzle.within_one_step(u) if v in new))
    for a, b in combinations(range(len(now)), 2):
        for v in then[a].keys() & then[b].keys():
            model.add_bool_or(~then[a][v], ~then[b][v])
        for u in now[a].keys() & then[b].keys():
            for v in then[a].keys() & now[b].keys():
                model.add_bool_or(~now[a][u], ~then[a][v], ~now[b][v], ~then[b][u])
