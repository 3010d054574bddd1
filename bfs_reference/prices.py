"""Each agent's cheapest walk under a certificate's prices. `verify.py` says what that proves."""

from collections import Counter, defaultdict
from functools import lru_cache
from heapq import heappop, heappush
from typing import Any

from bfs_reference.agents import FOR_GOOD, FORWARD, Agent, Progress
from bfs_reference.replay import WHOLE, Agents, require, require_keys

State = tuple[int, Progress]
ANYONE = ARRIVED = -1


class Prices:
    """Who pays what. A price that is listed twice is charged twice, and is twice in the total."""

    def __init__(self, puzzle: Agents, given: Any) -> None:
        rules, number, cell, agent = puzzle.rules, puzzle.number, puzzle.cell, range(puzzle.count)
        tables: Any = {"cells": [(WHOLE, cell, WHOLE)], "edges": [(WHOLE, cell, cell, WHOLE)]}
        tables |= {"head_ons": [(WHOLE, cell, cell, agent, agent, WHOLE)]}
        tables |= {"passings": [(WHOLE, cell, agent, agent, WHOLE)], "goals": [(cell, WHOLE)]}
        require_keys("the price list", given, {"step": WHOLE, "horizon": {None, WHOLE}}, **tables)
        self.puzzle, self.per_step, self.horizon = puzzle, given["step"], given["horizon"]
        given = {key: given.get(key, []) for key in tables}
        self.total: int = sum(row[-1] for rows in given.values() for row in rows)
        priced = [row[0] + 1 for key in tables if key != "goals" for row in given[key]]
        self.last = 1 + max([*priced, *rules.named_steps(puzzle.agents), self.horizon or 0])

        self.standing: Any = defaultdict(Counter)  # By the cell, and then the step.
        self.arriving: Any = defaultdict(Counter)  # By the owner and the cell, and then the step.
        self.leaving: Any = defaultdict(Counter)  # The same for the passer.
        self.moving: Any = Counter()  # By the agent, the step, and the two cells.
        for step, at, price in given["cells"]:
            self.standing[number(at)][step] += price
        for at, price in given["goals"]:
            self.standing[number(at)][FOR_GOOD] += price
        for step, a, b, price in given["edges"]:
            self.moving[ANYONE, step, number(a), number(b)] += price
            self.moving[ANYONE, step, number(b), number(a)] += price
        for step, a, b, one, other, price in given["head_ons"]:
            require(one != other, "an agent cannot meet itself head on")
            for either in (step, step + 1):
                self.moving[one, either, number(a), number(b)] += price
                self.moving[other, either, number(b), number(a)] += price
        for step, at, owner, passer, price in given["passings"]:
            require(owner != passer and not rules.leave_at_goal, "a passing has no owner to pass")
            could_wait = not (puzzle.agents[passer].stops or number(at) in rules.closures)
            require(could_wait, "a passer has stops, or its cell has a closure")
            self.arriving[owner, number(at)][step] += price
            self.leaving[passer, number(at)][step] += price

    def cheapest(self, n: int) -> int | None:
        """The least that agent n pays on any walk, by an A* search. It is None if there is none."""
        rules, agent, standing = self.puzzle.rules, self.puzzle.agents[n], self.standing
        ahead, left = _steps_left(self.puzzle, agent._replace(start=0, release=0, deadline=None))
        deadline = min(t for t in (agent.deadline, self.horizon, FOR_GOOD - 1) if t is not None)
        start = agent.start, Progress(agent.heading, *agent.standing_on(agent.start))
        queue, best = [(0, left.get(start, FOR_GOOD), 0, 0, start)], {(0, start): 0}
        while queue:
            _, distance, paid, step, state = heappop(queue)
            here, then = state[0], min(step + 1, self.last)  # All later steps are alike.
            if distance == ARRIVED:
                return paid
            if paid > best[step, state] or (rules.closures and rules.is_closed(here, step)):
                continue
            if not distance and rules.may_end(agent, here, step):
                until = step + rules.no_following if rules.leave_at_goal else FOR_GOOD
                total = paid + sum(p for at, p in standing[here].items() if step < at <= until)
                total += sum(p for by, p in self.arriving[n, here].items() if step <= by)
                heappush(queue, (total, ARRIVED, total, step, state))
                if rules.leave_at_goal:
                    continue
            fee = sum(p for after, p in self.leaving.get((n, here), {}).items() if after <= step)
            for near in ahead[state][: 1 if then <= agent.release else None]:
                there, distance, total = near[0], left.get(near, FOR_GOOD), paid + self.per_step
                if there != here:
                    total += fee + standing[here].get(then, 0) * rules.no_following
                    total += self.moving.get((ANYONE, then, here, there), 0)
                    total += self.moving.get((n, then, here, there), 0)
                if there != here or not fee:
                    total += standing[there].get(then, 0)
                if then + distance <= deadline and total < best.get((then, near), total + 1):
                    best[then, near] = total
                    heappush(queue, (total + self.per_step * distance, distance, total, then, near))
        return None


@lru_cache(maxsize=1)
def _steps_left(puzzle: Agents, agent: Agent) -> tuple[dict[State, list[State]], dict[State, int]]:
    """An agent's graph, and the fewest steps from each state to a goal if no cell is closed."""
    ahead, behind = _graph(puzzle, bool(agent.heading), agent.stops)
    headings = [agent.goal_heading] if agent.goal_heading else [None, *FORWARD]
    queue = [(goal, Progress(way, len(agent.stops), 0)) for goal in agent.goals for way in headings]
    left = dict.fromkeys(queue, 0)
    for state in queue:
        for source in behind.get(state, ()):
            if source not in left:
                left[source] = left[state] + 1
                queue.append(source)
    return ahead, left


@lru_cache(maxsize=2)
def _graph(puzzle: Agents, turns: bool, stops: Any) -> tuple[dict[State, list[State]], ...]:
    """The states one step after each state, with the wait first, and those one step before it."""
    rules, agent = puzzle.rules, Agent(0, frozenset(), 0, None, None, None, stops)
    floor, headings = map(puzzle.number, puzzle.floor), FORWARD if turns else [None]
    todo = [(at, Progress(way, *agent.standing_on(at))) for at in floor for way in headings]
    ahead, behind = defaultdict(list), defaultdict(list)
    while todo:
        here, progress = state = todo.pop()
        for there in () if state in ahead else rules.choices(here):
            for after in rules.progress_after(1, agent, progress, here, there):
                ahead[state].append((there, after))
                behind[there, after].append(state)
                todo.append((there, after))
    return ahead, behind
