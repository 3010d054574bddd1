"""All that the engine, the pictures and the commands know about a kind of puzzle."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol

from bfs_reference import Outcome
from cpsolve.core.errors import Fault
from cpsolve.core.grid import Plan, State
from cpsolve.core.rules import label, optional_rules, rules_in
from cpsolve.core.scene import Scene
from cpsolve.core.variant import MAKESPAN, SUM_OF_COSTS, Objective, Variant
from cpsolve.engine.pruning import NoPruning, Pruning
from cpsolve.engine.settings import Settings
from cpsolve.formats.format import Format, P
from cpsolve.runtime.python_file import PythonFile


class Restriction(NamedTuple):
    """One item of a site's rule, such as a one-way move or an agent's deadline."""

    rule: str  # The puzzle's field that holds it.
    key: Any  # What tells it from that rule's other items.
    words: str


class OwnRule(Protocol):
    """A rule that a user states as constraints on a model's literals. It only removes plans."""

    @property
    def file(self) -> PythonFile:
        """The file or the function that states it."""

    def add(self, model: Any, at: Any) -> None:
        """Add its constraints to a model, given the `at` of that model's encoding."""

    def fault(self, plan: Plan) -> tuple[int, Fault] | None:
        """The step at which an otherwise legal plan breaks it and how, or None."""


class Replay(Protocol):
    """One plan, judged by a puzzle's rules. A step is judged only if the earlier ones are whole."""

    def faults_at(self, step: int) -> Iterable[Fault]:
        """The rules that the plan breaks at this step. A legal step has none."""

    def ending_faults(self, step: int) -> Iterable[Fault]:
        """The reasons why the plan cannot end at this step."""


@dataclass(frozen=True)
class StateByState(Generic[P]):
    """The replay for rules that need no more of a plan than two states in a row."""

    step_faults: Callable[[P, State, State], Iterable[Fault]]
    """Lists the reasons why the second state cannot follow the first."""
    goal_faults: Callable[[P, State], Iterable[Fault]]
    """Lists the reasons why a state is no goal."""
    puzzle: P
    plan: Plan

    def faults_at(self, step: int) -> Iterable[Fault]:
        return self.step_faults(self.puzzle, self.plan[step - 1], self.plan[step]) if step else ()

    def ending_faults(self, step: int) -> Iterable[Fault]:
        return self.goal_faults(self.puzzle, self.plan[step])


def _nothing(*given: Any) -> Sequence[Any]:
    return ()


def _unknown(*given: Any) -> None:
    return None


def _itself(puzzle: Any, *given: Any) -> Any:
    return puzzle


def _as_given(puzzle: Any, plan: Plan) -> Plan:
    return plan


@dataclass(frozen=True, kw_only=True, eq=False)
class PuzzleType(Generic[P]):
    """A kind of puzzle, as a record of the functions that state its rules and draw it.

    Its models are the files `models/NAME_*.py`, of which `NAME_boolean.py` is the default. The
    record is pickled for other processes, so none of its functions may be a lambda.
    """

    name: str
    piece: str  # The word for one of its pieces, as messages use it.
    data: type[P]  # A dataclass, whose fields declare the built-in rules.
    formats: tuple[Format[P], ...]

    start: Callable[[P], State]
    replay: Callable[[P, Plan], Replay]
    may_idle: bool = False
    """Whether a step may change nothing. If not, such steps are dropped from a model's plan."""

    own_rules: Callable[[P], Sequence[OwnRule]] = _nothing
    """Gives the rules that the user has added to a puzzle."""
    reading_options: Callable[[P], Variant | None] = _unknown
    """Gives the options without which a puzzle's text would be read as another puzzle."""
    costs: Callable[[P, Plan], Iterable[int]] | None = None
    """Gives each piece's cost in a legal plan. A puzzle with costs has the field `objective`."""
    served: Callable[[P, Plan], Iterable[Iterable[int]]] = _nothing
    """Gives, for each piece in a legal plan, the steps at which its stops are served."""
    sum_of_distances: Callable[[P], int] | None = None
    """Gives the sum of costs that there would be if no piece were in another's way."""
    cost_split: Callable[[P, Plan], dict[str, int]] | None = None
    """Gives the parts of a legal plan's sum of costs, by name."""
    schedule: Callable[[P, Plan], dict[str, Any]] | None = None
    """Gives a legal plan's action dependency graph. If it has none, that is a `ValueError`."""

    reference: Callable[..., Outcome]
    """Runs BFS on a puzzle, with the keywords of `bfs_reference.search.Tally`."""
    why_unsolvable: Callable[[P, Sequence[int]], str]
    """Gives the reason, in words, when these pieces alone have no plan."""
    scene: Callable[[P, Plan], Scene]
    subset: Callable[[P, Sequence[int]], P | None] | None = None
    """Gives the puzzle with only these pieces, which is never harder, or None if they make none."""
    restrictions: Callable[[P], Iterable[Restriction]] = _nothing
    only_under: Callable[[P, Iterable[Restriction]], P] = _itself
    """Gives the puzzle with its other restrictions lifted, which is never harder."""
    max_steps: Callable[[P], int | None] = _unknown
    """Gives a number of steps that no shortest plan exceeds, if one is known."""

    statement: Callable[[P], dict[str, Any]] | None = None
    """Gives the fields by which a certificate states a puzzle, if the verifier knows its rules."""
    most_states: Callable[[P], int | None] = _unknown
    """Gives about how many states BFS may have to visit, if that is known."""
    find_evidence: Callable[[Any, Settings], None] | None = None
    """Searches for a short while, by only those methods whose bounds have evidence."""

    solve: Callable[[Any, Settings], None]
    """Searches under every backend but `bfs`, until the `SearchState` that it is given is done."""
    bfs_stands_in: bool = False
    """Whether BFS gives the answer when no backend is named and the model does not finish."""
    trials: Callable[[P], Iterable[tuple[str, Callable[[Any, Settings], None]]]] = _nothing
    """Gives `diff` a short run of each method that a solve of a small case might not reach."""
    attempt_below: Callable[[int, Any, Any, Settings], None] = _unknown
    """Does the work of `probe` under the sum of costs."""
    model_for: Callable[[P], str | None] = _unknown
    """Names the built-in model that suits a puzzle better than the default, if one does."""
    pruning: Callable[[P, int], Pruning] = NoPruning
    """Makes the pruning for a puzzle, given the memory limit."""
    prepare: Callable[[P], object] = _itself
    """Does what an installation needs once before it solves such a puzzle. No limit counts it."""
    backends: tuple[str, ...] = ()
    """The backends that it has besides those of every puzzle."""
    tidy: Callable[[P, Plan, int], Iterable[Plan]] | None = None
    """Yields ever tidier plans that cost no more, given a legal plan and the memory limit."""
    relabel: Callable[[P, Plan], Plan] = _as_given
    """Puts the interchangeable pieces of a model's plan in the order in which they really move."""
    move_names: Callable[[P, Plan], tuple[str | None, ...] | None] = _unknown
    """Gives the name of each step of a legal plan, if the puzzle names its moves."""
    normal_form: Callable[[P], Hashable] = _itself
    """Gives equal values for the puzzles that `diff` counts as repeats."""

    file: PythonFile | None = None
    """The user's file that defines the puzzle, and holds its model."""
    for_model: Callable[[P], object] = _itself
    """Gives the value that a model's `build` gets as its puzzle."""

    @property
    def has_scenarios(self) -> bool:
        """Whether its cases can be Moving AI scenarios, as the tools of that field need."""
        return any(format.movingai_files for format in self.formats)

    def objective(self, puzzle: Any) -> Objective:
        return puzzle.objective if self.costs else MAKESPAN

    def rules_of(self, puzzle: P) -> tuple[str, ...]:
        """The labels of the built-in rules that hold in a puzzle, and then the user's own rules."""
        built_in = (label(name, value) for name, value in rules_in(puzzle).items())
        return (*built_in, *(rule.file.name for rule in self.own_rules(puzzle)))

    def users_file(self, puzzle: P, settings: Settings) -> PythonFile | None:
        """One of the user's files whose code runs when this puzzle is solved, if there are any."""
        rules = (rule.file for rule in self.own_rules(puzzle))
        return settings.model_file or self.file or next(rules, None)

    def cut(self, puzzle: P, plan: Plan) -> Plan:
        """A legal plan, up to the first step at which it may end."""
        replay, rules = self.replay(puzzle, plan), self.own_rules(puzzle)
        ends = (step for step in range(len(plan)) if not any(replay.ending_faults(step)))
        parts = (plan[: step + 1] for step in ends)
        return next(part for part in parts if not any(rule.fault(part) for rule in rules))

    def variant(self, puzzle: P) -> Variant:
        """The choices that a command needs besides the puzzle's text, leaving out defaults."""
        objective = {} if self.objective(puzzle) == MAKESPAN else {"objective": SUM_OF_COSTS}
        optional = optional_rules(puzzle)
        rules = {name: value for name, value in rules_in(puzzle).items() if name in optional}
        return {**objective, **rules, **(self.reading_options(puzzle) or {})}

    def sum_of_costs(self, puzzle: P, plan: Plan) -> int | None:
        """A legal plan's sum of costs, if the puzzle has costs."""
        return sum(self.costs(puzzle, plan)) if self.costs else None

    def cost(self, puzzle: P, plan: Plan) -> int:
        """What a legal plan costs, in the units of the puzzle's objective."""
        if self.costs and self.objective(puzzle) != MAKESPAN:
            return sum(self.costs(puzzle, plan))
        return len(plan) - 1
