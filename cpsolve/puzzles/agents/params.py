"""The tuned numbers of the searches for agents, each with its reason.

They decide only how fast an answer comes, and never whether it is right. Time is counted and not
measured, so that runs repeat. *Effort* is the count of `engine/sat.py`, of which one unit takes
about a second. *Work* is the count of the router's nodes, of which ten million take about a second.
"""

from typing import NamedTuple


class Costs(NamedTuple):
    """What a path pays the router besides tolls, and how its beam is led."""

    step: int
    move: int
    claim: int  # For each other path that claims a place which this one needs.
    noise: int  # A bit mask. Each node costs a random number within it, which breaks ties.
    greed: int  # What a beam takes each step of distance left to cost.


# Choosing a method (strategy.py).

SMALL_PUZZLE_STATES = 256**3
"""Up to this many joint states, the whole model is used. That covers the contest's inputs."""
SMALL_MODEL_CONSTRAINTS = 40_000
"""A larger puzzle's whole model is tried first if it is this small, and so quick to build."""
SMALL_MODEL_EFFORT = 5.0
"""That try is cut short here, so that it cannot take much from a puzzle that negotiation suits."""
FEW_AGENTS_FOR_A_USERS_MODEL = 12
"""A user's model of the sum of costs gets so few agents whole, so that it finds the plan itself."""
MDDS_AT_ONCE = 16
"""The search for a pair's cuts takes less memory than this many MDDs."""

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
BEAM_WIDTH = 4
"""So narrow a beam mostly finds a plan when the smaller subsets' bound is the answer."""
CROWD_BUDGET = 200_000
"""The work allowed for proving a nearly full room stuck. Each unit takes about a microsecond."""

# Compiling (motion.py). A puzzle's positions are its agents times its cells.

MOST_PLAIN_POSITIONS = 1000
"""Up to here Numba is never imported, which covers the contest's inputs."""
SURELY_COMPILED_POSITIONS = 150_000
"""From here on plain Python would take longer than the import, so it is not tried."""

# The router and its tables (paths/).

MOST_DENSE_BYTES = 256 << 20
"""A larger price table is hashed. That is half as fast, but has no cost for unused records."""
MOST_NODES = 1 << 23
"""The most nodes of one search. A wider beam is narrowed to fit."""
WORK_PER_CALL = 600
"""Calling the router from Python takes as long as this many nodes."""

# Negotiation (paths/negotiation.py).

ON_TIME = Costs(step=0, move=5, claim=1000, noise=7, greed=200)
"""Under the makespan, waiting is free. A move is not, since a wanderer is in more agents' way."""
SOON = Costs(step=125, move=1, claim=1000, noise=3, greed=30)
"""Under the sum of costs, an agent would rather wait eight steps than have a conflict."""
VERY_SOON = Costs(step=512, move=0, claim=1000, noise=3, greed=17)
"""Paths that are nearly the best give up a step only after some tolls, and so stay near it."""
WITHIN_DELAY = Costs(step=0, move=0, claim=1000, noise=15, greed=0)
"""Within the delay that CP-SAT has given an agent, all its paths are equally good."""
FIRST_STEP = 20
"""A first path pays this for a step, so that it does not dawdle and leave work for tidying."""
TOLL = 200
TOLL_FACTOR = 4
"""Each conflict adds this toll to its place, and this many times as much to each claim there."""
ONCOMING = 100
ONCOMING_STEPS = 8
"""The toll for going against a move within so many steps. It keeps doorways from jamming."""
FIRST_BEAM = 4
BEAM = 16
WIDEST_BEAM = 1024
"""Most first paths stay, so their beam is narrow. It widens by `BEAM` at each retry."""
DETOUR = 16
"""On a map too large to keep distances for, each try looks this much further for a way round."""
PATIENCE = 8
PATIENCE_GROWTH = 1.3
"""Negotiation has stalled after this many idle rounds. Each stall lengthens the wait."""

# LaCAM (paths/lacam.py).

LACAM_VISITS = 5000
LACAM_VISITS_PER_STEP = 10
"""LaCAM succeeds soon or hardly at all. It gets so many visits, and more for long walks."""
MOST_SPREAD_POSITIONS = 3_000_000
"""A longer plan would take more time to replay than negotiation takes to beat it."""

# Tidying (paths/tidy.py).

STRAIGHTENING_ROUNDS = 3
STRAIGHT_BEAM = 8
"""In these first rounds a narrow beam looks for a path that is sooner or has fewer moves."""
TIDYING_BEAMS = (16, 128, 1024, 1 << 20)
"""The narrowest finds four in five of the sooner paths. The last is wide enough to be exact."""
PROOF_WIDTH = 4
"""A proof that no path is sooner may be this many times as wide, since it mostly ends early."""
WORK_BEFORE_SHOWING = 30
"""Replaying a plan takes as long as this much work for each of its positions."""

# The search for the makespan (makespan.py).

TIGHTEST_AGENTS = 12
"""This many agents with the longest distances settle first, since they have the least slack."""
TIGHTEST_EFFORT = 1.2
"""If they cannot, the bound is probably too low, and this much effort goes into raising it."""
WORK_BEFORE_LACAM = 12e6
WORK_BEFORE_LOOSE = 30e6
"""Most negotiations at the bound settle within this work, and then need no other plan."""
LONG_WALKS = 300_000
"""If the distances add up to this, even one round is slower than LaCAM, which then goes first."""
HOPEFUL_SHARE = 0.3
SIDE_SHARE = 0.15
"""With over the first share of its agents in conflict, the bound is probably out of reach. The bold
negotiation then gets only the second share of the loose one's work."""
SHORTENING = 4
"""A loose horizon moves by one part in so many of its distance from the bound."""
SUSPECTS = 2
SUSPECTS_GROWTH = 1.5
SUSPECTS_EFFORT = 0.2
SUSPECTS_EFFORT_GROWTH = 1.4
"""After a stall, the agents rerouted most are solved alone. Their number and the effort start small
and grow with each stall, so that easy proofs come soon and the whole model comes in the end."""

# The search for the sum of costs (sum_of_costs/).

FIRST_PLAN_WORK = 30e6
"""If negotiation has no first plan after this much work, LaCAM is asked."""
LONGEST_CUT_DELAY = 100
"""A cut claims at most this delay, so the search of a pair ends even if no delay would do."""
LIKELY_MEETINGS = 0.1
"""Two agents of a component that meet this often by chance are linked early, to save rounds."""
GOOD_PLAN = 1.5
"""A plan is a guide to the slacks once its total delay is at most this many times the bound's."""
WORK_PER_CANDIDATE = 50
"""Rerouting goes on for this much work for each candidate of the largest model so far, because the
slower the next model will be, the more it is worth avoiding."""
IDLE_ROUNDS = 6
"""Rerouting is given at least this many rounds without progress, since it works by chance."""
RECENT_ROUNDS = 12
"""The pairs that conflicted in this many of the last rounds get linked, and not just the latest."""
WORK_PER_PAIR = 200
"""Finding a pair's cuts takes as long as this much work for each step of a distance."""
WORK_PER_EFFORT = 10e6
FIRST_EFFORT = 3.0
"""A model gets this effort and twice all earlier effort, so that none holds up the search."""
MENDING_WORK = 2e6
MENDING_TEMPERATURE = 0.5
WORK_BETWEEN_MENDINGS = 12e6
"""CP-SAT's paths are mended into a plan so briefly and so seldom that a proof is hardly slowed."""

# The rounds of that search (sum_of_costs/anytime.py).

ROUND = 2e6
ROUND_PER_POSITION = 40
"""The work of a round. It is more for a large plan, which is replayed after each round."""
PLAIN_PACE = 0.01
"""Kernels that are never compiled do only this share of that work, as they are so much slower."""
MOST_DELAY_FOR_CP_SAT = 1000
"""With a greater total delay, CP-SAT's models take long to build and bound less than prices do."""
HEAD_START = 5e6
"""CP-SAT works alone for this long, which is enough for an easy case."""
LEAST_SWEEPS = 20
LEAST_GAIN = 2
LEAST_SHARE_OF_GAP = 0.02
"""Prices have stalled once the later half of their sweeps has gained at most so many steps plus
this share of the gap. Their last step or two take seconds, which CP-SAT uses better."""
STALLED_SHARE = 0.2
"""A search for plans that has stalled gets this share of a round, in case there is one core."""

# A choice of goals (choice/).

BYTES_PER_CHOICE = 50
"""An assignment holds several tables at once, each with a number for every agent and goal."""
FLOW_REACH = 4
"""Flows are given up once the bound is this many times the first one plus the number of agents."""
CONSTRAINTS_PER_TEAM_PLACE = 8
"""One candidate of a team takes as much time and memory as this many constraints."""
FIRST_CHOICE_EFFORT = 0.3
LONGEST_CHOICE_ROUND = 3.0
"""CP-SAT's effort doubles from round to round, and so does the work on the plan up to this."""

# Large neighbourhood search (paths/lns.py).

EARLIEST = Costs(step=1024, move=0, claim=1 << 38, noise=3, greed=30)
"""Another's claim is forbidden. A step is four times that of the Lagrangian bound, so its prices
count for a quarter. That makes a crowd's plan 2% cheaper, while the full prices gain less."""
LNS_BEAM = 28
"""A narrower beam misses too many ways round, and a wider one is too slow in a crowd."""
LARGEST_NEIGHBOURHOOD = 7
WALKS = 10
"""The most agents that are rerouted together, and the most walks that look for them."""
TEMPERATURE = 3.0
"""When it is hottest, a neighbourhood may get about this many steps worse."""
FIRST_COOLING = 2e6
COOLING_GROWTH = 1.6
"""The first cooling takes about this much work, and each is this many times as long as the last."""
STALL = 2
"""The search has stalled once its work is this many times what it was at the best plan."""
WORK_PER_SLICE = 500_000
"""A kernel returns after this much work, so that a limit or Ctrl-C can stop it."""

# The Lagrangian bound (sum_of_costs/lagrangian.py). Prices are in steps here.

RATE = 0.7
SWEEPS_TO_HALVE_RATE = 30
"""The length of the first subgradient step. Later ones shrink inversely with the sweeps."""
MOMENTUM = 0.9
NUDGE = 0.2
"""A step follows the average of the recent sweeps, and a little the latest, which damps swings."""
LEAST_PRICE = 0.02
"""A step grows with the root of this plus the price, which takes a quarter of the sweeps."""
CACHED_BYTES = 4 << 20
"""Few places have a price, so a table larger than this is hashed, and then fits in the cache."""
WORK_PER_SWEEP = 20_000
"""Besides its routing, a sweep takes this much work and one unit for each agent and step."""
