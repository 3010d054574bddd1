"""Breadth-first search, and the order in which subsets of pieces or agents are searched.

Taking pieces or agents away never makes a puzzle harder. So a subset's answer is a lower bound
for the whole puzzle, and a subset with no plan proves that the whole has none.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Generic, Literal, NamedTuple, TypeVar

Cell = tuple[int, int]
Plan = tuple[tuple[Cell, ...], ...]
Headings = tuple[tuple[str | None, ...], ...]
Subset = tuple[int, ...]
State = TypeVar("State", bound=Hashable)


class Outcome(NamedTuple):
    """What a search found: a plan, a proof that there is none, or only a lower bound."""

    status: Literal["optimal", "unsolvable", "unknown"]
    plan: Plan | None
    lower_bound: int  # No plan is shorter or, where steps have prices, cheaper.
    stuck: Subset  # When unsolvable: pieces or agents that have no plan even by themselves.
    states: int  # How many were found, in all the searches together.
    headings: Headings = ()  # Laid out like the plan, with None for an agent that does not turn.


class StateLimitError(Exception):
    """Going on would take more states than the caller allows."""


@dataclass
class Tally:
    """What all the searches of one puzzle may use, and have used and proved so far."""

    state_limit: int | None = None  # Past it the outcome is "unknown".
    on_depth: Callable[[int], None] | None = None  # Hears each better lower bound.
    poll: Callable[[], None] = lambda: None  # Called often, so that it can end a search by raising.
    states: int = 0
    lower_bound: int = 0

    def require_room(self, states: int) -> None:
        """Raise `StateLimitError` if this many states would pass the limit."""
        self.poll()
        if self.state_limit is not None and states > self.state_limit:
            raise StateLimitError

    def count_state(self) -> None:
        self.require_room(self.states + 1)
        self.states += 1

    def prove(self, lower_bound: int) -> None:
        """Record that no plan costs less than this."""
        if lower_bound > self.lower_bound:
            self.lower_bound = lower_bound
            if self.on_depth:
                self.on_depth(lower_bound)


class Search(Generic[State]):
    """One breadth-first search. It is over when `layer` is empty."""

    def __init__(
        self,
        start: State,
        successors: Callable[[State], Iterable[State]],
        is_goal: Callable[[State], bool],
        tally: Tally,
    ) -> None:
        tally.count_state()
        self.successors, self.is_goal, self.tally = successors, is_goal, tally
        self.parent: dict[State, State | None] = {start: None}
        self.goal = start if is_goal(start) else None
        self.layer = [start] if self.goal is None else []
        self.depth = 0

    def deepen(self) -> None:
        """Find the states that are one step further from the start."""
        self.depth += 1
        self.tally.prove(self.depth)
        parent, further = self.parent, []
        for state in self.layer:
            self.tally.poll()
            for successor in self.successors(state):
                if successor not in parent:
                    self.tally.count_state()
                    parent[successor] = state
                    further.append(successor)
                    if self.is_goal(successor):
                        self.goal, self.layer = successor, []
                        return
        self.layer = further

    def finish(self) -> bool:
        """Search to the end, and say whether there is a plan."""
        while self.layer:
            self.deepen()
        return self.goal is not None

    def path(self) -> list[State]:
        """The states from the start to the goal."""
        path, state = [], self.goal
        while state is not None:
            path.append(state)
            state = self.parent[state]
        return path[::-1]


class CheapestFirst(Search[State]):
    """A uniform-cost search, in which entering a state has a positive price.

    `depth` is what the states of `layer` cost. The price does not depend on where a step comes
    from, so the first way found to a state is the cheapest.
    """

    def __init__(
        self,
        start: State,
        successors: Callable[[State], Iterable[State]],
        is_goal: Callable[[State], bool],
        tally: Tally,
        price: Callable[[State], int],
    ) -> None:
        super().__init__(start, successors, is_goal, tally)
        self.price = price
        self.costlier: dict[int, list[State]] = {}

    def deepen(self) -> None:
        """Go on to the states that are the next cheapest."""
        for state in self.layer:
            for successor in self.successors(state):
                if successor not in self.parent:
                    self.tally.count_state()
                    self.parent[successor] = state
                    self.costlier.setdefault(self.depth + self.price(successor), []).append(
                        successor
                    )
        self.depth = min(self.costlier, default=self.depth)
        self.tally.prove(self.depth)
        layer = self.costlier.pop(self.depth, [])
        self.goal = next(filter(self.is_goal, layer), None)
        self.layer = layer if self.goal is None else []


def solve(
    count: int,
    search_of: Callable[[Subset], Search[State]],
    plan_of: Callable[[list[State]], Plan],
    tally: Tally,
    headings_of: Callable[[list[State]], Headings] = lambda _: (),
) -> Outcome:
    """Search the subsets of `count` pieces or agents, smallest first, and then all together.

    On the unbounded plane the order is what makes every search end. One that went on for ever
    would split its pieces into two distant subsets, each already known to be solvable.
    """
    everyone = tuple(range(count))
    smaller = (subset for size in range(1, count) for subset in combinations(everyone, size))
    whole = None
    try:
        whole = search_of(everyone)
        for subset in smaller:
            # There may be 2**count subsets, so past the pairs the whole gets half of the effort.
            while len(subset) > 2 and whole.layer and 2 * len(whole.parent) < tally.states:
                whole.deepen()
            if whole.goal is not None:
                break
            if not search_of(subset).finish():
                return Outcome("unsolvable", None, tally.lower_bound, subset, tally.states)
            if not whole.layer and len(subset) > 3:
                break  # Unsolvable, and not worth more work to name fewer culprits.
        if whole.finish():
            plan, headings = plan_of(whole.path()), headings_of(whole.path())
            return Outcome("optimal", plan, whole.depth, (), tally.states, headings)
    except StateLimitError:
        if whole is None or whole.layer:
            return Outcome("unknown", None, tally.lower_bound, (), tally.states)
    return Outcome("unsolvable", None, tally.lower_bound, everyone, tally.states)


def solve_whole(
    start: State,
    successors: Callable[[State], Iterable[State]],
    is_goal: Callable[[State], bool],
    plan_of: Callable[[list[State]], Plan],
    tally: Tally,
) -> Outcome:
    """One search, for a puzzle that is not taken apart. No pieces are named as stuck."""
    try:
        whole = Search(start, successors, is_goal, tally)
        if whole.finish():
            return Outcome("optimal", plan_of(whole.path()), whole.depth, (), tally.states)
    except StateLimitError:
        return Outcome("unknown", None, tally.lower_bound, (), tally.states)
    return Outcome("unsolvable", None, tally.lower_bound, (), tally.states)
