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
release:          for each agent, the last step at which it is still on its start.
deadline:         for each agent, the latest step of its last arrival, or None.
potential_goals:  in place of `goals`: for each agent, the cells on which it may end.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

from bfs_reference.search import Cell, CheapestFirst, Outcome, Plan, Search, Subset, Tally, solve

State = tuple[int, ...]
"""Each agent's cell, numbered y * width + x because numbers hash faster than pairs.

An agent that is done stays on its goal for good or, with `leave_at_goal`, is gone. It has the
negative number `~cell`. The states of `Rules.successors` end with the number of their step.
"""


class Agent(NamedTuple):
    """One agent, with its cells numbered."""

    start: int
    goals: frozenset[int]
    release: int
    deadline: int | None


def solve_agents(
    rows: Sequence[str],
    starts: Sequence[Cell],
    goals: Sequence[Cell] = (),
    *,
    no_following: bool = False,
    leave_at_goal: bool = False,
    sum_of_costs: bool = False,
    one_way: Collection[tuple[Cell, Cell]] = (),
    closed: Collection[tuple[Cell, int, int]] = (),
    release: Sequence[int] = (),
    deadline: Sequence[int | None] = (),
    potential_goals: Sequence[Collection[Cell]] = (),
    **limits: Any,
) -> Outcome:
    """A best plan on a map of `#` and `.`; `plan[t][i]` is agent i's (x, y) after t steps.

    The keywords that this module's description does not explain are those of `Tally`.
    """
    width, height, count = len(rows[0]), len(rows), len(starts)
    tally = Tally(**limits)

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
        closures.setdefault(number(cell), []).append(range(first, last + 1))
    rules = Rules(choices, closures, no_following, leave_at_goal, sum_of_costs, tally)

    @cache
    def agent(index: int) -> Agent:
        return Agent(
            number(starts[index]),
            frozenset(map(number, potential_goals[index] if potential_goals else [goals[index]])),
            release[index] if release else 0,
            deadline[index] if deadline else None,
        )

    def search_of(subset: Subset) -> Search[State]:
        return rules.search([agent(index) for index in subset])

    def plan_of(path: list[State]) -> Plan:
        cells = ([max(here, ~here) for here in state[:count]] for state in path)
        return tuple(tuple((here % width, here // width) for here in row) for row in cells)

    return solve(count, search_of, plan_of, tally)


@dataclass
class Rules:
    """The rules that hold for every agent, and the search of some agents under them."""

    choices: Callable[[int], list[int]]  # The cell itself, and then those one move from it.
    closures: dict[int, list[range]]  # The steps at which each cell is closed.
    no_following: bool
    leave_at_goal: bool
    sum_of_costs: bool
    tally: Tally

    def search(self, agents: Sequence[Agent]) -> Search[State]:
        """A search for the best plan of these agents alone."""
        start = tuple(agent.start for agent in agents)
        if any(self.is_closed(here, 0) for here in start):
            return Search(start, lambda _: (), lambda _: False, self.tally)
        named = [steps.stop for closures in self.closures.values() for steps in closures]
        named += [agent.release for agent in agents if agent.release]
        named += [agent.deadline for agent in agents if agent.deadline is not None]
        has_choice = any(len(agent.goals) != 1 for agent in agents)
        if not (
            named or has_choice or self.no_following or self.leave_at_goal or self.sum_of_costs
        ):
            goal = tuple(cell for agent in agents for cell in agent.goals)
            return Search(start, self.plain_successors, lambda state: state == goal, self.tally)

        successors = partial(self.successors, agents, max(named, default=0))
        is_goal = partial(self.is_goal, agents)
        if self.sum_of_costs:
            return CheapestFirst((*start, 0), successors, is_goal, self.tally, _not_done)
        return Search((*start, 0), successors, is_goal, self.tally)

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

    def may_end(self, agent: Agent, here: int, step: int) -> bool:
        """Whether the agent is on a goal that it never has to move from after this step."""
        if here not in agent.goals:
            return False
        return self.leave_at_goal or all(steps[-1] < step for steps in self.closures.get(here, ()))

    def is_closed(self, cell: int, step: int) -> bool:
        return any(step in steps for steps in self.closures.get(cell, ()))


def _not_done(state: State) -> int:
    return sum(here >= 0 for here in state[:-1])
