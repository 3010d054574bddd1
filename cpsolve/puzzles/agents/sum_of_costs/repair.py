"""Local search on a reservation table: for a plan at given delays, or for any plan at all."""

from collections import deque
from collections.abc import Mapping, Sequence
from random import Random

from cpsolve.core.grid import Plan
from cpsolve.models import Pair
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.sum_of_costs.floor import Layers, Path
from cpsolve.puzzles.agents.sum_of_costs.reservations import Reservations
from cpsolve.puzzles.agents.sum_of_costs.routing import avoiding, earliest_arrival, fewest_conflicts


def place(table: Reservations, allowed: Mapping[int, Layers], rng: Random) -> None:
    """Route these agents through their layers, in this order. A path that fits already stays."""
    strays = [agent for agent in allowed if not _fits(table.paths.get(agent, []), allowed[agent])]
    for agent in strays:
        table.remove(agent)
    for agent in strays:
        table.add(agent, fewest_conflicts(table, allowed[agent], rng))


def _fits(path: Path, layers: Layers) -> bool:
    """Whether a path runs through these layers from the first to the last."""
    return len(path) == len(layers) and all(layers[t] >> cell & 1 for t, cell in enumerate(path))


def reduce_conflicts(
    table: Reservations, delays: Sequence[int], patience: float, rng: Random
) -> set[Pair]:
    """Reroute agents within their delays, and return the pairs that kept conflicting, if any did.

    It gives up once some passes have made no progress, and have routed `patience` steps in all.
    """
    conflicts = table.conflicts()
    recent = deque([conflicts], maxlen=params.RECENT_PASSES)
    fewest, passes, steps = len(conflicts), 0, 0
    while conflicts and (passes < params.IDLE_PASSES or steps < patience):
        agents = sorted({agent for pair in conflicts for agent in pair})
        for agent in rng.sample(agents, len(agents)):
            _reroute(table, agent, delays[agent], rng)
        recent.append(conflicts := table.conflicts())
        passes, steps = passes + 1, steps + sum(len(table.paths[agent]) for agent in agents)
        if len(conflicts) < fewest:
            fewest, passes, steps = len(conflicts), 0, 0
    return conflicts and set().union(*recent)


def _reroute(table: Reservations, agent: int, delay: int, rng: Random) -> None:
    """Give an agent that is in conflict a path with the fewest conflicts for its delay."""
    if rivals := table.rivals(agent):
        layers = table.floor.mdd(agent, delay)
        if rng.random() < params.AVOID_CHANCE:  # Passing a conflict on gets out of a local minimum.
            layers = avoiding(table, layers, table.paths[agent], rng.choice(rivals))
        table.remove(agent)
        table.add(agent, fewest_conflicts(table, layers, rng))


def plan_by_priority(table: Reservations, rng: Random) -> Plan | None:
    """Look for a plan by prioritised planning: the agents in conflict take new paths one by one.

    Their delays may grow. The table is left as it was.
    """
    floor, before = table.floor, dict(table.paths)
    waiting = deque[int]()
    for agent in sorted(floor.agents, key=floor.distances.__getitem__):
        if table.rivals(agent):
            table.remove(agent)
            waiting.append(agent)
    for _ in range(4 * len(waiting) + 20):
        if waiting:
            waiting += _insert(table, waiting.popleft(), rng)
    plan = None if waiting else table.plan(floor.agents)
    for agent, path in before.items():
        if table.paths.get(agent) is not path:
            table.remove(agent)
            table.add(agent, path)
    return plan


def _insert(table: Reservations, agent: int, rng: Random) -> list[int]:
    """Give the agent a path. If it is shut in, those in its way lose theirs, and are returned."""
    path = earliest_arrival(table, agent, rng)
    if path is None:
        path = fewest_conflicts(table, table.floor.mdd(agent, rng.randrange(params.DETOURS)), rng)
    table.add(agent, path)
    rivals = table.rivals(agent)
    for rival in rivals:
        table.remove(rival)
    return rivals
