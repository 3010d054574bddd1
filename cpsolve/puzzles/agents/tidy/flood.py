"""Earliest paths on maps of modest size. A set of spots is one integer, with a bit for each."""

from cpsolve.core.grid import Plan
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.tidy.timetable import Path, Timetable


class Flood(Timetable):
    """A timetable that finds a path by flooding all the reachable spots, one step at a time."""

    def __init__(self, puzzle: Agents, plan: Plan) -> None:
        stride = puzzle.width + 1
        self.floor = int("#".join(puzzle.rows).translate(str.maketrans("#.", "01"))[::-1], 2)
        self.empty = [self.floor] * (len(plan) + 1)
        self.open = [dict.fromkeys((-stride, -1, 1, stride), self.floor) for _ in plan]
        """For each step and move, the spots that it may enter without a swap."""
        super().__init__(puzzle, plan)
        self.distances = [self._distance(path[0], path[-1]) for path in self.paths]
        self.wanted_from = {
            path[-1]: distance for path, distance in zip(self.paths, self.distances, strict=True)
        }
        """For each goal, the first step at which its agent could be there."""

    def _distance(self, start: int, end: int) -> int:
        reach, goal, stride, steps = 1 << start, 1 << end, self.stride, 0
        while not reach & goal:
            checkpoint()
            reach |= (reach >> stride | reach >> 1 | reach << 1 | reach << stride) & self.floor
            steps += 1
        return steps

    def route(self, agent: int, earliest: int, latest: int) -> Path | None:
        old, stride, empty = self.paths[agent], self.stride, self.empty
        reach, goal = 1 << old[0], 1 << old[-1]
        layers = [reach]
        while len(layers) <= earliest or not reach & goal:
            if (step := len(layers)) > latest:
                return None
            up, left, right, down = self.open[step].values()
            across = (reach >> 1 & left) | (reach << 1 & right)
            along = (reach >> stride & up) | (reach << stride & down)
            reach = (reach | across | along) & empty[step]
            if self.puzzle.no_following:
                reach &= empty[step - 1] & empty[step + 1]
            layers.append(reach)
        path = [old[-1]]
        for step in range(len(layers) - 1, 0, -1):
            path.append(self._origin(path[-1], step, layers[step - 1], old[-1]))
        return path[::-1]

    def _origin(self, there: int, step: int, reached: int, goal: int) -> int:
        """The spot to come from. Waiting is best, but not on a goal where another could settle."""
        origins = []
        for here in (there, *(there - move for move in self.moves)):
            if here >= 0 and reached >> here & 1 and self.may_step(here, there, step):
                if here == goal or self.wanted_from.get(here, step) >= step:
                    return here
                origins.append(here)
        return origins[0]

    def _toggle(self, path: Path) -> None:
        super()._toggle(path)
        here = path[0]
        bit = 1 << here
        for step, there in enumerate(path):
            if there != here:
                self.open[step][here - there] ^= bit
                here, bit = there, 1 << there
            self.empty[step] ^= bit
