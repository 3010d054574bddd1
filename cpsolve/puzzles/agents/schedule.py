"""A plan as an action dependency graph, which robots can run however late they are.

Each agent does its actions in order. A move into a cell also waits for the action that freed that
cell, so the agents pass through each cell in the order of the plan. No action waits for one of a
later step. So the only deadlock would be a ring of agents that follow each other in one step.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from cpsolve.core.grid import Cell, Plan, heading_of
from cpsolve.puzzles.agents.checker import served
from cpsolve.puzzles.agents.puzzle import Agents

NO_ACTION = -1

Action = dict[str, Any]


class Stay(NamedTuple):
    """An agent's time on one cell, with the indices of the actions that begin and end it."""

    first_step: int
    agent: int
    entry: int
    exit: int


def schedule(puzzle: Agents, plan: Plan) -> dict[str, Any]:
    """A legal plan's schedule, ready for JSON. A plan with a ring raises `ValueError`."""
    _refuse_rings(puzzle, plan)
    paths = enumerate(zip(zip(*plan, strict=True), served(puzzle, plan), strict=True))
    actions = [_actions(puzzle, agent, path, ends) for agent, (path, ends) in paths]
    stays = defaultdict(list)
    for agent, own in enumerate(actions):
        for stay in _stays(agent, own):
            stays[plan[stay.first_step][agent]].append(stay)
    for on_one_cell in stays.values():
        for before, stay in pairwise(sorted(on_one_cell)):
            # An agent that leaves the map with no action at all is gone before anybody moves.
            if before.agent != stay.agent and before.exit != NO_ACTION:
                after = {"agent": puzzle.names[before.agent], "index": before.exit}
                actions[stay.agent][stay.entry]["after"] = after
    return {"version": 1, "agents": dict(zip(puzzle.names, actions, strict=True))}


def _actions(puzzle: Agents, agent: int, path: Sequence[Cell], ends: list[int]) -> list[Action]:
    """One agent's actions, by the step at which each is done. `ends` are those of its services."""

    def action(kind: str, step: int, **more: Any) -> Action:
        return {"action": kind, "cell": path[step], **more, "step": step, "after": None}

    actions = []
    for step, (old, new) in enumerate(pairwise(path), 1):
        if new != old:
            actions.append(action("move", step))
        elif puzzle.heading and puzzle.heading[agent] and heading_of(new) != heading_of(old):
            actions.append(action("turn", step, heading=heading_of(new)))
    for index, step in enumerate(ends):
        actions.append(action("serve", step, dwell=puzzle.stops[agent][index].dwell))
    # The sort is stable, so a service comes after the move or turn of its last step.
    return sorted(actions, key=lambda each: each["step"])


def _stays(agent: int, actions: list[Action]) -> Iterator[Stay]:
    """If another agent comes to its last cell, then its last action has taken it off the map."""
    moves = [index for index, each in enumerate(actions) if each["action"] == "move"]
    for entry, exit in pairwise([NO_ACTION, *moves, len(actions) - 1]):
        yield Stay(0 if entry == NO_ACTION else actions[entry]["step"], agent, entry, exit)


def _refuse_rings(puzzle: Agents, plan: Plan) -> None:
    for step, (before, now) in enumerate(pairwise(plan), 1):
        leaving = {cell: agent for agent, cell in enumerate(before) if now[agent] != cell}
        for first in list(leaving):
            cell, ring = first, []
            while cell in leaving:
                ring.append(leaving.pop(cell))
                cell = now[ring[-1]]
            if ring and cell == first:
                raise ValueError(
                    f"at step {step} agents {puzzle.named(ring)} move in a ring through {first},"
                    " so in a schedule each would wait for the next; solve with --no-following"
                )
