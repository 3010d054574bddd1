"""Raises the bound on the makespan by solving some agents alone, with CP-SAT and joint searches.

Every plan of the whole puzzle is a plan for those agents too, so their bound holds for all.

There is no counting bound for a passage that many agents must cross both ways, so such cases end as
`feasible`. A large unsolvable case ends as `unknown` if its proof needs more agents than can be
searched jointly.
"""

from collections.abc import Sequence

from cpsolve.engine import horizon
from cpsolve.engine.sat import EFFORT_PER_CONSTRAINT, Sat
from cpsolve.engine.state import StopCondition
from cpsolve.puzzles.agents.loop import Search, Turns

TIGHTEST_EFFORT = 1.2
"""The effort for the agents with the longest distances, if not even they can settle."""
FIRST_SIZE, FIRST_EFFORT, GROWTH = 2, 0.3, 1.5
"""After a later stall, so many suspects get so much effort. Both grow with each stall, so that
easy proofs come soon and the whole model comes in the end."""
MOST_STALLS = 60  # They stop growing here, so that they cannot overflow.


def raise_by_suspects(search: Search) -> Turns:
    """Take one turn for each stall of the negotiation at the bound."""
    notes, state, deadlines = search.notes, search.state, search.puzzle.deadline
    while True:
        suspects, notes.suspects = notes.suspects, ()
        if notes.stalls:
            grown = GROWTH ** min(notes.stalls - 1, MOST_STALLS)
            suspects, effort = suspects[: int(FIRST_SIZE * grown + 0.5)], FIRST_EFFORT * grown
            # Where all have deadlines, to refute one horizon may prove that there is no plan.
            urgent = [agent for agent in suspects if deadlines and deadlines[agent] is not None]
            if not (len(urgent) < len(suspects) and _raises_the_bound(search, urgent, effort)):
                _raises_the_bound(search, suspects, effort)
        else:  # Take as many as half of the effort can build a model of.
            most = TIGHTEST_EFFORT / 2 / EFFORT_PER_CONSTRAINT
            agents = search.pruning.fitting(suspects, state.proof_target, most)
            _raises_the_bound(search, agents, TIGHTEST_EFFORT)
        yield 0


def _raises_the_bound(search: Search, agents: Sequence[int], effort: float) -> bool:
    """Solve these agents alone, and say whether that raised the bound or ended the search."""
    state, before = search.state, search.state.proof_target
    if len(agents) < 2:
        return False
    puzzle, part = search.puzzle.subset(sorted(agents)), state
    if len(agents) < len(search.puzzle.names):
        # If they have a plan at the present target, they cannot raise it.
        stop = StopCondition(cost=before)
        part = state.relaxed(state.kind, puzzle, f"{len(agents)} agents alone", stop)
    pruning = state.kind.pruning(puzzle, search.settings.memory_limit // 2)
    try:
        for _ in horizon.search(part, pruning, Sat(part, search.settings), effort):
            pass
    finally:
        state.use_strength(pruning.strength)
    return state.is_done or state.proof_target > before
