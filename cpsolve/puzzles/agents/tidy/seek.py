"""Earliest paths on large maps, by an A* that looks only where it goes."""

from heapq import heappop, heappush

import numpy as np

from cpsolve.core.grid import Plan
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.paths.fields import CHANGE, DistanceFields
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.tidy.timetable import Path, Timetable


class Seek(Timetable):
    """A timetable that finds a path by A* over steps and spots."""

    def __init__(self, puzzle: Agents, plan: Plan, memory_limit: int) -> None:
        super().__init__(puzzle, plan)
        text = np.frombuffer("#".join(puzzle.rows).encode(), np.uint8)
        spots = np.flatnonzero(text == ord("."))
        starts, goals = ([path[end] for path in self.paths] for end in (0, -1))
        self.fields = DistanceFields(spots, self.stride, starts, goals, memory_limit // 8)
        self.distances = [self.fields.distance(agent) or 0 for agent in range(len(self.paths))]

    def route(self, agent: int, earliest: int, latest: int) -> Path | None:
        start, distance = self.paths[agent][0], self.distances[agent]
        field = self.fields.field(agent, (latest - distance) // 2)  # Each step away is walked back.
        came_from: dict[tuple[int, int], int] = {}
        # Ties in the arrival go to the nearest, then the fewest moves, then the latest step.
        queue = [(earliest, distance, 0, 0, start, start)]
        while queue:
            checkpoint()
            _, left, moves, negated, here, previous = heappop(queue)
            if (step := -negated, here) in came_from:
                continue
            came_from[step, here] = previous
            if not left and step >= earliest:
                path = [here]
                for earlier in range(step, 0, -1):
                    path.append(came_from[earlier, path[-1]])
                return path[::-1]
            step += 1
            for there in (here, *(here + move for move in self.moves)):
                to_go = left + CHANGE[field[here]][field[there]]
                arrival = max(earliest, step + to_go)
                if field[there] and arrival <= latest and self.may_step(here, there, step):
                    made = moves if there == here else moves + 1
                    heappush(queue, (arrival, to_go, made, -step, there, here))
        return None
