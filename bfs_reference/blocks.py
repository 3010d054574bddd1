"""Rigid pieces on an unbounded plane.

In a step one piece slides one cell, and pieces never overlap. The goal is that no two bounding
boxes share a cell; touching is fine.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import combinations
from typing import Any

from bfs_reference.search import Cell, Outcome, Plan, Search, Subset, Tally, solve

State = tuple[Cell, ...]
"""Each piece's displacement less the first piece's, since only relative positions matter."""

SLIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))


def solve_blocks(
    pieces: Sequence[Collection[Cell]],
    **limits: Any,
) -> Outcome:
    """A shortest plan; `plan[t][i]` is how far piece i is from its start after t steps.

    The keywords are those of `Tally`.
    """
    tally = Tally(**limits)
    return solve(len(pieces), block_searches(pieces, tally), true_displacements, tally)


def block_searches(
    pieces: Sequence[Collection[Cell]], tally: Tally
) -> Callable[[Subset], Search[State]]:
    """A function that starts the search of some of these pieces alone."""
    cells = [set(piece) for piece in pieces]
    lows = [(min(x for x, _ in piece), min(y for _, y in piece)) for piece in cells]
    highs = [(max(x for x, _ in piece), max(y for _, y in piece)) for piece in cells]

    @cache
    def overlap(a: int, b: int, dx: int, dy: int) -> bool:
        """Whether piece a, shifted by (dx, dy), shares a cell with piece b."""
        return any((x + dx, y + dy) in cells[b] for x, y in cells[a])

    def boxes_meet(a: int, at_a: Cell, b: int, at_b: Cell) -> bool:
        return all(
            lows[a][axis] + at_a[axis] <= highs[b][axis] + at_b[axis]
            and lows[b][axis] + at_b[axis] <= highs[a][axis] + at_a[axis]
            for axis in (0, 1)
        )

    def apart(subset: Subset, state: State) -> bool:
        placed = zip(subset, state, strict=True)
        return not any(boxes_meet(*one, *other) for one, other in combinations(placed, 2))

    def successors(subset: Subset, state: State) -> Iterator[State]:
        placed = list(zip(subset, state, strict=True))
        for index, (a, (x, y)) in enumerate(placed):
            others = placed[:index] + placed[index + 1 :]
            for dx, dy in SLIDES:
                if not any(overlap(a, b, x + dx - bx, y + dy - by) for b, (bx, by) in others):
                    yield relative(slid(state, index, dx, dy))

    def search_of(subset: Subset) -> Search[State]:
        start = ((0, 0),) * len(subset)
        return Search(start, partial(successors, subset), partial(apart, subset), tally)

    return search_of


def slid(state: State, index: int, dx: int, dy: int) -> State:
    x, y = state[index]
    return (*state[:index], (x + dx, y + dy), *state[index + 1 :])


def relative(state: State) -> State:
    x0, y0 = state[0]
    return state if x0 == y0 == 0 else tuple((x - x0, y - y0) for x, y in state)


def true_displacements(path: list[State]) -> Plan:
    """Replay a path of relative states, finding the one slide that makes each step."""
    plan = [path[0]]
    for state in path[1:]:
        slides = (slid(plan[-1], index, *by) for index in range(len(state)) for by in SLIDES)
        plan.append(next(after for after in slides if relative(after) == state))
    return tuple(plan)
