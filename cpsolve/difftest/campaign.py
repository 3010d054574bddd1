"""Runs many inputs, in order, until one fails, and keeps count of what they were like."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any

from cpsolve.core.variant import MAKESPAN, Objective
from cpsolve.difftest.constructed import Constructed, edges, extremes
from cpsolve.difftest.examine import Examined, Trial, examine
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.verdict import VerdictKind
from cpsolve.engine.probe import distance_bound
from cpsolve.engine.pruning import NoPruning
from cpsolve.formats.format import Format, Recipe
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.runtime.workers import run_all

CASES_IN_AN_INPUT = (1,) * 12 + (2, 2, 2, 3, 3, 4, 10)
FEWEST_TO_CLIMB = 100  # Cases. A shorter run is meant to be quick.


@dataclass(frozen=True)
class Order:
    """A random input yet to be made. Each case has its own seed, so every worker makes the same."""

    format: Format[Any]
    recipe: Recipe
    seed: int
    numbers: range

    def make(self) -> Input:
        assert self.format.generator
        rngs = (Random(f"{self.seed}/{number}") for number in self.numbers)
        puzzles = tuple(self.format.generator.generate(self.recipe, rng) for rng in rngs)
        return Input(self.format, puzzles).reread()


def orders(
    format: Format[Any], recipe: Recipe, seed: int, cases: int, *, for_a_program: bool
) -> Iterator[Order | Constructed]:
    """The inputs of a run, in order.

    Unless the recipe says otherwise, a contest program's cases climb to the contest's limits.
    """
    for_a_contest = for_a_program and format.contest is not None
    drawn = partial(_drawn, format, seed, format.most_cases if for_a_contest else 1)
    if not for_a_contest or recipe != Recipe() or cases < FEWEST_TO_CLIMB:
        yield from drawn(
            replace(recipe, small=not for_a_program, prefer_quick_bfs=True), range(cases)
        )
        return
    odd, hardest = edges(format, seed), extremes(format, seed)
    numbers = range(cases - sum(len(each.builders) for each in odd + hardest))
    small = len(numbers) // 4
    yield from drawn(Recipe(small=True, prefer_quick_bfs=True), numbers[:small])
    yield from odd
    yield from drawn(Recipe(prefer_quick_bfs=True), numbers[small:])
    yield from hardest


def _drawn(
    format: Format[Any], seed: int, most: int, recipe: Recipe, numbers: range
) -> Iterator[Order]:
    """Orders for these cases. Some hold several, up to `most`, to show state that is left over."""
    rng, first = Random(seed), 0
    while first < len(numbers):
        count = min(most, rng.choice(CASES_IN_AN_INPUT))
        yield Order(format, recipe, seed, numbers[first : first + count])
        first += count


@dataclass
class Summary:
    """The counts of a run so far, and its failure if it has one."""

    objective: Objective = MAKESPAN
    cases: int = 0
    agreed: int = 0
    undecided: int = 0
    failed: int = 0
    trivial: int = 0  # The answer is the distance bound: nothing is in the way.
    beyond_bound: int = 0
    unsolvable: int = 0
    repeats: int = 0
    answers: Counter[int] = field(default_factory=Counter)
    first_undecided: str | None = None
    failure: Examined | None = None
    slow: list[Examined] = field(default_factory=list)  # Their cases count as undecided.
    warning: str = ""
    largest: Counter[str] = field(default_factory=Counter)
    _seen: set[object] = field(default_factory=set)

    def add(self, examined: Examined, bounds: list[int | None]) -> None:
        """Count one input, given the distance bound of each of its cases."""
        count, verdict = len(bounds), examined.verdict
        if verdict.failed:
            self.failed, self.failure = count, examined
        elif verdict.kind is VerdictKind.AGREED:
            self.agreed += count
        else:
            self.undecided += count
            if verdict.kind is VerdictKind.SLOW:
                self.slow.append(examined)
            elif not self.first_undecided:
                self.first_undecided = f"case {self.cases + 1}, {verdict.cause}"
        self.warning = self.warning or verdict.warning
        self.largest |= _size(examined)
        self.cases += count
        self.answers.update(examined.answers)
        for puzzle, truth, bound in zip(
            examined.input.puzzles, examined.truths, bounds, strict=True
        ):
            if truth.answer == -1:
                self.unsolvable += 1
            elif truth.answer is not None and bound is not None:
                if truth.answer > bound:
                    self.beyond_bound += 1
                else:
                    self.trivial += 1
            self._seen.add(type_of(puzzle).normal_form(puzzle))
        self.repeats = self.cases - len(self._seen)


def _size(examined: Examined) -> Counter[str]:
    """How large an input is, by each measure that the summary reports."""
    puzzles, contest = examined.input.puzzles, examined.input.format.contest
    return Counter(
        cells=max(map(contest.cells, puzzles)) if contest else 0,
        answer=max(examined.answers, default=0),
        cases=len(puzzles),
    )


def run(
    trial: Trial,
    inputs: Iterable[Input | Order | Constructed],
    summary: Summary,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    most_slow: int | None = None,
    on_input: Callable[[], None] = lambda: None,
) -> None:
    """Fill the summary, in the inputs' order, so that the number of jobs changes nothing."""
    results = run_all(partial(_work, trial), inputs, jobs=jobs, scheduler=scheduler)
    with closing(results):
        for _, (examined, bounds) in results:
            summary.add(examined, bounds)
            on_input()
            if summary.failure or len(summary.slow) == most_slow:
                return


def _work(trial: Trial, given: Input | Order | Constructed) -> tuple[Examined, list[int | None]]:
    """A worker's task: make and examine one input, and find its cases' distance bounds."""
    examined = examine(trial, given if isinstance(given, Input) else given.make())
    return examined, [_distance_bound(each) for each in examined.input.puzzles]


def _distance_bound(puzzle: Puzzle) -> int | None:
    """A case's distance bound. A puzzle with no pruning, such as a user's own, has none."""
    kind = type_of(puzzle)
    return None if kind.pruning is NoPruning else distance_bound(kind, puzzle)
