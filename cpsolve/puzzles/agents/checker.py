"""The rules for agents, cell by cell."""

from collections.abc import Iterator

from cpsolve.core.grid import Cell, Plan, State
from cpsolve.puzzles.agents.puzzle import Agents


def start(puzzle: Agents) -> State:
    return puzzle.starts


def step_faults(puzzle: Agents, before: State, now: State) -> Iterator[str]:
    """The ways in which a step breaks the rules of moving, sharing and swapping."""
    standing: dict[Cell, str] = {}
    moving: dict[tuple[Cell, Cell], str] = {}
    for name, old, new, goal in zip(puzzle.names, before, now, puzzle.goals, strict=True):
        if puzzle.leave_at_goal and old == goal:
            if new != goal:
                yield f"agent {name} has left at its goal {goal}, but comes back on {new}"
            continue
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


def following_faults(puzzle: Agents, plan: Plan, step: int) -> Iterator[str]:
    """The agents that enter a cell which was filled before the step, under `no_following`.

    This needs the plan, as an agent that leaves at its goal fills that cell for only one step.
    """
    if not puzzle.no_following:
        return
    before, now = plan[step - 1], plan[step]
    filled = {
        cell: puzzle.names[agent]
        for agent, cell in enumerate(before)
        if not (puzzle.leave_at_goal and step > 1 and plan[step - 2][agent] == puzzle.goals[agent])
    }
    for name, old, new in zip(puzzle.names, before, now, strict=True):
        if new != old and new in filled:
            yield f"agent {name} follows agent {filled[new]} into {new}"


def goal_faults(puzzle: Agents, now: State) -> Iterator[str]:
    for name, cell, goal in zip(puzzle.names, now, puzzle.goals, strict=True):
        if cell != goal:
            yield f"agent {name} is on {cell} and its goal is {goal}"


def sum_of_costs(puzzle: Agents, plan: Plan) -> int:
    """The sum of the agents' costs, where a cost is the step of the last arrival at the goal."""
    total = 0
    for agent, goal in enumerate(puzzle.goals):
        cost = len(plan)
        while cost and plan[cost - 1][agent] == goal:
            cost -= 1
        total += cost
    return total
