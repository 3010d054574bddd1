"""Three methods that each search an easier puzzle, whose bounds hold for the real one too.

Each is given `search_for` from the table, and so uses whichever methods suit that easier puzzle.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from fractions import Fraction

from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.checker import first_fault
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import AT_A_PROOF, AT_ANY_PLAN, SearchState, StopCondition
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents.bounds.rule_groups import add_group
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.own_rules.puzzle import plain_of
from cpsolve.puzzles.agents.puzzle import Agents

SearchFor = Callable[[SearchState, Settings], Search]

NEARLY_PROVEN = StopCondition(gap=Fraction(5, 100))
"""A proof without the rule may never come, so a plan that is nearly as good is a hint first."""


def search_for_any_plan(
    search_for: SearchFor, search: Search, puzzle: Agents, label: str
) -> Search:
    """A search of this easier puzzle that ends at its first plan, with the default methods."""
    state = search.state.relaxed(AGENTS, replace(puzzle, objective=MAKESPAN), label, AT_ANY_PLAN)
    return search_for(state, replace(search.settings, backend=None, model=None, prune=None))


def by_the_makespan(search_for: SearchFor, search: Search) -> Turns:
    """Find any plan, or prove that there is none, which no bound on the sum of costs could do."""
    inner = search_for_any_plan(search_for, search, search.puzzle, "for any plan")
    for effort in inner.turns():
        search.notes.remark = inner.notes.remark
        yield effort
    if inner.state.plan:
        search.submit(inner.state.plan)


def without_the_rule(search_for: SearchFor, search: Search) -> Turns:
    """Solve the puzzle without the user's rules, and leave some of its plans as hints."""
    state = search.state.relaxed(AGENTS, plain_of(search.puzzle), "without the rule")
    stages, hinted = [AT_ANY_PLAN, NEARLY_PROVEN, AT_A_PROOF], None
    if is_makespan := search.puzzle.objective == MAKESPAN:
        stages.remove(NEARLY_PROVEN)
    with closing(search_for(state, _plain(search.settings)).turns()) as turns:
        for effort in turns:
            while stages and stages[0].accepts(state.cost, state.bound.value):
                search.notes.has_good_hint = stages.pop(0) is not AT_ANY_PLAN
                if state.cost != hinted:
                    search.notes.hint, hinted = state.plan, state.cost
            yield effort
            if is_makespan and state.upper_bound <= search.state.bound.value:
                break  # A shorter plan would neither raise the bound nor be a better hint.
    if hint := search.notes.hint:  # No method has used it, but it may show a fault in a rule.
        first_fault(search.state.kind, search.puzzle, hint)


def of_the_unread(search_for: SearchFor, search: Search) -> Turns:
    """Bound the costs of the agents that the user's rules do not read, by solving them alone."""
    agents = search.notes.unread
    state = search.state.relaxed(AGENTS, plain_of(search.puzzle).subset(agents), "without the rule")
    yield from search_for(state, _plain(search.settings)).turns()
    add_group(search, agents, state.bound.value)


def _plain(settings: Settings) -> Settings:
    return replace(settings, model=None, backend="cp" if settings.backend == "cp" else None)
