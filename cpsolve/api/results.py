"""Makes the result of a search, whether it has ended or is stopped on its way."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from cpsolve.core.grid import Plan, headings_of
from cpsolve.core.result import Proof, Result
from cpsolve.core.statement import Status
from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles import Puzzle, type_of

STOPPED = "the search was stopped"


def result_of(state: SearchState, began: float, reason: str | None = None) -> Result:
    """What the state has proved. This is quick, as it leaves the agents' costs to `completed`."""
    kind, puzzle = state.kind, state.puzzle
    unproven = Status.FEASIBLE if state.plan else Status.UNKNOWN
    reasons = [None if state.is_solved else reason, state.remark]
    return Result(
        status=Status.OPTIMAL if state.is_solved else unproven,
        plan=state.plan,
        moves=state.moves if state.plan else None,
        lower_bound=state.bound.value,
        evidence=state.evidence,
        backend=state.backend,
        proof=Proof.BFS if state.backend == "bfs" else state.bound.proof,
        solver_calls=state.solver_calls,
        solver_conflicts=state.solver_conflicts,
        seconds=time.perf_counter() - began,
        prune=state.strength,
        reason="; ".join(filter(None, reasons)) or None,
        partly_tidy=state.is_partly_tidy,
        objective=kind.objective(puzzle),
        rules=kind.rules_of(puzzle),
        sum_of_costs=None if kind.objective(puzzle) == MAKESPAN else state.cost,
    )


def completed(result: Result, puzzle: Puzzle, settings: Settings, start: Plan | None) -> Result:
    """The result with all that follows from its plan and from the plan that it started from.

    It also gets a proviso if its bound rests on a user's file.
    """
    kind = type_of(puzzle)
    if start:
        result = replace(result, given_cost=kind.cost(puzzle, start))
    if result.plan and kind.costs:
        costs = tuple(kind.costs(puzzle, result.plan))
        served = tuple(map(tuple, kind.served(puzzle, result.plan)))
        result = replace(
            result,
            costs=costs,
            sum_of_costs=sum(costs),
            headings=headings_of(result.plan),
            served=served if any(served) else None,
        )
    if kind.own_rules(puzzle) and result.status is Status.UNKNOWN:
        result = replace(result, reason=f"{result.reason}; it may be that no plan keeps your rule")
    file = settings.model_file or kind.file
    rests_on_the_model = result.proof is Proof.CP_SAT and not result.cross_checked
    if file and rests_on_the_model:
        proviso = f"only if {file.name} forbids no legal plan"
        reason = f"{result.reason}, and the bound holds {proviso}" if result.reason else proviso
        return replace(result, reason=reason)
    return result


@dataclass
class BestSoFar:
    """The best that one case's solve has announced, which outlives Ctrl-C and `StopSearch`."""

    puzzle: Puzzle
    settings: Settings
    start: Plan | None = None  # A legal plan to start from.
    log: Callable[[Result], None] | None = None  # It hears each new cost and bound.
    final: Callable[[], Result] | None = None  # It gives the result of a solve that has ended.
    _best: Result | None = None
    _kept_at: float = 0
    _work: tuple[int, int] = (0, 0)  # CP-SAT's calls and conflicts, whichever result is the best.

    def keep(self, result: Result) -> None:
        """Keep a result, unless it is worse. That happens when a cross-check begins afresh."""
        self._work = max(self._work, (result.solver_calls, result.solver_conflicts))
        before = self._best
        if before is None or _rank(result) <= _rank(before):
            self._best, self._kept_at = result, time.perf_counter()
            if self.log and _rank(result) < (_rank(before) if before else (math.inf, 0)):
                self.log(result)

    def result(self) -> Result:
        """The result if the solve is stopped now. Nothing is tidied, so that this is prompt."""
        if self.final:
            return self.final()
        kind, now = type_of(self.puzzle), time.perf_counter()
        if self._best:
            best = replace(self._best, seconds=self._best.seconds + now - self._kept_at)
        else:
            plan = None if self.settings.model_file else self.start  # That model may forbid it.
            cost = kind.cost(self.puzzle, plan) if plan else None
            backend = self.settings.backend or "cp"
            best = result_of(SearchState(kind, self.puzzle, backend, plan=plan, cost=cost), now)
        best = replace(best, solver_calls=self._work[0], solver_conflicts=self._work[1])
        reason = STOPPED if best.answer is None else best.reason
        best = replace(best, reason=reason, partly_tidy=bool(best.plan and kind.tidy))
        return completed(best, self.puzzle, self.settings, self.start)


def _rank(result: Result) -> tuple[float, float]:
    """A cheaper plan comes first, and then a higher bound."""
    return result.bounds.most, -result.bounds.least
