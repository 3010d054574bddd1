"""The searches for agents that have a choice of goals.

They begin with an assignment (`bounds/assignment.py`). That gives a lower bound, and goals with
which the methods for single goals can look for a plan. Agents with the same goals and deadline form
a *team*. It does not matter which of them goes where, so a team can be treated as one flow.

    flow.py          One team alone as a maximum flow, which bounds the makespan. With one team
                     the flow is mostly a plan too.
    sum_of_costs.py  The search for the sum of costs, with the model in `models/agents_teams.py`.
"""
