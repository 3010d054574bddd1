"""One CP-SAT model of all the agents for each horizon, as `engine/horizon.py` grows it."""

from cpsolve.engine import horizon
from cpsolve.puzzles.agents.loop import Search, Turns

SMALL_PUZZLE_STATES = 256**3
"""With at most so many joint states, a joint search backs up CP-SAT, as on the contest's inputs."""
SMALL_MODEL_CONSTRAINTS, SMALL_MODEL_EFFORT = 40_000, 5.0
"""A larger puzzle's model is tried if it is this small, and so quick to build. That try is cut
short, so that it cannot take much from a puzzle that negotiation suits."""


def grow_to_the_end(search: Search) -> Turns:
    yield from horizon.search_to_the_end(search.state, search.pruning, search.sat)


def grow_if_small(search: Search) -> Turns:
    state, pruning, settings = search.state, search.pruning, search.settings
    # Stops make long horizons even on a small map, so the model goes first only if it is asked for.
    if search.puzzle.stops and not settings.model and settings.prune is None:
        return
    agents = len(pruning.agents)
    # With 25 agents any map is too large, and a far higher power would be slow to compute.
    if pruning.motion.most_slots ** max(3, min(agents, 25)) <= SMALL_PUZZLE_STATES:
        yield from horizon.search(state, pruning, search.sat)
    elif not search.puzzle.has_choice and pruning.fits(state.target, SMALL_MODEL_CONSTRAINTS):
        yield from horizon.search(state, pruning, search.sat, SMALL_MODEL_EFFORT)
