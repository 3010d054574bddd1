"""Runs many inputs, in order, until one fails, and keeps count of what they were like."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any

from cpsolve.batch.workers import run_all
from cpsolve.difftest.examine import Examined, Trial, examine
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.verdict import Kind
from cpsolve.engine.probe import distance_bound
from cpsolve.puzzle_type import Format, Recipe
from cpsolve.puzzles import type_of
from cpsolve.variant import MAKESPAN, Objective

CASES_IN_AN_INPUT = (1,) * 12 + (2, 2, 2, 3, 3, 4, 10)


@dataclass(frozen=True)
class Order:
    """An input yet to be made. Each case has its own seed, so any worker makes the same."""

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
) -> Iterator[Order]:
    """Where a contest allows it, some of a program's inputs hold several cases, for stale state."""
    recipe = replace(recipe, small=not for_a_program, judged=True)
    most = format.most_cases if for_a_program and format.contest else 1
    rng, first = Random(seed), 0
    while first < cases:
        count = min(most, rng.choice(CASES_IN_AN_INPUT))
        yield Order(format, recipe, seed, range(first, min(first + count, cases)))
        first += count


@dataclass
class Summary:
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
    _seen: set[object] = field(default_factory=set)

    def add(self, examined: Examined, bounds: list[int | None]) -> None:
        count, verdict = len(bounds), examined.verdict
        if verdict.failed:
            self.failed, self.failure = count, examined
        elif verdict.kind is Kind.AGREED:
            self.agreed += count
        else:
            self.undecided += count
            self.first_undecided = self.first_undecided or f"case {self.cases + 1}, {verdict.cause}"
        self.cases += count
        self.answers.update(examined.answers)
        for puzzle, truth, bound in zip(
            examined.input.puzzles, examined.truths, bounds, strict=True
        ):
            if truth.answer == -1:
                self.unsolvable += 1
            elif truth.answer is not None and bound is not None:
                self.trivial += truth.answer <= bound
                self.beyond_bound += truth.answer > bound
            self._seen.add(type_of(puzzle).normal_form(puzzle))
        self.repeats = self.cases - len(self._seen)


def run(
    trial: Trial,
    inputs: Iterable[Input | Order],
    summary: Summary,
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    on_input: Callable[[], None] = lambda: None,
) -> None:
    """Fill the summary, in the inputs' order, so that the number of jobs changes nothing."""
    turn, early = 0, {}
    results = run_all(partial(_work, trial), inputs, jobs=jobs, scheduler=scheduler)
    with closing(results):
        for index, result in results:
            early[index] = result
            while turn in early:
                summary.add(*early.pop(turn))
                on_input()
                if summary.failure:
                    return
                turn += 1


def _work(trial: Trial, given: Input | Order) -> tuple[Examined, list[int | None]]:
    examined = examine(trial, given.make() if isinstance(given, Order) else given)
    return examined, [distance_bound(type_of(each), each) for each in examined.input.puzzles]
