"""The rules for agents, cell by cell."""

from collections.abc import Iterator

from cpsolve.core.errors import Fault
from cpsolve.core.grid import Cell, Plan, State
from cpsolve.puzzles.agents.puzzle import Agents


def start(puzzle: Agents) -> State:
    return puzzle.starts


def step_faults(puzzle: Agents, before: State, now: State) -> Iterator[Fault]:
    """The ways in which a step breaks the rules of moving, sharing and swapping."""
    names, rows = puzzle.names, puzzle.rows
    standing: dict[Cell, int] = {}
    came_from: dict[Cell, Cell] = {}
    for agent, (old, new) in enumerate(zip(before, now, strict=True)):
        if puzzle.leave_at_goal and old == puzzle.goals[agent]:
            if new != old:
                cause = f"agent {names[agent]} has left at its goal {old}, but comes back on {new}"
                yield Fault(cause, (agent,), new)
            continue
        if new != old:
            x, y = new
            if abs(x - old[0]) + abs(y - old[1]) > 1:
                yield Fault(f"agent {names[agent]} jumps from {old} to {new}", (agent,), new)
            elif not (0 <= y < len(rows) and 0 <= x < len(rows[y])):
                yield Fault(f"agent {names[agent]} leaves the map at {new}", (agent,), new)
            elif rows[y][x] == "#":
                yield Fault(f"agent {names[agent]} walks into the wall at {new}", (agent,), new)
            elif new not in standing and came_from.get(old) == new:
                other = standing[old]
                cause = f"agents {names[other]} and {names[agent]} swap between {new} and {old}"
                yield Fault(cause, (other, agent), new)
            came_from[new] = old
        if (other := standing.setdefault(new, agent)) != agent:
            cause = f"agents {names[other]} and {names[agent]} share {new}"
            yield Fault(cause, (other, agent), new)


def following_faults(puzzle: Agents, plan: Plan, step: int) -> Iterator[Fault]:
    """The agents that enter a cell which was filled before the step, under `no_following`.

    This needs the plan, as an agent that leaves at its goal fills that cell for only one step.
    """
    if not puzzle.no_following:
        return
    names, before, now = puzzle.names, plan[step - 1], plan[step]
    filled = {
        cell: agent
        for agent, cell in enumerate(before)
        if not (puzzle.leave_at_goal and step > 1 and plan[step - 2][agent] == puzzle.goals[agent])
    }
    for agent, (old, new) in enumerate(zip(before, now, strict=True)):
        if new != old and (other := filled.get(new)) is not None:
            cause = f"agent {names[agent]} follows agent {names[other]} into {new}"
            yield Fault(cause, (other, agent), new)


def goal_faults(puzzle: Agents, now: State) -> Iterator[Fault]:
    for agent, (cell, goal) in enumerate(zip(now, puzzle.goals, strict=True)):
        if cell != goal:
            cause = f"agent {puzzle.names[agent]} is on {cell} and its goal is {goal}"
            yield Fault(cause, (agent,), goal)


def costs(puzzle: Agents, plan: Plan) -> Iterator[int]:
    """Each agent's cost, which is the step of its last arrival at its goal."""
    for agent, goal in enumerate(puzzle.goals):
        cost = len(plan)
        while cost and plan[cost - 1][agent] == goal:
            cost -= 1
        yield cost


def sum_of_costs(puzzle: Agents, plan: Plan) -> int:
    return sum(costs(puzzle, plan))
