"""Replays a plan, cell by cell.

It reads only the puzzles' raw fields, never the helpers that the models and the pruning use,
so that a mistake there cannot excuse itself here.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from cpsolve.errors import IllegalPlanError
from cpsolve.puzzles.agents import Agents
from cpsolve.puzzles.blocks import Blocks
from cpsolve.puzzles.grid import Cell

State = Sequence[Cell]


def check(puzzle: Agents | Blocks, plan: Sequence[Sequence[Sequence[int]]]) -> None:
    """Raise `IllegalPlanError` at the first step that breaks a rule, or if the goal is missed."""
    if not plan:
        raise IllegalPlanError(0, "the plan is empty; it must at least hold the start")
    before: State | None = None
    for step, positions in enumerate(plan):
        if len(positions) != len(puzzle.names):
            raise IllegalPlanError(step, f"{len(positions)} positions, not {len(puzzle.names)}")
        if any(len(cell) != 2 or cell[0] % 1 or cell[1] % 1 for cell in positions):
            raise IllegalPlanError(step, "a position is not a pair of whole numbers")
        now = [(int(x), int(y)) for x, y in positions]
        for cause in _step_faults(puzzle, before, now):
            raise IllegalPlanError(step, cause)
        before = now
    for cause in goal_faults(puzzle, now):
        raise IllegalPlanError(step, f"the plan ends, but {cause}")


def goal_faults(puzzle: Agents | Blocks, now: State) -> Iterator[str]:
    """Why this state is not the goal; nothing if it is."""
    if isinstance(puzzle, Agents):
        for name, cell, goal in zip(puzzle.names, now, puzzle.goals, strict=True):
            if cell != goal:
                yield f"agent {name} is on {cell} and its goal is {goal}"
        return
    spans = {}
    for index, cells in enumerate(_placed(puzzle, now)):
        spans[index] = [(min(axis), max(axis)) for axis in zip(*cells, strict=True)]
    for a, b in combinations(spans, 2):
        if all(p[0] <= q[1] and q[0] <= p[1] for p, q in zip(spans[a], spans[b], strict=True)):
            yield f"the boxes of pieces {puzzle.names[a]} and {puzzle.names[b]} share a cell"


def _step_faults(puzzle: Agents | Blocks, before: State | None, now: State) -> Iterator[str]:
    kind = "agent" if isinstance(puzzle, Agents) else "piece"
    if before is None:
        starts = puzzle.starts if isinstance(puzzle, Agents) else [(0, 0)] * len(now)
        for name, cell, start in zip(puzzle.names, now, starts, strict=True):
            if cell != start:
                yield f"{kind} {name} starts at {start}, not {cell}"
        return
    for name, old, new in zip(puzzle.names, before, now, strict=True):
        if abs(new[0] - old[0]) + abs(new[1] - old[1]) > 1:
            yield f"{kind} {name} jumps from {old} to {new}"
    if isinstance(puzzle, Agents):
        yield from _agent_faults(puzzle, before, now)
    else:
        yield from _piece_faults(puzzle, before, now)


def _agent_faults(puzzle: Agents, before: State, now: State) -> Iterator[str]:
    standing: dict[Cell, str] = {}
    moving: dict[tuple[Cell, Cell], str] = {}
    for name, old, new in zip(puzzle.names, before, now, strict=True):
        x, y = new
        if not (0 <= y < len(puzzle.rows) and 0 <= x < len(puzzle.rows[y])):
            yield f"agent {name} leaves the map at {new}"
        elif puzzle.rows[y][x] == "#":
            yield f"agent {name} walks into the wall at {new}"
        elif new in standing:
            yield f"agents {standing[new]} and {name} share {new}"
        elif (new, old) in moving:
            yield f"agents {moving[new, old]} and {name} swap between {new} and {old}"
        standing[new] = moving[old, new] = name


def _piece_faults(puzzle: Blocks, before: State, now: State) -> Iterator[str]:
    moved = sum(old != new for old, new in zip(before, now, strict=True))
    if moved != 1:
        yield f"{moved} pieces slide, but a step slides exactly one"
    covering: dict[Cell, str] = {}
    for name, cells in zip(puzzle.names, _placed(puzzle, now), strict=True):
        for cell in cells:
            if cell in covering:
                yield f"pieces {covering[cell]} and {name} overlap at {cell}"
            covering[cell] = name


def _placed(puzzle: Blocks, now: State) -> Iterator[list[Cell]]:
    for piece, (dx, dy) in zip(puzzle.pieces, now, strict=True):
        yield [(x + dx, y + dy) for x, y in piece]
