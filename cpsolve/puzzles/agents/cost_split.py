"""Where a plan's sum of costs goes: to travel alone, service, waits and detours.

Each step of an agent's cost is a step of a dwell, a wait, or else a move or a turn. Without its
waits, its path would still be legal for it alone, with no release and no closure. So it makes at
least as many moves and turns as it needs there. Those are its travel, and the rest are its detours.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from cpsolve.core.grid import NEVER, Cell, Plan, heading_of
from cpsolve.puzzles.agents.checker import costs, served
from cpsolve.puzzles.agents.graph import MOST_PLAIN_POSITIONS
from cpsolve.puzzles.agents.puzzle import Agents
from cpsolve.runtime.kernels import compile_once


def cost_split(puzzle: Agents, plan: Plan) -> dict[str, int]:
    """The four parts of a legal plan's sum of costs."""
    travel, waited = _travel(puzzle), sum(1 for _ in waits(puzzle, plan))
    service = sum(stop.dwell for own in puzzle.stops for stop in own)
    detours = sum(costs(puzzle, plan)) - travel - service - waited
    return {"travel": travel, "service": service, "waits": waited, "detours": detours}


def _travel(puzzle: Agents) -> int:
    import numpy as np  # BFS and `gen` start faster without it and these three.

    from cpsolve.puzzles.agents.compiling import call_distance_kernels
    from cpsolve.puzzles.agents.graph.distances import Distances
    from cpsolve.puzzles.agents.graph.motion import Motion

    if puzzle.positions(0) > MOST_PLAIN_POSITIONS:
        compile_once({"the search for distances": call_distance_kernels})
    # Two steps are time enough for any turn, so a longer dwell would only enlarge the search.
    stops = tuple(tuple(s._replace(dwell=min(s.dwell, 2)) for s in own) for own in puzzle.stops)
    motion, alike = Motion(replace(puzzle, stops=stops)), defaultdict(list)
    for agent, key in enumerate(zip(motion.states, puzzle.allowed_goals, strict=True)):
        alike[key].append(agent)
    distances, steps = Distances(motion, most_bytes=0), 0
    for (states, _), agents in alike.items():  # One search serves all that have the same task.
        table = distances.to_goal(agents[0], detour=NEVER if agents[1:] else 0)
        steps += int(table[states.slots(np.array(list(map(motion.start, agents))))].sum())
    return steps - sum(stop.dwell for own in stops for stop in own)


def waits(puzzle: Agents, plan: Plan) -> Iterator[Cell]:
    """The cell of each step in which an agent that is not yet done neither acts nor serves."""
    agents = zip(zip(*plan, strict=True), costs(puzzle, plan), served(puzzle, plan), strict=True)
    for agent, (path, cost, ends) in enumerate(agents):
        stops = zip(puzzle.stops[agent] if ends else (), ends, strict=False)
        serving = {end - back for stop, end in stops for back in range(stop.dwell)}
        turns = puzzle.heading and puzzle.heading[agent]
        for step in range(1, cost + 1):
            old, new = path[step - 1], path[step]
            is_still = old == new and not (turns and heading_of(old) != heading_of(new))
            if is_still and step not in serving:
                yield new
