"""The one place that calls CP-SAT.

Each horizon gets a new model, since CP-SAT does not solve incrementally. Building a model through
the Python API often takes longer than solving it, so fewer candidates matter more than parameters.
OR-Tools is imported only to build a model, because that import takes longer than most solves.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from cpsolve.core.errors import DisagreementError, IllegalPlanError, InputError, LimitError
from cpsolve.core.grid import Cell, Plan, Pose
from cpsolve.core.limits import stoppable
from cpsolve.core.variant import MAKESPAN, Objective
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
from cpsolve.models.relaxation import Journey, Relaxation, Stance, Window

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
        self,
        state: SearchState,
        settings: Settings,
        export: Export | None = None,
        objective: Objective | None = None,
    ) -> None:
        """The models are those of the puzzle's objective, unless another is given."""
        self.state, self.settings, self.export = state, settings, export
        self.objective = objective or state.kind.objective(state.puzzle)
        self.largest_model = settings.memory_limit // BYTES_PER_CONSTRAINT
        self.effort = 0.0
        """The effort of all its attempts so far."""
        self._model: Model | None = None
        if settings.model_file:
            self.load_model()  # A fault in the user's file is reported even if no model gets built.

    def load_model(self) -> Model:
        """The model file. It is loaded at the first call, since that imports OR-Tools."""
        if self._model is None:
            kind, puzzle = self.state.kind, self.state.puzzle
            self._model = Model(self.settings.model or kind.model_for(puzzle), kind, self.objective)
            self._model.require_support(puzzle)
        return self._model

    def most_constraints(self, effort: float) -> float:
        """The size of the largest model that fits in memory, and leaves some effort to solve it."""
        return min(self.largest_model, 0.6 * effort / EFFORT_PER_CONSTRAINT)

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
        if self.load_model().takes_candidates:
            pruning = kind.pruning(puzzle, self.settings.memory_limit)
            return self.attempt(puzzle, pruning.along(plan), scope).plan
        assert kind.costs
        relaxation = _relaxation_along(plan, kind.costs(puzzle, plan))
        journeys = self.minimise(puzzle, relaxation, scope, lambda delay: None)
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
        horizon, kind, model = candidates.horizon, self.state.kind, self.load_model()
        encoding, attempt = self.build(puzzle, candidates, scope)
        if without:
            model.drop(encoding, without)
        ours = FOR_A_HORIZON if self.objective == MAKESPAN else FOR_THE_LEAST_SUM
        left = max(effort - attempt.effort, effort / 3)
        solver, attempt = self.solve(encoding.model, attempt, ours, left)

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
        self.finish(encoding.model, attempt)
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
        encoding, attempt = self.build(puzzle, Candidates(horizon, relaxation), scope)
        if len(encoding.model.proto.constraints) > self.largest_model:
            raise LimitError(f"the model ({scope}) would not fit in the memory limit")
        # A user's objective is known to be the total delay only once there is a solution.
        listener = None if self.settings.model_file else on_bound
        solver, attempt = self.solve(encoding.model, attempt, FOR_THE_LEAST_DELAY, effort, listener)

        if attempt.feasibility is Feasibility.UNKNOWN:
            self.finish(encoding.model, attempt)
            return []
        if attempt.feasibility is Feasibility.INFEASIBLE:
            raise DisagreementError(f"the model ({scope}) rules out every plan, but one is legal")
        journeys = self.load_model().decode_journeys(encoding, solver)
        delay = sum(journey.delay for journey in journeys)
        if not _minimises(encoding.model) or delay != solver.objective_value:
            name = self.load_model().file.name
            raise InputError(name, None, "must minimise the sum of the delays")
        self.finish(encoding.model, replace(attempt, scope=f"{scope}, least delay {delay}"))
        on_bound(delay)
        return journeys

    def build(self, puzzle: object, candidates: Candidates, scope: str) -> tuple[Any, Attempt]:
        """Build a model. Return its encoding, and an attempt that so far holds only its size."""
        model, horizon = self.load_model(), candidates.horizon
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

    def solve(
        self,
        model: "CpModel",
        attempt: Attempt,
        parameters: str,
        effort: float,
        on_bound: Callable[[int], None] | None = None,
    ) -> tuple["CpSolver", Attempt]:
        """Solve a model that `build` made. Return the solver, and the attempt with its outcome.

        If the search is cut short, even by a limit, `on_bound` is told its bound on the objective.
        """
        if self.export:
            name_constraints(model.proto, self.load_model().rules)
            self.state.exported = self.export(model.proto)
        shown = attempt.horizon if self.objective == MAKESPAN else None
        self.state.report(f"CP-SAT is searching ({attempt.scope})", shown)
        self.state.count_work(calls=1)
        source, began = self.load_model(), time.perf_counter()
        layers = parameters, source.parameters, self.settings.cp_sat or ""
        with self.call(model, source.file.name, layers, effort) as (solver, status):
            self.state.count_work(conflicts=solver.num_conflicts)
            if status == "FEASIBLE" and self.objective != MAKESPAN:
                status = "UNKNOWN"  # A solution that may not be the least proves nothing.
            if on_bound and status == "UNKNOWN":
                on_bound(math.floor(max(0, solver.best_objective_bound)))
        return solver, replace(
            attempt,
            feasibility=Feasibility("feasible" if status == "OPTIMAL" else status.lower()),
            conflicts=solver.num_conflicts,
            solve_seconds=time.perf_counter() - began,
            effort=attempt.effort + solver.deterministic_time * EFFORT_PER_DETERMINISTIC_SECOND,
        )

    @staticmethod
    @contextmanager
    def call(
        model: "CpModel", author: str, parameters: Sequence[str], effort: float = math.inf
    ) -> Iterator[tuple["CpSolver", str]]:
        """Run CP-SAT, and give the solver and the name of its status. Later parameters win.

        The block runs even if a limit has stopped the solver. A faulty model is the `author`'s.
        """
        ours, overrides = parameters[0], tuple(parameters[1:])
        solver = solver_with(ours, overrides, effort / EFFORT_PER_DETERMINISTIC_SECOND)
        with stoppable(solver.stop_search):
            status = solver.status_name(solver.solve(model))
            if status == "MODEL_INVALID":
                cause = f"CP-SAT rejects the model: {model.validate()}".splitlines()[0]
                raise InputError(author, None, cause)
            yield solver, status
        if math.isinf(effort) and status not in ("OPTIMAL", "INFEASIBLE"):
            raise LimitError("CP-SAT reached a limit of its own before it had an answer")

    def finish(self, model: "CpModel", attempt: Attempt) -> None:
        """Log an attempt, and free its model."""
        vars(model).clear()  # A CpModel refers to itself, and would wait for the garbage collector.
        self.effort += attempt.effort
        self.state.log(attempt)


def _minimises(model: "CpModel") -> bool:
    """Whether the model has an objective, and does not maximise it."""
    return model.has_objective() and model.proto.objective.scaling_factor >= 0


def _relaxation_along(plan: Plan, costs: Iterable[int]) -> Relaxation:
    """A relaxation in which an agent has no delay only if it follows the whole of its path."""
    windows = [
        Window(cost, len(path), [[_stance(each)] for each in path], shortcuts={})
        for cost, path in zip(costs, zip(*plan, strict=True), strict=True)
    ]
    return Relaxation(windows, cuts=())


def _stance(position: Cell) -> Stance:
    return (*position, position.heading) if isinstance(position, Pose) else position
