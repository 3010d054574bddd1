"""The rules for agents, cell by cell."""

from collections.abc import Iterator

from cpsolve.grid import Cell, State
from cpsolve.puzzles.agents.puzzle import Agents


def start(puzzle: Agents) -> State:
    return puzzle.starts


def step_faults(puzzle: Agents, before: State, now: State) -> Iterator[str]:
    standing: dict[Cell, str] = {}
    moving: dict[tuple[Cell, Cell], str] = {}
    for name, old, new in zip(puzzle.names, before, now, strict=True):
        x, y = new
        if abs(x - old[0]) + abs(y - old[1]) > 1:
            yield f"agent {name} jumps from {old} to {new}"
        elif not (0 <= y < len(puzzle.rows) and 0 <= x < len(puzzle.rows[y])):
            yield f"agent {name} leaves the map at {new}"
        elif puzzle.rows[y][x] == "#":
            yield f"agent {name} walks into the wall at {new}"
        elif new in standing:
            yield f"agents {standing[new]} and {name} share {new}"
        elif (new, old) in moving:
            yield f"agents {moving[new, old]} and {name} swap between {new} and {old}"
        standing[new] = moving[old, new] = name


def goal_faults(puzzle: Agents, now: State) -> Iterator[str]:
    for name, cell, goal in zip(puzzle.names, now, puzzle.goals, strict=True):
        if cell != goal:
            yield f"agent {name} is on {cell} and its goal is {goal}"
