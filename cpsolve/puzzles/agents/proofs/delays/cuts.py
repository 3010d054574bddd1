"""Pair cuts, which say how long one agent must be delayed so that another is not.

They come from an exact search of the two agents alone. It follows the first agent state by state
through its MDD for some delay d, and keeps for each of its states a bitboard of all those in which
the second can be meanwhile. The earliest step at which the second can then settle on its goal gives
its least delay e. The cut says: the first is delayed by more than d, or the second by at least e.

This is sound. In any legal plan the two paths are legal for the pair alone. If the first has a
delay of at most d, its path lies in that MDD, so the search has covered both paths, and the second
cannot arrive earlier than the search found. Capping e only makes a cut weaker.

The second agent is kept to its own MDD for the delays below that cap. The two MDDs seldom meet, so
most states share one bitboard, which is then moved on only once.
"""

from cpsolve.core.limits import checkpoint
from cpsolve.models.relaxation import Cut
from cpsolve.puzzles.agents.proofs.delays.bitboards import Bitboard, members
from cpsolve.puzzles.agents.proofs.delays.floor import Floor, Layers

FIRST_CAP, LAST_CAP = 3, 100
"""Most pairs need less delay than the first cap. The last ends a search if no delay would do."""


class PairCuts:
    """The cuts of any pair of agents. They are found on demand and then kept."""

    def __init__(self, floor: Floor) -> None:
        self.floor = floor
        self._needed: dict[tuple[int, int], list[int]] = {}

    def between(self, first: int, second: int, slack: int) -> list[Cut]:
        """The cuts for each delay of the first agent, up to its slack."""
        needed = self._needed.get((first, second), [])
        while not needed or (needed[-1] and len(needed) <= slack):
            mdd = self.floor.mdd(first, min(slack, 2 * len(needed) or 1))
            cap = LAST_CAP if needed and needed[0] >= FIRST_CAP else FIRST_CAP
            needed = least_delays(self.floor, first, second, mdd, cap)
            if needed[0] == FIRST_CAP == cap:
                needed = least_delays(self.floor, first, second, mdd, LAST_CAP)
            self._needed[first, second] = needed
            if not needed[0]:
                self._needed[second, first] = needed
        # Of the delays that need the same, the longest makes the strongest cut.
        longest = {need: delay for delay, need in enumerate(needed) if need}
        return [Cut(first, delay + 1, second, need) for need, delay in longest.items()]


def least_delays(floor: Floor, first: int, second: int, mdd: Layers, cap: int) -> list[int]:
    """The second agent's least delay for each delay d of the first, as far as this MDD reaches."""
    pair, finals = _Pair(floor, first, second), floor.finals[second]
    best, others = floor.distances[second] + cap, floor.mdd(second, cap - 1) + [0] * len(mdd)
    sooner = min(floor.distances[first], floor.distances[second])
    begin = 0  # Up to this step the two cannot meet, so either may be anywhere in its MDD.
    while begin + 1 < sooner and not pair.meeting(mdd, others, begin + 1):
        begin += 1
    # For each state that the first agent can be in, `beside` holds where the second can be, and
    # `arrived` holds the earliest step from which the second can have been on its goal for good.
    beside = dict.fromkeys(members(mdd[begin]), others[begin])
    arrived = {} if floor.distances[second] else {floor.starts[first]: 0}
    delays = []
    for t in range(begin, len(mdd)):
        checkpoint()
        if t > begin:
            states = set(members(mdd[t]))
            beside = pair.step_both(beside, states, others[t], pair.meeting(mdd, others, t))
            arrived = pair.step_past_goal(arrived, states, t)
            if t >= floor.distances[second]:
                arrived = {state: t for state, board in beside.items() if board & finals} | arrived
        if t >= floor.distances[first]:
            for end in members(floor.finals[first]):
                best = min(best, arrived.get(end, best))
                best = pair.finish_alone(beside.get(end, 0), range(t + 1, best))
            delays.append(best - floor.distances[second])
    return delays


class _Pair:
    """The steps of two agents: the first from one state, and the second from a bitboard."""

    def __init__(self, floor: Floor, first: int, second: int) -> None:
        self.floor, self.first, self.second = floor, first, second
        self.after, self.planes = floor.planes[first].after, floor.planes[second]

    def meeting(self, own: Layers, others: Layers, t: int) -> set[int]:
        """The cells that the two agents' MDDs both have at this step or the one before."""
        cells = self.floor.planes[self.first].cells(own[t - 1] | own[t])
        return set(members(cells & self.planes.cells(others[t - 1] | others[t])))

    def step_both(
        self, beside: dict[int, Bitboard], states: set[int], others: Bitboard, meeting: set[int]
    ) -> dict[int, Bitboard]:
        """Take one step with both agents, to one of these `states` and one of the `others`."""
        after: dict[int, Bitboard] = {}
        planes, size = self.planes, self.planes.size
        latest = onward = 0
        for here, board in beside.items():
            if board != latest:
                latest, onward = board, planes.spread(board) & others
            for there in self.after(here):
                if there in states:
                    allowed = onward
                    if there % size in meeting or here % size in meeting:
                        allowed = self._out_of_the_way(board, onward, here % size, there % size)
                    known = after.get(there, allowed)
                    after[there] = known if known == allowed else known | allowed
        return {state: board for state, board in after.items() if board}

    def _out_of_the_way(self, board: Bitboard, onward: Bitboard, here: int, there: int) -> Bitboard:
        """The second agent's onward states that let the first go from one cell to another."""
        planes = self.planes
        taken = planes.on(1 << there)
        if here != there and self.floor.motion.lingers:
            onward &= planes.spread(board & ~taken)
            taken |= planes.on(1 << here)
        elif here != there:
            taken |= planes.only_from(board, there, here)  # That would be a swap.
        return onward ^ (onward & taken)  # This is quicker than a negative number.

    def step_past_goal(self, arrived: dict[int, int], states: set[int], t: int) -> dict[int, int]:
        """Take one step with the first agent, in the cases where the second has arrived."""
        after: dict[int, int] = {}
        goal, held_for = self.floor.goals[self.second], self.floor.motion.goal_held_for
        for here, arrival in arrived.items():
            for there in self.after(here):
                if there in states and (there % self.planes.size != goal or t - arrival > held_for):
                    after[there] = min(arrival, after.get(there, arrival))
        return after

    def finish_alone(self, board: Bitboard, steps: range) -> int:
        """The step at which the second agent arrives, once the first has settled on its goal.

        If it cannot arrive within these steps, the result is the end of their range.
        """
        floor, taken = self.floor, self.planes.on(1 << self.floor.goals[self.first])
        for waited, t in enumerate(steps if board else ()):
            board = self.planes.spread(board) & floor.allowed(self.second, t)
            if waited < floor.motion.goal_held_for:
                board &= ~taken
            if board & floor.finals[self.second] and t >= floor.distances[self.second]:
                return t
        return steps.stop
