"""Earliest paths on large maps, by an A* that looks only where it goes."""

from heapq import heappop, heappush

import numpy as np

from cpsolve.grid import Plan
from cpsolve.limits import checkpoint
from cpsolve.puzzles.agents.graph import Distances, Graph
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.tidy.timetable import Path, Timetable


class Seek(Timetable):
    def __init__(self, puzzle: Agents, plan: Plan, memory_limit: int) -> None:
        super().__init__(puzzle, plan)
        graph = Graph.of(puzzle)
        self.to_goal = Distances(graph, graph.numbers(puzzle.goals), memory_limit // 4)
        starts = enumerate(graph.numbers(puzzle.starts))
        self.walks = [int(self.to_goal[agent][start]) for agent, start in starts]
        self.floor = graph.ys * self.stride + graph.xs
        # One more row of wall serves both above the map and below it.
        self.to_go = np.full((puzzle.height + 1) * self.stride, self.horizon + 1, np.int32)

    def route(self, agent: int, earliest: int, latest: int) -> Path | None:
        self.to_go[self.floor] = self.to_goal[agent]
        start, to_go = self.paths[agent][0], self.to_go.data
        came_from: dict[tuple[int, int], int] = {}
        # Ties in the arrival go to the nearest, then the fewest moves, then the latest step.
        queue = [(earliest, to_go[start], 0, 0, start, start)]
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
                arrival = max(earliest, step + to_go[there])
                if arrival <= latest and self.may_step(here, there, step):
                    made = moves if there == here else moves + 1
                    heappush(queue, (arrival, to_go[there], made, -step, there, here))
        return None
