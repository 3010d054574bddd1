"""Gives CP-SAT the agents round one conflict, for a window of time, with the others fixed.

The problem is restricted, so failing to solve it proves nothing.
"""

from dataclasses import replace

import numpy as np

from cpsolve.engine.sat import Sat
from cpsolve.grid import Cell
from cpsolve.puzzles.agents.groups.traffic import Traffic
from cpsolve.puzzles.agents.pruning import counted
from cpsolve.puzzles.agents.puzzle import Agents

# Ever wider tries: the agents freed, the steps to each side, and the tube's radius in cells.
WIDTHS = ((4, 5, 2), (8, 8, 3), (14, 12, 3))
EFFORT = 0.3


def repair_conflict(traffic: Traffic, sat: Sat, agent: int) -> bool:
    """Remove this agent's first conflict, and add no other."""
    step = int(np.concatenate(traffic.conflicts(agent)).min())
    # A window's ends are not the goals, so nobody leaves there. That only forbids more.
    puzzle = replace(traffic.puzzle, leave_at_goal=False)
    for size, reach, radius in WIDTHS:
        first, last = max(0, step - reach), min(traffic.horizon, step + reach)
        placed = np.flatnonzero(traffic.fills[:, first] >= 0)
        ys, xs = np.divmod(traffic.paths[:, step - 1 : step + 1], traffic.layout.stride)
        gaps = (abs(xs - xs[agent]) + abs(ys - ys[agent])).sum(axis=1)
        nearest = placed[np.argsort(gaps[placed], kind="stable")].tolist()
        paths = {a: traffic.layout.cells(traffic.paths[a, first : last + 1]) for a in nearest}
        group, fixed = nearest[:size], nearest[size:]

        present = (traffic.fills[:, first : last + 1] >= 0).T.tolist()
        taken = [{paths[a][t] for a in fixed if there[a]} for t, there in enumerate(present)]
        if puzzle.no_following:
            taken = [set().union(*taken[max(0, t - 1) : t + 2]) for t in range(len(taken))]
        options = {a: _candidates(puzzle, paths[a], taken, radius) for a in group}
        if not all(map(all, options.values())):
            continue
        # Cells cannot forbid a swap with a fixed agent, so it joins in with one candidate a step.
        anyone = [set[Cell]().union(*step) for step in zip(*options.values(), strict=True)]
        for a in fixed:
            path = paths[a]
            if any(
                path[t + 1] in anyone[t] and path[t] in anyone[t + 1] for t in range(last - first)
            ):
                options[a] = [[cell] for cell in path]
        starts, goals = (tuple(paths[a][end] for a in options) for end in (0, -1))
        if len({*starts}) < len(options) or len({*goals}) < len(options):
            continue

        part = replace(puzzle.subset(list(options)), starts=starts, goals=goals)
        scope = f"{len(group)} agents in steps {first} to {last}, the others fixed"
        candidates = counted(part, list(zip(*options.values(), strict=True)))
        plan = sat.attempt(part, candidates, scope, EFFORT).plan
        if plan:
            plan += plan[-1:] * (last - first + 1 - len(plan))
            for index, member in enumerate(group):
                traffic.reroute(member, [state[index] for state in plan], first)
            return True
    return False


def _candidates(
    puzzle: Agents, path: list[Cell], taken: list[set[Cell]], radius: int
) -> list[list[Cell]]:
    """The cells on some walk between the path's ends that stays near it and avoids the taken."""

    def around(cells: set[Cell]) -> set[Cell]:
        return {near for cell in cells for near in puzzle.within_one_step(cell)}

    tube = set(path)
    for _ in range(radius):
        tube = around(tube)
    layers = [{path[0]}]
    for blocked in taken[1:]:
        layers.append((around(layers[-1]) & tube) - blocked)
    layers[-1] &= {path[-1]}
    for t in reversed(range(len(layers) - 1)):
        layers[t] &= around(layers[t + 1])
    return [sorted(layer) for layer in layers]
