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
    state, pruning = search.state, search.pruning
    agents = len(pruning.agents)
    cells = search.puzzle.positions(0) // agents
    # With 25 agents any map is too large, and a far higher power would be slow to compute.
    if cells ** max(3, min(agents, 25)) <= SMALL_PUZZLE_STATES:
        yield from horizon.search(state, pruning, search.sat)
    elif not search.puzzle.has_choice and pruning.fits(state.target, SMALL_MODEL_CONSTRAINTS):
        yield from horizon.search(state, pruning, search.sat, SMALL_MODEL_EFFORT)
