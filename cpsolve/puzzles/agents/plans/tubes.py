"""Looks for a plan that keeps a user's rule, given one that may not. That one is the *hint*.

Each small group that breaks the rule gets its cheapest paths, as if it were alone. That gives a
*guide*, whose paths may collide. CP-SAT then looks for a plan in ever wider tubes around it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from cpsolve.core.result import Proof
from cpsolve.core.variant import MAKESPAN
from cpsolve.engine.pruning import Bound
from cpsolve.puzzles.agents import AGENTS
from cpsolve.puzzles.agents.checker import cost_of
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.own_rules.candidates import Path, paths_of, pinned
from cpsolve.puzzles.agents.own_rules.literals import TooManyLiterals
from cpsolve.puzzles.agents.own_rules.subproblems import LARGEST_GROUP, Subproblem, doubling
from cpsolve.puzzles.agents.own_rules.ties import Group

EFFORT = 2.0  # For one model. A tube that holds a plan mostly gives it at once.
ROOM_TO_GIVE_WAY = 6  # Steps of delay. They let an agent step aside, wait and come back.
RADII = ((1, 0), (2, 0), (2, 1), (4, 2), (8, 4))
"""The tubes to try: the radius for the agents near a change, and that for the others."""


def near_the_hint(search: Search) -> Turns:
    """Take one turn for each hint."""
    planner = None
    while hint := search.notes.hint:
        search.notes.hint = None
        # Tidy paths leave more room, and tidying under the rule is far slower.
        assert AGENTS.tidy
        *_, tidy = hint, *AGENTS.tidy(search.subproblems.puzzle, hint, search.settings.memory_limit)
        for plan in (tidy, hint):
            if not any(rule.fault(plan) for rule in search.subproblems.rules):
                search.submit(plan)
                break
        else:
            planner = planner or Planner(search, paths_of(tidy))
            planner.plan_near(paths_of(tidy))
        yield search.subproblems.sat.effort


class Planner:
    """Makes guides and plans. It remembers the paths that it has found for each group."""

    def __init__(self, search: Search, hint: Sequence[Path]) -> None:
        self.state, self.distances = search.state, search.distances
        self.agents, self.cost_of = search.pruning.agents, partial(cost_of, search.puzzle)
        self.subproblems, self.windows = search.subproblems, search.subproblems.windows
        try:
            self.groups = self.subproblems.likely_groups(hint)
        except TooManyLiterals:
            self.groups = [tuple(self.agents)]
        self.rerouted: dict[Group, dict[int, Path]] = {}

    def plan_near(self, hint: Sequence[Path]) -> None:
        guide = self.guide(hint)
        self.follow(guide, hint)
        if self.state.puzzle.objective == MAKESPAN and not self.state.is_done:
            quicker = self._hastened(guide)
            if quicker != guide:
                self.follow(quicker, hint)

    def _hastened(self, guide: Sequence[Path]) -> list[Path]:
        """The guide, with quicker paths for its slowest groups. If there are none, the bound rises.

        The other agents' literals are free, so that holds even if the rule ties them after all.
        """
        guide, subproblems = list(guide), self.subproblems
        while groups := [group for group, paths in self.rerouted.items() if paths]:
            steps, group = max((max(self.cost_of(a, guide[a]) for a in g), g) for g in groups)
            if steps <= self.state.target:
                break
            scope = f"{subproblems.who(group)} alone"
            columns = self.windows.columns(dict.fromkeys(group, steps - 1), steps - 1, math.inf)
            subproblem = Subproblem(columns=columns, scope=scope, effort=5 * EFFORT)
            solution = subproblems.solve(subproblem)
            if solution.is_infeasible:
                source = f"horizon {steps - 1} is infeasible ({scope})"
                self.state.raise_bound(Bound(steps, Proof.CP_SAT, source))
            if not solution.paths:
                break
            self.rerouted[group] = solution.paths
            for agent, path in solution.paths.items():
                guide[agent] = path
        return guide

    def guide(self, hint: Sequence[Path]) -> list[Path]:
        """The hint's paths, with new ones for each small group that breaks the rule."""
        guide, horizon = list(hint), len(hint[0]) - 1
        small = [group for group in self.groups if len(group) <= LARGEST_GROUP]
        settled = set(self.agents).difference(*small)
        # Every model runs the whole rule, which is quickest if the other agents have no cells.
        is_hiding = len(small) > LARGEST_GROUP and self.subproblems.runs_on_no_cells(horizon)
        for group in small:
            subproblem = Subproblem(
                columns={agent: pinned(hint[agent], horizon) for agent in group},
                scope=f"{self.subproblems.who(group)} alone",
                others=[()] * len(hint) if is_hiding else hint,
                only_their_part=len(self.groups) > 1,
                effort=EFFORT,
            )
            if self.subproblems.solve(subproblem).is_infeasible:
                avoided = [guide[agent] for agent in sorted(settled)]
                subproblem = replace(subproblem, avoided=avoided)
                for agent, path in self._reroute(group, subproblem).items():
                    guide[agent] = path
            settled.update(group)
        return guide

    def _reroute(self, group: Group, subproblem: Subproblem) -> dict[int, Path]:
        """Cheap paths for the group that keep the rule, or none if none were found."""
        if group not in self.rerouted:
            deadlines = self.distances.motion.deadlines
            most = max(deadlines[agent] - self.distances.distance(agent) for agent in group)
            solution = self.subproblems.cheapest(group, subproblem, doubling(most))
            arrivals = {agent: self.cost_of(agent, path) for agent, path in solution.paths.items()}
            # Whatever the paths cost beyond their arrivals is the price of collisions.
            if arrivals and solution.least > sum(arrivals.values()):
                delay = max(arrivals[agent] - self.distances.distance(agent) for agent in group)
                roomier = self.subproblems.cheapest(group, subproblem, [delay + ROOM_TO_GIVE_WAY])
                solution = roomier if roomier.paths else solution
            self.rerouted[group] = solution.paths
        return self.rerouted[group]

    def follow(self, guide: Sequence[Path], hint: Sequence[Path]) -> None:
        """Submit the plans that the tubes around a guide hold."""
        state, changed = self.state, self._near_a_change(guide, hint)
        longest = max(map(self.cost_of, self.agents, guide))
        tubes = (tuple(near if a in changed else far for a in self.agents) for near, far in RADII)
        for radii in dict.fromkeys(tubes):
            if state.puzzle.objective == MAKESPAN:
                least = max(longest, state.target)
                for horizon in (least, least + max(radii)):
                    if (state.cost is None or horizon < state.cost) and not state.is_done:
                        self._try(guide, radii, horizon, priced=())
            else:
                priced = [agent for agent in self.agents if radii[agent]]
                if self._try(guide, radii, longest + max(radii), priced):
                    return

    def _try(
        self, guide: Sequence[Path], radii: Sequence[int], horizon: int, priced: Sequence[int]
    ) -> bool:
        """Look for a plan in these tubes, and say whether there is one."""
        columns = {}
        for agent, (path, radius) in enumerate(zip(guide, radii, strict=True)):
            # In the narrowest tube nobody leaves its goal to make way, which would cost it much.
            arrival = min(horizon, self.cost_of(agent, path) + 1) if radius == 1 else horizon
            columns[agent] = self.windows.tube(agent, path, radius, arrival, horizon)
        size = sum(len(cells) for column in columns.values() for cells in column)
        constraints = size * self.windows.distances.motion.constraints_per_candidate
        if constraints > self.subproblems.sat.largest_model:
            return False
        scope = f"tubes of radius {max(radii)}"
        subproblem = Subproblem(
            columns=columns,
            scope=scope,
            priced=priced,
            waits=self.subproblems.waits,
            effort=EFFORT * max(radii),
        )
        if (solution := self.subproblems.solve(subproblem)).paths:
            self.state.submit_plan(self.subproblems.plan_of(solution))
        return bool(solution.paths)

    def _near_a_change(self, guide: Sequence[Path], hint: Sequence[Path]) -> set[int]:
        """The agents that have new paths or meet one, and those of groups that were left alone."""
        horizon = max(map(len, guide))
        visits = [{(t, cell) for t, (cell,) in enumerate(pinned(path, horizon))} for path in guide]
        new = [visits[agent] for agent, path in enumerate(guide) if path != hint[agent]]
        taken = {(t + shift, cell) for each in new for t, cell in each for shift in (-1, 0, 1)}
        changed = {agent for agent, own in enumerate(visits) if not taken.isdisjoint(own)}
        left = (g for g in self.groups if len(g) > LARGEST_GROUP or self.rerouted.get(g) == {})
        return changed.union(*left) or set(self.agents)
