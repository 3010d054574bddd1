"""Finds one agent's cheapest path, where the price of a key rises with its use and its history.

The price is users * (1 + history) + HISTORY_PRICE * history, where `history` counts the conflicts
there so far.
A router's `retries` says how many times the agent has been rerouted, and so how widely to look.
"""

from heapq import heappop, heappush

import numpy as np
from numpy.lib.stride_tricks import as_strided

from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.makespan.layout import Layout
from cpsolve.puzzles.agents.paths.fields import CHANGE, MARGIN
from cpsolve.puzzles.agents.paths.graph import Ints

HISTORY_PRICE = 0.2


class SweepRouter:
    """A router that prices every spot at every step at once. It is exact, and suits modest maps."""

    # Small prices that choose among paths with equally few conflicts.
    NOISE = 0.01  # Spreads the agents out.
    NARROW = 0.05  # For standing in a door or a corridor, on maps where those are the exception.
    ONCOMING = 0.03  # For going against another's move within 8 steps of it, so that lanes form.
    NEAR_CONFLICT = 0.05  # For being where a conflict was, within 3 steps of it.
    MOVE = 0.01  # Keeps paths straight; not in a crowd, where agents at rest would form walls.
    CROWD = 0.05  # Agents for each cell.
    DETOUR = 32  # The steps out of its way that an agent considers at first.

    def __init__(self, layout: Layout, horizon: int, random: np.random.Generator) -> None:
        self.layout, self.horizon = layout, horizon
        graph = layout.pruning.graph
        narrow = (graph.neighbours >= 0).sum(axis=1) <= 3
        for_narrow = self.NARROW if narrow.mean() < 0.2 else 0
        noise = random.random((horizon + 1, graph.size), np.float32)
        base = np.full((horizon + 1, 5, layout.spot_count), np.inf, np.float32)
        base[:, 0, layout.spots] = self.NOISE * noise + np.where(narrow, for_narrow, 0)
        base[:, 1:] = self.MOVE if len(layout.starts) < self.CROWD * graph.size else 0
        self._base, self._prices = base.ravel(), base.flatten()
        self._users = np.zeros(base.size, np.int16)
        self._history = np.zeros(base.size, np.int32)
        self._scratch = np.empty(
            (horizon + 1) * (layout.spot_count + 2 * layout.stride), np.float32
        )

    def use(self, stands: Ints, ways_back: Ints, change: int) -> None:
        """Count one user more or fewer on these keys of standing and of moving."""
        self._users[stands] += change
        self._users[ways_back] += change
        self._reprice(stands)
        self._smear(ways_back, 8, self.ONCOMING * change)

    def remember(self, keys: Ints) -> None:
        """Record a conflict on each of these keys."""
        self._history[keys] += 1
        self._smear(keys, 3, self.NEAR_CONFLICT)

    def _smear(self, keys: Ints, steps: int, price: float) -> None:
        """Add a small price to the same places at up to this many steps before and after."""
        near = (keys[:, None] + 5 * self.layout.spot_count * np.arange(-steps, steps + 1)).ravel()
        near = near[(near >= 0) & (near < len(self._base))]
        self._base[near] += price
        self._prices[near] += price
        self._reprice(keys)

    def _reprice(self, keys: Ints) -> None:
        history = self._history[keys]
        self._prices[keys] = (
            self._base[keys] + self._users[keys] * (1 + history) + HISTORY_PRICE * history
        )

    def route(self, agent: int, retries: int) -> list[int]:
        """The agent's cheapest path, as one spot for each step up to the horizon."""
        layout, pruning, stride = self.layout, self.layout.pruning, self.layout.stride
        longest = min(self.horizon, pruning.distances[agent] + self.DETOUR * (1 + retries) ** 2)
        within = layout.spots[pruning.from_start[agent] + pruning.to_goal[agent] <= longest]
        first, span = int(within.min()), int(np.ptp(within)) + 1

        # totals[t, stride + spot - first] is the price of the cheapest way to be there.
        totals = self._scratch[: (self.horizon + 1) * (span + 2 * stride)].reshape(
            self.horizon + 1, -1
        )
        totals[0] = totals[:, :stride] = totals[:, -stride:] = np.inf
        inner = totals[:, stride:-stride]
        inner[0, layout.starts[agent] - first] = 0
        # The four neighbours of every spot are one 2 x 2 view of the step before.
        strides = (totals.strides[0], 4 * (stride + 1), 4 * (stride - 1), 4)
        arounds = as_strided(totals, (self.horizon, 2, 2, span), strides)
        prices = self._prices.reshape(-1, 5, layout.spot_count)[1:, :, first : first + span]
        arrivals = prices[:, 1:].reshape(arounds.shape)
        four, two = np.empty((2, 2, span), np.float32), np.empty((2, span), np.float32)
        (upper, lower), (left, right), add, least = four, two, np.add, np.minimum
        steps = zip(arounds, arrivals, inner[:-1], prices[:, 0], inner[1:], strict=True)
        for around, arriving, waiting, standing, total in steps:
            add(around, arriving, out=four)
            least(upper, lower, out=two)
            least(left, right, out=total)
            least(total, waiting, out=total)
            add(total, standing, out=total)

        total_at, price_at = totals.ravel().data, self._prices.data
        goal, end = layout.goals[agent], self.horizon
        if pruning.puzzle.leave_at_goal:
            end = int(inner[:, goal - first].argmin())
        path = [goal] * (self.horizon + 1 - end)
        for step in range(end, 0, -1):
            here = (step - 1) * (span + 2 * stride) + stride + path[-1] - first
            key = step * 5 * layout.spot_count + path[-1]
            best, back = total_at[here], 0
            for side in layout.sides:
                key += layout.spot_count
                if (cost := total_at[here + side] + price_at[key]) < best:
                    best, back = cost, side
            path.append(path[-1] + back)
        return path[::-1]


class SeekRouter:
    """A greedy A* router that looks only where it goes, for maps too large to sweep."""

    CONFLICT = 12  # In steps: the detour that avoiding a first conflict is worth.
    ON_A_GOAL = 6  # For crossing another's goal once it could be there, as it must then wait.
    GREED = 1.5
    BEAM = 12  # The spots tried at each step, at first.

    def __init__(self, layout: Layout, horizon: int, random: np.random.Generator) -> None:
        self.layout, self.horizon, self.random = layout, horizon, random
        self._users: dict[int, int] = {}
        self._history: dict[int, int] = {}
        goals = zip(layout.goals, layout.pruning.distances, strict=True)
        self._wanted_from = {} if layout.pruning.puzzle.leave_at_goal else dict(goals)
        """For each goal, the first step at which its agent could settle there."""

    def use(self, stands: Ints, ways_back: Ints, change: int) -> None:
        """Count one user more or fewer on these keys of standing and of moving."""
        for key in stands.tolist() + ways_back.tolist():
            if users := self._users.pop(key, 0) + change:
                self._users[key] = users

    def remember(self, keys: Ints) -> None:
        """Record a conflict on each of these keys."""
        for key in keys.tolist():
            self._history[key] = self._history.get(key, 0) + 1

    def _price(self, key: int) -> float:
        history = self._history.get(key, 0)
        return self.CONFLICT * (self._users.get(key, 0) * (1 + history) + HISTORY_PRICE * history)

    def route(self, agent: int, retries: int) -> list[int]:
        """A cheap path for the agent, as one spot for each step up to the horizon."""
        layout, horizon, price = self.layout, self.horizon, self._price
        spot_count = layout.spot_count
        users, history, wanted_from = self._users, self._history, self._wanted_from
        field = layout.pruning.fields.field(agent, MARGIN * (1 + retries // 2))
        goal = layout.goals[agent]
        staying = [0.0] * (horizon + 1)  # The price of staying on the goal after each step.
        for step in () if layout.pruning.puzzle.leave_at_goal else range(horizon, 0, -1):
            staying[step - 1] = staying[step] + price(step * 5 * spot_count + goal)
        # There is no hurry before the last passer-by has left the goal.
        clear = min(horizon, sum(cost >= self.CONFLICT for cost in staying) + 1)
        ways = [(0, 0), *((-side, way * spot_count) for way, side in enumerate(layout.sides, 1))]
        jitter = self.random.random(997).tolist()

        room = [self.BEAM * (1 + retries)] * (horizon + 1)
        came_from: dict[tuple[int, int], int] = {}
        nearest = layout.pruning.distances[agent]
        queue = [(0.0, 0.0, 0, layout.starts[agent], 0, False, nearest)]
        while True:
            checkpoint()
            _, cost, step, spot, previous, final, to_goal = heappop(queue)
            if final:
                break
            # The beam has room for progress always, or it would fill up before a dear passage.
            if (step, spot) in came_from or (room[step] <= 0 and to_goal >= nearest):
                continue
            room[step], nearest = room[step] - 1, min(nearest, to_goal)
            came_from[step, spot] = previous
            if spot == goal and step >= clear - 1:
                heappush(queue, (cost + staying[step], cost, step, spot, 0, True, 0))
            step, change = step + 1, CHANGE[field[spot]]
            for move, way in ways:
                near = spot + move
                left = to_goal + change[field[near]]
                if field[near] and left <= horizon - step and (step, near) not in came_from:
                    key, total = step * 5 * spot_count + near, cost + 1
                    if key in users or key in history:
                        total += price(key)
                    if way and (key + way in users or key + way in history):
                        total += price(key + way)
                    if left and near in wanted_from and step >= wanted_from[near]:
                        total += self.ON_A_GOAL
                    rank = total + self.GREED * max(left, clear - step)
                    rank += 0.1 * (left + jitter[key % 997])
                    heappush(queue, (rank, total, step, near, spot, False, left))
        path = [goal] * (horizon + 1 - step)
        for earlier in range(step, 0, -1):
            path.append(came_from[earlier, path[-1]])
        return path[::-1]
