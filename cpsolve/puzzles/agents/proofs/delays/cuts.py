"""Pair cuts, which say how long one agent must be delayed so that another is not.

They come from an exact search of the two agents alone. It follows the first agent state by state
through its MDD for some delay d, and keeps for each of its states a bitboard of all those in which
the second can be meanwhile. The earliest step at which the second can then settle on its goal gives
its least delay e. The cut says: the first is delayed by more than d, or the second by at least e.

This is sound. In any legal plan the two paths are legal for the pair alone. If the first has a
delay of at most d, its path lies in that MDD, so the search has covered both paths, and the second
cannot arrive earlier than the search found. Capping e only makes a cut weaker.
"""

from cpsolve.core.limits import checkpoint
from cpsolve.models.relaxation import Cut
from cpsolve.puzzles.agents.proofs.delays.bitboards import Bitboard, members
from cpsolve.puzzles.agents.proofs.delays.floor import Floor, Layers

LONGEST_CUT_DELAY = 100
"""A cut asks for at most this delay, so the search of a pair ends even if no delay would do."""


class PairCuts:
    """The cuts of any pair of agents. They are found on demand and then kept."""

    def __init__(self, floor: Floor) -> None:
        self.floor = floor
        self._needed: dict[tuple[int, int], list[int]] = {}

    def between(self, first: int, second: int, slack: int) -> list[Cut]:
        """The cuts for each delay of the first agent, up to its slack."""
        needed = self._needed.get((first, second), [])
        while not needed or (needed[-1] and len(needed) <= slack):
            mdd = self.floor.mdd(first, min(slack, 2 * len(needed)))
            needed = self._needed[first, second] = least_delays(self.floor, first, second, mdd)
            if not needed[0]:
                self._needed[second, first] = needed
        # Of the delays that need the same, the longest makes the strongest cut.
        longest = {need: delay for delay, need in enumerate(needed) if need}
        return [Cut(first, delay + 1, second, need) for need, delay in longest.items()]


def least_delays(floor: Floor, first: int, second: int, mdd: Layers) -> list[int]:
    """The second agent's least delay for each delay d of the first, as far as this MDD reaches."""
    pair, finals = _Pair(floor, first, second), floor.finals[second]
    best = floor.distances[second] + LONGEST_CUT_DELAY
    # For each state that the first agent can be in, `beside` holds where the second can be, and
    # `arrived` holds the earliest step from which the second can have been on its goal for good.
    beside = {floor.starts[first]: 1 << floor.starts[second]}
    arrived = {} if floor.distances[second] else {floor.starts[first]: 0}
    delays = []
    for t, layer in enumerate(mdd):
        checkpoint()
        if t:
            states = set(members(layer))
            beside = pair.step_both(beside, states, t)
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

    def step_both(
        self, beside: dict[int, Bitboard], states: set[int], t: int
    ) -> dict[int, Bitboard]:
        """Take one step with both agents, in which the first goes to one of these states."""
        after: dict[int, Bitboard] = {}
        planes, size = self.planes, self.planes.size
        for here, board in beside.items():
            onward = planes.spread(board)
            for there in self.after(here):
                if there in states:
                    allowed = self._out_of_the_way(board, onward, here % size, there % size)
                    after[there] = after.get(there, 0) | allowed
        others = self.floor.allowed(self.second, t)
        apart = {
            state: board & others & ~planes.on(1 << state % size) for state, board in after.items()
        }
        return {state: board for state, board in apart.items() if board}

    def _out_of_the_way(self, board: Bitboard, onward: Bitboard, here: int, there: int) -> Bitboard:
        """The second agent's onward states that let the first go from one cell to another."""
        planes = self.planes
        if here == there:
            return onward
        if self.floor.motion.lingers:
            return planes.spread(board & ~planes.on(1 << there)) & ~planes.on(1 << here)
        return onward & ~planes.only_from(board, there, here)  # That would be a swap.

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
