"""Looks for a plan that keeps a user's rule, given one that may not. Nothing here proves a bound.

Each small group that breaks the rule gets its cheapest paths, as if it were alone. That gives a
*guide*, whose paths may collide. CP-SAT then looks for a plan in ever wider tubes around it.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cpsolve.core.grid import Plan, in_steps
from cpsolve.core.variant import MAKESPAN
from cpsolve.core.words import listed
from cpsolve.puzzles.agents.own_rules.candidates import (
    CONSTRAINTS_PER_CANDIDATE,
    Path,
    arrival_of,
    pinned,
)
from cpsolve.puzzles.agents.own_rules.links import Group
from cpsolve.puzzles.agents.own_rules.questions import Answer, Question, Questions

LARGEST_GROUP = 6  # A larger one is hardly easier than the whole puzzle, and is left to the tubes.
EFFORT = 2.0  # For one model. A tube that holds a plan mostly gives it at once.
ROOM_TO_GIVE_WAY = 6  # Steps of delay. They let an agent step aside, wait and come back.
SHARE_OF_THE_MEMORY = 0.25  # For one group's model. An impossible rule widens it up to here.
RADII = ((1, 0), (2, 0), (2, 1), (4, 2), (8, 4))
"""The tubes to try: the radius for the agents near a change, and that for the others."""


class Planner:
    """Makes guides and plans. It remembers the paths that it has found for each group."""

    def __init__(self, questions: Questions, groups: Sequence[Group]) -> None:
        self.questions, self.state, self.windows = questions, questions.state, questions.windows
        self.groups = groups
        self.rerouted: dict[Group, dict[int, Path]] = {}

    def guide(self, hint: Sequence[Path]) -> list[Path]:
        """The hint's paths, with new ones for each small group that breaks the rule."""
        guide, horizon = list(hint), len(hint[0]) - 1
        small = [group for group in self.groups if len(group) <= LARGEST_GROUP]
        settled = set(self.windows.agents).difference(*small)
        # Every model runs the whole rule, which is quickest if the other agents have no cells.
        is_hiding = len(small) > LARGEST_GROUP and self.questions.runs_on_no_cells(horizon)
        for group in small:
            question = Question(
                columns={agent: pinned(hint[agent], horizon) for agent in group},
                scope=f"{who(self.questions, group)} alone",
                others=[()] * len(hint) if is_hiding else hint,
                only_their_part=len(self.groups) > 1,
                effort=EFFORT,
            )
            if self.questions.ask(question).is_infeasible:
                question = replace(question, avoided=[guide[agent] for agent in sorted(settled)])
                for agent, path in self._reroute(group, question).items():
                    guide[agent] = path
            settled.update(group)
        return guide

    def _reroute(self, group: Group, question: Question) -> dict[int, Path]:
        """Cheap paths for the group that keep the rule, or none if none were found."""
        if group not in self.rerouted:
            most = max(reach.deadline - reach.distance for reach in map(self.windows.reach, group))
            answer = cheapest(self.questions, group, question, doubling(most))
            arrivals = {agent: arrival_of(path) for agent, path in answer.paths.items()}
            # Whatever the paths cost beyond their arrivals is the price of collisions.
            if arrivals and answer.least > sum(arrivals.values()):
                delay = max(arrivals[agent] - self.windows.distance(agent) for agent in group)
                roomier = cheapest(self.questions, group, question, [delay + ROOM_TO_GIVE_WAY])
                answer = roomier if roomier.paths else answer
            self.rerouted[group] = answer.paths
        return self.rerouted[group]

    def follow(self, guide: Sequence[Path], hint: Sequence[Path]) -> None:
        """Submit the plans that the tubes around a guide hold."""
        state, changed = self.state, self._near_a_change(guide, hint)
        longest = max(map(arrival_of, guide))
        agents = self.windows.agents
        tubes = (tuple(near if a in changed else far for a in agents) for near, far in RADII)
        for radii in dict.fromkeys(tubes):
            if state.puzzle.objective == MAKESPAN:
                least = max(longest, state.target)
                for horizon in (least, least + max(radii)):
                    if (state.cost is None or horizon < state.cost) and not state.is_done:
                        self._try(guide, radii, horizon, priced=())
            else:
                priced = [agent for agent in agents if radii[agent]]
                if self._try(guide, radii, longest + max(radii), priced):
                    return

    def _try(
        self, guide: Sequence[Path], radii: Sequence[int], horizon: int, priced: Sequence[int]
    ) -> bool:
        """Look for a plan in these tubes, and say whether there is one."""
        columns = {}
        for agent, (path, radius) in enumerate(zip(guide, radii, strict=True)):
            # In the narrowest tube nobody leaves its goal to make way, which would cost it much.
            arrival = min(horizon, arrival_of(path) + 1) if radius == 1 else horizon
            columns[agent] = self.windows.tube(agent, path, radius, arrival, horizon)
        size = sum(len(cells) for column in columns.values() for cells in column)
        if size * CONSTRAINTS_PER_CANDIDATE > self.questions.largest_model:
            return False
        scope = f"tubes of radius {max(radii)}"
        question = Question(
            columns=columns,
            scope=scope,
            priced=priced,
            waits=self.questions.waits,
            effort=EFFORT * max(radii),
        )
        if paths := self.questions.ask(question).paths:
            self.state.submit_plan(plan_of(self.questions, list(paths.values())))
        return bool(paths)

    def _near_a_change(self, guide: Sequence[Path], hint: Sequence[Path]) -> set[int]:
        """The agents that have new paths or meet one, and those of groups that were left alone."""
        horizon = max(map(len, guide))
        visits = [{(t, cell) for t, (cell,) in enumerate(pinned(path, horizon))} for path in guide]
        new = [visits[agent] for agent, path in enumerate(guide) if path != hint[agent]]
        taken = {(t + shift, cell) for each in new for t, cell in each for shift in (-1, 0, 1)}
        changed = {agent for agent, own in enumerate(visits) if not taken.isdisjoint(own)}
        left = (g for g in self.groups if len(g) > LARGEST_GROUP or self.rerouted.get(g) == {})
        return changed.union(*left) or set(self.windows.agents)


def cheapest(
    questions: Questions, agents: Group, question: Question, slacks: Iterable[int]
) -> Answer:
    """The agents' cheapest paths in the first windows that hold any, of those with these slacks.

    The question's other members keep their candidates.
    """
    windows, length = questions.windows, len(question.columns[agents[0]]) - 1
    for slack in slacks:
        arrivals = {agent: windows.distance(agent) + slack for agent in agents}
        horizon = max(length, *arrivals.values())
        size = sum(windows.size(agent, arrival, horizon) for agent, arrival in arrivals.items())
        if size + horizon * len(windows.agents) > questions.largest_model * SHARE_OF_THE_MEMORY:
            break
        columns = {a: windows.window(a, arrival, horizon) for a, arrival in arrivals.items()}
        columns = {**question.columns, **columns}
        answer = questions.ask(replace(question, columns=columns, priced=agents))
        if not answer.is_infeasible:
            return answer
    return Answer({})


def doubling(most: float = math.inf) -> Iterator[int]:
    """0, 1, 2, 4, 8 and so on, and lastly `most`."""
    number = 0
    while number < most:
        yield number
        number = max(1, 2 * number)
    yield int(most)


def plan_of(questions: Questions, paths: Sequence[Path]) -> Plan:
    """The plan of these paths, with the final waits that the rule saw in their model."""
    plan = in_steps(paths)
    return plan + plan[-1:] * questions.waits


def who(questions: Questions, agents: Sequence[int]) -> str:
    """These agents, for the log."""
    names = [questions.puzzle.names[agent] for agent in agents]
    return f"agent {names[0]}" if len(names) == 1 else f"agents {listed(names)}"
