"""The candidates under a user's rule: windows, which hold every plan, and narrow tubes.

They rest on distances alone. A joint search would keep only some of the shortest plans, and the
rule may forbid just those.
"""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from cpsolve.core.grid import Cell, Plan, facing
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.graph.candidates import Column, reach_of
from cpsolve.puzzles.agents.graph.distances import Distances

Path = Sequence[Cell]
"""One agent's position at each step. It stays on the last one."""


class Windows:
    """Each agent's reach, in the forms that Python looks up quickly."""

    def __init__(self, distances: Distances) -> None:
        self.distances, self.puzzle = distances, distances.motion.puzzle
        self.left = cache(distances.left_by_cell)
        """For an agent, the fewest steps that it can have left on each cell."""
        self.steps = lru_cache(2 * len(self.puzzle.names))(self._steps)

    def _steps(self, agent: int, arrival: int) -> dict[Cell, range]:
        """The steps at which the agent can be on each cell, if it is to arrive by this step.

        With turns or stops a reach lists a cell several times. Its range then spans all of those.
        """
        reach, steps = reach_of(self.distances, agent, arrival), dict[Cell, range]()
        ranges = map(range, reach.first.tolist(), (reach.last + 1).tolist())
        for cell, own in zip(reach.motion.cells(reach.cells), ranges, strict=True):
            known = steps.get(cell, own)
            steps[cell] = range(min(known.start, own.start), max(known.stop, own.stop))
        return steps

    def columns(self, arrivals: Mapping[int, int], horizon: int, most: float) -> dict[int, Column]:
        """The cells on all the paths by which these agents arrive by these steps.

        There are none if they would take more than so many constraints.
        """
        reaches = {agent: reach_of(self.distances, agent, last) for agent, last in arrivals.items()}
        size = sum(reach.size(horizon) for reach in reaches.values())
        if size * self.distances.motion.constraints_per_candidate > most:
            return {}
        return {agent: reach.column(horizon) for agent, reach in reaches.items()}

    def tube(self, agent: int, path: Path, radius: int, arrival: int, horizon: int) -> Column:
        """The part of a window that is within so many moves of a path at each step."""
        if not radius:
            return pinned(path, horizon)
        checkpoint()
        steps, column = self.steps(agent, arrival), []
        for t, (position,) in enumerate(pinned(path, horizon)):
            centre = [facing(position, None)]  # Within a tube, the agent may face any way.
            cells = set(centre)
            for _ in range(radius):
                cells.update(*map(self.puzzle.within_one_step, tuple(cells)))
            column.append(sorted(cell for cell in cells if t in steps.get(cell, ())) or centre)
        return column


def pinned(path: Path, horizon: int) -> Column:
    """Candidates that hold only this path, with any headings that it has."""
    return [[path[min(t, len(path) - 1)]] for t in range(horizon + 1)]


def paths_of(plan: Plan) -> list[Path]:
    return list(zip(*plan, strict=True))
