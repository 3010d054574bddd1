"""The tuned numbers of the searches for agents, each with its reason.

They decide only how fast an answer comes, and never whether it is right. *Effort* is the counted
work of `engine/sat.py`, of which one unit takes about a second. The routers keep their own prices.
"""

# Choosing a method (strategy.py).

SMALL_PUZZLE_STATES = 256**3
"""Up to this many joint states, the whole model is used. That covers the contest's inputs."""
SMALL_MODEL_CONSTRAINTS = 40_000
"""A larger puzzle's whole model is tried first if it is this small, and so quick to build."""
SMALL_MODEL_EFFORT = 5.0
"""That try is cut short here, so that it cannot take much from a puzzle that negotiation suits."""
FEW_AGENTS_FOR_A_USERS_MODEL = 12
"""A user's model of the sum of costs gets so few agents whole, so that it finds the plan itself."""
MDDS_IN_ROUTING = 16
"""The reservation table and the router together take less memory than this many MDDs."""

# Pruning (bounds/).

BYTES_PER_JOINT_STATE = 40
"""This covers the tables and layers of two searches, and leaves room for the model."""
EFFORT_PER_SUBSET = 0.005
"""The effort of setting up one joint search."""
EFFORT_PER_JOINT_STATE = 0.12e-6
"""The effort of searching one state of three agents. It doubles with each further agent."""
LEAST_EFFORT_AT_K1 = 0.05
LEAST_EFFORT = 0.15
"""However cheap the next strength is, CP-SAT gets enough to prove an easy case by itself."""
MOST_SUBSETS = 2000
"""More joint searches than this would take ten seconds merely to set up."""
MOST_TABULATED_CELLS = 30_000
"""On a larger map few agents need a whole table of distances, so each gets a partial field."""
BEAM_WIDTH = 4
"""So narrow a beam mostly finds a plan when the smaller subsets' bound is the answer."""
CROWD_BUDGET = 200_000
"""The work allowed for proving a nearly full room stuck. Each unit takes about a microsecond."""

# The search for the makespan (makespan/search.py).

TIGHTEST_AGENTS = 12
"""This many agents with the longest distances settle first, since they have the least slack."""
TIGHTEST_EFFORT = 1.2
"""If they cannot, the bound is probably too low, and this much effort goes into raising it."""
PATIENCE = 8
PATIENCE_GROWTH = 1.3
"""Negotiation has stalled after this many idle rounds. Each stall lengthens the wait."""
CONVERGING_SHARE = 0.8
FEW_IN_CONFLICT = 16
"""Negotiation is converging while each round leaves at most this share of the agents in conflict,
or leaves few. Otherwise it may take long, so a plan at a looser horizon is secured first."""
SUSPECTS = 2
SUSPECTS_GROWTH = 1.5
SUSPECTS_EFFORT = 0.2
SUSPECTS_EFFORT_GROWTH = 1.4
"""After a stall, the agents rerouted most are solved alone. Their number and the effort start small
and grow with each stall, so that easy proofs come soon and the whole model comes in the end."""

# The search for the sum of costs (sum_of_costs/).

LONGEST_CUT_DELAY = 100
"""A cut claims at most this delay, so the search of a pair ends even if no delay would do."""
LIKELY_MEETINGS = 0.1
"""Two agents of a component that meet this often by chance are linked early, to save rounds."""
STEPS_PER_CANDIDATE = 0.3
"""Rerouting goes on for this many steps for each candidate of the largest model so far, because the
slower the next model will be, the more it is worth avoiding."""
IDLE_PASSES = 6
"""Rerouting is given at least this many passes without progress, since it works by chance."""
RECENT_PASSES = 12
"""The pairs that conflicted in this many of the last passes get linked, and not just the latest."""
AVOID_CHANCE = 0.5
"""With this chance an agent must avoid one rival outright, which leads out of a local minimum."""
DETOURS = 4
"""An agent that is shut in forces its way with a random delay below this, so retries differ."""

# Tidying (tidy/).

MOST_FLOODED_CELLS = 100_000
"""Up to this size, flooding the whole map as a bitboard is quicker than A*."""
STRAIGHTENING_ROUNDS = 3
"""In these first rounds a path that arrives no sooner is taken too, if it has fewer moves."""
INTERIM_ROUNDS = (1, 3, 6)
"""After these rounds the plan is handed in, so that a limit keeps the gain. Each costs a replay."""
