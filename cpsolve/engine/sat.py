"""The one place that calls CP-SAT.

Each horizon gets a new model, since CP-SAT does not solve incrementally. Building a model through
the Python API often takes longer than solving it, so fewer candidates matter more than parameters.
OR-Tools is imported only to build a model, because that import takes longer than most solves.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

from cpsolve.core.errors import DisagreementError, IllegalPlanError, InputError, LimitError
from cpsolve.core.grid import Plan
from cpsolve.core.limits import stoppable
from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.catalog import Model
from cpsolve.engine.checker import replay
from cpsolve.engine.listing import name_constraints
from cpsolve.engine.parameters import (
    FOR_A_HORIZON,
    FOR_THE_LEAST_DELAY,
    FOR_THE_LEAST_SUM,
    solver_with,
)
from cpsolve.engine.pruning import Candidates
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import Attempt, Feasibility, SearchState
from cpsolve.models.relaxation import Journey, Relaxation

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver

# Effort is counted, not timed. These rates make a unit of it about a second.
EFFORT_PER_CONSTRAINT = 12e-6
EFFORT_PER_DETERMINISTIC_SECOND = 1.5
# Measured peak while solving. CP-SAT ignores its own memory limit, so size is capped beforehand.
BYTES_PER_CONSTRAINT = 2000

Export = Callable[[Any], str]
"""Makes a text of a model's protocol buffer."""


class Sat:
    """Builds and solves the models of one search, and logs each attempt in its state."""

    def __init__(
        self, state: SearchState, settings: Settings, export: Export | None = None
    ) -> None:
        self.state, self.settings, self.export = state, settings, export
        self.objective = state.kind.objective(state.puzzle)
        self.largest_model = settings.memory_limit // BYTES_PER_CONSTRAINT
        self.effort = 0.0
        """The effort of all its attempts so far."""
        if settings.model_file:
            _ = self.model  # A fault in the user's file is reported even if no model gets built.

    @cached_property
    def model(self) -> Model:
        """The model file. It is loaded on first use, since that imports OR-Tools."""
        kind, puzzle = self.state.kind, self.state.puzzle
        model = Model(self.settings.model or kind.model_for(puzzle), kind, self.objective)
        model.require_support(kind.rules_of(kind.for_model(puzzle)))
        return model

    def submit_plan(self, plan: Plan, *, required: bool) -> None:
        """Submit a plan that some other method found, unless the user's model forbids it.

        Every such plan comes through here, so none is shown that the user's model rules out. A
        forbidden plan is passed over, but if the search cannot go on without it, it is `required`
        and the model is refused.
        """
        state, file = self.state, self.settings.model_file
        if not file:
            return state.submit_plan(plan)
        plan, cost = state.check_plan(plan)
        if state.cost is not None and cost > state.cost:
            return
        if found := self._solve_along(plan):
            state.submit_plan(found)
        elif required:
            advice = "" if state.backend == "cp" else "; give --backend cp"
            cause = f"forbids the legal plan that {state.backend} found{advice}"
            raise InputError(file.name, None, cause)

    def _solve_along(self, plan: Plan) -> Plan | None:
        """The plan that the model finds when its only candidates are this plan's positions."""
        kind, puzzle, scope = self.state.kind, self.state.puzzle, "one plan's positions"
        asked = puzzle  # The objective decides in which form the pruning gives the positions.
        if self.model.takes_candidates and self.objective != MAKESPAN:
            asked = replace(puzzle, objective=MAKESPAN)
        candidates = kind.pruning(asked, self.settings.memory_limit).along(plan)
        if self.model.takes_candidates:
            return self.attempt(puzzle, candidates, scope).plan
        journeys = self.minimise(puzzle, candidates.given, scope, lambda delay: None)
        return None if any(journey.delay for journey in journeys) else plan

    def attempt(
        self,
        puzzle: object,
        candidates: Candidates,
        scope: str,
        effort: float = math.inf,
        without: str | None = None,
    ) -> Attempt:
        """Solve one horizon, with about this much effort at most. `scope` labels it in the log.

        Any plan has been replayed, unless the model was built `without` one of its rules. Under the
        sum of costs it is the cheapest within the candidates.
        """
        horizon, kind, model = candidates.horizon, self.state.kind, self.model
        encoding, attempt = self._build(puzzle, candidates, scope)
        if without:
            model.drop(encoding, without)
        if self.export:
            name_constraints(encoding.model.proto, model.rules)
            self.state.exported = self.export(encoding.model.proto)
        ours = FOR_A_HORIZON if self.objective == MAKESPAN else FOR_THE_LEAST_SUM
        solver = self._solver(ours, max(effort - attempt.effort, effort / 3))
        with stoppable(solver.stop_search):
            attempt = self._search(solver, encoding.model, attempt)

        if attempt.feasibility is Feasibility.FEASIBLE:
            plan = kind.relabel(puzzle, model.decode(encoding, solver))
            if not kind.may_idle:
                plan = tuple(cells for cells, _ in groupby(plan))
            if not without:
                replay(kind, puzzle, plan)
                if len(plan) > horizon + 1:
                    raise IllegalPlanError(horizon + 1, f"the horizon is only {horizon} steps")
            if self.objective != MAKESPAN:
                cost = kind.cost(puzzle, plan)
                if not _minimises(encoding.model) or cost != solver.objective_value:
                    raise InputError(model.file.name, None, "must minimise the sum of costs")
            attempt = replace(attempt, plan=plan)
        self._finish(encoding.model, attempt)
        return attempt

    def minimise(
        self,
        puzzle: object,
        relaxation: Relaxation,
        scope: str,
        on_bound: Callable[[int], None],
        effort: float = math.inf,
    ) -> list[Journey]:
        """Find a solution of least total delay, or none if that takes more than this effort.

        `on_bound` is told each bound, even at a limit.
        """
        horizon = len(relaxation.windows[0].candidates) - 1
        encoding, attempt = self._build(puzzle, Candidates(horizon, relaxation), scope)
        if len(encoding.model.proto.constraints) > self.largest_model:
            raise LimitError(f"the model ({scope}) would not fit in the memory limit")
        solver = self._solver(FOR_THE_LEAST_DELAY, effort)
        with stoppable(solver.stop_search):
            attempt = self._search(solver, encoding.model, attempt)
            # A user's objective is known to be the total delay only once there is a solution.
            if attempt.feasibility is Feasibility.UNKNOWN and not self.settings.model_file:
                on_bound(math.floor(max(0, solver.best_objective_bound)))

        if attempt.feasibility is Feasibility.UNKNOWN:
            if math.isinf(effort):
                raise LimitError("CP-SAT gave up before it proved its optimum")
            self._finish(encoding.model, attempt)
            return []
        if attempt.feasibility is Feasibility.INFEASIBLE:
            raise DisagreementError(f"the model ({scope}) rules out every plan, but one is legal")
        journeys = self.model.decode_journeys(encoding, solver)
        delay = sum(journey.delay for journey in journeys)
        if not _minimises(encoding.model) or delay != solver.objective_value:
            raise InputError(self.model.file.name, None, "must minimise the sum of the delays")
        self._finish(encoding.model, replace(attempt, scope=f"{scope}, least delay {delay}"))
        on_bound(delay)
        return journeys

    def _build(self, puzzle: object, candidates: Candidates, scope: str) -> tuple[Any, Attempt]:
        """Build a model. Return its encoding, and an attempt that so far holds only its size."""
        model, horizon = self.model, candidates.horizon
        shown = horizon if self.objective == MAKESPAN else None
        self.state.report(f"building the model ({scope})", shown)
        began = time.perf_counter()
        encoding, constraints = model.build(puzzle, candidates.given)
        attempt = Attempt(
            horizon=horizon,
            feasibility=Feasibility.UNKNOWN,
            scope=scope,
            unpruned=candidates.unpruned,
            candidates=candidates.kept,
            variables=len(encoding.model.proto.variables),
            constraints=constraints,
            build_seconds=time.perf_counter() - began,
            effort=len(encoding.model.proto.constraints) * EFFORT_PER_CONSTRAINT,
        )
        return encoding, attempt

    def _solver(self, ours: str, effort: float) -> "CpSolver":
        """A solver that gives up after about this much effort. The user's parameters come last."""
        overrides = (self.model.parameters, self.settings.cp_sat or "")
        return solver_with(ours, overrides, effort / EFFORT_PER_DETERMINISTIC_SECOND)

    def _search(self, solver: "CpSolver", model: "CpModel", attempt: Attempt) -> Attempt:
        """Run CP-SAT on a model, and return the attempt with the outcome filled in."""
        shown = attempt.horizon if self.objective == MAKESPAN else None
        self.state.report(f"CP-SAT is searching ({attempt.scope})", shown)
        self.state.count_work(calls=1)
        began = time.perf_counter()
        status = solver.status_name(solver.solve(model))
        self.state.count_work(conflicts=solver.num_conflicts)
        if status == "MODEL_INVALID":
            cause = f"CP-SAT rejects the model: {model.validate()}".splitlines()[0]
            raise InputError(self.model.file.name, None, cause)
        if status == "FEASIBLE" and self.objective != MAKESPAN:
            status = "UNKNOWN"  # A solution that may not be the least proves nothing.
        return replace(
            attempt,
            feasibility=Feasibility("feasible" if status == "OPTIMAL" else status.lower()),
            conflicts=solver.num_conflicts,
            solve_seconds=time.perf_counter() - began,
            effort=attempt.effort + solver.deterministic_time * EFFORT_PER_DETERMINISTIC_SECOND,
        )

    def _finish(self, model: "CpModel", attempt: Attempt) -> None:
        """Log an attempt, and free its model."""
        vars(model).clear()  # A CpModel refers to itself, and would wait for the garbage collector.
        self.effort += attempt.effort
        self.state.log(attempt)


def _minimises(model: "CpModel") -> bool:
    """Whether the model has an objective, and does not maximise it."""
    return model.has_objective() and model.proto.objective.scaling_factor >= 0
