"""Inputs at a contest's limits, which `diff` climbs to and `gen --test-set` writes."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from random import Random
from typing import Any

from cpsolve.difftest.inputs import Input
from cpsolve.formats.format import Format, Recipe
from cpsolve.puzzles import type_of

TRICKY = (("tricky-small", True, 20), ("tricky-any-size", False, 10))  # Name, if small, cases.


@dataclass(frozen=True)
class Constructed:
    """An input yet to be made, with a builder for each of its cases."""

    name: str
    format: Format[Any]
    seed: int
    builders: tuple[Callable[[Random], Any], ...]

    def make(self, seen: set[Hashable] | None = None) -> Input:
        """Build the input. No case repeats one in `seen`, to which each is added."""
        seen = set() if seen is None else seen
        puzzles = []
        for number, build in enumerate(self.builders):
            for attempt in count():
                puzzle = build(Random(f"{self.seed}/{self.name}/{number}/{attempt}"))
                if (form := type_of(puzzle).normal_form(puzzle)) not in seen:
                    break
            seen.add(form)
            puzzles.append(puzzle)
        return Input(self.format, tuple(puzzles)).reread()


def edges(format: Format[Any], seed: int) -> list[Constructed]:
    """An input for each of the contest's odd cases."""
    assert format.contest
    return [Constructed(name, format, seed, (f,)) for name, f in format.contest.edges.items()]


def extremes(format: Format[Any], seed: int) -> list[Constructed]:
    """An input for each of the hardest cases and then, if it is allowed, one of many cases."""
    assert format.contest
    builders = format.contest.extremes
    inputs = [Constructed(name, format, seed, (build,)) for name, build in builders.items()]
    if format.most_cases > 1:
        hardest, small = reversed(list(builders.values())), _drawn(format, small=True)
        mixed = [build for large in hardest for build in (large, small)]
        inputs.append(Constructed("most-cases", format, seed, tuple(mixed[: format.most_cases])))
    return inputs


def whole_set(format: Format[Any], seed: int) -> Iterator[Constructed]:
    """A setter's inputs, from the easiest to the hardest."""
    yield from edges(format, seed)
    for name, small, cases in TRICKY:
        builders = (_drawn(format, small=small),) * format.most_cases
        for number in range(1, cases // format.most_cases + 1):
            yield Constructed(f"{name}-{number}", format, seed, builders)
    yield from extremes(format, seed)


def _drawn(format: Format[Any], *, small: bool) -> Callable[[Random], Any]:
    """A builder of ordinary random cases."""
    assert format.generator
    return partial(format.generator.generate, Recipe(small=small, prefer_quick_bfs=True))
