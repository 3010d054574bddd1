"""Pair cuts, which say how long one agent must be delayed so that another is not.

They come from an exact search of the two agents alone. It follows the first agent cell by cell
through its MDD for some delay d, and keeps for each of its cells a bitboard of all the cells where
the second can be meanwhile. The earliest step at which the second can then settle on its goal gives
its least delay e. The cut says: the first is delayed by more than d, or the second by at least e.

This is sound. In any legal plan the two paths are legal for the pair alone. If the first has a
delay of at most d, its path lies in that MDD, so the search has covered both paths, and the second
cannot arrive earlier than the search found. Capping e only makes a cut weaker.
"""

from cpsolve.core.limits import checkpoint
from cpsolve.models.relaxation import Cut
from cpsolve.puzzles.agents.proofs.delays.floor import Bitboard, Floor, Layers, members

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
    start, goal = floor.starts[second], floor.goals[second]
    best = floor.distances[second] + LONGEST_CUT_DELAY
    # For each cell that the first agent can be on, `beside` holds where the second can be, and
    # `arrived` holds the earliest step from which the second can have been on its goal for good.
    beside = {floor.starts[first]: 1 << start}
    arrived = {} if floor.distances[second] else {floor.starts[first]: 0}
    delays = []
    for t, layer in enumerate(mdd):
        checkpoint()
        if t:
            cells = set(members(layer))
            beside = _step_both(floor, beside, cells, floor.allowed(second, t))
            arrived = _step_past_goal(floor, arrived, cells, goal, t)
            if t >= floor.distances[second]:
                arrived = {cell: t for cell, board in beside.items() if board >> goal & 1} | arrived
        if t >= floor.distances[first]:
            end = floor.goals[first]
            best = min(best, arrived.get(end, best))
            best = _finish_alone(floor, beside.get(end, 0), end, second, range(t + 1, best))
            delays.append(best - floor.distances[second])
    return delays


def _step_both(
    floor: Floor, beside: dict[int, Bitboard], cells: set[int], others: Bitboard
) -> dict[int, Bitboard]:
    """Take one step with both agents: the first to these cells, and the second to those others."""
    after: dict[int, Bitboard] = {}
    for here, board in beside.items():
        onward = floor.spread(board)
        for there in floor.after(here):
            if there in cells:
                allowed = _out_of_the_way(floor, board, onward, here, there)
                after[there] = after.get(there, 0) | allowed
    apart = {cell: board & others & ~(1 << cell) for cell, board in after.items()}
    return {cell: board for cell, board in apart.items() if board}


def _out_of_the_way(
    floor: Floor, board: Bitboard, onward: Bitboard, here: int, there: int
) -> Bitboard:
    """The second agent's onward cells that let the first move from `here` to `there`."""
    if floor.motion.lingers:
        return floor.spread(board & ~(1 << there)) & ~(1 << here)
    # `cross` is a cell with its four neighbours, shifted so that the one above it is bit 0.
    stride = floor.stride
    cross = 1 | (0b111 << (stride - 1)) | (1 << (2 * stride))
    round_here = (board >> (here - stride)) & cross
    # If the other agent can reach `here` only from `there`, that would be a swap.
    only_by_swapping = round_here == 1 << (there - here + stride)
    return onward & ~(1 << here) if only_by_swapping else onward


def _step_past_goal(
    floor: Floor, arrived: dict[int, int], cells: set[int], goal: int, t: int
) -> dict[int, int]:
    """Take one step with the first agent, in the cases where the second has arrived for good."""
    after: dict[int, int] = {}
    for here, arrival in arrived.items():
        for there in floor.after(here):
            if there in cells and (there != goal or t - arrival > floor.motion.goal_held_for):
                after[there] = min(arrival, after.get(there, arrival))
    return after


def _finish_alone(floor: Floor, board: Bitboard, taken: int, agent: int, steps: range) -> int:
    """The step at which the second agent arrives, once the first has settled on `taken`.

    If it cannot arrive within these steps, the result is the end of their range.
    """
    for waited, t in enumerate(steps if board else ()):
        board = floor.spread(board) & floor.allowed(agent, t)
        if waited < floor.motion.goal_held_for:
            board &= ~(1 << taken)
        if board >> floor.goals[agent] & 1 and t >= floor.distances[agent]:
            return t
    return steps.stop
