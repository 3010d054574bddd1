"""Agents on a grid.

In a step every agent waits or moves to one of four neighbours, all at once. Two may not share a
cell or swap; following and rotating are legal. The goal is all on their goals at the same time.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import Any

from bfs_reference.search import Cell, Group, Outcome, Plan, Search, Tally, solve

State = tuple[int, ...]
"""Each agent's cell, numbered y * width + x because numbers hash faster than pairs."""


def solve_agents(
    rows: Sequence[str],
    starts: Sequence[Cell],
    goals: Sequence[Cell],
    **limits: Any,
) -> Outcome:
    """A shortest plan on a map of `#` and `.`; `plan[t][i]` is agent i's (x, y) after t steps.

    The keywords are those of `Tally`.
    """
    width, height = len(rows[0]), len(rows)
    tally = Tally(**limits)

    @cache
    def choices(here: int) -> list[int]:
        y, x = divmod(here, width)
        near = [(x, y), (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        inside = [(x, y) for x, y in near if 0 <= x < width and 0 <= y < height]
        return [y * width + x for x, y in inside if rows[y][x] == "."]

    def successors(state: State) -> Iterable[State]:
        options = [choices(here) for here in state]
        if len(set().union(*options)) == sum(map(len, options)):
            return product(*options)  # No two can reach one cell, so anything goes.
        # The agents choose in turn, and `chosen` holds where the earlier ones go.
        steps: list[State] = [()]
        for here in state:
            steps = [
                (*chosen, there)
                for chosen in steps
                for there in choices(here)
                if there not in chosen  # No sharing.
                and not (here in chosen and state[chosen.index(here)] == there)  # No swapping.
            ]
            tally.require_room(len(steps))  # In a crowd, one state has too many to list.
        return steps

    def search_of(group: Group) -> Search[State]:
        start = tuple(starts[agent][1] * width + starts[agent][0] for agent in group)
        goal = tuple(goals[agent][1] * width + goals[agent][0] for agent in group)
        return Search(start, successors, lambda state: state == goal, tally)

    def plan_of(path: list[State]) -> Plan:
        return tuple(tuple((cell % width, cell // width) for cell in state) for state in path)

    return solve(len(starts), search_of, plan_of, tally)
