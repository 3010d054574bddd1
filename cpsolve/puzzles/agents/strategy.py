"""Which method runs when. Every backend but `bfs` enters at `solve`.

Under the makespan:

    --backend cp       CP-SAT gets one model of all the agents for each horizon (`engine/horizon`).
    --backend groups   Negotiated congestion looks for a plan at the lower bound, with LaCAM as a
                       safety net. If it stalls, CP-SAT or a joint search of a few agents raises
                       that bound (`makespan.py`).
    no backend         `cp` for a small puzzle. A larger one gets a short try of `cp` if its model
                       is small, and then `groups` takes over with the bound so far.

Under the sum of costs, negotiation and then LaCAM look for any plan. If both fail, the search for
the makespan runs until it has one, or has proved that there is none. Then:

    --backend cp       CP-SAT minimises the delays of all the agents in one model.
    --backend groups   Large neighbourhood search improves the plan, while Lagrangian prices or
                       CP-SAT on components of conflicting agents raise the bound (`sum_of_costs/`).
    no backend         `groups`, unless the user has given a model and there are few agents.

Where agents have a choice of goals, an assignment and each team's flow come first, and the sum of
costs has a search of its own (`choice/`).

After any of these, the plan is tidied (`paths/tidy.py`). A method that does not honour the puzzle's
rules is left out. The methods are imported where they are used, so that a run loads neither NumPy
nor a method that it does not need.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from cpsolve.core.errors import InputError
from cpsolve.core.grid import Plan
from cpsolve.core.result import Proof
from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.horizon import search, solve_whole, strengthen
from cpsolve.engine.pruning import Bound
from cpsolve.engine.sat import Sat
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import AT_ANY_PLAN, SearchState
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.puzzle import Agents

if TYPE_CHECKING:
    from cpsolve.puzzles.agents.bounds.pruning import AgentPruning
    from cpsolve.puzzles.agents.paths.distances import Distances


def solve(state: SearchState, settings: Settings) -> None:
    """Search until the state is done. This may raise `NoPlanError` or `LimitError`."""
    if state.puzzle.objective != MAKESPAN:
        _minimise_sum_of_costs(state, settings)
    elif settings.backend == "cp":
        solve_whole(state, settings)
    else:
        _minimise_makespan(state, settings)


def _minimise_makespan(state: SearchState, settings: Settings) -> None:
    from cpsolve.puzzles.agents.bounds.pruning import AgentPruning
    from cpsolve.puzzles.agents.choice.flow import solve_teams_alone
    from cpsolve.puzzles.agents.makespan import MakespanSearch
    from cpsolve.puzzles.agents.motion import Trait
    from cpsolve.puzzles.agents.paths import routes

    sat, pruning = Sat(state, settings), AgentPruning(state.puzzle, settings.memory_limit)
    has_choice = Trait.CHOICE in pruning.motion.traits
    if not pruning.motion.suits(routes.HONOURS | Trait.CHOICE):
        return solve_whole(state, settings)
    if settings.backend is None and _is_small(state.puzzle):
        search(state, pruning, sat)
    elif settings.backend is None and not has_choice:
        strengthen(state, pruning, 0 if settings.prune == 0 else 1)
        if pruning.fits(state.target, params.SMALL_MODEL_CONSTRAINTS):
            search(state, pruning, sat, params.SMALL_MODEL_EFFORT)
    if state.is_done:
        return

    state.backend = "groups"
    strengthen(state, pruning, 1)
    if settings.prune is None and pruning.stuck:
        strengthen(state, pruning, len(pruning.stuck))  # This proves that there is no plan.
    distances = pruning.distances
    if has_choice:
        distances = pruning.assignments.within(state.proof_target)
        strengthen(state, pruning, 1)  # Closures may have made that assignment end later.
        solve_teams_alone(pruning.motion, distances, sat)
    if not state.is_done:
        MakespanSearch(pruning, distances, sat).run()


def _is_small(puzzle: Agents) -> bool:
    """Whether cells ** max(3, agents) is so small that a joint search can back up CP-SAT."""
    agents = len(puzzle.names)
    cells = puzzle.positions(0) // agents
    # With 25 agents any map is too large, and a far higher power would be slow to compute.
    states: int = cells ** max(3, min(agents, 25))
    return states <= params.SMALL_PUZZLE_STATES


def _minimise_sum_of_costs(state: SearchState, settings: Settings) -> None:
    from cpsolve.puzzles.agents.bounds.pruning import AgentPruning
    from cpsolve.puzzles.agents.motion import Trait
    from cpsolve.puzzles.agents.paths import routes
    from cpsolve.puzzles.agents.sum_of_costs import anytime, bounding, whole

    few = len(state.puzzle.names) <= params.FEW_AGENTS_FOR_A_USERS_MODEL
    state.backend = settings.backend or ("cp" if settings.model_file and few else "groups")
    sat, pruning = Sat(state, settings), AgentPruning(state.puzzle, settings.memory_limit)
    if settings.model:
        _ = sat.model  # A model of the makespan is refused even if none would get built.
    state.use_strength(1)
    pruning.strengthen(1)
    distances, motion = pruning.distances, pruning.motion
    if Trait.CHOICE in motion.traits or (settings.model and sat.model.takes_candidates):
        return _minimise_with_choice(pruning, sat)
    least = sum(map(distances.distance, motion.agents))
    state.raise_bound(Bound(least, Proof.DISTANCE, "the sum of the distances"))
    plan = _first_plan(distances, sat)
    if state.is_done:
        return
    if state.backend == "groups" and motion.suits(routes.HONOURS):
        anytime.AnytimeSearch(distances, sat, plan).run()
    else:
        whole.solve_whole_relaxation(bounding.Bounding(distances, sat))


def _minimise_with_choice(pruning: "AgentPruning", sat: Sat) -> None:
    from cpsolve.puzzles.agents.choice.sum_of_costs import ChoiceSearch
    from cpsolve.puzzles.agents.paths import routes

    if sat.settings.model and not sat.model.takes_candidates:
        cause = 'must have OBJECTIVE = "either" to solve the sum of costs with a choice of goals'
        raise InputError(sat.model.file.name, None, cause)
    choice = ChoiceSearch(pruning, sat)
    plan = _first_plan(choice.assigned, sat)
    if sat.state.backend == "groups" and choice.assigned.motion.suits(routes.HONOURS):
        choice.run(plan)
    else:
        choice.run_model()


def _first_plan(distances: "Distances", sat: Sat) -> Plan:
    """Find some plan before any bound, so that a limit leaves one. This may raise `NoPlanError`.

    No relaxation of the sum of costs could show that there is none.
    """
    from cpsolve.puzzles.agents.sum_of_costs import planning

    state, settings = sat.state, sat.settings
    state.report("looking for a first plan")
    plan = state.plan or planning.first_plan(distances, settings.memory_limit)
    plan = plan or _any_plan(state, settings)
    if not state.plan:
        sat.submit_plan(plan, required=False)
    return plan


def _any_plan(state: SearchState, settings: Settings) -> Plan:
    """The first plan that the search for the makespan finds. This may raise `NoPlanError`."""

    def hand_over_counts(makespan: SearchState) -> None:
        state.count_work(makespan.solver_calls, makespan.solver_conflicts)
        makespan.solver_calls = makespan.solver_conflicts = 0

    state.report("looking for any plan")
    puzzle = replace(state.puzzle, objective=MAKESPAN)
    makespan = SearchState(state.kind, puzzle, stop=AT_ANY_PLAN, on_better=hand_over_counts)
    _minimise_makespan(makespan, replace(settings, backend=None, model=None, prune=None))
    assert makespan.plan
    return makespan.plan
