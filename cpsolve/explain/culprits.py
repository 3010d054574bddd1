"""A minimal set of pieces that has no plan within a horizon, even with the others taken away."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from cpsolve.api.solving import backend_for
from cpsolve.core.errors import LimitError
from cpsolve.core.result import Proof
from cpsolve.engine.probe import distance_bound
from cpsolve.engine.pruning import NoPlanError
from cpsolve.engine.running import run_in_limits
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import AT_ANY_PLAN, SearchState, StopCondition
from cpsolve.puzzles import Puzzle, type_of

SHARE_OF_A_TRY = 0.5  # Of the time that is left, so that one hard set does not take it all.


@dataclass(frozen=True)
class Culprits:
    """Pieces that have no plan within the horizon, and the method that proved it."""

    puzzle: Puzzle  # These pieces alone.
    proof: Proof
    minimal: bool  # Whether each of them was shown to be needed.


class FeasibleError(Exception):
    """There is nothing to explain: the whole puzzle has a plan within the horizon."""


def find_culprits(
    puzzle: Puzzle, horizon: int | None, settings: Settings, known: Proof | None = None
) -> Culprits:
    """Find pieces that have no plan within the horizon or, with no horizon, none at all.

    `known` is a method that has already proved this of the whole puzzle. If the puzzle has such a
    plan, this raises `FeasibleError`. If no set could be refuted in time, it raises `LimitError`.
    """
    subsets = _Subsets(puzzle, horizon, settings)
    everyone = subsets.most_pressed_first()
    size = 1
    while size < len(everyone) and not subsets.refutes(everyone[:size]):
        size *= 2
    pieces = everyone[:size]
    if size >= len(everyone) and known:
        subsets.proofs[frozenset(pieces)] = known
    elif not subsets.refutes(pieces, share=1):
        if frozenset(pieces) in subsets.undecided:
            raise LimitError("unknown within the time and memory limits")
        raise FeasibleError("feasible, so there is nothing to explain")

    for run in _runs(len(pieces)):
        for spare in [pieces[::-1][first : first + run] for first in range(0, len(pieces), run)]:
            if subsets.refutes(rest := [piece for piece in pieces if piece not in spare]):
                pieces = rest
    # Part of a set that has a plan has one too. So only a try that was cut short leaves a doubt.
    doubts = (frozenset(pieces) - {piece} for piece in pieces)
    minimal = all(any(rest <= solved for solved in subsets.solved) for rest in doubts)
    return Culprits(subsets.part(pieces) or puzzle, subsets.proofs[frozenset(pieces)], minimal)


def _runs(total: int) -> Iterator[int]:
    """How many pieces to take away at once: a quarter of them, then an eighth, and lastly one."""
    run = total // 4
    while run > 1:
        yield run
        run //= 2
    yield 1


class _Subsets:
    """The subsets of a puzzle's pieces that have been tried, by what each try showed."""

    def __init__(self, puzzle: Puzzle, horizon: int | None, settings: Settings) -> None:
        self.puzzle, self.horizon, self.settings = puzzle, horizon, settings
        self.kind = type_of(puzzle)
        self.deadline = time.monotonic() + settings.time_limit
        self.proofs: dict[frozenset[int], Proof] = {}
        self.solved: list[frozenset[int]] = []
        self.undecided: set[frozenset[int]] = set()

    def part(self, pieces: list[int]) -> Puzzle | None:
        """The puzzle of these pieces alone, or None if they make none."""
        if len(pieces) == len(self.puzzle.names):
            return self.puzzle
        subset = self.kind.subset
        return subset(self.puzzle, sorted(pieces)) if subset and pieces else None

    def most_pressed_first(self) -> list[int]:
        """The pieces, with the likeliest culprits first: those that need the most steps alone."""

        def needed(piece: int) -> float:
            alone = self.part([piece]) if time.monotonic() < self.deadline else None
            bound = distance_bound(self.kind, alone) if alone else 0
            return float("inf") if bound is None else bound

        return sorted(range(len(self.puzzle.names)), key=needed, reverse=True)

    def refutes(self, pieces: list[int], share: float = SHARE_OF_A_TRY) -> bool:
        """Whether these pieces are proved to have no plan, within this share of the time left."""
        key = frozenset(pieces)
        if key not in self.proofs and not any(key <= solved for solved in self.solved):
            self._decide(key, share * (self.deadline - time.monotonic()))
        return key in self.proofs

    def _decide(self, pieces: frozenset[int], seconds: float) -> None:
        """Search these pieces for at most so long, and record the outcome."""
        if not (part := self.part(list(pieces))):
            return self.solved.append(pieces)

        stop = AT_ANY_PLAN
        if self.horizon is not None:
            stop = StopCondition(cost=self.horizon, bound=self.horizon)
        state = SearchState(self.kind, part, stop=stop)
        try:
            with suppress(LimitError):
                if seconds > 0:
                    settings = replace(self.settings, time_limit=seconds)
                    run_in_limits(backend_for(part, settings), state, settings)
        except NoPlanError as error:
            self.proofs[pieces] = error.proof
            return
        if (bound := state.bound).value > stop.bound:
            self.proofs[pieces] = bound.proof
        elif state.is_done:
            self.solved.append(pieces)
        else:
            self.undecided.add(pieces)
