"""Reduces a set that has no plan within a horizon, by leaving its members out and solving again."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from cpsolve.api.backends import backend_for
from cpsolve.core.errors import LimitError
from cpsolve.core.result import Proof
from cpsolve.engine.pruning import NoPlanError
from cpsolve.engine.running import run_in_limits
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import AT_ANY_PLAN, SearchState, StopCondition
from cpsolve.puzzles import Puzzle, type_of

SHARE_OF_A_TRY = 0.5  # Of the time that is left, so that one hard set does not take it all.


class Subsets:
    """The subsets that have been tried, by what each try showed.

    The members are numbers that stand for pieces or for restrictions. `part` gives the puzzle that
    has only some of them, or None if they make none. Leaving one out must never make it harder.
    """

    def __init__(
        self, part: Callable[[list[int]], Puzzle | None], horizon: int | None, settings: Settings
    ) -> None:
        self.part, self.horizon, self.settings = part, horizon, settings
        self.deadline = time.monotonic() + settings.time_limit
        self.proofs: dict[frozenset[int], Proof] = {}
        self.solved: list[frozenset[int]] = []
        self.undecided: set[frozenset[int]] = set()

    def reduced(self, members: list[int]) -> list[int]:
        """What is left of a set with no plan, once all that it can spare is out, the last first."""
        for run in _runs(len(members)):
            backwards = members[::-1]
            for first in range(0, len(backwards), run):
                if time.monotonic() > self.deadline:
                    return members
                spare = set(backwards[first : first + run])
                if self.refutes(rest := [each for each in members if each not in spare]):
                    members = rest
        return members

    def is_minimal(self, members: list[int]) -> bool:
        """Whether each member was shown to be needed."""
        # Part of a set that has a plan has one too. So only a try that was cut short leaves doubt.
        doubts = (frozenset(members) - {each} for each in members)
        return all(any(rest <= solved for solved in self.solved) for rest in doubts)

    def refutes(self, members: list[int], share: float = SHARE_OF_A_TRY) -> bool:
        """Whether this set is proved to have no plan, within this share of the time left."""
        key = frozenset(members)
        if key not in self.proofs and not any(key <= solved for solved in self.solved):
            self._decide(key, share * (self.deadline - time.monotonic()))
        return key in self.proofs

    def _decide(self, members: frozenset[int], seconds: float) -> None:
        """Search this set's puzzle for at most so long, and record the outcome."""
        if not (part := self.part(list(members))):
            return self.solved.append(members)

        stop = AT_ANY_PLAN
        if self.horizon is not None:
            stop = StopCondition(cost=self.horizon, bound=self.horizon)
        state = SearchState(type_of(part), part, stop=stop)
        try:
            with suppress(LimitError):
                if seconds > 0:
                    settings = replace(self.settings, time_limit=seconds)
                    run_in_limits(backend_for(part, settings), state, settings)
        except NoPlanError as error:
            self.proofs[members] = error.proof
            return
        if (bound := state.bound).value > stop.bound:
            self.proofs[members] = bound.proof
        elif state.is_done:
            self.solved.append(members)
        else:
            self.undecided.add(members)


def _runs(total: int) -> Iterator[int]:
    """How many members to take away at once: a quarter of them, then an eighth, and lastly one."""
    run = total // 4
    while run > 1:
        yield run
        run //= 2
    yield 1
