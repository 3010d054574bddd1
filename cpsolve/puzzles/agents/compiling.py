"""Compiles the kernels, by calling each on a tiny puzzle.

Those that only some puzzles use wait until they are needed.
"""

from dataclasses import replace

from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.settings import MEMORY_LIMIT
from cpsolve.puzzles.agents.bounds.flow import TeamFlow
from cpsolve.puzzles.agents.bounds.lagrangian import Lagrangian
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.plans import lacam
from cpsolve.puzzles.agents.plans.tidy import tidied
from cpsolve.puzzles.agents.pruning import forward
from cpsolve.puzzles.agents.pruning.assignment import Assignments
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.puzzles.agents.routing.lns import Lns
from cpsolve.puzzles.agents.routing.routes import Routes
from cpsolve.runtime.kernels import compile_once

# The second agent must wait for the first, which gives tidying something to look into.
CROSSING = Agents(("#.#", "...", "#.#"), starts=((0, 1), (1, 0)), goals=((2, 1), (1, 2)))
PLAN = ((0, 1), (1, 0)), ((1, 1), (1, 0)), ((2, 1), (1, 1)), ((2, 1), (1, 2))


def compile_for(puzzle: Agents) -> None:
    groups = {"the router": call_routing_kernels}
    if puzzle.objective != MAKESPAN or puzzle.deadline:  # Lateness is a cost too.
        groups["the search for the sum of costs"] = call_sum_of_costs_kernels
    if puzzle.heading or puzzle.stops:
        groups["the search with stops and turns"] = call_distance_kernels
    if puzzle.has_choice:
        groups["the search for a choice of goals"] = call_choice_kernels
    compile_once(groups)


def call_routing_kernels() -> None:
    distances = Distances(Motion(CROSSING), MEMORY_LIMIT)
    distances.from_start(0, detour=0)
    lacam.find_plan(distances, MEMORY_LIMIT)
    list(tidied(CROSSING, PLAN, MEMORY_LIMIT))
    routes = Routes(distances, len(PLAN), MEMORY_LIMIT)
    routes.put_all(distances.motion.paths((PLAN[0], ((1, 1), (1, 1)), PLAN[-1])))
    routes.conflicts()
    routes.raise_tolls(0, 0)
    forward.fewest_steps(distances.motion, [0])


def call_distance_kernels() -> None:
    distances = Distances(Motion(replace(CROSSING, heading=("east", None))), MEMORY_LIMIT)
    distances.to_goal(0)
    distances.from_start(0)
    distances.from_start(1, detour=0)


def call_choice_kernels() -> None:
    motion = Motion(replace(CROSSING, goals=(), potential_goals=CROSSING.allowed_goals))
    assigned = Assignments(Distances(motion, MEMORY_LIMIT), MEMORY_LIMIT).within(len(PLAN))
    TeamFlow(motion, assigned, motion.agents, len(PLAN))


def call_sum_of_costs_kernels() -> None:
    distances = Distances(Motion(CROSSING), MEMORY_LIMIT)
    lagrangian = Lagrangian(distances, MEMORY_LIMIT)
    lagrangian.sweep()
    Lns(distances, PLAN, MEMORY_LIMIT).improve(1e-6, 0, lagrangian.tolls)
