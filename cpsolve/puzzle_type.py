"""All that the engine, the pictures and the commands know about a kind of puzzle."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar

from bfs_reference import Outcome
from cpsolve.formats.text import Source
from cpsolve.grid import Plan, State
from cpsolve.pruning import NoPruning, Pruning
from cpsolve.python_file import PythonFile
from cpsolve.scene import Scene
from cpsolve.settings import Settings
from cpsolve.variant import MAKESPAN, Objective, Variant

if TYPE_CHECKING:
    from cpsolve.ledger import Ledger


class Named(Protocol):
    """Any puzzle: frozen data, with a name for each piece in the order of a state."""

    @property
    def names(self) -> tuple[str, ...]: ...


P = TypeVar("P", bound=Named)

Breach = tuple[int, str]
"""A broken guarantee: how many lines below the case's first line it is, and what it is."""

Builders = Mapping[str, Callable[[Random], P]]
"""Ways to construct a case from a seed alone, each named for what the case tests."""


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What kind of case to generate. What is None varies."""

    size: int | None = None  # The side of the map or square.
    count: int | None = None  # Pieces or agents.
    wild: bool = False  # Whether cases may break the contest's guarantees, or be unsolvable.
    min_steps: int = 0
    rows: tuple[str, ...] | None = None  # The map, if it is given.
    small: bool = False  # Whether what varies stays small enough for a model with weak pruning.
    judged: bool = False  # Whether to prefer cases that BFS answers quickly.
    variant: Variant = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Generator(Generic[P]):
    generate: Callable[[Recipe, Random], P]
    """Every choice comes from the seed and from searches that count states, never the clock."""
    sizes: range = range(0)
    most_pieces: int = 0
    read_map: Callable[[Any], tuple[str, ...]] | None = None  # For `--map`.
    varies: bool = False  # Whether it heeds a recipe's variant.


@dataclass(frozen=True, kw_only=True)
class Contest(Generic[P]):
    """What a judge promises about its inputs. A contest program may rely on all of it."""

    breaches: Callable[[P], Iterable[Breach]]  # Of one case's shape: all but its being solvable.
    forbids: Callable[[Recipe], str | None]  # The promise, if any, that rules out such cases.
    cells: Callable[[P], int]  # How large a case is.
    edges: Builders[P]  # Odd cases that are quick to answer.
    extremes: Builders[P]  # The hardest cases that it allows, the dearest last.
    surely_solvable: Callable[[P], bool] | None = None  # Given where that is promised.


@dataclass(frozen=True, kw_only=True, eq=False)
class Format(Generic[P]):
    name: str
    parse: Callable[[Source], Mapping[int, P]]
    """Each case, by its first line."""
    write: Callable[[Sequence[P]], str] | None = None
    """Raises `ValueError` if the format cannot express the cases."""
    opening: str | None = None
    """A pattern for the first line. Above it there may be a title, and below the data answers."""
    recognise: Callable[[Source], bool] | None = None
    """Whether the text, from `source.first` on, is in this format. With None it must be named."""
    options: tuple[str, ...] = ()
    """Which of "agents" and "map" it takes."""
    most_cases: int = 1
    """In one input, as `gen` writes it and any contest promises."""
    plain: "Format[P] | None" = None
    """The format in which a program under test gets such a case, if not in this one."""
    companions: Callable[[P, str], dict[str, str]] | None = None
    """The text of a case's Moving AI files by suffix, given the name that they share."""
    generator: Generator[P] | None = None
    contest: Contest[P] | None = None
    smaller: Callable[[P], Iterable[P]] | None = None
    """Strictly smaller cases, the boldest first. They may break guarantees."""


class Example(NamedTuple):
    """For `cpsolve demo`."""

    title: str
    format: str
    text: str


def _itself(puzzle: Any) -> Any:
    return puzzle


def _no_faults(puzzle: Any, plan: Plan, step: int) -> Iterable[str]:
    return ()


@dataclass(frozen=True, kw_only=True, eq=False)
class PuzzleType(Generic[P]):
    """It travels to other processes, so its functions are no lambdas.

    Its models are the files `models/NAME_*.py`, of which `NAME_boolean.py` is the default.
    """

    name: str
    piece: str  # What its pieces are called.
    data: type[P]
    formats: tuple[Format[P], ...]

    start: Callable[[P], State]
    step_faults: Callable[[P, State, State], Iterable[str]]
    """Why the second state cannot follow the first; nothing if it can."""
    goal_faults: Callable[[P, State], Iterable[str]]
    may_idle: bool = False
    """Whether a step may change nothing. If not, such steps are dropped from a model's plan."""
    history_faults: Callable[[P, Plan, int], Iterable[str]] = _no_faults
    """Like `step_faults` for this step of a plan, by the rules that look further back."""

    rules: Mapping[str, str] = field(default_factory=dict)
    """The Boolean fields of `data` that switch a rule on, each with the help for its flag."""
    sum_of_costs: Callable[[P, Plan], int] | None = None
    """Of a legal plan. Where this is given, `data` has the field `objective`."""
    sum_of_distances: Callable[[P], int] | None = None
    """The sum of costs if nothing were in the way."""

    reference: Callable[..., Outcome]
    """BFS on a puzzle, with the keywords of `bfs_reference.search.Tally`."""
    why_unsolvable: Callable[[P, Sequence[int]], str]
    """The reason, in words, when these pieces alone have no plan."""
    scene: Callable[[P, Plan], Scene]
    subset: Callable[[P, Sequence[int]], P | None] | None = None
    """The puzzle with only these pieces, which is never harder; None if they make no puzzle."""

    pruning: Callable[[P, int], Pruning] = NoPruning
    """Given a puzzle and the memory limit."""
    backends: Mapping[str | None, "Callable[[Ledger, Settings], None]"] = field(
        default_factory=dict
    )
    """Further backends. The one for None is the default in place of `cp`."""
    tidy: Callable[[P, Plan, int], Iterable[Plan]] | None = None
    """Given a legal plan and the memory limit: ever tidier plans, none of which costs more."""
    normal_form: Callable[[P], Hashable] = _itself
    """Equal for puzzles that `diff` counts as repeats."""

    file: PythonFile | None = None
    """The user's file that defines the puzzle, and holds its model."""
    for_model: Callable[[P], object] = _itself
    """What `build` gets as its puzzle."""
    examples: tuple[Example, ...] = ()

    def objective(self, puzzle: Any) -> Objective:
        return puzzle.objective if self.sum_of_costs else MAKESPAN

    def rules_of(self, puzzle: P) -> tuple[str, ...]:
        return tuple(rule for rule in self.rules if getattr(puzzle, rule))

    def variant(self, puzzle: P) -> Variant:
        objective, rules = self.objective(puzzle), dict.fromkeys(self.rules_of(puzzle), True)
        return rules if objective == MAKESPAN else {"objective": objective, **rules}

    def cost(self, puzzle: P, plan: Plan) -> int:
        """What a legal plan costs, in the units of the puzzle's objective."""
        if self.sum_of_costs and self.objective(puzzle) != MAKESPAN:
            return self.sum_of_costs(puzzle, plan)
        return len(plan) - 1

    @property
    def companions(self) -> Callable[[P, str], dict[str, str]] | None:
        """Not None where path-finding programs can take the puzzle and show its plans."""
        return next((each.companions for each in self.formats if each.companions), None)
