"""The rules for agents, cell by cell."""

from collections.abc import Collection, Iterator, Sequence

from cpsolve.core.errors import Fault
from cpsolve.core.grid import Cell, Plan, State
from cpsolve.core.words import at_steps
from cpsolve.puzzles.agents.puzzle import Agents


def start(puzzle: Agents) -> State:
    return puzzle.starts


def step_faults(puzzle: Agents, before: State, now: State) -> Iterator[Fault]:
    """The ways in which a step breaks the rules of moving, sharing and swapping."""
    names, rows, gone = puzzle.names, puzzle.rows, _gone_after(puzzle, before)
    standing: dict[Cell, int] = {}
    came_from: dict[Cell, Cell] = {}
    for agent, (old, new) in enumerate(zip(before, now, strict=True)):
        if agent in gone:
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
            elif puzzle.one_way and (new, old) in puzzle.one_way:
                cause = f"agent {names[agent]} goes the wrong way from {old} to {new}"
                yield Fault(cause, (agent,), new)
            elif new not in standing and came_from.get(old) == new:
                other = standing[old]
                cause = f"agents {names[other]} and {names[agent]} swap between {new} and {old}"
                yield Fault(cause, (other, agent), new)
            came_from[new] = old
        if (other := standing.setdefault(new, agent)) != agent:
            cause = f"agents {names[other]} and {names[agent]} share {new}"
            yield Fault(cause, (other, agent), new)


def history_faults(puzzle: Agents, plan: Plan, step: int) -> Iterator[Fault]:
    """The ways in which a step breaks the rules that need its number or the steps before it."""
    if puzzle.no_following and step:
        yield from _following_faults(puzzle, plan, step)
    if puzzle.closed:
        yield from _closure_faults(puzzle, plan, step)
    if puzzle.release:
        yield from _release_faults(puzzle, plan, step)
    if puzzle.deadline:
        yield from _deadline_faults(puzzle, plan, step)


def _following_faults(puzzle: Agents, plan: Plan, step: int) -> Iterator[Fault]:
    names, filled = puzzle.names, _filled(puzzle, plan, step - 1)
    for agent, (old, new) in enumerate(zip(plan[step - 1], plan[step], strict=True)):
        if new != old and (other := filled.get(new)) is not None:
            cause = f"agent {names[agent]} follows agent {names[other]} into {new}"
            yield Fault(cause, (other, agent), new)


def _closure_faults(puzzle: Agents, plan: Plan, step: int) -> Iterator[Fault]:
    filled = _filled(puzzle, plan, step)
    for cell, first, last in puzzle.closed:
        if first <= step <= last and cell in filled:
            yield _on_a_closed_cell(puzzle, filled[cell], cell, first, last)


def _release_faults(puzzle: Agents, plan: Plan, step: int) -> Iterator[Fault]:
    for agent, (cell, release) in enumerate(zip(plan[step], puzzle.release, strict=True)):
        if step <= release and cell != puzzle.starts[agent]:
            cause = f"agent {puzzle.names[agent]} moves, but must wait until step {release} is over"
            yield Fault(cause, (agent,), cell)


def _deadline_faults(puzzle: Agents, plan: Plan, step: int) -> Iterator[Fault]:
    goals = _goals(puzzle)
    for agent, (cell, deadline) in enumerate(zip(plan[step], puzzle.deadline, strict=True)):
        name = puzzle.names[agent]
        if step == deadline and not _may_end(cell, goals[agent]):
            yield Fault(f"agent {name} is still on {cell} at its deadline", (agent,), cell)
        elif deadline is not None and step > deadline and cell != plan[step - 1][agent]:
            yield Fault(f"agent {name} moves after its deadline at step {deadline}", (agent,), cell)


def goal_faults(puzzle: Agents, now: State) -> Iterator[Fault]:
    for agent, (cell, goals) in enumerate(zip(now, _goals(puzzle), strict=True)):
        if cell not in goals and len(goals) > 1:
            cause = f"agent {puzzle.names[agent]} is on {cell}, which is none of its goals"
            yield Fault(cause, (agent,), cell)
        elif not _may_end(cell, goals):
            (goal,) = goals
            cause = f"agent {puzzle.names[agent]} is on {cell} and its goal is {goal}"
            yield Fault(cause, (agent,), goal)


def staying_faults(puzzle: Agents, now: State, step: int) -> Iterator[Fault]:
    """The agents that cannot stay where they are after this step, because their cell will close."""
    staying = {} if puzzle.leave_at_goal else {cell: agent for agent, cell in enumerate(now)}
    for cell, first, last in puzzle.closed:
        if last > step and cell in staying:
            yield _on_a_closed_cell(puzzle, staying[cell], cell, first, last)


def _on_a_closed_cell(puzzle: Agents, agent: int, cell: Cell, first: int, last: int) -> Fault:
    cause = f"agent {puzzle.names[agent]} is on {cell}, which is closed {at_steps(first, last)}"
    return Fault(cause, (agent,), cell)


def _goals(puzzle: Agents) -> Sequence[Collection[Cell]]:
    """For each agent, its goals. One with no task has none."""
    own: Sequence[Collection[Cell]] = puzzle.potential_goals or [(goal,) for goal in puzzle.goals]
    pooled = set[Cell]().union(*set(own)) if puzzle.any_goal else None
    return [goals and pooled for goals in own] if pooled else own


def _may_end(cell: Cell, goals: Collection[Cell]) -> bool:
    return cell in goals or not goals


def _gone_after(puzzle: Agents, state: State) -> Collection[int]:
    """The agents that have left the map once this state is over."""
    if not puzzle.leave_at_goal:
        return ()
    return {agent for agent, goals in enumerate(_goals(puzzle)) if _may_end(state[agent], goals)}


def _filled(puzzle: Agents, plan: Plan, step: int) -> dict[Cell, int]:
    """The agent on each cell at this step. One that leaves fills its goal for only one step."""
    gone = _gone_after(puzzle, plan[step - 1]) if step else ()
    return {cell: agent for agent, cell in enumerate(plan[step]) if agent not in gone}


def costs(puzzle: Agents, plan: Plan) -> Iterator[int]:
    """Each agent's cost in a legal plan, which is the step of its last arrival at its goal."""
    for agent, goal in enumerate(plan[-1]):
        cost = len(plan)
        while cost and plan[cost - 1][agent] == goal:
            cost -= 1
        yield cost
