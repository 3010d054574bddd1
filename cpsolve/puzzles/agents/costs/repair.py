"""Local search on a reservation table: for a plan at given delays, or for any plan at all."""

from collections import deque
from collections.abc import Mapping, Sequence
from random import Random

from cpsolve.ledger import Ledger
from cpsolve.models import Pair
from cpsolve.puzzles.agents.costs.floor import Layers, Path
from cpsolve.puzzles.agents.costs.reservations import Reservations
from cpsolve.puzzles.agents.costs.routing import avoiding, earliest_arrival, fewest_conflicts

IDLE_PASSES = 6
RECENT_PASSES = 12
AVOID_CHANCE = 0.5
DETOURS = 4  # An agent that is shut in forces its way with a random delay below this.


def place(table: Reservations, allowed: Mapping[int, Layers], rng: Random) -> None:
    """Route these agents through their layers, in this order. A path that fits already stays."""
    strays = [agent for agent in allowed if not _fits(table.paths.get(agent, []), allowed[agent])]
    for agent in strays:
        table.remove(agent)
    for agent in strays:
        table.add(agent, fewest_conflicts(table, allowed[agent], rng))


def _fits(path: Path, layers: Layers) -> bool:
    return len(path) == len(layers) and all(layers[t] >> cell & 1 for t, cell in enumerate(path))


def reduce_conflicts(
    table: Reservations, delays: Sequence[int], patience: float, rng: Random
) -> set[Pair]:
    """Reroute agents within their delays. Returns the pairs that kept conflicting, if any did.

    It gives up after some passes without progress, in which it has routed `patience` steps.
    """
    conflicts = table.conflicts()
    recent = deque([conflicts], maxlen=RECENT_PASSES)
    fewest, passes, steps = len(conflicts), 0, 0
    while conflicts and (passes < IDLE_PASSES or steps < patience):
        agents = sorted({agent for pair in conflicts for agent in pair})
        for agent in rng.sample(agents, len(agents)):
            _reroute(table, agent, delays[agent], rng)
        recent.append(conflicts := table.conflicts())
        passes, steps = passes + 1, steps + sum(len(table.paths[agent]) for agent in agents)
        if len(conflicts) < fewest:
            fewest, passes, steps = len(conflicts), 0, 0
    return conflicts and set().union(*recent)


def _reroute(table: Reservations, agent: int, delay: int, rng: Random) -> None:
    if rivals := table.rivals(agent):
        layers = table.floor.layers(agent, delay)
        if rng.random() < AVOID_CHANCE:  # Passing a conflict on gets out of a local minimum.
            layers = avoiding(table, layers, table.paths[agent], rng.choice(rivals))
        table.remove(agent)
        table.add(agent, fewest_conflicts(table, layers, rng))


def offer_repaired(ledger: Ledger, table: Reservations, rng: Random) -> None:
    """Try prioritised planning for the agents in conflict. The table is left as it was."""
    floor, before = table.floor, dict(table.paths)
    waiting = deque[int]()
    for agent in sorted(floor.agents, key=floor.distances.__getitem__):
        if table.rivals(agent):
            table.remove(agent)
            waiting.append(agent)
    for _ in range(4 * len(waiting) + 20):
        if waiting:
            waiting += _insert(table, waiting.popleft(), rng)
    if not waiting:
        ledger.offer(table.plan(floor.agents))
    for agent, path in before.items():
        if table.paths.get(agent) is not path:
            table.remove(agent)
            table.add(agent, path)


def _insert(table: Reservations, agent: int, rng: Random) -> list[int]:
    """Give the agent a path. If it is shut in, those in its way lose theirs, and are returned."""
    path = earliest_arrival(table, agent, rng)
    if path is None:
        path = fewest_conflicts(table, table.floor.layers(agent, rng.randrange(DETOURS)), rng)
    table.add(agent, path)
    rivals = table.rivals(agent)
    for rival in rivals:
        table.remove(rival)
    return rivals
