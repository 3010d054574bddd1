"""Pruning of strength K searches groups of up to K pieces jointly, ignoring the others.

That yields a lower bound, the candidates for a horizon, or a proof that there is no plan. A
group's state is kept when its distance from the start plus its distance to the goal is within the
horizon. Every plan restricted to a group is a plan for that group, so no plan is lost.
"""

from typing import Protocol

from cpsolve.ledger import Bound
from cpsolve.limits import shielded
from cpsolve.models import AgentCandidates, BlockCandidates
from cpsolve.puzzles import Blocks, Puzzle


class Pruning(Protocol):
    """It begins at strength 0."""

    strength: int
    """The strength reached, or being tried."""
    bound: Bound
    exact: bool
    """Whether the search covered every piece, so that a plan at the bound is known to exist."""

    def strengthen(self, strength: int) -> None:
        """Rise to this strength, or as near as fits. May raise `NoPlanError`."""

    def next_rung(self) -> tuple[int, float] | None:
        """The next strength within reach, and the effort that CP-SAT gets before that is tried.

        Spending about as much as the next rung costs wastes at most half of the total.
        """

    def fits(self, horizon: int, most: float) -> bool:
        """Whether the model would have about this many constraints at most."""

    def candidates(self, horizon: int) -> AgentCandidates | BlockCandidates: ...


def pruning_for(puzzle: Puzzle, memory_limit: int) -> Pruning:
    if isinstance(puzzle, Blocks):
        from cpsolve.engine.pruning.blocks import BlockPruning

        return BlockPruning(puzzle, memory_limit)
    with shielded():
        from cpsolve.engine.pruning.agents import AgentPruning

    return AgentPruning(puzzle, memory_limit)
