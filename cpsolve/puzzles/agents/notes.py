"""What the methods of one search leave for each other, and for the table's shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cpsolve.core.grid import Plan
from cpsolve.puzzles.agents.graph.states import Ints
from cpsolve.puzzles.agents.routing.prices import NO_TOLLS, Tolls


class LeastCosts(NamedTuple):
    """A bound on the sum of costs, shared out among the agents.

    In a plan that costs e more than the `total`, no agent's cost plus the price of its goal is
    more than e above what that agent has `paid`.
    """

    total: int
    paid: Sequence[int]
    prices: Ints | None = None  # For each cell. Without these, no goal has a price.
    groups: Sequence[tuple[Sequence[int], int]] = ()  # Some agents, and their part of the total.

    def with_group(self, agents: Sequence[int], cost: int) -> "LeastCosts":
        """The bound once these agents are known to cost so much.

        They must be in no group yet, and the goals must have no prices.
        """
        delay = cost - sum(self.paid[agent] for agent in agents)
        if delay <= 0:
            return self
        paid = [each + delay * (agent in agents) for agent, each in enumerate(self.paid)]
        return LeastCosts(self.total + delay, paid, groups=[*self.groups, (agents, cost)])


NO_COSTS = LeastCosts(0, ())


@dataclass
class Notes:
    """Some notes ask for work: `suspects` and `hint`.

    The method that does that work has a share while the note is there, and clears it in its turn.
    """

    first_plan: Plan | None = None
    """The first legal plan, which serves as a guide even if the user's model forbids it."""
    suspects: Sequence[int] = ()
    """After a negotiation at the bound has stalled: the agents, from the most to blame on."""
    stalls: int = 0
    """How often that has happened with all the agents placed."""
    in_conflict: float = 1
    """The least part of the agents that this negotiation has lately had in conflict."""
    least_costs: LeastCosts = NO_COSTS
    """The best such bound that the distances, an assignment or a rule's groups have given."""
    dues: Sequence[int] = ()
    """When each agent arrives in the stations' schedule."""
    price_bounds: Sequence[int] = ()
    """The Lagrangian bound after each of its sweeps."""
    tolls: Tolls = NO_TOLLS
    """Its latest prices on places."""
    cp_sat_bound: int = 0
    """The highest bound on the sum of costs that CP-SAT has proved."""
    has_plan_stalled: bool = False
    """Whether large neighbourhood search has long found nothing cheaper."""
    hint: Plan | None = None
    """A new plan for the puzzle without the user's rules."""
    has_good_hint: bool = False
    """Whether such a plan has come near to its own bound."""
    unread: Sequence[int] = ()
    """The agents that the user's rules do not read."""
    remark: str | None = None
    """What the result should say if there is still no plan in the end."""
    limit: str = "no method is left to try"
    """The limit that has last made a method give up."""
