"""The search loop, which gives turns to the methods of the table in `methods.py`.

A *method* is a generator. In each turn it does some work, submits a plan or raises the bound if it
can, and yields its effort so far. When it has nothing more to give, it returns. Methods never call
each other: what one has learned reaches another through the best plan, the bound and the `Notes`.

Turns are shared out by stride scheduling. Each method has a *clock*, which a turn moves on by its
effort divided by the method's share, and the method with the earliest clock goes next. Effort is
counted and never timed, so runs repeat. One unit of it takes about a second.
"""

import math
from collections.abc import Callable, Collection, Generator, Iterable, Set
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from cpsolve.core.errors import LimitError
from cpsolve.core.grid import Plan
from cpsolve.core.rules import rules_in
from cpsolve.core.variant import Objective
from cpsolve.engine.checker import first_fault
from cpsolve.engine.sat import Sat
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles.agents.notes import Notes
from cpsolve.puzzles.agents.own_rules.puzzle import own_rules_of
from cpsolve.puzzles.agents.own_rules.subproblems import Subproblems
from cpsolve.puzzles.agents.pruning.strengths import AgentPruning
from cpsolve.puzzles.agents.puzzle import Agents

Turns = Generator[float, None, None]
"""A method at work."""

Start = Callable[["Search"], Turns]
"""The function that starts a method. It also stands for that method."""

AT_ONCE = math.inf
"""The share of a method that goes before all others. Among such methods, the first listed goes."""

OWN_RULES = "own_rules"
"""The name that stands for any rule that a user gives as `--rule`."""

FIRST_ALLOWANCE = 3.0
"""A model gets this effort and twice all that its method has had, so as not to hold up others."""


def rules_of(puzzle: Agents) -> set[str]:
    """The names of the optional rules that hold in a puzzle."""
    built_in = set(rules_in(puzzle))
    return built_in | {OWN_RULES} if own_rules_of(puzzle) else built_in


@dataclass(frozen=True, eq=False)
class Method:
    """One row of the table. It is left out of a puzzle with a rule that it does not declare."""

    name: str
    start: Start
    objective: Objective | None
    """The one objective that it serves, or None for both."""
    keeps: Set[str]
    """Its plans keep these rules, and its bounds are sound under them."""
    share: Callable[["Search"], float]
    """How much of the effort it should get now, beside the others' shares. 0 means "not now"."""
    _: KW_ONLY
    ignores: Set[str] = frozenset()
    """It takes no notice of these rules. Its bounds stay sound, but its plans may be illegal."""
    backends: Collection[str | None] = (None, "groups")
    """The backends that use it. None stands for the default, where that has not chosen one."""
    needs_plan: bool = False
    """Whether it must wait until there is a plan."""
    has_own_thread: bool = False
    """Whether its work goes on between its turns. It then yields that effort in advance."""

    def suits(self, puzzle: Agents) -> bool:
        return (
            self.objective in (None, puzzle.objective)
            and rules_of(puzzle) <= self.keeps | self.ignores
        )


class Search:
    """One search of one puzzle, by those of the given methods that suit it."""

    def __init__(
        self,
        state: SearchState,
        settings: Settings,
        pruning: AgentPruning,
        methods: Iterable[Method],
    ) -> None:
        self.state, self.settings, self.pruning = state, settings, pruning
        self.puzzle: Agents = state.puzzle
        self.sat, self.notes = Sat(state, settings), Notes()
        self.distances = pruning.distances
        """The distances to the goals that plans head for, which an assignment may replace."""
        self.methods = [method for method in methods if method.suits(self.puzzle)]
        """The methods that are still in play."""
        self.spent: dict[Start, float] = {}
        """The effort of each method that has had a turn."""
        self.longest_turn = 0.0
        self.allowance = math.inf
        """The most effort that one model should get in the present turn."""
        self._clocks = dict.fromkeys(self.methods, 0.0)
        self._must_check = False

    @property
    def plan(self) -> Plan | None:
        """The best legal plan so far."""
        return self.state.plan or self.notes.first_plan

    @cached_property
    def subproblems(self) -> Subproblems:
        """The Boolean model of some of the agents, with any rules of the user's."""
        return Subproblems(self.state, self.settings, self.pruning.distances)

    def has(self, start: Start) -> bool:
        """Whether this method is still in play."""
        return any(method.start is start for method in self.methods)

    def submit(self, plan: Plan, *, required: bool = False) -> None:
        """Hand in a plan that no model made. `Sat.submit_plan` says what is `required`."""
        if not (self._must_check and first_fault(self.state.kind, self.puzzle, plan)):
            self.notes.first_plan = self.notes.first_plan or plan
            self.sat.submit_plan(plan, required=required)

    def turns(self) -> Turns:
        """Give turns until the state is done. This may raise `NoPlanError` or `LimitError`."""
        now = 0.0  # What the clock showed at the start of the latest turn.
        with ExitStack() as stack:  # Closing a method ends any thread that it has.
            running = {
                each: stack.enter_context(closing(each.start(self))) for each in self.methods
            }
            while not self.state.is_done:
                if not (shares := self._shares()):
                    raise LimitError(self.notes.limit)
                # A clock that stood still for want of a share counts as showing the present time.
                method = min(shares, key=lambda each: max(self._clocks[each], now))
                is_alone = len(shares) == 1 and shares[method] < AT_ONCE
                try:
                    effort = self._give_turn(method, running[method], is_alone)
                except StopIteration:
                    self.methods.remove(method)
                else:
                    if shares[method] < AT_ONCE:
                        now = self._charge(method, effort, shares, now)
                yield sum(self.spent.values())

    def _shares(self) -> dict[Method, float]:
        """The methods that want a turn, with their shares, or else the first that is urgent."""
        shares = {}
        for method in self.methods:
            share = method.share(self) if self.plan or not method.needs_plan else 0
            if share == AT_ONCE:
                return {method: share}
            if share:
                shares[method] = share
        return shares

    def _give_turn(self, method: Method, turns: Turns, is_alone: bool) -> float:
        """Let a method work until its next pause, and return the effort of that."""
        before = self.spent.setdefault(method.start, 0.0)
        self.allowance = math.inf if is_alone else FIRST_ALLOWANCE + 2 * before
        self._must_check = not rules_of(self.puzzle) <= method.keeps
        if self.state.backend not in method.backends and "groups" in method.backends:
            self.state.backend = "groups"  # The default began as `cp`, and has now gone beyond it.
        self.spent[method.start] = next(turns)
        return self.spent[method.start] - before

    def _charge(
        self, method: Method, effort: float, shares: dict[Method, float], now: float
    ) -> float:
        """Move a method's clock on for a turn, and return the time at which that turn began."""
        now = max(self._clocks[method], now)
        if not method.has_own_thread:
            self.longest_turn = max(self.longest_turn, effort)
        elif others := [self._clocks[each] for each in shares if each is not method]:
            # It must not fall behind, or the others would stand idle while its thread caught up.
            now = max(now, min(others))
        self._clocks[method] = now + effort / shares[method]
        return now
