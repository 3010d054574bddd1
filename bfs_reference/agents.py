"""Agents on a grid.

In a step every agent waits or moves to one of four neighbours, all at once. Two may not share a
cell or swap; following and rotating are legal. The goal is all on their goals at the same time.

With `no_following` an agent may enter only a cell that was empty before the step. With
`leave_at_goal` it is gone after the first step at which it stands on its goal. With
`sum_of_costs` each agent pays for every step until its last arrival, and the total is minimised.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import Any

from bfs_reference.search import Cell, CheapestFirst, Outcome, Plan, Search, Subset, Tally, solve

State = tuple[int, ...]
"""Each agent's cell, numbered y * width + x because numbers hash faster than pairs."""

DONE = -1
"""In place of a cell: the agent stays on its goal for good or, with `leave_at_goal`, is gone."""


def solve_agents(
    rows: Sequence[str],
    starts: Sequence[Cell],
    goals: Sequence[Cell],
    *,
    no_following: bool = False,
    leave_at_goal: bool = False,
    sum_of_costs: bool = False,
    **limits: Any,
) -> Outcome:
    """A best plan on a map of `#` and `.`; `plan[t][i]` is agent i's (x, y) after t steps.

    The other keywords are those of `Tally`.
    """
    width, height = len(rows[0]), len(rows)
    tally = Tally(**limits)

    @cache
    def choices(here: int) -> list[int]:
        y, x = divmod(here, width)
        near = [(x, y), (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        inside = [(x, y) for x, y in near if 0 <= x < width and 0 <= y < height]
        return [y * width + x for x, y in inside if rows[y][x] == "."]

    def moves(state: State, closed: Collection[int] = ()) -> Iterable[State]:
        """Every joint move in which nobody enters a closed cell."""
        options = [choices(here) for here in state]
        if closed:
            options = [[here, *(c for c in near if c not in closed)] for here, *near in options]
        if len(set().union(*options)) == sum(map(len, options)):
            return product(*options)  # No two can reach one cell, so anything goes.
        # The agents choose in turn, and `chosen` holds where the earlier ones go.
        steps: list[State] = [()]
        for here, near in zip(state, options, strict=True):
            steps = [
                (*chosen, there)
                for chosen in steps
                for there in near
                if there not in chosen  # No sharing.
                and not (here in chosen and state[chosen.index(here)] == there)  # No swapping.
            ]
            tally.require_room(len(steps))  # In a crowd, one state has too many to list.
        return steps

    def done_or_not(here: int, goal: int) -> list[int]:
        if here == goal and leave_at_goal:
            return [DONE]
        return [DONE, here] if here == goal and sum_of_costs else [here]

    def successors(goal: State, state: State) -> Iterator[State]:
        """First some of the agents on their goals are done, and then the others move."""
        for chosen in product(*map(done_or_not, state, goal)):
            tally.poll()
            closed = set(state) if no_following else set()
            if not leave_at_goal:
                closed.update(cell for cell, here in zip(goal, chosen, strict=True) if here == DONE)
            for moved in map(iter, moves(tuple(c for c in chosen if c != DONE), closed)):
                yield tuple(DONE if here == DONE else next(moved) for here in chosen)

    def search_of(subset: Subset) -> Search[State]:
        start = tuple(starts[agent][1] * width + starts[agent][0] for agent in subset)
        goal = tuple(goals[agent][1] * width + goals[agent][0] for agent in subset)
        if not (no_following or leave_at_goal or sum_of_costs):
            return Search(start, moves, lambda state: state == goal, tally)

        def is_goal(state: State) -> bool:
            return all(here in (DONE, cell) for here, cell in zip(state, goal, strict=True))

        if sum_of_costs:
            return CheapestFirst(start, partial(successors, goal), is_goal, tally, _not_done)
        return Search(start, partial(successors, goal), is_goal, tally)

    def place(here: int, goal: Cell) -> Cell:
        return goal if here == DONE else (here % width, here // width)

    def plan_of(path: list[State]) -> Plan:
        return tuple(tuple(map(place, state, goals)) for state in path)

    return solve(len(starts), search_of, plan_of, tally)


def _not_done(state: State) -> int:
    return len(state) - state.count(DONE)
