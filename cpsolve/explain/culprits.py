"""Minimal sets of pieces, and of a site's restrictions, that leave no plan within a horizon."""

import time
from dataclasses import dataclass
from functools import partial

from cpsolve.core.errors import LimitError
from cpsolve.core.result import Proof
from cpsolve.engine.probe import distance_bound
from cpsolve.engine.puzzle_type import Restriction
from cpsolve.engine.settings import Settings
from cpsolve.explain.subsets import Subsets
from cpsolve.puzzles import Puzzle, type_of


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
    subsets = Subsets(partial(_part, puzzle), horizon, settings)
    everyone = _most_pressed_first(puzzle, subsets.deadline)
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

    pieces = subsets.reduced(pieces)
    proof = subsets.proofs[frozenset(pieces)]
    return Culprits(_part(puzzle, pieces) or puzzle, proof, subsets.is_minimal(pieces))


def _part(puzzle: Puzzle, pieces: list[int]) -> Puzzle | None:
    """The puzzle of these pieces alone, or None if they make none."""
    if len(pieces) == len(puzzle.names):
        return puzzle
    subset = type_of(puzzle).subset
    return subset(puzzle, sorted(pieces)) if subset and pieces else None


def _most_pressed_first(puzzle: Puzzle, deadline: float) -> list[int]:
    """The pieces, with the likeliest culprits first: those that need the most steps alone."""

    def needed(piece: int) -> float:
        alone = _part(puzzle, [piece]) if time.monotonic() < deadline else None
        bound = distance_bound(type_of(puzzle), alone) if alone else 0
        return float("inf") if bound is None else bound

    return sorted(range(len(puzzle.names)), key=needed, reverse=True)


def find_restrictions(
    puzzle: Puzzle, horizon: int | None, settings: Settings
) -> tuple[list[Restriction], bool]:
    """The restrictions that leave no plan, and whether each of them was shown to be needed.

    It must already be proved that the puzzle has no plan within the horizon, or none at all.
    They are taken out of the puzzle itself and not out of a model. So this works on a map of any
    size, where pruning would do a dropped rule's work, and on a puzzle that has no plan at all.
    """
    kind = type_of(puzzle)
    every = list(kind.restrictions(puzzle))
    subsets = Subsets(
        lambda numbers: kind.only_under(puzzle, (every[n] for n in numbers)), horizon, settings
    )
    needed = list(range(len(every)))
    # Lift whole rules first, so that a limit still leaves the right ones named.
    for rule in dict.fromkeys(each.rule for each in every):
        if subsets.refutes(rest := [n for n in needed if every[n].rule != rule]):
            needed = rest
    needed = subsets.reduced(needed)
    return [every[n] for n in needed], subsets.is_minimal(needed)
