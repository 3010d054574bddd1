"""A reservation table: one path for each agent, and where those paths conflict."""

from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise

from cpsolve.core.grid import Plan, in_steps
from cpsolve.models import Pair
from cpsolve.puzzles.agents.sum_of_costs.floor import Bitboard, Floor, Path

# What an agent can hold in a step. An edge goes by the lower number of its two cells.
CELL, ROW_EDGE, COLUMN_EDGE = KINDS = range(3)
SPARE_STEPS = 16

Slot = tuple[int, int, int]
"""A kind, a step and a cell's number. Two agents conflict exactly when they share a slot."""


class Reservations:
    """The agents' paths, with the slots that they hold and the slots that several want."""

    def __init__(self, floor: Floor) -> None:
        self.floor = floor
        self.paths: dict[int, Path] = {}
        self.horizon = -1
        self.vacant: list[list[Bitboard]] = [[] for _ in KINDS]
        """`vacant[kind][t]`. Past the horizon nothing moves any more."""
        self._slots: dict[int, set[Slot]] = {}
        self._holders: dict[Slot, list[int]] = {}
        self._contested: set[Slot] = set()

    def extend(self, steps: int) -> None:
        """Make room for paths of this many steps."""
        if steps + 2 <= self.horizon:
            return
        added = range(self.horizon + 1, steps + SPARE_STEPS + 1)
        self.horizon = added[-1]
        for boards in self.vacant:
            boards += [self.floor.free] * len(added)
        if not self.floor.puzzle.leave_at_goal:
            for agent, path in self.paths.items():
                self._hold(agent, {(CELL, t, path[-1]) for t in added})

    def add(self, agent: int, path: Path) -> None:
        """Give an agent this path. It must have none yet."""
        if self.floor.puzzle.leave_at_goal:
            path = path[: path.index(path[-1]) + 1]
        self.extend(len(path))
        self.paths[agent], self._slots[agent] = path, set()
        self._hold(agent, set(self._slots_of(path)))

    def remove(self, agent: int) -> None:
        self.paths.pop(agent, None)
        for slot in self._slots.pop(agent, ()):
            holders = self._holders[slot]
            holders.remove(agent)
            if not holders:
                del self._holders[slot]
                kind, t, cell = slot
                self.vacant[kind][t] ^= 1 << cell
            elif len(holders) == 1:
                self._contested.remove(slot)

    def rivals(self, agent: int) -> list[int]:
        """The agents whose paths conflict with this one's."""
        shared = self._contested & self._slots[agent]
        return sorted({other for slot in shared for other in self._holders[slot]} - {agent})

    def conflicts(self) -> set[Pair]:
        """The pairs of agents whose paths conflict."""
        crowds = (sorted(self._holders[slot]) for slot in self._contested)
        return {pair for crowd in crowds for pair in combinations(crowd, 2)}

    def plan(self, agents: Iterable[int]) -> Plan:
        return in_steps([list(map(self.floor.cell, self.paths[agent])) for agent in agents])

    def _hold(self, agent: int, slots: set[Slot]) -> None:
        self._slots[agent] |= slots
        for slot in slots:
            if slot in self._holders:
                self._holders[slot].append(agent)
                self._contested.add(slot)
            else:
                self._holders[slot] = [agent]
                kind, t, cell = slot
                self.vacant[kind][t] ^= 1 << cell

    def _slots_of(self, path: Path) -> Iterator[Slot]:
        """The cells and edges that a path holds at each step, under the puzzle's rules."""
        puzzle = self.floor.puzzle
        yield from ((CELL, t, cell) for t, cell in enumerate(path))
        if not puzzle.leave_at_goal:
            yield from ((CELL, t, path[-1]) for t in range(len(path), self.horizon + 1))
        if puzzle.no_following:  # Holding each cell for one more step also rules out swaps.
            yield from ((CELL, t, cell) for t, cell in enumerate(path, 1))
        else:
            for t, (here, there) in enumerate(pairwise(path), 1):
                if here != there:
                    yield ROW_EDGE if abs(here - there) == 1 else COLUMN_EDGE, t, min(here, there)
