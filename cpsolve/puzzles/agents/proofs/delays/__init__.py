"""Proves the least sum of costs by CP-SAT. An agent's cost is its distance plus its *delay*.

CP-SAT minimises the agents' delays in a relaxation, which gives a lower bound. A legal plan with
those delays is then optimal. While none is found, the relaxation is tightened, in rounds:

1. Each agent in conflict takes a random path that has the fewest conflicts within its delay. If no
   conflict is left, the plan meets the bound.
2. Pairs that kept conflicting are *linked*, and get their cuts. An agent whose delay has passed the
   slack that is modelled for it gets a wider slack.
3. CP-SAT minimises the delay of each component of linked agents that has changed. Its agents take
   paths from the solution, and the next round begins.

CP-SAT's bound rests on `floor`, `windows`, `cuts` and `bounding`, which each say why they are
sound. `components` only chooses what to model and looks for plans, which the checker replays.
"""
