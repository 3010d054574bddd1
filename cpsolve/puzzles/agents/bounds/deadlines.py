"""Proves that no plan keeps both a user's rule and the agents' deadlines.

Once the bound has passed all the deadlines, any plan that is left must end with everyone waiting. A
rule may ask for any number of such waits. So this is a proof only for a rule that cannot count
them, because it has read `at` by nothing but the numbers of its steps.
"""

from cpsolve.core.errors import LimitError
from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.pruning import NoPlanError
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.own_rules.rule import FINAL_WAITS

ADVICE = "to prove -1, loop over at[:T] in place of at, with T past the last deadline"


def refute(search: Search) -> Turns:
    state, rules = search.state, search.subproblems.rules
    if not any(rule.usage.has_seen_the_length for rule in rules):
        reason = state.kind.why_unsolvable(search.puzzle, search.pruning.agents)
        raise NoPlanError(reason, state.bound.proof)
    if search.puzzle.objective != MAKESPAN:
        cause = f"no plan keeps the deadlines and the rule with {FINAL_WAITS} final waits"
        raise LimitError(f"{cause}, but more waits might; {ADVICE}")
    search.notes.remark = f"only waits after the deadlines could now keep the rule; {ADVICE}"
    yield 0
