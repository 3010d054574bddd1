"""What a file format is: how to read and write it, and how to make cases in it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, Generic, Protocol, TypeVar

from cpsolve.core.variant import Variant
from cpsolve.formats.text import Source


class Named(Protocol):
    """Any puzzle. It is frozen data, with a name for each piece in the order of a state."""

    @property
    def names(self) -> tuple[str, ...]: ...


P = TypeVar("P", bound=Named)

Violation = tuple[int, str]
"""A broken guarantee: how many lines below the case's first line it is, and what it is."""

Builders = Mapping[str, Callable[[Random], P]]
"""Ways to construct a case from a seed alone, each named for what the case tests."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What kind of case to generate. A field that is None varies from case to case."""

    size: int | None = None  # The side of the map or square.
    count: int | None = None  # The number of pieces or agents.
    wild: bool = False  # Whether cases may break the contest's guarantees, or be unsolvable.
    min_steps: int = 0
    rows: tuple[str, ...] | None = None  # The map, if it is given.
    small: bool = False  # Whether what varies stays small enough for a model with weak pruning.
    prefer_quick_bfs: bool = False  # Whether to prefer cases that BFS answers quickly.
    variant: Variant = field(default_factory=dict)
    site_rules: tuple[str, ...] = ()  # The rules that every case has. With none, they vary.
    any_site_rule: bool = False  # Whether they then vary among all, and not only the usual ones.


@dataclass(frozen=True, kw_only=True)
class Generator(Generic[P]):
    """How `gen` and `diff` make random cases in a format, and which recipes they may ask for."""

    generate: Callable[[Recipe, Random], P]
    """Makes one case. Every choice comes from the seed, and never from the clock."""
    sizes: range = range(0)
    most_pieces: int = 0
    read_map: Callable[[Any], tuple[str, ...]] | None = None  # It reads the file of `--map`.
    variants: tuple[str, ...] = ()  # The keys of a recipe's variant that it heeds.
    site_rules: tuple[str, ...] = ()  # Those that a recipe may ask for.


@dataclass(frozen=True, kw_only=True)
class Contest(Generic[P]):
    """What a judge promises about its inputs. A contest program may rely on all of it."""

    violations: Callable[[P], Iterable[Violation]]
    """Lists the guarantees that a case breaks, leaving aside whether it is solvable."""
    forbids: Callable[[Recipe], str | None]
    """Gives the promise, if there is one, that rules out a recipe's cases."""
    cells: Callable[[P], int]
    """Says how large a case is."""
    edges: Builders[P]
    """Odd cases that are quick to answer."""
    extremes: Builders[P]
    """The hardest cases that the contest allows, with the slowest last."""
    surely_solvable: Callable[[P], bool] | None = None
    """A quick test that a case has a plan. It is given where the contest promises one."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Format(Generic[P]):
    """One file format of one kind of puzzle. Its name is what `--format` takes."""

    name: str
    parse: Callable[[Source], Mapping[int, P]]
    """Reads each case of a text, keyed by the case's first line."""
    write: Callable[[Sequence[P]], str] | None = None
    """Makes the text of some cases. It raises `ValueError` if the format cannot express them."""
    opening: str | None = None
    """A pattern for the first line of data. Any title above that line is skipped."""
    recognise: Callable[[Source], bool] | None = None
    """Says whether a text is to be read in this format when the user names none."""
    advice: str | None = None
    """For a format that is recognised by its looks alone: what any refusal of such a text adds."""
    is_trivial: Callable[[P], bool] | None = None
    """Says whether a case is solved from the start, and so is probably another kind of file."""
    options: tuple[str, ...] = ()
    """The options for reading, out of "agents", "map" and "target", that this format takes."""
    most_cases: int = 1
    """How many cases one input holds at most, as `gen` writes it and as any contest promises."""
    plain: "Format[P] | None" = None
    """The format in which a program under test gets such a case, if not in this one."""
    is_plain: Callable[[P], bool] | None = None
    """Says whether `plain` can hold a case, if there are some that it cannot."""
    movingai_files: Callable[[P, str], dict[str, str]] | None = None
    """Makes the text of a case's Moving AI files by suffix, given the name that they share."""
    generator: Generator[P] | None = None
    contest: Contest[P] | None = None
    smaller: Callable[[P], Iterable[P]] | None = None
    """Lists strictly smaller cases, the largest reduction first. They may break guarantees."""

    def must_be_named(self, cases: Iterable[P]) -> bool:
        """Whether these cases are refused unless the user names the format."""
        return self.is_trivial is not None and all(map(self.is_trivial, cases))

    def for_programs(self, cases: Iterable[P]) -> "Format[P]":
        """The format in which a program under test gets these cases, with no rule lost."""
        fits = not self.is_plain or all(map(self.is_plain, cases))
        return self.plain if self.plain and fits else self
