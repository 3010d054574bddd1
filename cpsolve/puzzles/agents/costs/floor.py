"""Sets of cells as bitboards, and where each agent can be at each step."""

import math
from collections.abc import Iterator
from functools import lru_cache

from cpsolve.grid import Cell
from cpsolve.limits import checkpoint
from cpsolve.pruning import NoPlanError
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.result import Proof

Bitboard = int
"""A set of cells: bit n stands for the cell numbered n. One shift moves all of them at once."""

Layers = list[Bitboard]
"""A set of cells for each step, from step 0."""

Path = list[int]
"""An agent's cell numbers, from its start to its arrival."""


def members(board: Bitboard) -> Iterator[int]:
    while board:
        number = board.bit_length() - 1
        board ^= 1 << number
        yield number


class Floor:
    """A puzzle with its cells numbered. Walls above and beside it keep shifts from wrapping."""

    def __init__(self, puzzle: Agents, most_bytes: int) -> None:
        self.puzzle = puzzle
        self.stride = puzzle.width + 1
        self.moves = (0, 1, -1, self.stride, -self.stride)
        drawn = "#" * self.stride + "#".join(puzzle.rows)
        self.free: Bitboard = int(drawn[::-1].replace("#", "0").replace(".", "1"), 2)
        self.starts = [self.number(cell) for cell in puzzle.starts]
        self.goals = [self.number(cell) for cell in puzzle.goals]
        self.agents = range(len(self.starts))
        self.distances = [self._distance(agent) for agent in self.agents]
        after_leaving = 1 if puzzle.no_following else 0
        self.goal_closed_for = after_leaving if puzzle.leave_at_goal else math.inf
        """For how many steps after an agent's arrival no other may stand on its goal."""
        self.layers_bytes = (32 + len(drawn) // 7) * (max(self.distances) + 16)
        """About the most that one agent's layers take."""
        self.layers = lru_cache(maxsize=most_bytes // self.layers_bytes)(self._layers)

    def number(self, cell: Cell) -> int:
        return (cell[1] + 1) * self.stride + cell[0]

    def cell(self, number: int) -> Cell:
        return number % self.stride, number // self.stride - 1

    def spread(self, board: Bitboard) -> Bitboard:
        """The cells within one step of these."""
        stride = self.stride
        return (board | board << 1 | board >> 1 | board << stride | board >> stride) & self.free

    def _distance(self, agent: int) -> int:
        checkpoint()
        reached, goal, steps = 1 << self.starts[agent], 1 << self.goals[agent], 0
        while not reached & goal:
            before, reached, steps = reached, self.spread(reached), steps + 1
            if reached == before:
                raise NoPlanError(self.puzzle.why_unsolvable([agent]), Proof.DISTANCE)
        return steps

    def _layers(self, agent: int, delay: int) -> Layers:
        """Where the agent can stand at each step, and still arrive with at most this delay."""
        checkpoint()
        near_goal = [1 << self.goals[agent]]
        for _ in range(self.distances[agent] + delay):
            near_goal.append(self.spread(near_goal[-1]))
        near_goal.pop()
        layers = [1 << self.starts[agent]]
        while near_goal:
            layers.append(self.spread(layers[-1]) & near_goal.pop())
        return layers
