"""The proof that a board is unsolvable, which no horizon gives: K cars, A among them, have no plan.

It removes no candidate and raises no bound beyond one step. Those are left to CP-SAT.
"""

from collections.abc import Generator

from cpsolve.limits import checkpoint
from cpsolve.pruning import Bound, NoPlanError, NoPruning
from cpsolve.puzzles.rush.joint import Cars, find_stuck
from cpsolve.puzzles.rush.puzzle import Rush
from cpsolve.result import Proof

FIRST_STATES = 10_000
FIRST_SHARE = 8.0  # The effort that CP-SAT gets before the search goes on. It then doubles.
EFFORT_PER_STATE = 10e-6
BYTES_PER_STATE, BYTES_PER_CAR = 400, 16  # With room left for the model.
CONSTRAINTS_PER_CELL = 8  # For each step, car and cell of its lane.


class RushPruning(NoPruning):
    def __init__(self, puzzle: Rush, memory_limit: int) -> None:
        super().__init__(puzzle, memory_limit)
        self.puzzle = puzzle
        self._room = memory_limit // (BYTES_PER_STATE + BYTES_PER_CAR * len(puzzle.cars))
        self._searches: list[Generator[None, None, Cars | None]] = []
        self._share = FIRST_SHARE

    def strengthen(self, strength: int) -> None:
        """The same strength again goes on with the search, for longer."""
        puzzle, everyone = self.puzzle, list(range(len(self.puzzle.cars)))
        if (strength := min(strength, len(everyone))) > self.strength:
            self.strength = strength
            if puzzle.cars[0].cells[-1] != puzzle.cars[0].lane[-1]:
                self.bound = Bound(1, Proof.DISTANCE, "car A is not at the edge")
            # A few cars are often stuck among many loose ones, but a jam has the fewest states.
            groups = [[0], everyone] if strength == len(everyone) else [[0]]
            self._searches = [find_stuck(puzzle, group, strength) for group in groups]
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
                raise NoPlanError(self.puzzle.why_unsolvable(sorted(stuck)), proof) from None
