"""The table of methods, which is the one place that says which method runs when.

`loop.py` says what a row means, and gives the methods their turns. Rows whose share is AT_ONCE go
first, in the order of the table. So a search for the makespan goes like this:

1. Distances give a first bound. If the puzzle is small, CP-SAT then solves it whole.
2. Otherwise a negotiation looks for a plan at the bound. Mostly it settles soon, and that is all.
3. If it is slow to, LaCAM gives some plan, and a second negotiation keeps shortening that.
4. Whenever the first one stalls, some agents are solved alone, to raise the bound.

A search for the sum of costs first finds any plan. Large neighbourhood search then improves that on
one core, while Lagrangian prices or CP-SAT raise the bound on the other. While the gap is wide,
slow negotiations give it better plans to start from.

Where agents share stops, CP-SAT first schedules those stations. That bounds and guides the search.

Each objective also has a whole model that keeps every rule. That takes over if the rules have
left out the quicker methods, so a new rule is at first slow, but never wrong.
"""

import math
from collections.abc import Iterable, Sequence
from functools import partial

from cpsolve.core.grid import Plan
from cpsolve.core.variant import MAKESPAN, SUM_OF_COSTS
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles.agents.bounds import deadlines, relaxed
from cpsolve.puzzles.agents.bounds.alone import assign_goals, raise_by_distances
from cpsolve.puzzles.agents.bounds.crowd import prove_stuck
from cpsolve.puzzles.agents.bounds.flow import raise_by_flows
from cpsolve.puzzles.agents.bounds.lagrangian import raise_by_prices
from cpsolve.puzzles.agents.bounds.rule_groups import raise_by_groups
from cpsolve.puzzles.agents.bounds.stations import has_stations, raise_by_schedule
from cpsolve.puzzles.agents.bounds.subsets import raise_by_suspects
from cpsolve.puzzles.agents.loop import AT_ONCE, OWN_RULES, Method, Search, rules_of
from cpsolve.puzzles.agents.own_rules import tidy as own_tidy
from cpsolve.puzzles.agents.own_rules.puzzle import own_rules_of
from cpsolve.puzzles.agents.plans import lacam, tidy
from cpsolve.puzzles.agents.plans.lateness import by_lateness
from cpsolve.puzzles.agents.plans.makespan import at_the_bound, below_the_best_plan
from cpsolve.puzzles.agents.plans.sum_of_costs import first_plan, improve, negotiate_slowly
from cpsolve.puzzles.agents.plans.tubes import near_the_hint
from cpsolve.puzzles.agents.proofs.delays.components import solve_by_components
from cpsolve.puzzles.agents.proofs.delays.whole import solve_as_one
from cpsolve.puzzles.agents.proofs.excess import within_an_excess
from cpsolve.puzzles.agents.proofs.horizon import grow_if_small, grow_to_the_end
from cpsolve.puzzles.agents.pruning.strengths import AgentPruning, Direction
from cpsolve.puzzles.agents.puzzle import RULES, SITE_RULES, Agents

# The rules, in the sets that the methods declare. A new rule joins BUILT_IN by itself, and so only
# the rows that rest on the distances and the Boolean model alone may declare that set.
NO_RULE: frozenset[str] = frozenset()
UNTIMED = frozenset({"no_following", "leave_at_goal"})
TIMED = frozenset({"closed", "release", "deadline"})
CHOICE = frozenset({"any_goal", "potential_goals"})
LAYERED = frozenset({"heading", "goal_heading", "stops"})  # They make a state more than a cell.
ROUTED = UNTIMED | TIMED | LAYERED | {"one_way"}  # Those that `graph/` tells the router of.
ASSIGNED = ROUTED | CHOICE  # A plan for the assigned goals is a plan for any choice of them.
BUILT_IN = frozenset({*RULES, *SITE_RULES})
UNROUTED = BUILT_IN - ASSIGNED  # The new rules, which the solvers know nothing of.
EVERY_RULE = BUILT_IN | {OWN_RULES}

EITHER = None  # Either objective.
EVERY_BACKEND = (None, "groups", "cp")

FEW_AGENTS = 12
"""A user's model of the sum of costs gets so few agents whole, so that it finds the plan itself."""
FEW_POSITIONS = 200
"""Under a user's rule, the whole model is built at once for so few agents times cells."""
EFFORT_BEFORE_LACAM, EFFORT_BEFORE_SHORTENING = 1.2, 3.0
"""Most negotiations at the bound settle within these efforts, and then need no other plan."""
LONG_WALKS = 300_000
"""If the distances add up to this, even one round is slower than LaCAM, which then goes first."""
MOST_IN_CONFLICT, SIDE_SHARE = 0.3, 0.15
"""With more of the agents in conflict the bound is probably out of reach, and gets this share."""
LATENESS_SHARE = 0.25
"""Under tight deadlines negotiation finds far more plans, so the search by lateness gets little
once it has an attempt to report."""
MOST_DELAY_FOR_CP_SAT = 1000
"""With a greater total delay, CP-SAT's models take long to build and bound less than prices do."""
HEAD_START = 0.5
"""Otherwise CP-SAT works alone with this effort, which is enough for an easy case."""
LEAD_PER_STEP = 5e-4
"""With less than a step of delay for each agent, most conflicts are between pairs, and CP-SAT is
better at those than prices are. It then keeps its lead for this effort for each step walked."""
LEAST_SWEEPS, LEAST_GAIN, LEAST_SHARE_OF_GAP = 20, 2, 0.02
"""Prices have stalled once the later half of their sweeps has gained at most so many steps plus
this share of the gap. Their last step or two take seconds, which CP-SAT uses better."""
WIDE_GAP, PRICES_FIRST, FIRST_SLOW_EFFORT = 0.03, 1.0, 7.0
"""If the gap is this wide after the prices have had so much effort, slow negotiations get a full
share until they have had the last."""


def search_for(
    state: SearchState, settings: Settings, methods: Sequence[Method] | None = None
) -> Search:
    """The search of a state's puzzle, by these methods or else by those of its backend."""
    backend = settings.backend or _default_backend(state.puzzle, settings)
    state.backend = backend or "cp"
    methods = methods or [method for method in METHODS if backend in method.backends]
    return Search(state, settings, pruning_for(state.puzzle, settings.memory_limit), methods)


def _default_backend(puzzle: Agents, settings: Settings) -> str | None:
    """The backend if none is named. None means that `cp` is tried first if its model is small."""
    if own_rules_of(puzzle):
        return "cp" if puzzle.positions(0) <= FEW_POSITIONS else "groups"
    if puzzle.objective == SUM_OF_COSTS:
        return "cp" if settings.model_file and len(puzzle.names) <= FEW_AGENTS else "groups"
    return None


def _once(is_due: object) -> float:
    return AT_ONCE if is_due else 0


def _without_a_plan(search: Search) -> float:
    return _once(not search.plan)


def _after_the_distances(search: Search) -> float:
    return _once(raise_by_distances in search.spent)


def _with_a_choice(search: Search) -> float:
    return _after_the_distances(search) if search.puzzle.has_choice else 0


def _unless_unpruned(search: Search) -> float:
    """Under `--prune 0`, a model of the makespan gets no help, not even from the distances."""
    is_model_next = search.has(grow_if_small) or not search.has(at_the_bound)
    is_unpruned = search.settings.prune == 0 and search.puzzle.objective == MAKESPAN
    return _once(not (is_unpruned and is_model_next))


def _unless_out_of_reach(search: Search) -> float:
    """The negotiation at the bound gives way to the other one while it has many conflicts."""
    has_rival = below_the_best_plan in search.spent
    return SIDE_SHARE if has_rival and search.notes.in_conflict > MOST_IN_CONFLICT else 1


def _is_slow(search: Search, effort: float) -> bool:
    """Whether the negotiation at the bound has stalled, or has had more than this effort."""
    return search.notes.stalls > 0 or search.spent.get(at_the_bound, 0) > effort


def _first_plan(search: Search) -> float:
    """Under the makespan it runs only with a schedule, where it is sure to be quick."""
    is_wanted = search.puzzle.objective == SUM_OF_COSTS or search.notes.dues
    return _without_a_plan(search) if is_wanted else 0


def _lacam(search: Search) -> float:
    if search.plan or not search.has(at_the_bound):
        return _without_a_plan(search)
    return _once(_is_slow(search, EFFORT_BEFORE_LACAM) or search.distances.total() >= LONG_WALKS)


def _after_a_slow_start(search: Search) -> float:
    return 1 if _is_slow(search, EFFORT_BEFORE_SHORTENING) else 0


def _if_late(search: Search) -> float:
    is_due = search.puzzle.deadline and not search.plan and _is_slow(search, EFFORT_BEFORE_LACAM)
    return (LATENESS_SHARE if search.notes.remark else 2) if is_due else 0


def _whole_model(search: Search) -> float:
    """It is needed unless some agents alone can raise the bound, which they do only at a stall."""
    return _once(not (search.has(at_the_bound) and search.has(raise_by_suspects)))


def _past_the_deadlines(search: Search) -> float:
    """Under a user's rule, whether the bound is more than any plan that is in time could move."""
    if search.plan or not own_rules_of(search.puzzle):
        return 0
    latest = max if search.puzzle.objective == MAKESPAN else sum
    return _once(search.state.bound.value > latest(search.pruning.motion.deadlines))


def _wants_relaxations(search: Search) -> bool:
    """Whether the model of the sum of costs takes a relaxation, as the default one does."""
    return not (search.settings.model and search.sat.load_model().takes_candidates)


def _are_prices_gaining(search: Search) -> bool:
    """Whether the Lagrangian bound has only just begun, or has not stalled."""
    bounds = search.notes.price_bounds
    if len(bounds) < LEAST_SWEEPS:
        return search.has(raise_by_prices)
    gain, gap = bounds[-1] - bounds[len(bounds) // 2], search.state.upper_bound - bounds[-1]
    return gain > LEAST_GAIN + LEAST_SHARE_OF_GAP * gap


def _cp_sat(search: Search) -> float:
    """CP-SAT's share under the sum of costs.

    It gets a head start if a proof is within reach, and a longer lead if delays are few. The prices
    come next, for as long as they gain. After that it works if it may prove something, or if the
    plan has stopped improving.
    """
    notes, is_improving = search.notes, search.has(improve)
    delay = search.state.upper_bound - notes.least_costs.total
    is_within_reach = delay <= MOST_DELAY_FOR_CP_SAT
    spent = search.spent.get(solve_by_components, 0) + search.spent.get(within_an_excess, 0)
    if is_improving and is_within_reach and spent < HEAD_START:
        return AT_ONCE
    if delay < len(search.puzzle.names) and spent < LEAD_PER_STEP * notes.least_costs.total:
        return 1
    if _are_prices_gaining(search):
        return 0
    is_in_the_lead = notes.cp_sat_bound >= max(notes.price_bounds, default=math.inf)
    return (
        1 if is_within_reach or is_in_the_lead or notes.has_plan_stalled or not is_improving else 0
    )


def _prices(search: Search) -> float:
    has_model = search.has(solve_by_components) or search.has(within_an_excess)
    return 0 if has_model and _cp_sat(search) else 1


def _in_a_wide_gap(search: Search) -> float:
    """A slow negotiation waits for some prices to lead it. The first one matters most."""
    is_wide = search.state.upper_bound > (1 + WIDE_GAP) * search.state.bound.value
    if not is_wide or search.spent.get(raise_by_prices, 0) < PRICES_FIRST:
        return 0
    return 1 if search.spent.get(negotiate_slowly, 0) < FIRST_SLOW_EFFORT else SIDE_SHARE


def _components(search: Search) -> float:
    return _cp_sat(search) if _wants_relaxations(search) else 0


def _within_an_excess(search: Search) -> float:
    has_better = search.has(solve_by_components) or search.has(solve_as_one)
    return 0 if has_better and _wants_relaxations(search) else _cp_sat(search)


METHODS = (
    # The first bounds, and the whole model where that is quick.
    Method(
        "the distances",
        raise_by_distances,
        EITHER,
        NO_RULE,
        _unless_unpruned,
        ignores=EVERY_RULE,
        backends=EVERY_BACKEND,
    ),
    Method(
        "the search of a tight crowd",
        prove_stuck,
        MAKESPAN,
        UNTIMED,
        _after_the_distances,
        ignores=TIMED | LAYERED | UNROUTED,
        backends=EVERY_BACKEND,
    ),
    Method("a small model", grow_if_small, MAKESPAN, BUILT_IN, lambda _: AT_ONCE, backends=[None]),
    Method(
        "the assignment",
        assign_goals,
        EITHER,
        NO_RULE,
        _with_a_choice,
        ignores=BUILT_IN,
        backends=EVERY_BACKEND,
    ),
    Method(
        "the stations' schedule",
        raise_by_schedule,
        EITHER,
        NO_RULE,
        lambda search: _after_the_distances(search) if has_stations(search.puzzle) else 0,
        ignores=BUILT_IN,
    ),
    Method("the teams' flows", raise_by_flows, MAKESPAN, ASSIGNED - LAYERED, _with_a_choice),
    # The makespan.
    Method("negotiation at the bound", at_the_bound, MAKESPAN, ASSIGNED, _unless_out_of_reach),
    Method(
        "negotiation below the best", below_the_best_plan, MAKESPAN, ASSIGNED, _after_a_slow_start
    ),
    Method(
        "some agents alone",
        raise_by_suspects,
        MAKESPAN,
        BUILT_IN,
        lambda search: _once(search.notes.suspects),
    ),
    # A first plan.
    Method(
        "negotiation of a first plan",
        first_plan,
        EITHER,
        ASSIGNED,
        _first_plan,
        backends=EVERY_BACKEND,
    ),
    Method(
        "LaCAM",
        lacam.first_plan,
        EITHER,
        ASSIGNED - LAYERED - {"closed", "deadline"},
        _lacam,
        ignores={"closed", "deadline"},  # It heeds closures, but may break one under no_following.
    ),
    Method("less lateness", partial(by_lateness, search_for), MAKESPAN, ASSIGNED, _if_late),
    Method(
        "the search for the makespan",
        partial(relaxed.by_the_makespan, search_for),
        SUM_OF_COSTS,
        BUILT_IN,
        _without_a_plan,
        backends=EVERY_BACKEND,
    ),
    # The sum of costs.
    Method(
        "large neighbourhood search",
        improve,
        SUM_OF_COSTS,
        ASSIGNED,
        lambda _: 1,
        needs_plan=True,
        has_own_thread=True,
    ),
    Method("the Lagrangian bound", raise_by_prices, SUM_OF_COSTS, ASSIGNED, _prices),
    Method(
        "components",
        solve_by_components,
        SUM_OF_COSTS,
        ROUTED - {"stops"},
        _components,
        needs_plan=True,
    ),
    Method(
        "slow negotiation",
        negotiate_slowly,
        SUM_OF_COSTS,
        ASSIGNED,
        _in_a_wide_gap,
        needs_plan=True,
    ),
    Method(
        "the delays of all the agents",
        solve_as_one,
        SUM_OF_COSTS,
        ROUTED - {"stops"},
        lambda search: _once(_wants_relaxations(search)),
        backends=["cp"],
    ),
    # A user's rule.
    Method("tubes", near_the_hint, EITHER, EVERY_RULE, lambda search: _once(search.notes.hint)),
    Method(
        "the groups that the rule ties together",
        raise_by_groups,
        SUM_OF_COSTS,
        EVERY_RULE,
        lambda search: _once(search.notes.has_good_hint),
        needs_plan=True,
    ),
    Method(
        "the search without the rule",
        partial(relaxed.without_the_rule, search_for),
        EITHER,
        NO_RULE,
        lambda search: _once(own_rules_of(search.puzzle)),
        ignores=EVERY_RULE,
        backends=EVERY_BACKEND,
    ),
    Method(
        "the agents that the rule does not read",
        partial(relaxed.of_the_unread, search_for),
        SUM_OF_COSTS,
        NO_RULE,
        lambda search: _once(search.notes.unread),
        ignores=EVERY_RULE,
    ),
    Method(
        "the deadlines",
        deadlines.refute,
        EITHER,
        EVERY_RULE,
        _past_the_deadlines,
        backends=EVERY_BACKEND,
    ),
    # The whole models.
    Method(
        "the growing horizon",
        grow_to_the_end,
        MAKESPAN,
        EVERY_RULE,
        _whole_model,
        backends=EVERY_BACKEND,
    ),
    Method(
        "all plans within an excess",
        within_an_excess,
        SUM_OF_COSTS,
        EVERY_RULE,
        _within_an_excess,
        backends=EVERY_BACKEND,
    ),
)

# These also serve outside a search. The first of each kind that keeps a puzzle's rules is used.
JOINT_SEARCHES = {Direction.BACKWARD: UNTIMED, Direction.FORWARD: ASSIGNED}
TIDYINGS = {tidy.tidied: ASSIGNED, own_tidy.tidied: ASSIGNED | {OWN_RULES}}


def pruning_for(puzzle: Agents, memory_limit: int) -> AgentPruning:
    """The joint searches may ignore a new rule, as they then still bound the answer."""
    rules = rules_of(puzzle)
    suitable = (way for way, kept in JOINT_SEARCHES.items() if rules <= kept | UNROUTED)
    way = next(suitable, None)
    return AgentPruning(puzzle, memory_limit, way, bool(way and rules <= JOINT_SEARCHES[way]))


def tidied(puzzle: Agents, plan: Plan, memory_limit: int) -> Iterable[Plan]:
    for way, kept in TIDYINGS.items():
        if rules_of(puzzle) <= kept:
            return way(puzzle, plan, memory_limit)
    return ()
