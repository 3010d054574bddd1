"""The searches for agents that have a choice of goals.

Agents with the same goals and deadline form a *team*. It does not matter which of them goes where,
so a team can be treated as one flow of agents.

    assignment.py    Who takes which goal if nobody is in anybody's way. That gives a lower bound,
                     and goals with which the methods for single goals can look for a plan.
    flow.py          One team alone as a maximum flow, which bounds the makespan. With one team
                     the flow is mostly a plan too.
    sum_of_costs.py  The search for the sum of costs, with the model in `models/agents_teams.py`.
"""
