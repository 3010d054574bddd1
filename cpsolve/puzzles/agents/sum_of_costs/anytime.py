"""The `groups` backend for the sum of costs, which closes the gap from both sides.

One thread makes the plan cheaper, by large neighbourhood search. Meanwhile another raises the
bound, by Lagrangian prices or by CP-SAT, whichever promises more. The prices also lead the search
for plans away from the places that many agents want.

The two work in *rounds* of counted work, and hear of each other only between rounds. So the result
does not depend on which is the quicker, or on whether there is a second core.
"""

from collections.abc import Iterator
from functools import cached_property, partial

from cpsolve.core.errors import LimitError
from cpsolve.core.grid import Plan
from cpsolve.core.limits import alongside
from cpsolve.core.result import Proof
from cpsolve.engine.pruning import Bound
from cpsolve.engine.sat import Sat
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.paths.distances import Distances
from cpsolve.puzzles.agents.paths.lns import Lns
from cpsolve.puzzles.agents.sum_of_costs.bounding import Bounding
from cpsolve.puzzles.agents.sum_of_costs.lagrangian import Lagrangian
from cpsolve.puzzles.agents.sum_of_costs.linking import Linking


class AnytimeSearch:
    """One run of the search. It starts from a legal plan."""

    def __init__(self, distances: Distances, sat: Sat, plan: Plan) -> None:
        self.distances, self.sat, self.state = distances, sat, sat.state
        self.first_plan = plan
        self.lns = Lns(distances, plan, sat.settings.memory_limit)
        self.lagrangian = Lagrangian(distances, sat.settings.memory_limit)
        self.least = self.sat_bound = self.lagrangian.bound  # So far, the sum of the distances.
        self.pace = distances.motion.pace
        self.slowest = 0.0  # The most work that CP-SAT has done without a pause.
        self.is_too_large = False  # Whether the map or a model is too large for CP-SAT.

    def run(self) -> None:
        """Search until the state is done or a limit strikes."""
        state, lns = self.state, self.lns
        if self._is_within_reach:
            self._link(params.HEAD_START)
        while not state.is_done:
            work = max(params.ROUND, params.ROUND_PER_POSITION * lns.best.size)
            raise_bound = self._sweep
            if self._prefers_cp_sat:
                raise_bound, work = self._link, max(work, self.slowest)
            share = self.pace * (params.STALLED_SHARE if lns.has_stalled else 1)
            before = lns.cost
            improve = partial(lns.improve, share * work, state.target, self.lagrangian.tolls)
            with alongside(improve) as wait:
                raise_bound(work)
                if state.is_done:
                    return
                wait()
            if lns.cost < before:
                self.sat.submit_plan(lns.plan(), required=False)

    @property
    def _is_within_reach(self) -> bool:
        """Whether the agents are delayed so little that CP-SAT may well prove the optimum."""
        return self.lns.cost - self.least <= params.MOST_DELAY_FOR_CP_SAT

    @property
    def _prefers_cp_sat(self) -> bool:
        """Whether CP-SAT has the next round. The prices come first, for as long as they gain."""
        bounds = self.lagrangian.bounds
        if self.is_too_large or len(bounds) < params.LEAST_SWEEPS:
            return False
        gain = bounds[-1] - bounds[len(bounds) // 2]
        gap = self.lns.cost - bounds[-1]
        has_stalled = gain <= params.LEAST_GAIN + params.LEAST_SHARE_OF_GAP * gap
        return self.sat_bound >= bounds[-1] or (
            has_stalled and (self._is_within_reach or self.lns.has_stalled)
        )

    def _sweep(self, work: float) -> None:
        """Raise the bound by Lagrangian prices, for about this much work."""
        state, lagrangian = self.state, self.lagrangian
        until = lagrangian.work + self.pace * work
        while lagrangian.work < until and not state.is_done:
            state.report("pricing conflicts, and improving the plan")
            lagrangian.sweep()
            source = f"prices on conflicts, after {len(lagrangian.bounds)} sweeps"
            state.raise_bound(Bound(lagrangian.bound, Proof.LAGRANGIAN, source))

    def _link(self, work: float) -> None:
        """Raise the bound by CP-SAT, for about this much work."""
        try:
            linking, steps = self._linking
            until = linking.work + work
            while (before := linking.work) < until and not self.state.is_done:
                next(steps, None)
                self.slowest = max(self.slowest, linking.work - before)
            self.sat_bound = linking.bounding.value
        except LimitError:
            if self.state.bound.value > self.state.stop.bound:
                raise  # The caller has asked to stop at this bound.
            self.is_too_large = True

    @cached_property
    def _linking(self) -> tuple[Linking, Iterator[None]]:
        linking = Linking(Bounding(self.distances, self.sat), self.distances, self.first_plan)
        return linking, linking.run()
