"""Looks for a plan at the least makespan, for puzzles whose whole model is too large to build.

With many agents the shortest plan nearly always takes as long as the longest single distance. So
most of the work is to find a plan at that bound, and CP-SAT is often not called at all.

1. The agents take their cheapest paths one by one, with the longest distance first.
2. They negotiate their conflicts away, as `negotiation.py` describes.
3. If that stalls, the bound may be too low. Some agents are then solved alone, by CP-SAT and joint
   search. Every plan of the whole puzzle is a plan for them too, so their bound holds for all.
   Nothing else here raises the bound, or proves that there is no plan.
4. If progress is slow, a plan at a looser horizon is secured first. Then the bound is tried again,
   and failing that the plan is shortened step by step.

There is no counting bound for a passage that many agents must cross both ways, so such cases end as
`feasible`. A large unsolvable case ends as `unknown` if its proof needs more agents than can be
searched jointly.
"""

from collections.abc import Sequence

import numpy as np

from cpsolve.engine.horizon import search
from cpsolve.engine.pruning import Bound
from cpsolve.engine.sat import EFFORT_PER_CONSTRAINT, Sat
from cpsolve.engine.state import Attempt, SearchState, StopCondition
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.bounds.pruning import AgentPruning
from cpsolve.puzzles.agents.makespan.layout import Layout
from cpsolve.puzzles.agents.makespan.negotiation import NegotiatedPaths

MOST_STALLS = 60  # What grows with each stall stops growing here, so that it cannot overflow.


class MakespanSearch:
    """One run of the search. The pruning must have reached strength 1."""

    def __init__(self, state: SearchState, pruning: AgentPruning, sat: Sat) -> None:
        self.state, self.pruning, self.sat = state, pruning, sat
        self.order = pruning.longest_first()
        self.stalls = 0

    def run(self) -> None:
        """Search until the state is done or a limit strikes. No choice depends on the clock."""
        state = self.state
        paths = NegotiatedPaths(Layout(self.pruning), state.target, self.sat.settings.memory_limit)
        paths.place(self.order[: params.TIGHTEST_AGENTS])
        while not self._settle(paths) and self._prove_with_tightest():
            if state.is_done:
                return
            paths.retarget(state.target)

        state.report("placing the agents", paths.horizon)
        paths.place(self.order)
        if not self._settle(paths, only_if_converging=True):
            # This may take long, so first make sure that a limit would leave some plan.
            loose = paths.stretched(self._looser(paths.horizon))
            while not state.plan:
                self._work_on(loose)
            if state.is_done or paths.horizon < state.target or not self._settle(paths):
                paths = loose
        while not state.is_done:
            self._work_on(paths)

    def _work_on(self, paths: NegotiatedPaths) -> None:
        """Try one horizon. Then loosen it if there is no plan yet, or else tighten it."""
        state = self.state
        if self._settle(paths):
            self.sat.submit_plan(paths.plan(), required=True)
        else:
            self._prove_with_suspects(paths)
        low, high, horizon = state.target, state.steps, paths.horizon
        if high is None:
            horizon = self._looser(horizon)
        elif horizon >= high:  # It was met, so go a third of the way down to the bound.
            horizon = high - max(1, (high - low) // 3)
        else:  # It was missed, so go half of the way back up to the best plan.
            horizon = (horizon + high) // 2
        if not state.is_done and max(low, horizon) != paths.horizon:
            paths.retarget(max(low, horizon))

    def _looser(self, horizon: int) -> int:
        """A horizon about a sixth longer. It is capped, as an unsolvable case would never stop."""
        low = self.state.target
        return max(low, min(horizon + max(2, horizon // 6), 8 * low + 50))

    def _settle(self, paths: NegotiatedPaths, only_if_converging: bool = False) -> bool:
        """Negotiate until no conflict is left or that stalls, and say whether none is left."""
        patience = params.PATIENCE * params.PATIENCE_GROWTH ** min(self.stalls, 20)
        fewest, idle = 2 * len(self.order), 0.0
        while conflicted := paths.conflicted():
            self.state.report(f"{len(conflicted)} agents in conflict", paths.horizon)
            converging = max(params.FEW_IN_CONFLICT, params.CONVERGING_SHARE * fewest)
            if only_if_converging and len(conflicted) > converging:
                return False
            if len(conflicted) < fewest:
                fewest, idle = len(conflicted), 0.0
            # A round with few agents is cheap, so it counts for less.
            idle += min(1, len(conflicted) / (4 + len(self.order) / 8))
            if idle > patience:
                return False
            paths.negotiate(conflicted)
        return True

    def _prove_with_suspects(self, paths: NegotiatedPaths) -> None:
        """After a stall, try to raise the bound with the agents that were rerouted most."""
        size = int(params.SUSPECTS * params.SUSPECTS_GROWTH**self.stalls + 0.5)
        self.stalls = min(self.stalls + 1, MOST_STALLS)
        suspects = np.argsort(-paths.retries, kind="stable")[:size].tolist()
        self._prove(suspects, params.SUSPECTS_EFFORT * params.SUSPECTS_EFFORT_GROWTH**self.stalls)

    def _prove_with_tightest(self) -> bool:
        """Try to raise the bound with as many of the tightest agents as half the effort builds."""
        most = params.TIGHTEST_EFFORT / 2 / EFFORT_PER_CONSTRAINT
        agents = self.pruning.fitting(self.order, self.state.target, most)
        return len(agents) > 1 and self._prove(agents, params.TIGHTEST_EFFORT)

    def _prove(self, agents: Sequence[int], effort: float) -> bool:
        """Solve these agents alone, and say whether that raised the bound or ended the search."""
        state, before = self.state, self.state.target

        def on_entry(entry: Bound | Attempt) -> None:
            if isinstance(entry, Bound) and entry.value > state.bound.value:
                state.raise_bound(entry)

        puzzle = self.pruning.puzzle.subset(sorted(agents))
        pruning = AgentPruning(puzzle, self.sat.settings.memory_limit // 2)
        try:
            if len(agents) == len(self.order):
                search(state, pruning, self.sat, effort)
            else:
                # If they have a plan at the present target, they cannot raise it.
                part = SearchState(
                    state.kind, puzzle, stop=StopCondition(cost=before), on_entry=on_entry
                )
                search(part, pruning, self.sat, effort, f"{len(agents)} agents alone, ")
        finally:
            state.use_strength(pruning.strength)
        return state.is_done or state.target > before
