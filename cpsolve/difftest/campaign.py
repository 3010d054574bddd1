"""Runs many inputs, in order, until one fails, and keeps count of what they were like."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from random import Random

from cpsolve.batch.workers import run_all
from cpsolve.difftest.examine import Examined, Trial, examine
from cpsolve.difftest.generate import generate
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.recipe import Recipe
from cpsolve.difftest.reductions import at_origin
from cpsolve.difftest.verdict import Kind
from cpsolve.engine.probe import distance_bound
from cpsolve.puzzles import Blocks

CASES_IN_AN_INPUT = (1,) * 12 + (2, 2, 2, 3, 3, 4, 10)


@dataclass(frozen=True)
class Order:
    """An input yet to be made. Each case has its own seed, so any worker makes the same."""

    recipe: Recipe
    seed: int
    numbers: range

    def make(self) -> Input:
        rngs = (Random(f"{self.seed}/{number}") for number in self.numbers)
        puzzles = tuple(generate(self.recipe, rng, judged=True) for rng in rngs)
        return Input(self.recipe.format, puzzles).reread()


def orders(recipe: Recipe, seed: int, cases: int, *, several: bool) -> Iterator[Order]:
    """With `several`, some inputs hold more than one case, to catch state that is left over."""
    rng, first = Random(seed), 0
    while first < cases:
        count = rng.choice(CASES_IN_AN_INPUT) if several and recipe.format == "halloween" else 1
        yield Order(recipe, seed, range(first, min(first + count, cases)))
        first += count


@dataclass
class Summary:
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
            self._seen.add(
                frozenset(at_origin(puzzle).pieces) if isinstance(puzzle, Blocks) else puzzle
            )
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
    if isinstance(given, Order):
        examined = examine(trial, given.make(), turn=given.numbers.start)
    else:
        examined = examine(trial, given)
    return examined, [distance_bound(puzzle) for puzzle in examined.input.puzzles]
