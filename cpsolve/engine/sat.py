"""The one place that calls CP-SAT."""

import math
import time
from collections.abc import Callable
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

from cpsolve.checker import replay
from cpsolve.engine.catalog import Model
from cpsolve.engine.support import require_support
from cpsolve.errors import DisagreementError, IllegalPlanError, InputError, LimitError
from cpsolve.grid import Plan
from cpsolve.ledger import Attempt, Feasibility, Ledger
from cpsolve.limits import stoppable
from cpsolve.models.relaxation import Journey, Relaxation
from cpsolve.pruning import Candidates
from cpsolve.settings import Settings
from cpsolve.variant import MAKESPAN
from cpsolve.words import count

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
    """Builds and solves models for one solve, and books each attempt in its ledger."""

    def __init__(self, ledger: Ledger, settings: Settings, export: Export | None = None) -> None:
        self.ledger, self.settings, self.export = ledger, settings, export
        self.objective = ledger.kind.objective(ledger.puzzle)
        self.largest_model = settings.memory_limit // BYTES_PER_CONSTRAINT
        if settings.model_file:
            _ = self.model  # A fault in the user's file is reported even if no model gets built.

    @cached_property
    def model(self) -> Model:
        model = Model(self.settings.model, self.ledger.kind, self.objective)
        require_support(model.file, self.ledger.kind.rules_of(self.ledger.puzzle))
        return model

    def confirmed(self, plan: Plan) -> Plan:
        """A plan that no model found, once the user's model, if any, has found it too."""
        if not (file := self.settings.model_file):
            return plan
        if self.objective != MAKESPAN:
            cause = f"is not used by {self.ledger.backend} under --objective {self.objective}"
            raise InputError(file.name, None, f"{cause}; give --backend cp or groups")
        if found := self.along(plan, "one plan's positions"):
            return found
        cause = f"forbids the legal plan that {self.ledger.backend} found; give --backend cp"
        raise InputError(file.name, None, cause)

    def along(self, plan: Plan, scope: str) -> Plan | None:
        """What the model finds when its only candidates are this plan's positions."""
        kind, puzzle = self.ledger.kind, self.ledger.puzzle
        candidates = kind.pruning(puzzle, self.settings.memory_limit).along(plan)
        return self.attempt(puzzle, candidates, scope).plan

    def attempt(
        self,
        puzzle: object,
        candidates: Candidates,
        scope: str,
        effort: float = math.inf,
        without: str | None = None,
    ) -> Attempt:
        """Solve one horizon with about this much effort at most. Any plan has been replayed,
        unless it is that of the model `without` one of its rules.
        """
        horizon, kind, model = candidates.horizon, self.ledger.kind, self.model
        self.ledger.report(f"building the model ({scope})", horizon)
        began = time.perf_counter()
        encoding, constraints = model.build(puzzle, candidates.given)
        built = time.perf_counter()
        if without:
            model.drop(encoding, without)
        if self.export:
            self.ledger.exported = self.export(encoding.model.proto)

        self.ledger.report(f"CP-SAT is searching ({scope})", horizon)
        self.ledger.solver_calls += 1
        building = len(encoding.model.proto.constraints) * EFFORT_PER_CONSTRAINT
        solver = _solver(max(effort - building, effort / 3))
        with stoppable(solver.stop_search):
            status = self._search(solver, encoding.model)

        feasibility = Feasibility("feasible" if status == "OPTIMAL" else status.lower())
        plan = None
        if feasibility is Feasibility.FEASIBLE:
            plan = model.decode(encoding, solver)
            if not kind.may_idle:
                plan = tuple(state for state, _ in groupby(plan))
        if plan is not None and not without:
            replay(kind, puzzle, plan)
            if len(plan) > horizon + 1:
                raise IllegalPlanError(horizon + 1, f"the horizon is only {horizon} steps")

        attempt = Attempt(
            horizon=horizon,
            feasibility=feasibility,
            plan=plan,
            scope=scope,
            unpruned=candidates.unpruned,
            candidates=candidates.kept,
            variables=len(encoding.model.proto.variables),
            constraints=constraints,
            conflicts=solver.num_conflicts,
            build_seconds=built - began,
            solve_seconds=time.perf_counter() - built,
            effort=building + solver.deterministic_time * EFFORT_PER_DETERMINISTIC_SECOND,
        )
        # A CpModel refers to itself, and would wait for the garbage collector.
        vars(encoding.model).clear()
        self.ledger.log(attempt)
        return attempt

    def minimise(
        self, puzzle: object, relaxation: Relaxation, on_bound: Callable[[int], None]
    ) -> list[Journey]:
        """A solution of least total delay. `on_bound` gets what was proved, even at a limit."""
        horizon, model = len(relaxation.windows[0].candidates) - 1, self.model
        scope = f"{count(len(relaxation.windows), 'agent')}, {count(len(relaxation.cuts), 'cut')}"
        self.ledger.report(f"building the model ({scope})")
        began = time.perf_counter()
        encoding, constraints = model.build(puzzle, relaxation)
        built = time.perf_counter()
        if len(encoding.model.proto.constraints) > self.largest_model:
            raise LimitError(f"the model ({scope}) would not fit in the memory limit")

        self.ledger.report(f"CP-SAT is searching ({scope})")
        self.ledger.solver_calls += 1
        solver = _minimiser()
        with stoppable(solver.stop_search):
            status = self._search(solver, encoding.model)
            # With an objective FEASIBLE is not OPTIMAL: like UNKNOWN, it leaves only a bound.
            stopped = status in ("UNKNOWN", "FEASIBLE")
            # A user's objective is known to be the total delay only once there is a solution.
            if stopped and not self.settings.model_file:
                on_bound(math.floor(max(0, solver.best_objective_bound)))
        if stopped:
            raise LimitError("CP-SAT gave up before it proved its optimum")
        if status == "INFEASIBLE":
            raise DisagreementError(f"the model ({scope}) rules out every plan, but one is legal")
        journeys = model.decode_journeys(encoding, solver)
        delay = sum(journey.delay for journey in journeys)
        if not _minimises(encoding.model) or delay != solver.objective_value:
            raise InputError(model.file.name, None, "must minimise the sum of the delays")

        attempt = Attempt(
            horizon=horizon,
            feasibility=Feasibility.FEASIBLE,
            scope=f"{scope}, least delay {delay}",
            variables=len(encoding.model.proto.variables),
            constraints=constraints,
            conflicts=solver.num_conflicts,
            build_seconds=built - began,
            solve_seconds=time.perf_counter() - built,
        )
        vars(encoding.model).clear()
        self.ledger.log(attempt)
        on_bound(delay)
        return journeys

    def _search(self, solver: "CpSolver", model: "CpModel") -> str:
        status = solver.status_name(solver.solve(model))
        if status == "MODEL_INVALID":
            cause = f"CP-SAT rejects the model: {model.validate()}".splitlines()[0]
            raise InputError(self.model.file.name, None, cause)
        return status


def _minimises(model: "CpModel") -> bool:
    return model.has_objective() and model.proto.objective.scaling_factor >= 0


def _minimiser() -> "CpSolver":
    solver = _solver(math.inf)
    parameters = solver.parameters
    # Raise the bound from below, by one set of agents at a time that cannot all be on time.
    parameters.optimize_with_core = True
    # Polishing such a core means finding whole solutions, which is slow and seldom pays.
    parameters.core_minimization_level = 1
    parameters.cover_optimization = False
    # The rules work backwards from the goals, and so should the search.
    parameters.preferred_variable_order = parameters.IN_REVERSE_ORDER
    return solver


def _solver(effort: float) -> "CpSolver":
    from ortools.sat.python.cp_model import CpSolver

    solver = CpSolver()
    parameters = solver.parameters
    parameters.num_workers = 1  # So that plans repeat.
    parameters.catch_sigint_signal = False  # It would swallow Ctrl-C and keep the handler.
    parameters.max_deterministic_time = effort / EFFORT_PER_DETERMINISTIC_SECOND
    # Each of these costs more than it saves here, up to a second on a model that needs no search.
    parameters.cp_model_presolve = False
    parameters.use_sat_inprocessing = False
    parameters.cp_model_probing_level = 0
    parameters.symmetry_level = 0
    parameters.linearization_level = 0
    return solver
