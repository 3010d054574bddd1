"""Chooses the cells and steps at which an agent needs a variable. Together they are its *window*.

The lower bound rests on this file, so the model must allow every path that an agent could take
within its slack. Such a path lies in the agent's MDD, but most places there need no variable:

- Where no rival can be, no rule between two agents applies, so the agent may always pass. Such a
  stretch becomes a *shortcut*, from the candidates before it to the candidates after it.
- What the agent can reach from its start without any risk of conflict is reachable in every
  solution. So the model is entered there by a shortcut from the start, and earlier places are left
  out altogether.

For example, an agent with no slack walks along a, b, c, d, e, f to its goal f, and a rival may be
on c at step 2.

    step          0       1       2         3         4         5
    cell          a       b       c         d         e         f
    treatment     start   -       variable  passed    passed    variable

It always reaches b, so b is left out and c has a shortcut from the start. It can reach d and e
exactly when it reaches c, so f has a shortcut from c.

This is sound. Take any legal path within the slack, and look at its places that have variables. Any
two in a row are neighbours or are joined by a shortcut, and an entry needs only the start. So
making just those variables true satisfies the rules of movement. It breaks no rule between agents
either, since the plan breaks none. Leaving out a conflict can lower the bound, but never raise it.
"""

from collections.abc import Iterable
from functools import cache

from cpsolve.core.limits import checkpoint
from cpsolve.models.relaxation import Visit, Window
from cpsolve.puzzles.agents.proofs.delays.bitboards import Planes, members
from cpsolve.puzzles.agents.proofs.delays.floor import Floor, Layers


def presence(floor: Floor, agent: int, slack: int, steps: int) -> Layers:
    """An agent's cells at each of this many steps: those of its MDD, and afterwards its goal."""
    layers = list(map(floor.planes[agent].cells, floor.mdd(agent, slack)))
    afterwards = 0 if floor.motion.leaves else layers[-1]
    return layers + [afterwards] * (steps + 1 - len(layers))


def where_may_conflict(floor: Floor, own: Layers, rivals: Iterable[Layers]) -> Layers:
    """The part of an agent's presence where it could share a cell with a rival, swap or follow."""
    others = [0] * len(own)
    for rival in rivals:
        others = [known | board for known, board in zip(others, rival, strict=True)]
    may_conflict = [mine & theirs for mine, theirs in zip(own, others, strict=True)]
    for t in range(1, len(own)):
        left, entered = own[t - 1] & others[t], own[t] & others[t - 1]
        if floor.motion.lingers:
            may_conflict[t - 1] |= left
            may_conflict[t] |= entered
        elif left and entered:  # A swap takes both, side by side.
            may_conflict[t - 1] |= left & floor.plane.spread(entered)
            may_conflict[t] |= entered & floor.plane.spread(left)
    return may_conflict


def window(
    floor: Floor, agent: int, slack: int, may_conflict: Layers, longest_delay: int
) -> Window:
    """The candidates and shortcuts of one agent, given the states in which it may conflict."""
    checkpoint()
    mdd, distance = floor.mdd(agent, slack), floor.distances[agent]
    planes, goal = floor.planes[agent], floor.finals[agent]
    # The goal needs a variable at each step of possible arrival, since that decides the delay.
    needs_variable = may_conflict[:distance] + [
        board | goal for board in may_conflict[distance : len(mdd)]
    ]

    # Forwards: an entry is a place that it can reach with no risk of conflict on the way there.
    entries = [mdd[0]]
    for t in range(1, len(mdd)):
        safe = entries[-1] & ~may_conflict[t - 1]
        entries.append(safe and planes.spread(safe) & mdd[t])
    # Beyond the slack no path is asked for, but an agent that has arrived still holds its goal.
    entries += [board & goal for board in may_conflict[len(mdd) :]]

    # Backwards: follow every way to the goal until it meets an entry.
    kept, passed = list(entries), [0] * len(entries)
    needs_predecessor = 0
    for t in reversed(range(1, len(mdd))):
        wanted = needs_predecessor and planes.spread_back(needs_predecessor) & mdd[t]
        if t >= distance:
            # It may not turn there before its release. The model itself keeps it off a closed goal.
            wanted |= goal & floor.allowed(agent, t) or goal
        # A safe entry is not needed. Every place that it leads to is an entry itself.
        wanted &= may_conflict[t] | ~entries[t]
        if wanted & goal:  # The model takes the kept headings there for all the ways to arrive.
            wanted |= goal & entries[t]
        kept[t], passed[t] = wanted & needs_variable[t], wanted & ~needs_variable[t]
        entries[t] &= wanted
        needs_predecessor = wanted & ~entries[t]

    candidates = [[planes.stance(number) for number in members(board)] for board in kept]
    shortcuts = _shortcuts(planes, kept, passed)
    from_the_start = [(0, candidates[0][0])]
    for t, board in enumerate(entries[1:], 1):
        shortcuts |= {(t, planes.stance(number)): from_the_start for number in members(board)}
    return Window(distance, longest_delay, candidates, shortcuts)


def _shortcuts(planes: Planes, kept: Layers, passed: Layers) -> dict[Visit, list[Visit]]:
    """For each kept place, the earlier kept places that lead to it through passed places only."""
    sources: list[Visit] = []
    shortcuts: dict[Visit, list[Visit]] = {}
    origins: dict[int, int] = {}  # For each passed cell of the last step, a bit for each source.
    listed = cache(lambda bits: [sources[index] for index in members(bits)])

    def merged(number: int) -> int:
        """The sources that lead to this cell from the passed cells of the step before."""
        bits = 0
        for source in planes.before(number):
            bits |= origins.get(source, 0)
        return bits

    for t in range(1, len(kept)):
        if origins:
            for number in members(kept[t] & planes.spread(passed[t - 1])):
                shortcuts[t, planes.stance(number)] = listed(merged(number))
        if passed[t]:
            for number in members(kept[t - 1] & planes.spread_back(passed[t])):
                origins[number] = 1 << len(sources)
                sources.append((t - 1, planes.stance(number)))
        origins = {number: merged(number) for number in members(passed[t])}
    return shortcuts
