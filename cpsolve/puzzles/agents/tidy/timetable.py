"""Who is where at each step of a legal plan, and so where one more agent may go.

A *spot* is a cell as one number, with a wall between the rows, so that a move is an addition.
"""

from abc import ABC, abstractmethod

from cpsolve.core.grid import Plan, in_steps
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.puzzle import Agents

Path = list[int]
"""An agent's spot at each step, up to its last arrival at its goal."""


class Timetable(ABC):
    """A legal plan as one path for each agent, of which one at a time can be replaced."""

    distances: list[int]
    """Each agent's distance to its goal."""

    def __init__(self, puzzle: Agents, plan: Plan) -> None:
        self.puzzle, self.horizon, self.stride = puzzle, len(plan) - 1, puzzle.width + 1
        self.moves = (-self.stride, -1, 1, self.stride)
        self.came_from: list[dict[int, int]] = [{} for _ in range(self.horizon + 2)]
        """For each step and each filled spot, where its agent was a step earlier."""
        self.paths: list[Path] = []
        for cells in zip(*plan, strict=True):
            checkpoint()
            path = [y * self.stride + x for x, y in cells]
            while len(path) > 1 and path[-2] == path[-1]:
                path.pop()
            self.paths.append(path)
            self._toggle(self._filled(path, self.horizon))

    @abstractmethod
    def route(self, agent: int, earliest: int, latest: int) -> Path | None:
        """A lifted agent's earliest path that arrives within these steps, if there is one."""

    def goal_clear(self, agent: int) -> int:
        """The first step from which the others leave the agent's goal alone, where they must."""
        if self.puzzle.leave_at_goal:
            return 0
        path = self.paths[agent]
        for step in reversed(range(len(path) - 1)):
            if path[-1] in self.came_from[step] and path[step] != path[-1]:
                return step + (2 if self.puzzle.no_following else 1)
        return 0

    def may_step(self, here: int, there: int, step: int) -> bool:
        """Whether the others let an agent be `there` at this step, having come from `here`."""
        now = self.came_from[step]
        if there in now or now.get(here) == there:
            return False
        return not self.puzzle.no_following or not (
            there in self.came_from[step - 1] or there in self.came_from[step + 1]
        )

    def lift(self, agent: int) -> None:
        """Take out the agent's path, until it is put back."""
        self._toggle(self._filled(self.paths[agent], len(self.paths[agent])))

    def put_back(self, agent: int, path: Path) -> None:
        """Give a lifted agent a path again. It may be a new one, but must not be longer."""
        self._toggle(self._filled(path, len(self.paths[agent])))
        self.paths[agent] = path

    def plan(self) -> Plan:
        stride = self.stride
        return in_steps([[(spot % stride, spot // stride) for spot in path] for path in self.paths])

    def _filled(self, path: Path, last: int) -> Path:
        """The spots that an agent fills up to this step."""
        if self.puzzle.leave_at_goal:
            return path
        return path + path[-1:] * (min(last, self.horizon) + 1 - len(path))

    def _toggle(self, path: Path) -> None:
        """Enter these steps, or take them out if they are in."""
        for now, here, there in zip(self.came_from, [path[0], *path], path, strict=False):
            if now.pop(there, None) is None:
                now[there] = here
