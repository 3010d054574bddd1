"""Puts one input to a model or a program, and shrinks an input on which it fails."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

from cpsolve.core.errors import InputError, LimitError
from cpsolve.core.statement import Statement
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.model_trial import ModelTrial, guarded
from cpsolve.difftest.program_trial import ProgramTrial
from cpsolve.difftest.reference import is_large
from cpsolve.difftest.verdict import Verdict, VerdictKind

SECONDS_TO_SHRINK = 30

Trial = ModelTrial | ProgramTrial


@dataclass(frozen=True)
class Examined:
    """An input with its right answers, and the verdict on what was tested."""

    input: Input
    truths: tuple[Statement, ...]
    verdict: Verdict
    yes_no: bool = False

    @property
    def answers(self) -> list[int]:
        """The right answers, leaving out any that a limit left open."""
        return [truth.answer for truth in self.truths if truth.answer is not None]

    @property
    def expected(self) -> list[int]:
        """Those answers as they should be printed, which under `yes_no` is as 1 or 0."""
        return [int(answer >= 0) if self.yes_no else answer for answer in self.answers]

    @property
    def breaks_guarantees(self) -> bool:
        if not (contest := self.input.format.contest):
            return False
        return (
            bool(contest.surely_solvable and -1 in self.answers)
            or not self.input.fits_the_contest()
        )


def examine(trial: Trial, given: Input, *, only_solvable: bool = False) -> Examined:
    """Find an input's right answers, and judge the model or program by them.

    With `only_solvable`, an input with an unsolvable case is left undecided.
    """
    truths = tuple(map(trial.truth, given.puzzles))
    verdict = Verdict(VerdictKind.UNDECIDED, "the reference reached a limit")
    undecided = Examined(given, truths, verdict, isinstance(trial, ProgramTrial) and trial.yes_no)
    if isinstance(trial, ModelTrial) and not undecided.answers:
        return replace(undecided, verdict=guarded(lambda: trial.certify(given.puzzles[0])))
    if len(undecided.answers) < len(truths) or (only_solvable and -1 in undecided.answers):
        return undecided
    verdict = trial.judge(given, undecided.expected)
    if verdict.kind is VerdictKind.HANG and any(map(is_large, truths)):
        verdict = replace(verdict, kind=VerdictKind.SLOW)
    return replace(undecided, verdict=verdict)


def shrink(
    trial: Trial, failure: Examined, keep: Callable[[Examined], None] = lambda _: None
) -> Examined:
    """A smaller failure of the same kind, which keeps the guarantees if this one does.

    `keep` is given each smaller one as it is found.
    """
    deadline = time.monotonic() + SECONDS_TO_SHRINK
    if failure.verdict.kind is VerdictKind.HANG:
        # Waiting out every hang is slow, so be hasty, and then check the result with patience.
        hasty = replace(trial, time_limit=trial.time_limit / 10)
        smallest = _shrink(hasty, failure, deadline, lambda _: None)
        if smallest is failure:
            return failure
        if (checked := examine(trial, smallest.input)).verdict.kind is VerdictKind.HANG:
            keep(checked)
            return checked
    return _shrink(trial, failure, deadline, keep)


def _shrink(
    trial: Trial, failure: Examined, deadline: float, keep: Callable[[Examined], None]
) -> Examined:
    """Keep taking the first smaller input that fails alike, until none does or time is up."""
    for_a_program = isinstance(trial, ProgramTrial)
    strict = for_a_program and failure.input.fits_the_contest()
    tried = {failure.input.puzzles}

    def fails(candidate: Input) -> Examined | None:
        if candidate.puzzles in tried:
            return None
        tried.add(candidate.puzzles)
        format = candidate.format
        if for_a_program and format.for_programs(candidate.puzzles) is not format:
            return None  # With its last rule gone, the saved file would reach it in another format.
        try:
            candidate = candidate.reread()
            if strict and not candidate.fits_the_contest():
                return None
            # Solvable stays solvable: a contest may guarantee it, and there is a plan to show.
            examined = examine(trial, candidate, only_solvable=-1 not in failure.answers)
        except (ValueError, InputError, LimitError):  # No longer a case that can be judged.
            return None
        return examined if examined.verdict.kind is failure.verdict.kind else None

    # After a success go on from the same place, since the reductions before it just failed.
    place, improved = 0, False
    while True:
        for candidate in islice(failure.input.smaller(), place, None):
            if time.monotonic() > deadline:
                return failure
            if found := fails(candidate):
                failure, improved = found, True
                keep(found)
                break
            place += 1
        else:
            if not improved:
                return failure
            place, improved = 0, False
