"""LaCAM, which finds some plan quickly, even in a jam (Okumura, 2023).

It is a depth-first search over the states of all the agents, in which PIBT proposes each next
state. A state that is reached again gets another successor, because each try fixes the moves of
its first few agents in another way. The plans are long, and a failure proves nothing here.
"""

from collections.abc import Iterator
from itertools import product
from random import Random

import numpy as np

from cpsolve.core.grid import NEVER, Plan
from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.graph.distances import Distances
from cpsolve.puzzles.agents.graph.motion import PLACES, Motion
from cpsolve.puzzles.agents.graph.states import FAR, NOWHERE, Ints
from cpsolve.puzzles.agents.loop import Search, Turns
from cpsolve.puzzles.agents.plans.pibt import NOBODY, Step, advance

BYTES_PER_STATE, BYTES_PER_AGENT = 1500, 16
TRIES, TRIES_PER_STEP = 5000, 10
"""LaCAM succeeds soon or hardly at all. It tries so many successors, and more for long walks."""
MOST_SPREAD_POSITIONS = 3_000_000
"""A longer plan would take more time to replay than negotiation takes to beat it."""


class _State:
    """The agents' cells at one step of the search, with the way there."""

    def __init__(self, cells: Ints, parent: "_State | None", motion: Motion, ranks: Ints) -> None:
        self.cells, self.parent = cells, parent
        is_away = (cells != motion.goals) & (cells != NOWHERE)
        self.step: int = parent.step + 1 if parent else 0
        self.is_goal = not is_away.any() and self.step >= motion.settles_from[motion.goals].max()
        # An agent's priority grows for as long as it is away from its goal. Its rank breaks ties.
        self.away_for: Ints = (parent.away_for + 1) * is_away if parent else np.zeros_like(cells)
        self.order: Ints = ranks[np.argsort(-self.away_for[ranks], kind="stable")]
        self.fixed_moves: Iterator[tuple[int, ...]] | None = None


def first_plan(search: Search) -> Turns:
    search.state.report("LaCAM is looking for any plan")
    if plan := find_plan(search.distances, search.settings.memory_limit):
        search.submit(plan)
    yield 0


def find_plan(distances: Distances, memory_limit: int) -> Plan | None:
    """Some plan, if a short search finds one. Each agent must have a way to its goal."""
    motion = distances.motion
    if not distances.are_kept:
        return None
    longest = max(map(distances.distance, motion.agents))
    tries = TRIES + TRIES_PER_STEP * longest
    fitting = memory_limit // 4 // (BYTES_PER_STATE + BYTES_PER_AGENT * len(motion.agents))
    paths = _search(distances, min(tries, fitting), Random(0))
    return None if paths is None else motion.plan(paths)


def _search(distances: Distances, tries: int, random: Random) -> Ints | None:
    """A plan as `paths[agent, step]`, if one is found within this many tries."""
    motion, agents = distances.motion, len(distances.motion.agents)
    ranks = np.array(distances.longest_first(), np.int32)
    before, after = np.empty((2, agents), np.int32)
    step = Step(
        graph=motion.graph,
        goals=motion.goals.data,
        releases=np.array(motion.releases, np.int64).data,
        number=0,
        to_goal=distances.tables.data,
        before=before.data,
        after=after.data,
        standing=np.full(motion.size, NOBODY, np.int32).data,
        coming=np.full(motion.size, NOBODY, np.int32).data,
        choices=np.full(PLACES * agents, NOWHERE, np.int32).data,
        tried=np.zeros(agents, np.int32).data,
        partners=np.full(agents, NOBODY, np.int32).data,
        pushers=np.full(agents, NOBODY, np.int32).data,
    )

    stack = [_State(motion.starts, None, motion, ranks)]
    # Until the last step that a rule names, the same cells at another step are another state.
    changes = np.concatenate([motion.closures[:, 1:].ravel(), motion.releases])
    last = int(changes[changes < NEVER].max())
    seen = {(0, motion.starts.tobytes()): stack[0]}
    for _ in range(tries):
        if not stack:
            break
        if (state := stack[-1]).is_goal:
            return _paths_to(state, motion)
        state.fixed_moves = state.fixed_moves or _fixed_moves(state, distances, random)
        if (fixed := next(state.fixed_moves, None)) is None:
            stack.pop()
            continue
        before[:], cells = state.cells, np.array(fixed, np.int32)
        step = step._replace(number=state.step + 1)
        if motion.run(advance, step, state.order.data, cells.data, random.getrandbits(20)):
            if (key := (min(step.number, last), after.tobytes())) not in seen:
                seen[key] = _State(np.frombuffer(key[1], np.int32), state, motion, ranks)
            stack.append(seen[key])
    return None


def _fixed_moves(state: _State, distances: Distances, random: Random) -> Iterator[tuple[int, ...]]:
    """Every choice of next cells for no agent, then the first, then the first two, and so on."""
    choices: list[list[int]] = []
    yield ()
    for agent in state.order:
        cell, to_goal = int(state.cells[agent]), distances.to_goal(agent)
        around = [] if cell == NOWHERE else distances.motion.moves[cell].tolist()
        cells = [cell, *(near for near in around if near != NOWHERE and to_goal[near] != FAR)]
        choices.append(random.sample(cells, len(cells)))
        yield from product(*choices)


def _paths_to(last: _State, motion: Motion) -> Ints | None:
    states = [last]
    while parent := states[-1].parent:
        states.append(parent)
    cells = np.array([state.cells for state in reversed(states)])
    paths: Ints = np.where(cells == NOWHERE, motion.goals, cells).T
    return _spread_out(paths, motion) if motion.lingers else paths


def _spread_out(paths: Ints, motion: Motion) -> Ints | None:
    """The same walks, with waits so that each cell is left a step before it is entered again.

    The agents visit each cell in the same order as before. No step rotates, so some agent can
    always go on. In a jam that can take so many steps that the result is None.
    """
    agents, steps = np.nonzero(np.diff(paths, prepend=NOWHERE))
    cells = paths[agents, steps]  # The visits, agent by agent.
    by_cell = np.lexsort((steps, cells))
    turns = np.empty_like(by_cell)  # How many visits each one's cell has had before it.
    turns[by_cell] = np.arange(len(cells)) - np.searchsorted(cells[by_cell], cells[by_cell])
    now = np.flatnonzero(steps == 0)
    last, ended = np.append(now[1:], len(cells)) - 1, np.zeros(motion.size, int)
    releases = np.array(motion.releases)
    states, is_here = [cells[now]], np.ones(len(paths), bool)
    while (now < last).any():
        checkpoint()
        if len(states) * len(paths) > MOST_SPREAD_POSITIONS:
            return None
        onward = np.minimum(now + 1, last)
        moves = (now < last) & (ended[cells[onward]] == turns[onward]) & (len(states) > releases)
        leaves = is_here & (now == last) & motion.leaves
        ended[cells[now[moves | leaves]]] += 1
        now, is_here = now + moves, is_here & ~leaves
        states.append(cells[now])
    return np.array(states).T
