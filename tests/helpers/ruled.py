"""Rules for tests, each as constraints and as an automaton, and a search that obeys the automata.

An automaton is `step(memory, before, now)`, which gives its next memory or BROKEN, and
`accepts(memory)`. It starts with the memory None, on the step from the start to itself.
"""

import heapq
from itertools import count, product
from typing import Any, NamedTuple

from cpsolve.puzzles.agents import checker

BROKEN = "broken"


class Twin(NamedTuple):
    add: Any
    step: Any
    accepts: Any = bool


def visit(agents, cell):
    """One of these agents passes the cell."""

    def add(model, puzzle, at):
        model.add_bool_or([now[a].get(cell, False) for now in at for a in agents])

    return Twin(add, lambda seen, _, now: bool(seen) or any(now[a] == cell for a in agents))


def visit_by_iterating(agent, cell):
    """The same for one agent, written without looking a cell up."""

    def add(model, puzzle, at):
        model.add(sum(x for now in at for c, x in now[agent].items() if c == cell) >= 1)

    return visit([agent], cell)._replace(add=add)


def not_before(first, second, cell):
    """The second agent stands on the cell only after the first has."""

    def add(model, puzzle, at):
        for t, now in enumerate(at):
            model.add_bool_or(~now[second][cell], *(was[first][cell] for was in at[:t]))

    def step(seen, _, now):
        return BROKEN if now[second] == cell and not seen else bool(seen) or now[first] == cell

    return Twin(add, step, lambda _: True)


def dwell(agent, cell):
    """The agent stands on the cell at three steps in a row, which may be waits at the end."""

    def add(model, puzzle, at):
        begins = [model.new_bool_var("") for _ in at[2:]]
        model.add_bool_or(begins)
        for t, begin in enumerate(begins):
            model.add_bool_and([now[agent][cell] for now in at[t : t + 3]]).only_enforce_if(begin)

    def step(run, _, now):
        return 3 if run == 3 else (run or 0) + 1 if now[agent] == cell else 0

    return Twin(add, step, lambda run: run == 3)


def stop_before_a_turn(add):
    def step(old, before, now):
        new = tuple((v[0] - u[0], v[1] - u[1]) for u, v in zip(before, now, strict=True))
        turns = any(a != b and (0, 0) not in (a, b) for a, b in zip(old or new, new, strict=True))
        return BROKEN if turns else new

    return Twin(add, step, lambda _: True)


def least_cost(puzzle, rules):
    """The answer by Dijkstra's algorithm over all joint states. It shares only the checker."""
    timed = [*puzzle.release, *filter(None, puzzle.deadline), *(c.last for c in puzzle.closed)]
    last_timed, agents, order = max(timed, default=0) + 1, range(len(puzzle.names)), count()
    memories = tuple(rule.step(None, puzzle.starts, puzzle.starts) for rule in rules)
    queue, seen = [(0, 0, (puzzle.starts,), memories, frozenset())], set()
    if any(checker.Replay(puzzle, (puzzle.starts,)).faults_at(0)):
        return -1
    while queue:
        cost, _, plan, memories, parked = heapq.heappop(queue)
        now, t = plan[-1], len(plan) - 1
        lingering = plan[-2:] if puzzle.no_following and puzzle.leave_at_goal else now
        key = (lingering, memories, parked, min(t, last_timed))
        if key in seen or BROKEN in memories:
            continue
        seen.add(key)
        faults = any(checker.Replay(puzzle, plan).ending_faults(t))
        if not faults and all(r.accepts(m) for r, m in zip(rules, memories, strict=True)):
            return cost
        for agent in agents if puzzle.objective != "makespan" else ():
            if now[agent] in puzzle.allowed_goals[agent]:
                heapq.heappush(queue, (cost, next(order), plan, memories, parked | {agent}))
        price = 1 if puzzle.objective == "makespan" else len(agents) - len(parked)
        moves = ([now[a]] if a in parked else puzzle.within_one_step(now[a]) for a in agents)
        for then in product(*moves):
            longer = (*plan, then)
            if not any(checker.Replay(puzzle, longer).faults_at(t + 1)):
                after = tuple(r.step(m, now, then) for r, m in zip(rules, memories, strict=True))
                heapq.heappush(queue, (cost + price, next(order), longer, after, parked))
    return -1


def keeps(plan, rules):
    """Whether each automaton accepts the plan."""
    for rule in rules:
        memory = None
        for before, now in zip((plan[0], *plan), plan, strict=False):
            if (memory := rule.step(memory, before, now)) == BROKEN:
                return False
        if not rule.accepts(memory):
            return False
    return True
