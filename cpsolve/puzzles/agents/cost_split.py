"""Where a plan's sum of costs goes: to travel alone, service, waits and detours.

Each step of an agent's cost is a step of a dwell, a wait, or else a move or a turn. Without its
waits, its path would still be legal for it alone, with no release and no closure. So it makes at
least as many moves and turns as it needs there. Those are its travel, and the rest are its detours.
"""

from collections.abc import Iterator

from cpsolve.core.grid import Cell, Plan, heading_of
from cpsolve.puzzles.agents.checker import costs, served
from cpsolve.puzzles.agents.puzzle import Agents


def cost_split(puzzle: Agents, plan: Plan) -> dict[str, int]:
    """The four parts of a legal plan's sum of costs."""
    # These import NumPy, which BFS and `gen` start faster without.
    from cpsolve.puzzles.agents.graph.distances import Distances
    from cpsolve.puzzles.agents.graph.motion import Motion

    distances = Distances(Motion(puzzle), most_bytes=0)
    alone = sum(map(distances.fewest_moves, range(len(puzzle.names))))
    service = sum(stop.dwell for own in puzzle.stops for stop in own)
    waited = sum(1 for _ in waits(puzzle, plan))
    detours = sum(costs(puzzle, plan)) - alone - waited
    return {"travel": alone - service, "service": service, "waits": waited, "detours": detours}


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
