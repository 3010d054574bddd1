"""The search for the least sum of costs where agents have a choice of goals.

The cheapest assignment gives the first bound, and the goals for the first plan. Large neighbourhood
search then makes that plan cheaper, while CP-SAT works on a model of all the agents.

That model holds every plan that costs at most some *excess* more than the assignment. It is small,
because an agent can use up the excess both by being late and by taking a dear goal, at the
assignment's prices. Its optimum is the answer if that is within the excess. If not, the bound
rises past the excess, and the next model gets a larger one.
"""

import math
from functools import partial

import numpy as np

from cpsolve.core.errors import LimitError
from cpsolve.core.grid import Plan
from cpsolve.core.limits import alongside, checkpoint
from cpsolve.core.result import Proof
from cpsolve.engine.pruning import Bound, Candidates
from cpsolve.engine.sat import EFFORT_PER_CONSTRAINT, Sat
from cpsolve.engine.state import Feasibility
from cpsolve.puzzles.agents import params
from cpsolve.puzzles.agents.bounds.pruning import AgentPruning
from cpsolve.puzzles.agents.bounds.visits import as_candidates, visits_between
from cpsolve.puzzles.agents.motion import FAR, Ints
from cpsolve.puzzles.agents.paths.distances import Distances
from cpsolve.puzzles.agents.paths.lns import Lns


class ChoiceSearch:
    """One run of the search. Making it raises the bound to the assignment's."""

    def __init__(self, pruning: AgentPruning, sat: Sat) -> None:
        self.motion, self.sat, self.state = pruning.motion, sat, sat.state
        self.distances, self.assignments = pruning.distances, pruning.assignments
        self.assigned, (_, self.prices, self.paid) = self.assignments.with_least_sum()
        """The distances to the goals of the cheapest assignment, and its prices."""
        self.least = sum(map(self.assigned.distance, self.motion.agents))
        self.state.raise_bound(Bound(self.least, Proof.ASSIGNMENT, "the cheapest assignment"))
        self.excess = 0
        self._to_end: dict[int, Ints] = {}

    def run_model(self) -> None:
        """Let CP-SAT alone search until the state is done."""
        while not self.state.is_done:
            if not self._solve(math.inf):
                raise LimitError("the model of all the agents would not fit in the memory limit")

    def run(self, plan: Plan) -> None:
        """Search from a legal plan until the state is done, in ever longer rounds."""
        state, memory = self.state, self.sat.settings.memory_limit
        motion = self.motion.with_goals(self.motion.numbers(plan[-1]))
        lns, effort = Lns(Distances(motion, memory // 4), plan, memory), params.FIRST_CHOICE_EFFORT
        while not state.is_done:
            state.report("improving the plan")
            before, spent = lns.cost, self.sat.effort
            if lns.cost == sum(map(lns.distances.distance, motion.agents)):
                return self.run_model()  # Only other goals could make the plan cheaper.
            # The plan comes first, because CP-SAT's long calls would hold up its rounds.
            has_model = lns.has_stalled or motion.pace < 1
            work = motion.pace * params.WORK_PER_EFFORT * min(effort, params.LONGEST_CHOICE_ROUND)
            with alongside(partial(lns.improve, work, state.target)) as wait:
                while has_model and not state.is_done:
                    if not self._solve(effort + spent - self.sat.effort):
                        break
                wait()
            if lns.cost < before:
                self.sat.submit_plan(lns.plan(), required=False)
            if has_model:
                effort *= 2

    def _solve(self, effort: float) -> bool:
        """Solve the model for the present excess, and say whether this effort was enough."""
        state = self.state
        excess = int(min(self.excess, state.last_to_rule_out - self.least))
        most = min(self.sat.largest_model, 0.6 * effort / EFFORT_PER_CONSTRAINT)
        if not (candidates := self._candidates(excess, most / params.CONSTRAINTS_PER_TEAM_PLACE)):
            return False
        attempt = self.sat.attempt(state.puzzle, candidates, f"at most {excess} more", effort)
        if attempt.feasibility is Feasibility.UNKNOWN:
            return False
        bound = self.least + excess + 1
        if attempt.plan:
            state.submit_plan(attempt.plan)
            bound = min(bound, state.kind.cost(state.puzzle, attempt.plan))
        source = f"the model of all plans that cost at most {self.least + excess}"
        state.raise_bound(Bound(bound, Proof.CP_SAT, source))
        self.excess = 2 * excess + 1
        return True

    def _candidates(self, excess: int, most: float) -> Candidates | None:
        """The cells and steps of all plans within this excess, unless the teams have too many."""
        motion, latest = self.motion, self.paid[:, None] + excess - self.prices
        horizon = int(latest[self.assignments.steps <= latest].max())
        columns, size = {}, 0
        for team in motion.puzzle.teams:
            places: set[int] = set()
            for agent in team:
                columns[agent] = self._visits(agent, team[0], excess, horizon)
                places.update(columns[agent].tolist())
                if size + len(places) > most:
                    return None
            size += len(places)
        cells = as_candidates(motion, [columns[agent] for agent in motion.agents], horizon)
        return Candidates(horizon, cells, size, motion.puzzle.positions(0) * (horizon + 1))

    def _visits(self, agent: int, captain: int, excess: int, horizon: int) -> Ints:
        """The visits that an agent can make if it pays at most this excess."""
        checkpoint()
        allowed = self.paid[agent] + excess
        last = allowed - self._to_an_end(captain)
        goals = self.assignments.goals
        last[goals[self.assignments.steps[agent] + self.prices <= allowed]] = horizon
        return visits_between(self.distances.first_steps(agent), last)

    def _to_an_end(self, agent: int) -> Ints:
        """From each cell, the least that the agent pays for its moves and its goal."""
        if agent not in self._to_end:
            motion, own = self.motion, self.motion.choices[agent]
            prices = self.prices[np.searchsorted(self.assignments.goals, own)]
            least = np.full(motion.size, FAR, np.int64)
            for price in np.unique(prices):
                moves = self.distances.from_nearest(own[prices == price], motion.moves_back)
                least = np.minimum(least, moves + price)
            self._to_end[agent] = least
        return self._to_end[agent]
