"""The proof that a board is unsolvable, which no horizon can give.

Two searches take turns. One is of the whole board. The other starts from the car to free alone, and
adds a car that is in the way of each plan that it finds. If either runs out of states, those cars
have no plan, and so the board has none. The searches get a few states at first, and go on whenever
CP-SAT has spent a share of effort that doubles each time.

This pruning removes no candidate and raises no bound beyond one step. That is left to CP-SAT.
"""

from collections.abc import Generator

from cpsolve.core.evidence import lead
from cpsolve.core.limits import checkpoint
from cpsolve.core.result import Proof
from cpsolve.engine.pruning import Bound, NoPlanError, NoPruning
from cpsolve.puzzles.rush.joint import Cars, find_stuck
from cpsolve.puzzles.rush.puzzle import Rush

FIRST_STATES = 10_000
FIRST_SHARE = 8.0  # The effort that CP-SAT gets before the search goes on. It then doubles.
EFFORT_PER_STATE = 10e-6
BYTES_PER_STATE, BYTES_PER_CAR = 400, 16  # With room left for the model.
CONSTRAINTS_PER_CELL = 8  # For each step, car and cell of its lane.


class RushPruning(NoPruning):
    """The searches of one board. The strength is the number of cars that they may use."""

    def __init__(self, puzzle: Rush, memory_limit: int) -> None:
        super().__init__(puzzle, memory_limit)
        self.puzzle = puzzle
        self._room = memory_limit // (BYTES_PER_STATE + BYTES_PER_CAR * len(puzzle.cars))
        self._searches: list[Generator[None, None, Cars | None]] = []
        self._share = FIRST_SHARE

    def strengthen(self, strength: int) -> None:
        """Start the searches at this strength or, if they have it already, go on for longer."""
        puzzle, everyone = self.puzzle, list(range(len(self.puzzle.cars)))
        if (strength := min(strength, len(everyone))) > self.strength:
            self.strength = strength
            if puzzle.cars[0].cells[-1] != puzzle.cars[0].lane[-1]:
                self.bound = Bound(1, Proof.DISTANCE, f"car {puzzle.names[0]} is not at the edge")
            # A few cars are often stuck among many loose ones, but a jam has the fewest states.
            subsets = [[0], everyone] if strength == len(everyone) else [[0]]
            self._searches = [find_stuck(puzzle, subset, strength) for subset in subsets]
            self._search(FIRST_STATES)
        else:
            self._search(int(self._share / EFFORT_PER_STATE))
            self._share *= 2

    def next_strength(self) -> tuple[int, float] | None:
        if self._searches:
            return self.strength, self._share
        return (len(self.puzzle.cars), 0) if self.strength < len(self.puzzle.cars) else None

    def fits(self, horizon: int, most: float) -> bool:
        cells = len(self.puzzle.cars) * len(self.puzzle.rows)
        return (horizon + 1) * cells * CONSTRAINTS_PER_CELL <= most

    def _search(self, states: int) -> None:
        """Let the searches take turns for this many states, or until one of them ends."""
        try:
            for turn in range(states if self._searches else 0):
                checkpoint()
                next(self._searches[turn % len(self._searches)])
                self._room -= 1
                if self._room < 0:
                    self._searches = []
                    return
        except StopIteration as end:
            self._searches = []
            if stuck := end.value:
                proof = Proof.JOINT_SEARCH if len(stuck) > 1 else Proof.DISTANCE
                reason = self.puzzle.why_unsolvable(sorted(stuck))
                raise NoPlanError(reason, proof, lead(self.puzzle.names, sorted(stuck))) from None
