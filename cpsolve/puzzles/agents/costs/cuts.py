"""Pair cuts: how long one agent must be delayed so that another is not.

They come from a search of the two alone. It follows the first agent cell by cell, and keeps for
each of its cells a bitboard of all those where the second can be meanwhile.
"""

from cpsolve.limits import checkpoint
from cpsolve.models.relaxation import Cut
from cpsolve.puzzles.agents.costs.floor import Bitboard, Floor, Layers, members

LONGEST_DELAY = 100  # A cut claims no more than this, even where no delay would do.


class PairCuts:
    def __init__(self, floor: Floor) -> None:
        self.floor = floor
        self._needed: dict[tuple[int, int], list[int]] = {}

    def between(self, first: int, second: int, slack: int) -> list[Cut]:
        """The cuts for each delay of the first agent, up to its slack."""
        needed = self._needed.get((first, second), [])
        while not needed or (needed[-1] and len(needed) <= slack):
            layers = self.floor.layers(first, min(slack, 2 * len(needed)))
            needed = self._needed[first, second] = least_delays(self.floor, first, second, layers)
            if not needed[0]:
                self._needed[second, first] = needed
        # Of the delays that need the same, the longest makes the strongest cut.
        longest = {need: delay for delay, need in enumerate(needed) if need}
        return [Cut(first, delay + 1, second, need) for need, delay in longest.items()]


def least_delays(floor: Floor, first: int, second: int, layers: Layers) -> list[int]:
    """`[d]` is the second agent's least delay, if the first keeps to its layers and is delayed
    at most d."""
    start, goal = floor.starts[second], floor.goals[second]
    best = floor.distances[second] + LONGEST_DELAY
    beside = {floor.starts[first]: 1 << start}  # By the first's cell: where the second can be...
    arrived = {floor.starts[first]: 0} if start == goal else {}  # ...and its earliest arrival.
    delays = []
    for t, layer in enumerate(layers):
        checkpoint()
        if t:
            cells = set(members(layer))
            beside = _step_both(floor, beside, cells)
            arrived = _step_past_goal(floor, arrived, cells, goal, t)
            if t >= floor.distances[second]:
                arrived = {cell: t for cell, board in beside.items() if board >> goal & 1} | arrived
        if t >= floor.distances[first]:
            end = floor.goals[first]
            best = min(best, arrived.get(end, best))
            best = _finish_alone(floor, beside.get(end, 0), end, goal, range(t + 1, best))
            delays.append(best - floor.distances[second])
    return delays


def _step_both(floor: Floor, beside: dict[int, Bitboard], cells: set[int]) -> dict[int, Bitboard]:
    after: dict[int, Bitboard] = {}
    for here, board in beside.items():
        onward = floor.spread(board)
        for move in floor.moves:
            if (there := here + move) in cells:
                allowed = _out_of_the_way(floor, board, onward, here, there)
                after[there] = after.get(there, 0) | allowed
    return {cell: apart for cell, board in after.items() if (apart := board & ~(1 << cell))}


def _out_of_the_way(
    floor: Floor, board: Bitboard, onward: Bitboard, here: int, there: int
) -> Bitboard:
    """Of the second agent's onward cells, those that let the first move from here to there."""
    if floor.puzzle.no_following:
        return floor.spread(board & ~(1 << there)) & ~(1 << here)
    stride = floor.stride
    cross = 1 | 0b111 << stride - 1 | 1 << 2 * stride
    only_by_swapping = board >> here - stride & cross == 1 << there - here + stride
    return onward ^ 1 << here if only_by_swapping else onward


def _step_past_goal(
    floor: Floor, arrived: dict[int, int], cells: set[int], goal: int, t: int
) -> dict[int, int]:
    """Move the first agent on, once the second has arrived at its goal."""
    after: dict[int, int] = {}
    for here, arrival in arrived.items():
        for move in floor.moves:
            there = here + move
            if there in cells and (there != goal or t - arrival > floor.goal_closed_for):
                after[there] = min(arrival, after.get(there, arrival))
    return after


def _finish_alone(floor: Floor, board: Bitboard, closed: int, goal: int, steps: range) -> int:
    """The step at which the second agent arrives after the first, or else the range's end."""
    for waited, t in enumerate(steps if board else ()):
        board = floor.spread(board)
        if waited < floor.goal_closed_for:
            board &= ~(1 << closed)
        if board >> goal & 1:
            return t
    return steps.stop
