"""A user's model of the sum of costs, written against the second release."""

from itertools import pairwise, permutations

from ortools.sat.python.cp_model import CpModel

from cpsolve import Agents
from cpsolve.models.relaxation import CostEncoding, Journey, Relaxation

OBJECTIVE = "sum-of-costs"
SUPPORTS = {"no_following"}


def build(puzzle: Agents, relaxation: Relaxation) -> CostEncoding:
    model, windows = CpModel(), relaxation.windows
    delays = [model.new_int_var(0, window.longest_delay, "") for window in windows]
    walks = [
        [{cell: model.new_bool_var("") for cell in cells} for cells in window.candidates]
        for window in windows
    ]
    for walk, window, goal, delay in zip(walks, windows, puzzle.goals, delays, strict=True):
        arrive(model, puzzle, walk, window, goal, delay)
    for mine, theirs in permutations(walks, 2):
        keep_apart(model, puzzle, mine, theirs)
    for cut in relaxation.cuts:
        first = model.new_bool_var("")
        model.add(delays[cut.first] >= cut.first_delay).only_enforce_if(first)
        model.add(delays[cut.second] >= cut.second_delay).only_enforce_if(~first)
    model.minimize(sum(delays))

    def journey(solver, delay, walk):
        visits = [(t, c) for t, now in enumerate(walk) for c in now if solver.value(now[c])]
        return Journey(delay=solver.value(delay), visits=visits)

    return CostEncoding(model, lambda solver: [*map(journey, [solver] * len(walks), delays, walks)])


def arrive(model, puzzle, walk, window, goal, delay):
    model.add_bool_and(*walk[0].values())
    for t in range(1, len(walk)):
        for cell, here in walk[t].items():
            visits = [(t - 1, c) for c in puzzle.within_one_step(cell) if c in walk[t - 1]]
            visits += window.shortcuts.get((t, cell), ())
            model.add_bool_or(~here, *(walk[step][c] for step, c in visits))
    for late, now in enumerate(walk[window.distance :]):
        if goal in now:
            model.add(delay > late).only_enforce_if(~now[goal])


def keep_apart(model, puzzle, mine, theirs):
    for (old, new), (was, now) in zip(pairwise(mine), pairwise(theirs), strict=True):
        for v in new.keys() & now.keys():
            model.add_bool_or(~new[v], ~now[v])
        for v in new.keys() & was.keys():
            if puzzle.no_following:
                model.add_bool_or(~new[v], ~was[v])
            for u in old.keys() & now.keys() & set(puzzle.within_one_step(v)):
                model.add_bool_or(~old[u], ~new[v], ~was[v], ~now[u])
