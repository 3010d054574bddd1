"""Proves that no plan keeps both a user's rule and the agents' deadlines.

A bound past all the deadlines does not show that, because a rule may ask for waits at a plan's end.
"""

from cpsolve.core.errors import LimitError
from cpsolve.core.result import Proof
from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.pruning import NoPlanError
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.own_rules.subproblems import Subproblem


def refute(search: Search) -> Turns:
    """Ask for paths that meet the deadlines, and keep whatever part of the rule no wait changes."""
    subproblems, deadlines = search.subproblems, search.pruning.motion.deadlines
    arrivals, most = dict(enumerate(deadlines)), search.sat.largest_model
    if columns := subproblems.windows.columns(arrivals, max(deadlines), most):
        subproblem = Subproblem(columns=columns, scope="with any final waits", however_long=True)
        if subproblems.solve(subproblem).is_infeasible:
            reason = search.state.kind.why_unsolvable(search.puzzle, search.pruning.agents)
            raise NoPlanError(reason, Proof.CP_SAT)
    if search.puzzle.objective != MAKESPAN:
        waits = f"{subproblems.waits} final waits, and more waits might"
        raise LimitError(f"no plan keeps the deadlines and the rule with {waits}")
    yield subproblems.sat.effort
