"""A minimal set of pieces that has no plan within a horizon, even with the others taken away."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from cpsolve.engine.probe import distance_bound
from cpsolve.engine.running import run_in_limits
from cpsolve.errors import LimitError
from cpsolve.ledger import Attempt, Ledger
from cpsolve.pruning import Bound, NoPlanError
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.result import Proof
from cpsolve.settings import Settings
from cpsolve.solving import backend_for

SHARE_OF_A_TRY = 0.5  # Of the time that is left, so that one hard set does not take it all.


@dataclass(frozen=True)
class Culprits:
    puzzle: Puzzle  # These pieces alone.
    proof: Proof
    minimal: bool  # Whether each of them was shown to be needed.


class FeasibleError(Exception):
    """There is nothing to explain: the whole puzzle has a plan within the horizon."""


class _RefutedError(Exception):
    """Ends a solve as soon as its bound passes the horizon."""


def find_culprits(
    puzzle: Puzzle, horizon: int | None, settings: Settings, known: Proof | None = None
) -> Culprits:
    """With no horizon, pieces that have no plan at all. `known` proved it of the whole puzzle.

    Raises `FeasibleError`, or `LimitError` if no set could be refuted.
    """
    subsets = _Subsets(puzzle, horizon, settings)
    everyone = subsets.most_pressed_first()
    size = 1
    while size < len(everyone) and not subsets.refutes(everyone[:size]):
        size *= 2
    group = everyone[:size]
    if size >= len(everyone) and known:
        subsets.proofs[frozenset(group)] = known
    elif not subsets.refutes(group, share=1):
        if frozenset(group) in subsets.undecided:
            raise LimitError("unknown within the time and memory limits")
        raise FeasibleError("feasible, so there is nothing to explain")

    for run in _runs(len(group)):
        for spare in [group[::-1][first : first + run] for first in range(0, len(group), run)]:
            if subsets.refutes(rest := [piece for piece in group if piece not in spare]):
                group = rest
    # Part of a set that has a plan has one too. So only a try that was cut short leaves a doubt.
    doubts = (frozenset(group) - {piece} for piece in group)
    minimal = all(any(rest <= solved for solved in subsets.solved) for rest in doubts)
    return Culprits(subsets.part(group) or puzzle, subsets.proofs[frozenset(group)], minimal)


def _runs(pieces: int) -> Iterator[int]:
    """How many pieces to take away at once: a quarter of them, then an eighth, and lastly one."""
    run = pieces // 4
    while run > 1:
        yield run
        run //= 2
    yield 1


class _Subsets:
    def __init__(self, puzzle: Puzzle, horizon: int | None, settings: Settings) -> None:
        self.puzzle, self.horizon, self.settings = puzzle, horizon, settings
        self.kind = type_of(puzzle)
        self.deadline = time.monotonic() + settings.time_limit
        self.proofs: dict[frozenset[int], Proof] = {}
        self.solved: list[frozenset[int]] = []
        self.undecided: set[frozenset[int]] = set()

    def part(self, group: list[int]) -> Puzzle | None:
        """None where these pieces make no puzzle, or the puzzle cannot be taken apart."""
        if len(group) == len(self.puzzle.names):
            return self.puzzle
        subset = self.kind.subset
        return subset(self.puzzle, sorted(group)) if subset and group else None

    def most_pressed_first(self) -> list[int]:
        """Those that need the most steps alone are the likeliest to be to blame."""

        def needed(piece: int) -> float:
            alone = self.part([piece]) if time.monotonic() < self.deadline else None
            bound = distance_bound(self.kind, alone) if alone else 0
            return float("inf") if bound is None else bound

        return sorted(range(len(self.puzzle.names)), key=needed, reverse=True)

    def refutes(self, group: list[int], share: float = SHARE_OF_A_TRY) -> bool:
        key = frozenset(group)
        if key not in self.proofs and not any(key <= solved for solved in self.solved):
            self._decide(key, share * (self.deadline - time.monotonic()))
        return key in self.proofs

    def _decide(self, group: frozenset[int], seconds: float) -> None:
        if not (part := self.part(list(group))):
            return self.solved.append(group)

        def on_entry(entry: Bound | Attempt) -> None:
            if isinstance(entry, Bound) and self.horizon is not None and entry.value > self.horizon:
                raise _RefutedError

        # Starting from the horizon as if it were a bound, any plan within it ends the solve.
        assumed = Bound(self.horizon or 0, Proof.DISTANCE, "assumed")
        ledger = Ledger(self.kind, part, bound=assumed, on_entry=on_entry, partial=True)
        try:
            with suppress(LimitError):
                if seconds > 0:
                    settings = replace(self.settings, time_limit=seconds)
                    run_in_limits(backend_for(ledger, settings), ledger, settings)
        except _RefutedError:
            self.proofs[group] = ledger.bound.proof
        except NoPlanError as error:
            self.proofs[group] = error.proof
        else:
            if ledger.closed or (ledger.plan and self.horizon is None):
                self.solved.append(group)
            else:
                self.undecided.add(group)
