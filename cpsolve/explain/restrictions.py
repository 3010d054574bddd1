"""A minimal set of a site's restrictions under which there is still no plan within a horizon.

They are taken out of the puzzle itself and not out of a model. So this works on a map of any size,
where pruning would do a dropped rule's work, and on a puzzle that has no plan at all.
"""

from cpsolve.engine.puzzle_type import Restriction
from cpsolve.engine.settings import Settings
from cpsolve.explain.subsets import Subsets
from cpsolve.puzzles import Puzzle, type_of


def find_restrictions(
    puzzle: Puzzle, horizon: int | None, settings: Settings
) -> tuple[list[Restriction], bool]:
    """The restrictions that leave no plan, and whether each of them was shown to be needed.

    It must already be proved that the puzzle has no plan within the horizon, or none at all.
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
