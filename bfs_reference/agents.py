"""Agents on a grid.

In a step every agent waits or moves to one of four neighbours, all at once. Two may not share a
cell or swap; following and rotating are legal. The goal is all on their goals at the same time,
where they can then stay for ever.

With `no_following` an agent may enter only a cell that was empty before the step. With
`leave_at_goal` it is gone after the first step at which it stands on a goal of its own. With
`sum_of_costs` each agent pays for every step until its last arrival, and the total is minimised.

A site may have rules of its own:

one_way:          pairs of neighbours. No agent moves from the second cell to the first.
closed:           triples (cell, first, last). Nobody stands on the cell at those steps.
                  If `last` is None, the cell is closed for good.
release:          for each agent, the last step at which it is still on its start.
deadline:         for each agent, the latest step of its last arrival, or None.
potential_goals:  in place of `goals`: for each agent, the cells on which it may end.
heading:          for each agent, the way it faces, or None. If it has one, then in a step it waits,
                  moves forward, or turns by 90 degrees. It does not turn before its release.
goal_heading:     for each agent, the way it must face to have arrived, or None.
stops:            for each agent, pairs (cell, dwell). Before it can arrive, it stands on each cell
                  in turn at dwell + 1 steps in a row. One step may count for several stops.
"""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

from bfs_reference.search import Cell, CheapestFirst, Outcome, Plan, Search, Subset, Tally, solve

FOR_GOOD = sys.maxsize  # Where the steps of a closure stop, if it has no last step.
FORWARD = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
SIDEWAYS = {"north": ("west", "east"), "south": ("west", "east")}
SIDEWAYS |= {"west": ("north", "south"), "east": ("north", "south")}

State = tuple[Any, ...]
"""Each agent's cell, numbered y * width + x because numbers hash faster than pairs.

An agent that is done stays on its goal for good or, with `leave_at_goal`, is gone. It has the
negative number `~cell`. The states of `Rules.successors` end with the number of their step.
Those of `Rules.fleet_successors` also have each agent's `Progress`, between the cells and the step.
"""


class Progress(NamedTuple):
    """The way an agent faces, and how far it is with its stops."""

    heading: str | None
    served: int  # How many stops.
    stood: int  # At how many steps in a row it has stood on the next one.


class Agent(NamedTuple):
    """One agent, with its cells numbered."""

    start: int
    goals: frozenset[int]
    release: int
    deadline: int | None
    heading: str | None
    goal_heading: str | None
    stops: tuple[tuple[int, int], ...]

    def standing_on(self, here: int, served: int = 0, stood: int = 0) -> tuple[int, int]:
        """The `served` and `stood` of its progress after one more step, which it ends here."""
        for cell, dwell in self.stops[served:]:
            if cell != here:
                break
            if stood < dwell:
                return served, stood + 1
            served, stood = served + 1, 0
        return served, 0

    def given(self, progress: Progress) -> "Agent":
        """The agent at one step. It has no goal while it has stops left or faces the wrong way."""
        if progress.served == len(self.stops) and self.goal_heading in (None, progress.heading):
            return self
        return self._replace(goals=frozenset())


def solve_agents(*puzzle: Any, **keywords: Any) -> Outcome:
    """A best plan, given the arguments of `set_up`. `plan[t][i]` is agent i's (x, y) at step t."""
    rules, agents = set_up(*puzzle, **keywords)
    width, count, turn = rules.width, len(agents), any(agent.heading for agent in agents)

    def search_of(subset: Subset) -> Search[State]:
        return rules.search([agents[index] for index in subset])

    def plan_of(path: list[State]) -> Plan:
        cells = ([max(here, ~here) for here in state[:count]] for state in path)
        return tuple(tuple((here % width, here // width) for here in row) for row in cells)

    def headings_of(path: list[State]) -> tuple[tuple[str | None, ...], ...]:
        return tuple(tuple(p.heading for p in state[count:-1]) for state in path if turn)

    return solve(count, search_of, plan_of, rules.tally, headings_of)


def set_up(
    rows: Sequence[str],
    starts: Sequence[Cell],
    goals: Sequence[Cell] = (),
    *,
    no_following: bool = False,
    leave_at_goal: bool = False,
    sum_of_costs: bool = False,
    one_way: Collection[tuple[Cell, Cell]] = (),
    closed: Collection[tuple[Cell, int, int | None]] = (),
    release: Sequence[int] = (),
    deadline: Sequence[int | None] = (),
    potential_goals: Sequence[Collection[Cell]] = (),
    heading: Sequence[str | None] = (),
    goal_heading: Sequence[str | None] = (),
    stops: Sequence[Sequence[tuple[Cell, int]]] = (),
    **limits: Any,
) -> tuple["Rules", list[Agent]]:
    """The rules and the agents of a puzzle on a map of `#` and `.`.

    The keywords that this module's description does not explain are those of `Tally`.
    """
    width, height, tally = len(rows[0]), len(rows), Tally(**limits)

    def number(cell: Cell) -> int:
        return cell[1] * width + cell[0]

    wrong_way = {(number(second), number(first)) for first, second in one_way}

    @cache
    def choices(here: int) -> list[int]:
        y, x = divmod(here, width)
        near = [(x, y), (x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        inside = [(x, y) for x, y in near if 0 <= x < width and 0 <= y < height]
        floor = [number((x, y)) for x, y in inside if rows[y][x] == "."]
        return [there for there in floor if (here, there) not in wrong_way]

    closures: dict[int, list[range]] = {}
    for cell, first, last in closed:
        steps = range(first, FOR_GOOD if last is None else last + 1)
        closures.setdefault(number(cell), []).append(steps)
    rules = Rules(width, choices, closures, no_following, leave_at_goal, sum_of_costs, tally)

    def agent(index: int) -> Agent:
        return Agent(
            number(starts[index]),
            frozenset(map(number, potential_goals[index] if potential_goals else [goals[index]])),
            release[index] if release else 0,
            deadline[index] if deadline else None,
            heading[index] if heading else None,
            goal_heading[index] if goal_heading else None,
            tuple((number(cell), dwell) for cell, dwell in (stops[index] if stops else ())),
        )

    return rules, [agent(index) for index in range(len(starts))]


@dataclass
class Rules:
    """The rules that hold for every agent, and the search of some agents under them."""

    width: int
    choices: Callable[[int], list[int]]  # The cell itself, and then those one move from it.
    closures: dict[int, list[range]]  # The steps at which each cell is closed.
    no_following: bool
    leave_at_goal: bool
    sum_of_costs: bool
    tally: Tally

    def search(self, agents: Sequence[Agent]) -> Search[State]:
        """A search for the best plan of these agents alone."""
        start: State = tuple(agent.start for agent in agents)
        if any(self.is_closed(here, 0) for here in start):
            return Search(start, lambda _: (), lambda _: False, self.tally)
        named = self.named_steps(agents)
        has_choice = any(len(agent.goals) != 1 for agent in agents)
        has_option = self.no_following or self.leave_at_goal or self.sum_of_costs
        is_fleet = any(agent.heading or agent.stops for agent in agents)
        if not (named or has_choice or has_option or is_fleet):
            goal = tuple(cell for agent in agents for cell in agent.goals)
            return Search(start, self.plain_successors, lambda state: state == goal, self.tally)

        successors = partial(self.successors, agents, max(named, default=0))
        is_goal = partial(self.is_goal, agents)
        if is_fleet:
            start += tuple(Progress(a.heading, *a.standing_on(a.start)) for a in agents)
            successors = partial(self.fleet_successors, agents, max(named, default=0))
            is_goal = partial(self.is_fleet_goal, agents)
        if self.sum_of_costs:
            price = partial(_not_done, len(agents))
            return CheapestFirst((*start, 0), successors, is_goal, self.tally, price)
        return Search((*start, 0), successors, is_goal, self.tally)

    def named_steps(self, agents: Sequence[Agent]) -> list[int]:
        """The steps that the rules name. All those after the last of them are alike."""
        closed = [steps for closures in self.closures.values() for steps in closures]
        named = [steps.start if steps.stop == FOR_GOOD else steps.stop for steps in closed]
        named += [agent.release for agent in agents if agent.release]
        return named + [agent.deadline for agent in agents if agent.deadline is not None]

    def plain_successors(self, state: State) -> Iterable[State]:
        return self.joint_moves(state, [self.choices(here) for here in state])

    def successors(self, agents: Sequence[Agent], last_named: int, state: State) -> Iterator[State]:
        """First some of the agents on their goals are done, and then the others move.

        All steps after the last one that a rule names are alike. So the count of steps stops
        there, which leaves finitely many states.
        """
        *cells, step = state
        next_step = min(step + 1, last_named)
        for chosen in product(*map(partial(self.done_or_not, step), agents, cells)):
            self.tally.poll()
            taken = set(cells) if self.no_following else set()
            if not self.leave_at_goal:
                taken.update(~here for here in chosen if here < 0)
            options = [
                self.options(agent, here, step + 1, taken)
                for agent, here in zip(agents, chosen, strict=True)
                if here >= 0
            ]
            moving = tuple(here for here in chosen if here >= 0)
            for moved in map(iter, self.joint_moves(moving, options)):
                yield (*[here if here < 0 else next(moved) for here in chosen], next_step)

    def fleet_successors(
        self, agents: Sequence[Agent], last_named: int, state: State
    ) -> Iterator[State]:
        """The steps of `successors`, each with all that the agents' progress may then be."""
        cells, progress, step = state[: len(agents)], state[len(agents) : -1], state[-1]
        now = list(map(Agent.given, agents, progress))
        progress_after = cache(partial(self.progress_after, step + 1))
        for *moved, next_step in self.successors(now, last_named, (*cells, step)):
            for after in product(*map(progress_after, agents, progress, cells, moved)):
                yield (*moved, *after, next_step)

    def progress_after(
        self, step: int, agent: Agent, before: Progress, here: int, there: int
    ) -> list[Progress]:
        """What an agent's progress may be once it is `there`. It can move only forward."""
        if there < 0:
            return [before]
        headings = [before.heading]
        if before.heading and there != here:
            (y, x), (next_y, next_x) = divmod(here, self.width), divmod(there, self.width)
            if (next_x - x, next_y - y) != FORWARD[before.heading]:
                return []
        elif before.heading and step > agent.release:
            headings += SIDEWAYS[before.heading]
        served, stood = agent.standing_on(there, before.served, before.stood)
        return [Progress(heading, served, stood) for heading in headings]

    def done_or_not(self, step: int, agent: Agent, here: int) -> list[int]:
        """What an agent may be after this step. One that misses its deadline has no choice left."""
        if here < 0:
            return [here]
        is_due = agent.deadline is not None and step >= agent.deadline
        if not self.may_end(agent, here, step):
            return [] if is_due else [here]
        if is_due or self.leave_at_goal:
            return [~here]
        return [~here, here] if self.sum_of_costs else [here]

    def options(self, agent: Agent, here: int, step: int, taken: Collection[int]) -> list[int]:
        """The cells on which an agent may stand at this step, if it stood `here` before."""
        near = [here] if step <= agent.release else self.choices(here)
        free = [there for there in near if there == here or there not in taken]
        return [c for c in free if not self.is_closed(c, step)] if self.closures else free

    def joint_moves(self, cells: State, options: Sequence[list[int]]) -> Iterable[State]:
        """Every way for the agents on these cells to take one of their options each."""
        if len(set().union(*options)) == sum(map(len, options)):
            return product(*options)  # No two can reach one cell, so anything goes.
        # The agents choose in turn, and `chosen` holds where the earlier ones go.
        steps: list[State] = [()]
        for here, near in zip(cells, options, strict=True):
            steps = [
                (*chosen, there)
                for chosen in steps
                for there in near
                if there not in chosen  # No sharing.
                and not (here in chosen and cells[chosen.index(here)] == there)  # No swapping.
            ]
            self.tally.require_room(len(steps))  # In a crowd, one state has too many to list.
        return steps

    def is_goal(self, agents: Sequence[Agent], state: State) -> bool:
        return all(
            here < 0 or self.may_end(agent, here, state[-1])
            for agent, here in zip(agents, state, strict=False)
        )

    def is_fleet_goal(self, agents: Sequence[Agent], state: State) -> bool:
        return self.is_goal(list(map(Agent.given, agents, state[len(agents) : -1])), state)

    def may_end(self, agent: Agent, here: int, step: int) -> bool:
        """Whether the agent is on a goal that it never has to move from after this step."""
        if here not in agent.goals:
            return False
        return self.leave_at_goal or all(steps[-1] < step for steps in self.closures.get(here, ()))

    def is_closed(self, cell: int, step: int) -> bool:
        return any(step in steps for steps in self.closures.get(cell, ()))


def _not_done(count: int, state: State) -> int:
    return sum(here >= 0 for here in state[:count])
