"""The `groups` backend, for puzzles whose whole model is too large.

Agents are placed one by one and negotiate their conflicts away; CP-SAT gets the groups that
cannot. That finds plans. The bound rises only through subsets solved with no restriction at all.
"""

from collections.abc import Sequence

import numpy as np

from cpsolve.engine.horizon import search, strengthen
from cpsolve.engine.sat import EFFORT_PER_CONSTRAINT, Sat
from cpsolve.ledger import Attempt, Ledger
from cpsolve.pruning import Bound
from cpsolve.puzzles.agents.groups.layout import Layout
from cpsolve.puzzles.agents.groups.repair import repair_conflict
from cpsolve.puzzles.agents.groups.traffic import Traffic
from cpsolve.puzzles.agents.pruning import AgentPruning

TIGHTEST = 12  # The agents with the longest distances settle first, and on their own.
REPAIRABLE = 8  # With more agents in conflict than this, negotiation is the quicker way.
PATIENCE = 8  # Rounds without progress that count as a stall, at first.


def solve_in_groups(ledger: Ledger, pruning: AgentPruning, sat: Sat) -> None:
    """Close the ledger, or run until a limit strikes. No choice depends on the clock."""
    ledger.backend = "groups"
    strengthen(ledger, pruning, 1)
    if sat.settings.prune is None and pruning.stuck:
        strengthen(ledger, pruning, len(pruning.stuck))
    _Groups(ledger, pruning, sat).run()


class _Groups:
    def __init__(self, ledger: Ledger, pruning: AgentPruning, sat: Sat) -> None:
        self.ledger, self.pruning, self.sat = ledger, pruning, sat
        self.order = pruning.longest_first()
        self.stalls = 0

    def run(self) -> None:
        ledger = self.ledger
        traffic = Traffic(Layout(self.pruning), ledger.bound.value, self.sat.settings.memory_limit)
        traffic.place(self.order[:TIGHTEST])
        while not self._settle(traffic) and self._prove_with_tightest():
            if ledger.closed:
                return
            traffic.retarget(ledger.bound.value)

        ledger.report("placing the agents", traffic.horizon)
        traffic.place(self.order)
        if not self._settle(traffic, only_if_converging=True):
            # This may take long, so first make sure that a limit would leave some plan.
            loose = traffic.stretched(self._looser(traffic.horizon))
            while not ledger.plan:
                self._work_on(loose)
            if ledger.closed or traffic.horizon < ledger.bound.value or not self._settle(traffic):
                traffic = loose
        while not ledger.closed:
            self._work_on(traffic)

    def _work_on(self, traffic: Traffic) -> None:
        """Try one horizon. Then loosen it if there is no plan yet, or else tighten it."""
        ledger = self.ledger
        if self._settle(traffic):
            ledger.offer(self.sat.confirmed(traffic.plan()))
        else:
            self._after_stall(traffic)
        low, high, horizon = ledger.bound.value, ledger.steps, traffic.horizon
        if high is None:
            horizon = self._looser(horizon)
        elif horizon >= high:
            horizon = high - max(1, (high - low) // 3)
        else:
            horizon = (horizon + high) // 2
        if not ledger.closed and max(low, horizon) != traffic.horizon:
            traffic.retarget(max(low, horizon))

    def _looser(self, horizon: int) -> int:
        low = self.ledger.bound.value
        return max(low, min(horizon + max(2, horizon // 6), 8 * low + 50))

    def _settle(self, traffic: Traffic, only_if_converging: bool = False) -> bool:
        """Work on the conflicts until they are gone, or until that stalls."""
        patience = PATIENCE * 1.3 ** min(self.stalls, 20)
        fewest, idle = 2 * len(self.order), 0.0
        while conflicted := traffic.conflicted():
            self.ledger.report(f"{len(conflicted)} agents in conflict", traffic.horizon)
            if only_if_converging and len(conflicted) > max(2 * REPAIRABLE, 0.8 * fewest):
                return False
            if len(conflicted) < fewest:
                fewest, idle = len(conflicted), 0.0
            # A round with few agents is cheap, so it counts for less.
            idle += min(1, len(conflicted) / (4 + len(self.order) / 8))
            if idle > patience:
                return self._repair(traffic)
            traffic.negotiate(conflicted)
        return True

    def _repair(self, traffic: Traffic) -> bool:
        for _ in range(REPAIRABLE):
            conflicted = traffic.conflicted()
            if not 0 < len(conflicted) <= REPAIRABLE:
                return not conflicted
            if not repair_conflict(traffic, self.sat, conflicted[0]):
                break
        return False

    def _after_stall(self, traffic: Traffic) -> None:
        """Perhaps the bound is too low. Each try is larger, so in the end it is the whole model."""
        self.stalls += 1
        size = int(2 * 1.5 ** min(self.stalls - 1, 30) + 0.5)
        suspects = np.argsort(-traffic.retries, kind="stable")[:size].tolist()
        self._prove(suspects, effort=0.2 * 1.4 ** min(self.stalls, 60))

    def _prove_with_tightest(self, effort: float = 1.2) -> bool:
        most = effort / 2 / EFFORT_PER_CONSTRAINT
        agents = self.pruning.fitting(self.order, self.ledger.bound.value, most)
        return len(agents) > 1 and self._prove(agents, effort)

    def _prove(self, agents: Sequence[int], effort: float) -> bool:
        """Solve these agents alone, and say whether that raised the bound."""
        ledger, before = self.ledger, self.ledger.bound.value

        def on_entry(entry: Bound | Attempt) -> None:
            if isinstance(entry, Bound) and entry.value > ledger.bound.value:
                ledger.raise_bound(entry)

        puzzle = self.pruning.puzzle.subset(sorted(agents))
        whole = len(agents) == len(self.order)
        part = Ledger(ledger.kind, puzzle, bound=ledger.bound, on_entry=on_entry, partial=True)
        pruning = AgentPruning(puzzle, self.sat.settings.memory_limit // 2)
        try:
            search(ledger if whole else part, pruning, self.sat, effort)
        finally:
            ledger.use_strength(pruning.strength)
        return ledger.closed or ledger.bound.value > before
