"""Chooses the cells and steps at which an agent needs a variable."""

from collections.abc import Iterable
from functools import cache

from cpsolve.limits import checkpoint
from cpsolve.models.relaxation import Visit, Window
from cpsolve.puzzles.agents.costs.floor import Floor, Layers, members


def presence(floor: Floor, agent: int, slack: int, steps: int) -> Layers:
    """The agent's layers, continued to this many steps with what it does after arriving."""
    layers = floor.layers(agent, slack)
    afterwards = 0 if floor.puzzle.leave_at_goal else layers[-1]
    return layers + [afterwards] * (steps + 1 - len(layers))


def exposure(floor: Floor, own: Layers, rivals: Iterable[Layers]) -> Layers:
    """The part of an agent's layers where it could be in conflict with a rival."""
    others = [0] * len(own)
    for rival in rivals:
        others = [known | board for known, board in zip(others, rival, strict=True)]
    exposed = [mine & theirs for mine, theirs in zip(own, others, strict=True)]
    for t in range(1, len(own)):
        left, entered = own[t - 1] & others[t], own[t] & others[t - 1]
        if floor.puzzle.no_following:
            exposed[t - 1] |= left
            exposed[t] |= entered
        elif left and entered:  # A swap takes both, side by side.
            exposed[t - 1] |= left & floor.spread(entered)
            exposed[t] |= entered & floor.spread(left)
    return exposed


def window(floor: Floor, agent: int, slack: int, exposed: Layers, longest_delay: int) -> Window:
    """Only where the agent is exposed, or might have arrived, does it need a variable."""
    checkpoint()
    layers, distance = floor.layers(agent, slack), floor.distances[agent]
    at_stake = exposed[:distance] + [
        board | layers[-1] for board in exposed[distance : len(layers)]
    ]
    # What it can reach from its start without being exposed, it can use whatever the others do.
    entries = [layers[0]]
    for t in range(1, len(layers)):
        safe = entries[-1] & ~exposed[t - 1]
        entries.append(safe and floor.spread(safe) & layers[t])

    # Beyond the slack no path is asked for, but an agent that has arrived still holds its goal.
    entries += exposed[len(layers) :]
    kept, passed = list(entries), [0] * len(entries)
    unexplained = 0
    for t in reversed(range(1, len(layers))):
        wanted = (unexplained and floor.spread(unexplained) & layers[t]) | (
            layers[-1] if t >= distance else 0
        )
        wanted &= exposed[t] | ~entries[t]
        kept[t], passed[t] = wanted & at_stake[t], wanted & ~at_stake[t]
        entries[t] &= wanted
        unexplained = wanted ^ entries[t]
    candidates = [[floor.cell(number) for number in members(board)] for board in kept]
    shortcuts = _shortcuts(floor, kept, passed)
    for t, board in enumerate(entries[1:], 1):
        shortcuts |= {(t, floor.cell(n)): [(0, candidates[0][0])] for n in members(board)}
    return Window(distance, longest_delay, candidates, shortcuts)


def _shortcuts(floor: Floor, kept: Layers, passed: Layers) -> dict[Visit, list[Visit]]:
    """For each kept cell, the earlier ones that lead to it through passed cells only."""
    sources: list[Visit] = []
    shortcuts: dict[Visit, list[Visit]] = {}
    origins: dict[int, int] = {}  # For each passed cell of the last step, a bit for each source.
    listed = cache(lambda bits: [sources[index] for index in members(bits)])

    def merged(number: int) -> int:
        bits = 0
        for move in floor.moves:
            bits |= origins.get(number + move, 0)
        return bits

    for t in range(1, len(kept)):
        if origins:
            for number in members(kept[t] & floor.spread(passed[t - 1])):
                shortcuts[t, floor.cell(number)] = listed(merged(number))
        if passed[t]:
            for number in members(kept[t - 1] & floor.spread(passed[t])):
                origins[number] = 1 << len(sources)
                sources.append((t - 1, floor.cell(number)))
        origins = {number: merged(number) for number in members(passed[t])}
    return shortcuts
