"""The pruning for blocks. `engine/pruning.py` says what its methods mean, and why it is sound."""

from collections import defaultdict
from itertools import combinations
from math import comb, sqrt

from cpsolve.core.grid import Cell, Plan, neighbours, spread
from cpsolve.core.result import Proof
from cpsolve.core.words import listed
from cpsolve.engine.pruning import NO_BOUND, Bound, Candidates, NoPlanError
from cpsolve.models import BlockCandidates, Pair
from cpsolve.puzzles.blocks.joint import PairDistances, PieceSubset, fewest_steps
from cpsolve.puzzles.blocks.puzzle import Blocks

BYTES_PER_OFFSET = 400  # A state holds one offset for each pair of its subset.
CONSTRAINTS_PER_VALUE = 7  # Each candidate adds about one more.
STATES_FOR_CANDIDATES = 20_000
STATES_WHEN_EXACT = 2000  # There is nothing to refute, and some of the plans will do.
EFFORT_PER_SUBSET = 0.1
# However cheap the next strength is, CP-SAT gets enough to prove an easy case by itself.
LEAST_EFFORT_AT_K1 = 0.05
LEAST_EFFORT = 0.25
MOST_SUBSETS = 2000

Times = dict[Pair, dict[Cell, int]]  # The steps at which a pair may have an offset, as bits.


class BlockPruning:
    """The searches of one puzzle's pairs and larger subsets, at the strength reached so far."""

    def __init__(self, puzzle: Blocks, memory_limit: int) -> None:
        self.puzzle = puzzle
        self.pieces = range(len(puzzle.pieces))
        self.pairs: list[Pair] = list(combinations(self.pieces, 2))
        self.offset_budget = memory_limit // BYTES_PER_OFFSET
        self.strength = 0
        self.exact = False
        self.bound = NO_BOUND
        self._distances: dict[Pair, PairDistances] = {}
        self._subsets: list[PieceSubset] = []
        self._latest: tuple[int, Times] | None = None

    def strengthen(self, strength: int) -> None:
        # Small subsets come first: only then is a larger subset's search sure to end.
        while self.strength < min(strength, len(self.pieces)):
            if not self.next_strength() and self.strength:
                break
            self.strength += 1
            self._latest = None
            if self.strength <= 2:
                self._search_pairs(shapes=self.strength == 2)
            else:
                self._search_subsets(self.strength)

    def next_strength(self) -> tuple[int, float] | None:
        subsets = comb(len(self.pieces), self.strength + 1)
        if self.strength < 2 and subsets:
            return self.strength + 1, LEAST_EFFORT_AT_K1
        if 0 < subsets <= MOST_SUBSETS:
            return self.strength + 1, LEAST_EFFORT + subsets * EFFORT_PER_SUBSET
        return None

    def fits(self, horizon: int, most: float) -> bool:
        if self.strength:
            times = self._times(horizon).values()
            kept = sum(steps.bit_count() for offsets in times for steps in offsets.values())
        else:
            kept = self.unpruned(horizon)
        # A pair's n candidates at one step have about 2 * sqrt(n) values of x and y.
        values = 2 * sqrt(kept * len(self.pairs) * (horizon + 1))
        return kept + CONSTRAINTS_PER_VALUE * values <= most

    def candidates(self, horizon: int) -> Candidates:
        return self._counted(self._offsets(horizon))

    def unpruned(self, horizon: int) -> int:
        offsets = 2 * horizon * (horizon + 1) + 1  # So many are within reach of the start.
        return len(self.pairs) * offsets * (horizon + 1)

    def along(self, plan: Plan) -> Candidates:
        return self._counted(
            [
                {(a, b): {(at[b][0] - at[a][0], at[b][1] - at[a][1])} for a, b in self.pairs}
                for at in plan
            ]
        )

    def _counted(self, offsets: BlockCandidates) -> Candidates:
        horizon = len(offsets) - 1
        kept = sum(len(each) for step in offsets for each in step.values())
        return Candidates(horizon, offsets, kept, self.unpruned(horizon))

    def _offsets(self, horizon: int) -> BlockCandidates:
        """The offsets that each pair may have at each step of this horizon."""
        if not self.strength:
            within_reach = spread([(0, 0)], lambda at, t: neighbours(at) if t < horizon else ())
            return [dict.fromkeys(self.pairs, within_reach.keys())] * (horizon + 1)
        # Where nothing is left the start stands in: extras are harmless.
        return [
            {
                pair: {offset for offset, steps in offsets.items() if steps >> t & 1} or {(0, 0)}
                for pair, offsets in self._times(horizon).items()
            }
            for t in range(horizon + 1)
        ]

    def _search_pairs(self, shapes: bool) -> None:
        """Raise the bound by each pair's distance, with or without regard to their shapes."""
        self._distances = {pair: PairDistances(self.puzzle, pair, shapes) for pair in self.pairs}
        slides = []
        for pair, distances in self._distances.items():
            if (needed := distances.remaining((0, 0))) is None:
                raise NoPlanError(self.puzzle.why_unsolvable(pair), Proof.JOINT_SEARCH)
            slides.append(needed)
        steps = fewest_steps(slides, len(self.pieces))
        if not shapes:
            self.bound = Bound(steps, Proof.DISTANCE, "the slides that part the boxes")
        elif steps > self.bound.value:
            self.bound = Bound(steps, Proof.JOINT_SEARCH, "each pair searched round its shapes")
        self.exact = len(self.pieces) <= (2 if shapes else 1)

    def _search_subsets(self, size: int) -> None:
        """Raise the bound by a joint search of each subset of this size."""
        self._subsets = []
        budget = self.offset_budget // comb(size, 2) // comb(len(self.pieces), size)
        for members in combinations(self.pieces, size):
            subset = PieceSubset(members, self._distances)
            subset.search(budget)
            if subset.locked:
                raise NoPlanError(self.puzzle.why_unsolvable(members), Proof.JOINT_SEARCH)
            steps = subset.closed[subset.goals[0]] if subset.goals else subset.level
            if steps > self.bound.value:
                who = listed(self.puzzle.names[piece] for piece in members)
                self.bound = Bound(steps, Proof.JOINT_SEARCH, f"pieces {who} searched jointly")
            if subset.goals:
                self._subsets.append(subset)
        self.exact = size == len(self.pieces) and bool(self._subsets)

    def _times(self, horizon: int) -> Times:
        """The steps at which each pair may have each offset, by all the searches so far."""
        if self._latest and self._latest[0] == horizon:
            return self._latest[1]
        times = {
            pair: {offset: _span(*ends) for offset, ends in distances.windows(horizon).items()}
            for pair, distances in self._distances.items()
        }
        for subset in self._subsets:
            # A search cut short may miss plans. That is safe only where it holds a whole one.
            holds_a_plan = self.exact and horizon >= self.bound.value
            if holds_a_plan:
                subset.search(STATES_WHEN_EXACT, horizon)
            else:
                share = STATES_FOR_CANDIDATES // len(self._subsets)
                subset.search(max(subset.states_to_goal * 2, share), horizon)
            if holds_a_plan or subset.level > horizon:
                allowed: Times = {pair: defaultdict(int) for pair in subset.pairs}
                for state, first, last in subset.windows(horizon):
                    for pair, offset in zip(subset.pairs, state, strict=True):
                        allowed[pair][offset] |= _span(first, last)
                for pair, offsets in allowed.items():
                    times[pair] = {o: steps & times[pair].get(o, 0) for o, steps in offsets.items()}
        self._latest = horizon, times
        return times


def _span(first: int, last: int) -> int:
    """The steps from `first` to `last`, as bits."""
    return (2 << last) - (1 << first)
