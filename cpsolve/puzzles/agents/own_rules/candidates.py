"""The candidates under a user's rule: windows, which hold every plan, and narrow tubes.

They rest on distances alone. A joint search would keep only some of the shortest plans, and the
rule may forbid just those.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from cpsolve.core.grid import Cell, Plan
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Proof
from cpsolve.engine.pruning import NO_BOUND, Bound, Candidates, NoPlanError
from cpsolve.puzzles.agents.puzzle import Agents, floor_of

if TYPE_CHECKING:
    from cpsolve.puzzles.agents.paths.distances import Distances

CONSTRAINTS_PER_CANDIDATE = 4

Path = Sequence[Cell]
"""One agent's cell at each step. It stays on the last one."""

Column = list[list[Cell]]
"""One agent's candidates at each step."""


class Reach(NamedTuple):
    """Where one agent can be when, if it is alone. Closures count only in its `distance`."""

    first: dict[Cell, int]  # The first step at which it can stand on each cell.
    left: dict[Cell, int]  # The distance from each cell to its nearest goal.
    distance: int  # The first step at which it can arrive.
    deadline: int

    def steps(self, cell: Cell, arrival: int, horizon: int) -> range:
        """The steps at which it can be on the cell, if it is to arrive by this step."""
        if cell not in self.first or cell not in self.left:
            return range(0)
        first, left = self.first[cell], self.left[cell]
        last = min(arrival, self.deadline) - left
        return range(first, horizon + 1 if left == 0 and first <= last else last + 1)


class Windows:
    """The pruning of a puzzle with a user's rule. Its strength is at most 1."""

    def __init__(self, puzzle: Agents, memory_limit: int) -> None:
        self.puzzle, self.agents = puzzle, range(len(puzzle.names))
        self.strength, self.bound, self.exact = 0, NO_BOUND, False
        self._reaches: dict[int, Reach] = {}

    @cached_property
    def _distances(self) -> "Distances":
        # These import NumPy, which `check` and `gen` start faster without.
        from cpsolve.puzzles.agents.motion import Motion
        from cpsolve.puzzles.agents.paths.distances import Distances

        return Distances(Motion(self.puzzle), most_bytes=0)

    def reach(self, agent: int) -> Reach:
        """The agent's distances. This raises `NoPlanError` if they lead to no goal in time."""
        if agent not in self._reaches:
            distances = self._distances
            distance, deadline = distances.distance(agent), distances.motion.deadlines[agent]
            if distance > deadline:
                raise NoPlanError(self.puzzle.why_unsolvable([agent]), Proof.DISTANCE)
            first = distances.by_cell(distances.first_steps(agent))
            left = distances.by_cell(distances.to_goal(agent))
            self._reaches[agent] = Reach(first, left, distance, deadline)
        return self._reaches[agent]

    def distance(self, agent: int) -> int:
        return self.reach(agent).distance

    def size(self, agent: int, arrival: int, horizon: int) -> int:
        """About how many constraints the agent's window adds to a model."""
        checkpoint()
        reach = self.reach(agent)
        visits = sum(len(reach.steps(cell, arrival, horizon)) for cell in reach.first)
        return visits * CONSTRAINTS_PER_CANDIDATE

    def window(self, agent: int, arrival: int, horizon: int) -> Column:
        """The cells on all of the agent's paths that arrive by this step."""
        checkpoint()
        reach, column = self.reach(agent), [list[Cell]() for _ in range(horizon + 1)]
        for cell in reach.first:
            for t in reach.steps(cell, arrival, horizon):
                column[t].append(cell)
        # Where nothing is left the start stands in, since a model needs some candidate.
        return [cells or [self.puzzle.starts[agent]] for cells in column]

    def tube(self, agent: int, path: Path, radius: int, arrival: int, horizon: int) -> Column:
        """The part of a window that is within so many moves of a path at each step."""
        if not radius:
            return pinned(path, horizon)
        checkpoint()
        reach, column = self.reach(agent), []
        for t, centre in enumerate(pinned(path, horizon)):
            cells = set(centre)
            for _ in range(radius):
                cells.update(*map(self.puzzle.within_one_step, tuple(cells)))
            kept = sorted(cell for cell in cells if t in reach.steps(cell, arrival, horizon))
            column.append(kept or centre)
        return column

    def strengthen(self, strength: int) -> None:
        if strength and not self.strength:
            self.strength = 1
            farthest = max(self.agents, key=self.distance)
            source = f"agent {self.puzzle.names[farthest]} alone on the map"
            self.bound = Bound(self.distance(farthest), Proof.DISTANCE, source)

    def next_strength(self) -> tuple[int, float] | None:
        return None

    def fits(self, horizon: int, most: float) -> bool:
        if not self.strength:
            return self.unpruned(horizon) * CONSTRAINTS_PER_CANDIDATE <= most
        return sum(self.size(agent, horizon, horizon) for agent in self.agents) <= most

    def candidates(self, horizon: int) -> Candidates:
        if not self.strength:
            return self.counted([[floor_of(self.puzzle)] * (horizon + 1)] * len(self.agents))
        return self.counted([self.window(agent, horizon, horizon) for agent in self.agents])

    def unpruned(self, horizon: int) -> int:
        return self.puzzle.positions(horizon) * (horizon + 1)

    def along(self, plan: Plan) -> Candidates:
        return self.counted([pinned(path, len(plan) - 1) for path in paths_of(plan)])

    def counted(self, columns: Sequence[Column]) -> Candidates:
        """Some agents' candidates, in the form that a model takes."""
        horizon, kept = len(columns[0]) - 1, sum(sum(map(len, column)) for column in columns)
        unpruned = self.unpruned(horizon) * len(columns) // len(self.agents)
        return Candidates(horizon, list(zip(*columns, strict=True)), kept, unpruned)


def pinned(path: Path, horizon: int) -> Column:
    """Candidates that hold only this path."""
    return [[path[min(t, len(path) - 1)]] for t in range(horizon + 1)]


def arrival_of(path: Path) -> int:
    """The step from which the path stays on its last cell."""
    return max((t + 1 for t, cell in enumerate(path) if cell != path[-1]), default=0)


def paths_of(plan: Plan) -> list[Path]:
    return list(zip(*plan, strict=True))
