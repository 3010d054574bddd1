"""The one place that calls CP-SAT."""

import math
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from cpsolve.engine.catalog import ModelFile
from cpsolve.errors import IllegalPlanError, InputError
from cpsolve.ledger import Attempt, Ledger, Verdict
from cpsolve.limits import shielded
from cpsolve.models import AgentCandidates, BlockCandidates
from cpsolve.puzzles import Puzzle, check
from cpsolve.settings import Settings

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver

# Effort is counted, not timed. These rates make a unit of it about a second.
EFFORT_PER_CONSTRAINT = 12e-6
EFFORT_PER_DETERMINISTIC_SECOND = 1.5
# Measured peak while solving. CP-SAT ignores its own memory limit, so size is capped beforehand.
BYTES_PER_CONSTRAINT = 2000


class Sat:
    """Builds and solves models for one solve, and books each attempt in its ledger."""

    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self.ledger = ledger
        self.settings = settings
        self.largest_model = settings.memory_limit // BYTES_PER_CONSTRAINT
        self.on_model: Callable[[CpModel], None] | None = None
        if settings.model:
            _ = self.file  # A fault in the user's file is reported even if no model gets built.

    @cached_property
    def file(self) -> ModelFile:
        return ModelFile(self.settings.model, self.ledger.puzzle)

    def attempt(
        self,
        puzzle: Puzzle,
        candidates: AgentCandidates | BlockCandidates,
        scope: str,
        effort: float = math.inf,
    ) -> Attempt:
        """Solve one horizon with about this much effort at most. Any plan has been replayed."""
        horizon = len(candidates) - 1
        file = self.file
        self.ledger.report(f"building the model ({scope})", horizon)
        began = time.perf_counter()
        encoding, constraints = file.build(puzzle, candidates)
        built = time.perf_counter()
        if self.on_model:
            self.on_model(encoding.model)

        self.ledger.report(f"CP-SAT is searching ({scope})", horizon)
        self.ledger.solver_calls += 1
        building = len(encoding.model.proto.constraints) * EFFORT_PER_CONSTRAINT
        solver = _solver(max(effort - building, effort / 3))
        with shielded(solver.stop_search):
            status = solver.status_name(solver.solve(encoding.model))
        if status == "MODEL_INVALID":
            cause = f"CP-SAT rejects the model: {encoding.model.validate()}".splitlines()[0]
            raise InputError(file.file, None, cause)

        verdict = Verdict("feasible" if status == "OPTIMAL" else status.lower())
        plan = None
        if verdict is Verdict.FEASIBLE:
            with file.blamed():
                states = encoding.decode(solver)
                plan = tuple(tuple((int(x), int(y)) for x, y in state) for state in states)
            check(puzzle, plan)
            if len(plan) > horizon + 1:
                raise IllegalPlanError(horizon + 1, f"the horizon is only {horizon} steps")

        attempt = Attempt(
            horizon=horizon,
            verdict=verdict,
            plan=plan,
            scope=scope,
            unpruned=puzzle.positions(horizon) * (horizon + 1),
            candidates=_count(candidates),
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


def _count(candidates: AgentCandidates | BlockCandidates) -> int:
    steps = (step.values() if isinstance(step, Mapping) else step for step in candidates)
    return sum(len(positions) for step in steps for positions in step)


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
