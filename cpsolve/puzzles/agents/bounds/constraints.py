"""The constraints that the Lagrangian bound puts prices on.

Each names some things that paths may do, of which at most one happens in any legal plan. There are
too many to list, so each kind finds those that the latest paths break. A constraint is known by its
*key*, which is one number.

The two kinds of cut are from BCP (Lam et al., 2019). They hold in every legal plan anyway, but they
raise the bound, since agents can no longer get past each other by being half here and half there.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from cpsolve.puzzles.agents.graph.motion import PLACES, Motion
from cpsolve.puzzles.agents.graph.states import NOWHERE, Ints
from cpsolve.puzzles.agents.routing.router import ARRIVING, LEAVING

EVERYONE = -1


class Walks(NamedTuple):
    """Each agent's cheapest path on its own. A claim is the number `step * places + place`."""

    arrivals: Ints
    stands: Ints  # The claims on the cells that the agents stand on, in order.
    needed: Ints  # For each move, the claim that nobody else may make, in order.
    claimed: Ints  # For each of those moves, the claim that it makes.
    movers: Ints  # For each of those moves, its agent.


class Constraints(Protocol):
    """One kind of constraint."""

    def broken(self, walks: Walks) -> Ints:
        """The keys of constraints that these paths break."""

    def uses(self, keys: Ints, walks: Walks) -> Ints:
        """For each constraint, how many of its things these paths do."""

    def charges(self, keys: Ints, prices: Ints) -> list[Ints]:
        """Who pays these prices and for what, as tables that `_charge` has made."""


def all_constraints(motion: Motion, steps: int) -> list[Constraints]:
    """The kinds that hold under this motion, for so many steps."""
    kinds: list[Constraints] = [Places(motion)]
    if not motion.leaves:
        kinds.append(GoalCuts(motion, steps))
    if not motion.lingers:
        kinds.append(HeadOnCuts(motion, steps))
    return kinds


class Places:
    """At each step, one agent at most has a cell, and one at most crosses an edge.

    The key of a cell is its claim, and that of an edge is the lower claim of its two directions.
    """

    def __init__(self, motion: Motion) -> None:
        self.motion = motion

    def broken(self, walks: Walks) -> Ints:
        cells = np.concatenate([walks.stands, walks.needed[walks.needed == walks.claimed]])
        edges = walks.needed[walks.needed < walks.claimed]
        cells, backs = np.sort(cells, kind="stable"), np.sort(walks.claimed)
        return np.concatenate([cells[1:][cells[1:] == cells[:-1]], edges[_count(edges, backs) > 0]])

    def uses(self, keys: Ints, walks: Walks) -> Ints:
        moves = np.sort(np.minimum(walks.needed, walks.claimed))
        return _count(keys, walks.stands) + _count(keys, moves)

    def charges(self, keys: Ints, prices: Ints) -> list[Ints]:
        is_edge = keys % PLACES > 0
        claims = np.concatenate([keys, _way_back(self.motion, keys[is_edge])])
        step, cell, direction = parts_of(self.motion, claims)
        amounts = np.concatenate([prices, prices[is_edge]])
        return [_charge(EVERYONE, cell, direction, step, step, amounts)]


class GoalCuts:
    """Either an *owner* has arrived by some step, or a *passer* leaves its goal after that step.

    The passer pays when it leaves that cell. One that came back to it would pay twice, which would
    be unsound if that were its cheapest path. So the router lets it wait on the cell for free. For
    each path that comes back, there is then one that waits instead, and pays no more than is due.
    Nobody can wait through a closure, so a goal that has one gets no cuts. An agent with stops may
    have to come back, so it is no passer. One with a choice of goals is no owner.
    """

    def __init__(self, motion: Motion, steps: int) -> None:
        self.motion, self.shape = motion, (len(motion.agents), len(motion.agents), steps)
        self.owners = np.full(motion.size, NOWHERE)
        (owners,) = np.nonzero(motion.sole_goals != NOWHERE)
        self.owners[motion.sole_goals[owners]] = owners
        self.owners[motion.closures[:, 0]] = NOWHERE
        stops = motion.puzzle.stops or [()] * len(motion.agents)
        self.is_passer = np.array([not own for own in stops])

    def broken(self, walks: Walks) -> Ints:
        keys = self._passings(walks)
        _, owner, step = np.unravel_index(keys, self.shape)
        return keys[walks.arrivals[owner] <= step]

    def uses(self, keys: Ints, walks: Walks) -> Ints:
        _, owner, step = np.unravel_index(keys, self.shape)
        passes = _count(keys, np.sort(self._passings(walks)), span=self.shape[2] - step) > 0
        return np.add(passes, walks.arrivals[owner] <= step, dtype=int)

    def charges(self, keys: Ints, prices: Ints) -> list[Ints]:
        passer, owner, step = np.unravel_index(keys, self.shape)
        goal = self.motion.sole_goals[owner]
        return [
            _charge(owner, goal, ARRIVING, 0, step, prices),
            _charge(passer, goal, LEAVING, step + 1, self.shape[2], prices),
        ]

    def _passings(self, walks: Walks) -> Ints:
        """A key for each move out of another agent's goal, with the step before that move."""
        step, cell, _ = parts_of(self.motion, walks.needed)
        owner = self.owners[cell]
        chosen = (owner != NOWHERE) & (owner != walks.movers) & self.is_passer[walks.movers]
        passings = walks.movers[chosen], owner[chosen], step[chosen] - 1
        return np.asarray(np.ravel_multi_index(passings, self.shape))


class HeadOnCuts:
    """Within two steps in a row, two agents do not cross one edge in opposite directions.

    In the same step they would swap, and otherwise they would share a cell between the two steps.
    Neither can make its move in both steps. The key holds the two agents and the earlier claim of
    the first one's move.
    """

    def __init__(self, motion: Motion, steps: int) -> None:
        self.motion, self.step = motion, PLACES * motion.size
        self.shape = len(motion.agents), len(motion.agents), (steps + 1) * self.step

    def broken(self, walks: Walks) -> Ints:
        needed, movers, found = walks.needed, walks.movers, []
        for later in (-1, 0, 1):
            against = walks.claimed + later * self.step
            other = np.searchsorted(needed, against).clip(max=len(needed) - 1)
            meet = np.flatnonzero(needed[other] == against)
            meet = meet[movers[meet] < movers[other[meet]]]
            cuts = movers[meet], movers[other[meet]], needed[meet]
            keys = np.ravel_multi_index(cuts, self.shape)
            # The two steps begin with the earlier move. A swap lies in two such pairs of steps.
            found += [keys] * (later >= 0) + [keys - self.step] * (later <= 0)
        return np.concatenate(found)

    def uses(self, keys: Ints, walks: Walks) -> Ints:
        one, other, way = np.unravel_index(keys, self.shape)
        size = self.shape[2]
        moves = np.stack([one * size + way, other * size + _way_back(self.motion, way)])
        made = np.sort(walks.movers * size + walks.needed)
        uses: Ints = (_count(moves, made) + _count(moves + self.step, made)).sum(axis=0)
        return uses

    def charges(self, keys: Ints, prices: Ints) -> list[Ints]:
        one, other, way = np.unravel_index(keys, self.shape)
        tables = []
        for agent, claim in ((one, way), (other, _way_back(self.motion, way))):
            step, cell, direction = parts_of(self.motion, claim)
            tables.append(_charge(agent, cell, direction, step, step + 1, prices))
        return tables


def _charge(
    agent: ArrayLike, cell: Ints, kind: ArrayLike, first: ArrayLike, last: ArrayLike, amount: Ints
) -> Ints:
    """A table with a row for each price, and a column for each of these arguments.

    A price for everyone becomes a toll. Its kind is a direction, or -1 for the cell.
    """
    return np.column_stack(np.broadcast_arrays(agent, cell, kind, first, last, amount))


def parts_of(motion: Motion, claims: Ints) -> tuple[Ints, Ints, Ints]:
    """The step, the cell and the direction of each claim."""
    records = claims // PLACES  # NumPy divides by a constant far faster than it takes remainders.
    step = records // motion.size
    return step, records - step * motion.size, claims - records * PLACES - 1


def _way_back(motion: Motion, claims: Ints) -> Ints:
    """For the claims of some moves, those of the opposite moves in the same step."""
    step, cell, direction = parts_of(motion, claims)
    back: Ints = PLACES * (step * motion.size + motion.moves[cell, direction]) + 1 + (direction ^ 1)
    return back


def _count(keys: Ints, among: Ints, span: ArrayLike = 1) -> Ints:
    """For each key, how many of these sorted numbers are that key, or in the span it begins."""
    counts: Ints = np.searchsorted(among, np.add(keys, span)) - np.searchsorted(among, keys)
    return counts
