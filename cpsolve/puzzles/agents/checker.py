"""The rules for agents, cell by cell."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from cpsolve.core.errors import Fault
from cpsolve.core.grid import HEADINGS, NEVER, Cell, Plan, State, facing, heading_of
from cpsolve.core.words import at_steps
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.site import Stop


def start(puzzle: Agents) -> State:
    return tuple(map(facing, puzzle.starts, puzzle.heading)) or puzzle.starts


def costs(puzzle: Agents, plan: Plan) -> Iterator[int]:
    """Each agent's cost in a legal plan."""
    return (cost_of(puzzle, agent, path) for agent, path in enumerate(zip(*plan, strict=True)))


def cost_of(puzzle: Agents, agent: int, path: Sequence[Cell]) -> int:
    """The step from which an agent's stops are served, and it keeps its goal and goal heading."""
    least = max(_served(puzzle.stops[agent], path), default=0) if puzzle.stops else 0
    cost = len(path) - 1
    heading = puzzle.goal_heading and puzzle.goal_heading[agent]
    while cost > least and (before := path[cost - 1]) == path[-1]:
        if heading and heading_of(before) != heading:
            break
        cost -= 1
    return cost


def served(puzzle: Agents, plan: Plan) -> list[list[int]]:
    """For each agent, the step at which the service of each stop ends, as far as the plan goes."""
    stops = puzzle.stops or [()] * len(puzzle.names)
    return [
        list(_served(own, [now[agent] for now in plan])) if own else []
        for agent, own in enumerate(stops)
    ]


def _served(stops: Sequence[Stop], path: Sequence[Cell]) -> Iterator[int]:
    """Each stop is served at the first chance, which may begin at the step when the last ended."""
    step = 0
    for cell, dwell in stops:
        stood = 0
        while step < len(path):
            stood = stood + 1 if path[step] == cell else 0
            if stood > dwell:
                break
            step += 1
        else:
            return
        yield step


class Replay:
    """One plan, judged by the rules for agents."""

    def __init__(self, puzzle: Agents, plan: Plan) -> None:
        self.puzzle, self.plan, self.names = puzzle, plan, puzzle.names
        self.served = served(puzzle, plan)

    def faults_at(self, step: int) -> Iterator[Fault]:
        puzzle = self.puzzle
        if step:
            yield from self._moving_faults(step)
        if puzzle.heading:
            yield from self._turning_faults(step)
        if puzzle.no_following and step:
            yield from self._following_faults(step)
        if puzzle.closed:
            yield from self._closure_faults(step)
        if puzzle.release:
            yield from self._release_faults(step)
        if puzzle.deadline:
            yield from self._deadline_faults(step)

    def ending_faults(self, step: int) -> Iterator[Fault]:
        for agent in range(len(self.names)):
            if fault := self.unfinished(agent, step):
                yield fault
        # Unless the agents leave, none may end on a cell that is yet to close.
        now = () if self.puzzle.leave_at_goal else self.plan[step]
        staying = {cell: agent for agent, cell in enumerate(now)}
        for cell, first, last in self.puzzle.closed:
            if last > step and cell in staying:
                yield self._on_a_closed_cell(staying[cell], cell, first, last)

    def _moving_faults(self, step: int) -> Iterator[Fault]:
        """The ways in which a step breaks the rules of moving, sharing and swapping."""
        names, rows, one_way = self.names, self.puzzle.rows, self.puzzle.one_way
        before, now, gone = self.plan[step - 1], self.plan[step], self._gone_after(step - 1)
        standing: dict[Cell, int] = {}
        came_from: dict[Cell, Cell] = {}
        for agent, (old, new) in enumerate(zip(before, now, strict=True)):
            if agent in gone:
                if new != old:
                    cause = f"has left at its goal {old}, but comes back on {new}"
                    yield self._fault(agent, cause, new)
                continue
            if new != old:
                x, y = new
                if abs(x - old[0]) + abs(y - old[1]) > 1:
                    jump = self._fault(agent, f"jumps from {old} to {new}", new)
                    yield jump._replace(is_jump=True)
                elif not (0 <= y < len(rows) and 0 <= x < len(rows[y])):
                    yield self._fault(agent, f"leaves the map at {new}", new)
                elif rows[y][x] == "#":
                    yield self._fault(agent, f"walks into the wall at {new}", new)
                elif one_way and (new, old) in one_way:
                    yield self._fault(agent, f"goes the wrong way from {old} to {new}", new)
                elif new not in standing and came_from.get(old) == new:
                    other = standing[old]
                    cause = f"agents {names[other]} and {names[agent]} swap between {new} and {old}"
                    yield Fault(cause, (other, agent), new)
                came_from[new] = old
            if (other := standing.setdefault(new, agent)) != agent:
                cause = f"agents {names[other]} and {names[agent]} share {new}"
                yield Fault(cause, (other, agent), new)

    def _turning_faults(self, step: int) -> Iterator[Fault]:
        """An agent with a heading waits, moves forward, or turns by 90 degrees in place."""
        gone = self._gone_after(step - 1) if step else ()
        for agent, first in enumerate(self.puzzle.heading):
            if not first:
                continue
            old, new = self.plan[max(step - 1, 0)][agent], self.plan[step][agent]
            was, now = heading_of(old), heading_of(new)
            if not (was and now):
                yield self._fault(agent, "turns, but the plan gives it no heading", new)
            elif not step and now != first:
                yield self._fault(agent, f"starts facing {first}, not {now}", new)
            elif new != old and now != was:
                yield self._fault(agent, f"moves to {new} and turns in the same step", new)
            elif new != old and (new[0] - old[0], new[1] - old[1]) != HEADINGS[was]:
                yield self._fault(agent, f"moves from {old} to {new}, but faces {was}", new)
            elif HEADINGS[now] == (-HEADINGS[was][0], -HEADINGS[was][1]):
                yield self._fault(agent, f"turns from {was} to {now} in one step", new)
            elif now != was and agent in gone:
                yield self._fault(agent, f"has left at its goal {old}, but turns", new)

    def _following_faults(self, step: int) -> Iterator[Fault]:
        names, filled = self.names, self._filled(step - 1)
        for agent, (old, new) in enumerate(zip(self.plan[step - 1], self.plan[step], strict=True)):
            if new != old and (other := filled.get(new)) is not None:
                cause = f"agent {names[agent]} follows agent {names[other]} into {new}"
                yield Fault(cause, (other, agent), new)

    def _closure_faults(self, step: int) -> Iterator[Fault]:
        filled = self._filled(step)
        for cell, first, last in self.puzzle.closed:
            if first <= step <= last and cell in filled:
                yield self._on_a_closed_cell(filled[cell], cell, first, last)

    def _release_faults(self, step: int) -> Iterator[Fault]:
        for agent, release in enumerate(self.puzzle.release):
            if step <= release and (change := self._change(agent, step)):
                cause = f"{change}, but must wait until step {release} is over"
                yield self._fault(agent, cause, self.plan[step][agent])

    def _deadline_faults(self, step: int) -> Iterator[Fault]:
        for agent, deadline in enumerate(self.puzzle.deadline):
            cell = self.plan[step][agent]
            if step == deadline and (fault := self.unfinished(agent, step)):
                if not self._is_on_a_goal(agent, cell):
                    yield self._fault(agent, f"is still on {cell} at its deadline", cell)
                yield fault._replace(cause=f"at its deadline, {fault.cause}")
            elif deadline is not None and step > deadline:
                change = self._change(agent, step)
                if change == "moves" or (change and self.unfinished(agent, step)):
                    cause = f"{change} after its deadline at step {deadline}"
                    yield self._fault(agent, cause, cell)

    def _change(self, agent: int, step: int) -> str | None:
        """What an agent does in this step, which is "moves", "turns" or nothing."""
        old, new = self.plan[max(step - 1, 0)][agent], self.plan[step][agent]
        if new != old:
            return "moves"
        has_heading = self.puzzle.heading and self.puzzle.heading[agent]
        return "turns" if has_heading and heading_of(new) != heading_of(old) else None

    def unfinished(self, agent: int, step: int) -> Fault | None:
        """What the agent has yet to do at this step, if anything."""
        puzzle, cell, goals = self.puzzle, self.plan[step][agent], self._goals[agent]
        if step < self._last_served[agent]:
            done = sum(each <= step for each in self.served[agent])
            stop, dwell = puzzle.stops[agent][done]
            how_long = f" for {dwell + 1} steps in a row" if dwell else ""
            return self._fault(agent, f"has yet to stand{how_long} on its stop {stop}", stop)
        if cell not in goals and len(goals) > 1:
            return self._fault(agent, f"is on {cell}, which is none of its goals", cell)
        if not self._is_on_a_goal(agent, cell):
            (goal,) = goals
            return self._fault(agent, f"is on {cell} and its goal is {goal}", goal)
        wanted = puzzle.goal_heading and puzzle.goal_heading[agent]
        if wanted and heading_of(cell) != wanted:
            cause = f"faces {heading_of(cell)} and its goal heading is {wanted}"
            return self._fault(agent, cause, cell)
        return None

    @cached_property
    def _last_served(self) -> list[int]:
        """For each agent, the step by which all its stops are served, or NEVER."""
        stops = self.puzzle.stops or [()] * len(self.names)
        return [
            max(steps, default=0) if len(steps) == len(own) else NEVER
            for steps, own in zip(self.served, stops, strict=True)
        ]

    @cached_property
    def _goals(self) -> Sequence[Collection[Cell]]:
        """For each agent, its goals. One with no task has none."""
        puzzle = self.puzzle
        own: Sequence[Collection[Cell]] = puzzle.potential_goals or [(g,) for g in puzzle.goals]
        pooled = set[Cell]().union(*set(own)) if puzzle.any_goal else None
        return [goals and pooled for goals in own] if pooled else own

    def _is_on_a_goal(self, agent: int, cell: Cell) -> bool:
        return cell in self._goals[agent] or not self._goals[agent]

    def _gone_after(self, step: int) -> Collection[int]:
        """The agents that have left the map once this step is over."""
        now = self.plan[step] if self.puzzle.leave_at_goal else ()
        on_goals = (agent for agent, cell in enumerate(now) if self._is_on_a_goal(agent, cell))
        return {agent for agent in on_goals if not self.unfinished(agent, step)}

    def _filled(self, step: int) -> dict[Cell, int]:
        """The agent on each cell at this step. One that leaves fills its goal for only one step."""
        gone = self._gone_after(step - 1) if step else ()
        return {cell: agent for agent, cell in enumerate(self.plan[step]) if agent not in gone}

    def _on_a_closed_cell(self, agent: int, cell: Cell, first: int, last: int) -> Fault:
        return self._fault(agent, f"is on {cell}, which is closed {at_steps(first, last)}", cell)

    def _fault(self, agent: int, cause: str, cell: Cell) -> Fault:
        return Fault(f"agent {self.names[agent]} {cause}", (agent,), cell)
