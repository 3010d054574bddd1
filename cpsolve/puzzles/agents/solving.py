"""The ways into the loop: a whole search, one for evidence, and a trial of a method for `diff`."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice

from cpsolve.core.errors import InputError
from cpsolve.core.variant import SUM_OF_COSTS
from cpsolve.engine.running import Work
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles.agents import methods
from cpsolve.puzzles.agents.bounds.alone import assign_goals, raise_by_distances
from cpsolve.puzzles.agents.bounds.flow import raise_by_flows
from cpsolve.puzzles.agents.bounds.lagrangian import raise_by_prices
from cpsolve.puzzles.agents.bounds.stations import has_stations, raise_by_schedule
from cpsolve.puzzles.agents.loop import Method, Search
from cpsolve.puzzles.agents.own_rules.puzzle import own_rules_of
from cpsolve.puzzles.agents.plans import lacam
from cpsolve.puzzles.agents.plans.makespan import at_the_bound, below_the_best_plan
from cpsolve.puzzles.agents.plans.sum_of_costs import first_plan, improve, negotiate_slowly
from cpsolve.puzzles.agents.puzzle import Agents

TRIAL_TURNS, TRIAL_EFFORT = 30, 0.3
"""`diff` runs a method alone until it has had so many turns or this effort."""
EVIDENCE_TURNS, EVIDENCE_EFFORT = 300, 5.0
"""The same for the search for evidence. Prices gain little after so many sweeps."""


def solve(state: SearchState, settings: Settings) -> None:
    """Search until the state is done. This may raise `NoPlanError` or `LimitError`."""
    search = methods.search_for(state, settings)
    if settings.model and state.puzzle.objective == SUM_OF_COSTS:
        _require_a_fitting_model(search)
    for rule in own_rules_of(state.puzzle):
        rule.load()  # A fault in a file is reported even if the puzzle has no plan anyway.
    try:
        for _ in search.turns():
            _remark(search)
    finally:
        _remark(search)


def _remark(search: Search) -> None:
    """Give the result any method's remark, and name each rule that has so far done nothing."""
    state = search.state
    remarks = [rule.why_idle(bool(state.plan)) for rule in own_rules_of(state.puzzle)]
    remarks += [] if state.plan else [search.notes.remark]
    state.remark = "; ".join(filter(None, remarks)) or None


def _require_a_fitting_model(search: Search) -> None:
    """Refuse a chosen model that cannot give this sum of costs, even if none would get built."""
    if own_rules_of(search.puzzle):
        cause = "cannot be chosen under --objective sum-of-costs with --rule"
        raise InputError(str(search.settings.model), None, f"{cause}, which has its own model")
    model = search.sat.load_model()
    if search.puzzle.has_choice and not model.takes_candidates:
        cause = 'must have OBJECTIVE = "either" to solve the sum of costs with a choice of goals'
        raise InputError(model.file.name, None, cause)


def find_evidence(state: SearchState, settings: Settings) -> None:
    """Run the methods whose bounds have prices as their evidence."""
    priced = raise_by_distances, assign_goals, raise_by_flows, raise_by_prices
    chosen = [method for method in methods.METHODS if method.start in priced]
    _run_briefly(methods.search_for(state, settings, chosen), EVIDENCE_TURNS, EVIDENCE_EFFORT)


def trials(puzzle: Agents) -> Iterator[tuple[str, Work]]:
    """For `diff`: a short search by each method that a solve of a small case may never reach."""
    unreached = [lacam.first_plan, at_the_bound, below_the_best_plan, improve, raise_by_prices]
    unreached += [negotiate_slowly]
    unreached += [raise_by_flows] if puzzle.has_choice else []
    unreached += [raise_by_schedule] if has_stations(puzzle) else []
    for method in methods.METHODS:
        if method.start in unreached and method.suits(puzzle):
            yield method.name, partial(_try_alone, method)


def _try_alone(method: Method, state: SearchState, settings: Settings) -> None:
    """Run one method, after only those that it cannot do without."""
    needed = [raise_by_distances, assign_goals]
    needed += [lacam.first_plan, first_plan] if method.needs_plan else []
    first = [each for start in needed for each in methods.METHODS if each.start is start]
    search = methods.search_for(state, settings, [*first, replace(method, share=lambda search: 1)])
    _run_briefly(search, TRIAL_TURNS, TRIAL_EFFORT)


def _run_briefly(search: Search, most_turns: int, most_effort: float) -> None:
    with closing(search.turns()) as turns:
        for effort in islice(turns, most_turns):
            if effort > most_effort:
                return
