"""Compiles every kernel, by calling each on a tiny puzzle."""

from cpsolve.engine.settings import MEMORY_LIMIT
from cpsolve.puzzles.agents.motion import Motion
from cpsolve.puzzles.agents.paths import lacam
from cpsolve.puzzles.agents.paths.distances import Distances
from cpsolve.puzzles.agents.paths.lns import Lns
from cpsolve.puzzles.agents.paths.routes import Routes
from cpsolve.puzzles.agents.paths.tidy import tidied
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.sum_of_costs.lagrangian import Lagrangian


def call_every_kernel() -> None:
    # The second agent must wait for the first, which gives tidying something to look into.
    puzzle = Agents(("#.#", "...", "#.#"), starts=((0, 1), (1, 0)), goals=((2, 1), (1, 2)))
    distances = Distances(Motion(puzzle), MEMORY_LIMIT)
    distances.from_start(0, detour=0)
    plan = lacam.find_plan(distances, MEMORY_LIMIT)
    assert plan
    list(tidied(puzzle, plan, MEMORY_LIMIT))
    routes = Routes(distances, len(plan), MEMORY_LIMIT)
    routes.put_all(distances.motion.paths((plan[0], ((1, 1), (1, 1)), plan[-1])))
    routes.conflicts()
    routes.raise_tolls(0, 0)
    lagrangian = Lagrangian(distances, MEMORY_LIMIT)
    lagrangian.sweep()
    Lns(distances, plan, MEMORY_LIMIT).improve(1, 0, lagrangian.tolls)
