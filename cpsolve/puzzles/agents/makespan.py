"""Looks for a plan at the least makespan, for puzzles whose whole model is too large to build.

With many agents the shortest plan nearly always takes as long as the longest single distance. So
most of the work is to find a plan at that bound, and CP-SAT is often not called at all.

1. The *bold* negotiation has the bound as its horizon. Mostly it settles soon, and that is all.
2. If it is slow to, LaCAM gives some plan, so that a limit would leave one. From here on, the
   bold negotiation's horizon includes any gap that the user allows.
3. A *loose* negotiation then shares the work with the bold one. It starts at a long horizon, and
   shortens that each time it settles. Starting afresh is far quicker than mending LaCAM's plan.
4. Whenever the bold one stalls, the bound may be too low. Some agents are then solved alone, by
   CP-SAT and joint search. Every plan of the whole puzzle is a plan for them too, so their bound
   holds for all. Nothing else here raises the bound, or proves that there is no plan.

There is no counting bound for a passage that many agents must cross both ways, so such cases end as
`feasible`. A large unsolvable case ends as `unknown` if its proof needs more agents than can be
searched jointly.
"""

from collections.abc import Sequence

import numpy as np

from cpsolve.core.errors import LimitError
from cpsolve.engine.horizon import search
from cpsolve.engine.pruning import Bound
from cpsolve.engine.sat import EFFORT_PER_CONSTRAINT, Sat
from cpsolve.engine.state import Attempt, SearchState, StopCondition
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.bounds.pruning import AgentPruning
from cpsolve.puzzles.agents.paths import lacam
from cpsolve.puzzles.agents.paths.distances import Distances
from cpsolve.puzzles.agents.paths.negotiation import Negotiation
from cpsolve.puzzles.agents.paths.routes import Routes

MOST_STALLS = 60  # What grows with each stall stops growing here, so that it cannot overflow.


class MakespanSearch:
    """One run of the search. The pruning must have reached strength 1.

    Plans are sought for the goals of `distances`, which may be just one choice among several.
    Proofs come from the pruning's puzzle, and so hold for every choice.
    """

    def __init__(self, pruning: AgentPruning, distances: Distances, sat: Sat) -> None:
        self.state, self.pruning, self.sat = sat.state, pruning, sat
        self.distances, self.order = distances, distances.longest_first()
        self.stalls = 0

    def run(self) -> None:
        """Search until the state is done or a limit strikes. No choice depends on the clock."""
        state = self.state
        bold = self._negotiation(state.proof_target)
        bold.place(self.order[: params.TIGHTEST_AGENTS])
        while not self._settles(bold) and self._prove_with_tightest():
            if state.is_done:
                return
            bold.set_horizon(state.proof_target)
            bold.place(self.order[: params.TIGHTEST_AGENTS])

        if sum(map(self.distances.distance, self.order)) < params.LONG_WALKS:
            self._work_on_bold(bold, params.WORK_BEFORE_LACAM, with_gap=False)
        if not state.plan and not state.is_done:
            self._submit_any_plan()
        if not self.stalls:
            self._work_on_bold(bold, params.WORK_BEFORE_LOOSE)
        if not state.is_done:
            self._share_work(bold)

    def _negotiation(self, horizon: int) -> Negotiation:
        memory = self.sat.settings.memory_limit
        return Negotiation(Routes(self.distances, horizon, memory, params.ONCOMING), params.ON_TIME)

    def _submit_any_plan(self) -> None:
        self.state.report("LaCAM is looking for any plan")
        if plan := lacam.find_plan(self.distances, self.sat.settings.memory_limit):
            self.sat.submit_plan(plan, required=True)

    def _share_work(self, bold: Negotiation) -> None:
        """Work on both negotiations in turn. The bold one gets less while it has many conflicts."""
        state = self.state
        loose = self._negotiation(self._within_reach(2 * state.target))
        allowed: float = bold.routes.work
        while not state.is_done:
            before = loose.routes.work
            self._work_on_loose(loose)
            is_hopeful = bold.fewest <= params.HOPEFUL_SHARE * len(self.order)
            allowed += (1 if is_hopeful else params.SIDE_SHARE) * (loose.routes.work - before)
            self._work_on_bold(bold, allowed)

    def _work_on_bold(self, bold: Negotiation, until: float, with_gap: bool = True) -> None:
        """Negotiate at the bound until the work so far is this much, or until a stall."""
        state = self.state
        while bold.routes.work < until and not state.is_done:
            horizon = state.target if with_gap else state.proof_target
            if bold.routes.horizon < horizon:
                bold.set_horizon(horizon)
            if not self._has_settled(bold) and bold.idle > self._patience:
                bold.forget_progress()
                self._prove_with_suspects(bold)
                return

    def _work_on_loose(self, loose: Negotiation) -> None:
        """One round. If that settles or stalls, choose the next horizon."""
        low, horizon = self.state.target, loose.routes.horizon
        if self._has_settled(loose):
            assert self.state.steps is not None
            horizon = self.state.steps - (self.state.steps - low) // params.SHORTENING
        elif loose.idle > self._patience:
            horizon += max(1, (horizon - low) // params.SHORTENING)
        else:
            return
        loose.set_horizon(self._within_reach(horizon))

    def _within_reach(self, horizon: int) -> int:
        """The nearest horizon that would beat the best plan, and that the bound allows.

        With no plan it is capped, since it would grow for ever in an unsolvable case.
        """
        low, high = self.state.target, self.state.steps
        return max(low, min(horizon, 8 * low + 50 if high is None else high - 1))

    def _has_settled(self, negotiation: Negotiation) -> bool:
        """Place any agents that have no path, and run one round. Submit a plan if there is one."""
        negotiation.place(self.order)
        if self._round(negotiation):
            return False
        self.sat.submit_plan(negotiation.routes.plan(), required=True)
        return True

    def _settles(self, negotiation: Negotiation) -> bool:
        """Negotiate among the agents placed so far, and say whether that ends without a stall."""
        while self._round(negotiation):
            if negotiation.idle > self._patience:
                negotiation.forget_progress()
                return False
        negotiation.forget_progress()
        return True

    def _round(self, negotiation: Negotiation) -> bool:
        """Run one round, and say whether it had any conflict to work on."""
        conflicted = negotiation.routes.conflicted()
        self.state.report(f"{len(conflicted)} agents in conflict", negotiation.routes.horizon)
        negotiation.negotiate(conflicted)
        return bool(conflicted)

    @property
    def _patience(self) -> float:
        return params.PATIENCE * params.PATIENCE_GROWTH ** min(self.stalls, 20)

    def _prove_with_suspects(self, negotiation: Negotiation) -> None:
        """After a stall, try to raise the bound with the agents that were rerouted most."""
        size = int(params.SUSPECTS * params.SUSPECTS_GROWTH**self.stalls + 0.5)
        self.stalls = min(self.stalls + 1, MOST_STALLS)
        suspects = np.argsort(-negotiation.retries, kind="stable")[:size].tolist()
        effort = params.SUSPECTS_EFFORT * params.SUSPECTS_EFFORT_GROWTH**self.stalls
        # Where all have deadlines, to refute one horizon may prove that there is no plan.
        deadlines = self.pruning.puzzle.deadline
        urgent = [agent for agent in suspects if deadlines and deadlines[agent] is not None]
        if not (1 < len(urgent) < len(suspects) and self._prove(urgent, effort)):
            self._prove(suspects, effort)

    def _prove_with_tightest(self) -> bool:
        """Try to raise the bound with as many of the tightest agents as half the effort builds."""
        most = params.TIGHTEST_EFFORT / 2 / EFFORT_PER_CONSTRAINT
        agents = self.pruning.fitting(self.order, self.state.proof_target, most)
        return len(agents) > 1 and self._prove(agents, params.TIGHTEST_EFFORT)

    def _prove(self, agents: Sequence[int], effort: float) -> bool:
        """Solve these agents alone, and say whether that raised the bound or ended the search."""
        state, before = self.state, self.state.proof_target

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
                stop = StopCondition(cost=before, bound=state.last_to_rule_out)
                part = SearchState(state.kind, puzzle, stop=stop, on_entry=on_entry)
                search(part, pruning, self.sat, effort, f"{len(agents)} agents alone, ")
        except LimitError:
            if not state.is_done:  # Otherwise their bound has just passed `last_to_rule_out`.
                raise
        finally:
            state.use_strength(pruning.strength)
        return state.is_done or state.proof_target > before
