"""Agents that walk from their starts to their goals, all at the same time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from itertools import zip_longest
from math import perm
from typing import Any

import bfs_reference
from cpsolve.core.grid import (
    DIRECTIONS,
    NEVER,
    Cell,
    as_heading,
    as_names,
    as_state,
    rectangle,
    with_headings,
)
from cpsolve.core.rules import optional_rule, optional_rules, rules_in, site_rule, site_rules
from cpsolve.core.variant import MAKESPAN, OBJECTIVES, SUM_OF_COSTS, Objective
from cpsolve.core.words import listed
from cpsolve.puzzles.agents import site
from cpsolve.puzzles.agents.rows import as_rows

PER_AGENT = (
    *("starts", "goals", "names", "lines"),
    *("release", "deadline", "potential_goals", "heading", "goal_heading", "stops"),
)
"""The fields that have one value for each agent, unless they are empty."""

MOST_NAMED = 12  # In a message.


@dataclass(frozen=True)
class Agents:
    """A map and its agents. x is the column and y the row, from the top left.

    `rows` draws the map with `#` for a wall and `.` for floor; all outside it is wall.
    It may also be an array in which `rows[y, x]` is 1 or True for a wall, and 0 or False for floor.
    `names` default to 0, 1, 2...; `lines` says where a file defined each agent, for messages.

    Under `leave_at_goal` a plan goes on listing an agent that has left. Only under that rule may
    several agents have the same goal.

    The last keywords are a site's own rules:

    one_way:          pairs of neighbours. No agent moves from the second cell to the first.
                      A dict with the keys "from" and "to" stands for a whole straight aisle.
    closed:           triples (cell, first, last). Nobody stands on the cell at those steps.
                      If `last` is None, the cell stays closed for good. A dict with the keys
                      "cell", "from" and perhaps "to" will do too.
    release:          for each agent, the last step at which it must still be on its start.
    deadline:         for each agent, the most that it may cost, or None.
    potential_goals:  in place of `goals`: for each agent, the cells on which it may end.
                      An agent with none has no task, and may end anywhere.
    heading:          for each agent, "north", "east", "south" or "west" if it turns, or None.
                      In a step it then waits, moves forward, or turns by 90 degrees.
    goal_heading:     for each agent, the heading with which it must end, or None.
    stops:            for each agent, the stops that it serves in order before it ends.
                      Each is a cell, a pair (cell, dwell), or a dict with those two keys.
    """

    rows: tuple[str, ...]
    starts: tuple[Cell, ...]
    goals: tuple[Cell, ...] = ()
    names: tuple[str, ...] = ()
    lines: tuple[int, ...] = field(default=(), compare=False)
    _: KW_ONLY
    objective: Objective = MAKESPAN
    no_following: bool = optional_rule(
        False, "An agent may enter only a cell that was empty before the step."
    )
    leave_at_goal: bool = optional_rule(
        False, "An agent is gone after it first stands on its goal."
    )
    any_goal: bool = optional_rule(False, "Every agent may take any of the goals.")
    one_way: frozenset[site.Move] = site_rule(frozenset())
    closed: tuple[site.Closure, ...] = site_rule(())
    release: tuple[int, ...] = site_rule(())
    deadline: tuple[int | None, ...] = site_rule(())
    potential_goals: tuple[frozenset[Cell], ...] = site_rule(())
    heading: tuple[str | None, ...] = site_rule(())
    goal_heading: tuple[str | None, ...] = site_rule(())
    stops: tuple[tuple[site.Stop, ...], ...] = site_rule(())

    def __post_init__(self) -> None:
        set_field = partial(object.__setattr__, self)
        set_field("rows", as_rows(self.rows))
        set_field("starts", as_state(self.starts, "starts"))
        set_field("goals", as_state(self.goals, "goals"))
        set_field("names", as_names(self.names, range(len(self.starts))))
        if self.objective not in OBJECTIVES:
            raise ValueError(f"objective must be {' or '.join(OBJECTIVES)}, not {self.objective!r}")
        for name, rule in RULES.items():
            set_field(name, rule.checked(name, getattr(self, name)))
        if not self.rows or any(len(row) != self.width or row.strip("#.") for row in self.rows):
            raise ValueError("rows must be equally long and hold only '#' and '.'")
        self._take_site_rules()
        if self.goals and self.potential_goals:
            raise ValueError("give either goals or potential_goals, not both")
        if not 0 < len(self.starts) == len(self.goals or self.potential_goals) == len(self.names):
            raise ValueError("give one start, one goal and one name for each of 1 or more agents")
        if not all(map(self.is_free, self.starts + self.goals)):
            hint = "a cell is (x, y) = (column, row), and in an array True or 1 is a wall"
            raise ValueError(f"starts and goals must be floor cells; {hint}")
        if len(set(self.starts)) < len(self.starts):
            raise ValueError("starts must be distinct floor cells")
        if len(set(self.goals)) < len(self.goals) and not self.leave_at_goal:
            raise ValueError("goals must be distinct floor cells, unless agents leave at them")

    def _take_site_rules(self) -> None:
        """Check the site's rules, and keep them as plain values."""
        set_field, is_floor = partial(object.__setattr__, self), self.is_free
        if not (isinstance(self.one_way, site.OneWay) and self.one_way.rows == self.rows):
            moves: set[site.Move] = set()
            for entry in self._listed("one_way"):
                for cells in site.pairs_of(entry, is_floor):
                    moves.add(site.as_one_way(cells, is_floor, moves))
            set_field("one_way", site.OneWay(moves).checked_on(self.rows) if moves else frozenset())
        set_field("closed", tuple(site.as_closure(c, is_floor) for c in self._listed("closed")))

        release = tuple(site.as_step(step, "a release") for step in self._listed("release"))
        set_field("release", release if any(release) else ())
        deadline = tuple(
            None if step is None else site.as_step(step, "a deadline")
            for step in self._listed("deadline")
        )
        set_field("deadline", deadline if set(deadline) - {None} else ())
        # A team's agents mostly share one list, which is then checked and kept only once.
        lists = self._listed("potential_goals")
        distinct = {id(cells): cells for cells in lists}
        checked = {key: site.as_goals(cells, is_floor) for key, cells in distinct.items()}
        set_field("potential_goals", tuple(checked[id(cells)] for cells in lists))

        for rule in ("heading", "goal_heading"):
            words = tuple(as_heading(word, f"a {rule}") for word in self._listed(rule))
            set_field(rule, words if any(words) else ())
        if any(last and not first for first, last in zip_longest(self.heading, self.goal_heading)):
            raise ValueError("an agent with a goal_heading must have a heading too")
        stops = tuple(site.as_stops(own, is_floor) for own in self._listed("stops"))
        set_field("stops", stops if any(stops) else ())

    def _listed(self, rule: str) -> list[Any]:
        """The values that were given for one of the site's rules."""
        given = getattr(self, rule)
        if not isinstance(given, Iterable) or isinstance(given, str | dict):
            raise ValueError(f"{rule} must be a list")
        values = list(given)
        if rule in PER_AGENT and len(values) not in (0, len(self.starts)):
            raise ValueError(f"{rule} must have one value for each agent")
        return values

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    def is_free(self, cell: Cell) -> bool:
        (x, y), rows = cell, self.rows
        return 0 <= y < len(rows) and 0 <= x < len(rows[y]) and rows[y][x] == "."

    def within_one_step(self, cell: Cell) -> tuple[Cell, ...]:
        """The cell itself, then its free neighbours."""
        if cell not in self._within_one_step:
            x, y = cell  # If it is a pose, its heading must not be handed to later callers.
            around = ((x + dx, y + dy) for dx, dy in DIRECTIONS)
            self._within_one_step[cell] = ((x, y), *filter(self.is_free, around))
        return self._within_one_step[cell]

    @cached_property
    def _within_one_step(self) -> dict[Cell, tuple[Cell, ...]]:
        return {}

    @cached_property
    def tasks(self) -> tuple[frozenset[Cell], ...]:
        """For each agent, its goals, whichever field gives them. One with no task has none."""
        own = self.potential_goals or tuple(frozenset([goal]) for goal in self.goals)
        if not self.any_goal:
            return own
        pooled = frozenset[Cell]().union(*set(own))
        return tuple(goals and pooled for goals in own)

    @cached_property
    def allowed_goals(self) -> tuple[frozenset[Cell], ...]:
        """For each agent, the cells on which it may end. With no task, that is all the floor."""
        floor = frozenset(() if all(self.tasks) else floor_of(self))
        return tuple(goals or floor for goals in self.tasks)

    @property
    def has_choice(self) -> bool:
        """Whether the agents choose among goals, by either rule."""
        return self.any_goal or bool(self.potential_goals)

    @property
    def suits_teams(self) -> bool:
        """Whether there is a choice of goals, and no turns or stops tell team mates apart."""
        return self.has_choice and not (self.heading or self.stops)

    def spelled_out(self) -> "Agents":
        """The same puzzle with every choice listed in `potential_goals`, as a model is given it."""
        if not self.any_goal and all(self.tasks):
            return self
        return replace(self, any_goal=False, goals=(), potential_goals=self.allowed_goals)

    def last_deadline(self) -> int | None:
        """The step at which every plan is over, if all the agents have deadlines."""
        deadlines = [step for step in self.deadline if step is not None]
        return max(deadlines) if len(deadlines) == len(self.names) else None

    @cached_property
    def teams(self) -> tuple[tuple[int, ...], ...]:
        """The agents, in groups that have the same allowed goals and the same deadline."""
        teams = defaultdict(list)
        for agent, goals in enumerate(self.allowed_goals):
            teams[goals, self.deadline[agent] if self.deadline else None].append(agent)
        return tuple(map(tuple, teams.values()))

    def positions(self, horizon: int) -> int:
        """How many candidates one step has without pruning."""
        return len(self.starts) * sum(row.count(".") for row in self.rows)

    def subset(self, agents: Sequence[int]) -> "Agents":
        """The same map with only these agents. Each keeps all the goals that it may take."""
        fields: dict[str, Any] = {name: getattr(self, name) for name in PER_AGENT}
        if self.any_goal:
            fields |= {"goals": (), "potential_goals": self.tasks}
        for name, values in fields.items():
            fields[name] = tuple(values[agent] for agent in agents) if values else ()
        return replace(self, **fields)

    def named(self, agents: Sequence[int]) -> str:
        """These agents' names and lines, for a message."""
        named = [
            self.names[agent] + (f" (line {self.lines[agent]})" if self.lines else "")
            for agent in agents[:MOST_NAMED]
        ]
        more = [f"{len(agents) - MOST_NAMED} more"] if agents[MOST_NAMED:] else []
        return listed([*named, *more])

    def why_unsolvable(self, stuck: Sequence[int]) -> str:
        """The reason, in words, when these agents alone have no plan."""
        who = self.named(stuck)
        if len(stuck) == 1:
            reason = f"agent {who} cannot reach its goal"
        else:
            reason = f"agents {who} cannot get past each other to their goals"
        return reason + self.given(stuck)

    def given(self, agents: Sequence[int]) -> str:
        """The end of a reason, which lists the site's rules that hold for these agents."""
        rules = list(self._rules_on(agents[:MOST_NAMED]))
        return f", given {listed(rules)}" if rules else ""

    def _rules_on(self, agents: Sequence[int]) -> Iterator[str]:
        """The site's rules that hold for these agents, in words."""
        for agent in agents:
            whose = "its" if len(agents) == 1 else f"{self.names[agent]}'s"
            release = self.release[agent] if self.release else 0
            for cell, first, _ in self.closed:
                if cell == self.starts[agent] and first <= release:
                    yield f"the closing of {whose} start at step {first}"
            if release:
                yield f"{whose} release at step {release}"
            if self.deadline and self.deadline[agent] is not None:
                yield f"{whose} deadline at step {self.deadline[agent]}"
            if self.stops and self.stops[agent]:
                yield f"{whose} stops"
            if self.heading and self.heading[agent] and (self.deadline or self.closed):
                yield f"{whose} turns"  # They only take time, so they matter only if time does.
        if self.one_way:
            yield "the one-way moves"
        if self.closed:
            yield "the closed cells"


RULES, SITE_RULES = optional_rules(Agents), site_rules(Agents)


def floor_of(puzzle: Agents) -> list[Cell]:
    """The floor cells, in reading order."""
    return list(filter(puzzle.is_free, rectangle(puzzle.width, puzzle.height)))


def rows_of(floor: Iterable[Cell], width: int, height: int) -> tuple[str, ...]:
    """The map of this size whose floor is these cells."""
    free = set(floor)
    return tuple(
        "".join("." if (x, y) in free else "#" for x in range(width)) for y in range(height)
    )


def _stated_rules(puzzle: Agents) -> dict[str, Any]:
    """The rules that hold, by name. A closure for good has None as its last step."""
    closed = [(cell, first, None if last == NEVER else last) for cell, first, last in puzzle.closed]
    return rules_in(puzzle) | ({"closed": closed} if closed else {})


def statement(puzzle: Agents) -> dict[str, Any]:
    given = {"objective": puzzle.objective, "rows": puzzle.rows, "starts": puzzle.starts}
    return given | ({"goals": puzzle.goals} if puzzle.goals else {}) | _stated_rules(puzzle)


def placements(puzzle: Agents) -> int:
    """The number of ways in which the agents can stand on the floor."""
    return perm(sum(row.count(".") for row in puzzle.rows), len(puzzle.names))


def reference_search(puzzle: Agents, state_limit: int, **listeners: Any) -> bfs_reference.Outcome:
    """Hand the puzzle to the plain BFS, which checks the solver and helps to generate cases.

    Each rule that holds is passed by its name, so BFS refuses a rule that it does not know.
    """
    rules: dict[str, Any] = {**_stated_rules(puzzle), "potential_goals": puzzle.allowed_goals}
    rules.pop("any_goal", None)  # The allowed goals state it.
    outcome = bfs_reference.solve_agents(
        puzzle.rows,
        puzzle.starts,
        sum_of_costs=puzzle.objective == SUM_OF_COSTS,
        state_limit=state_limit,
        **rules,
        **listeners,
    )
    if not (outcome.plan and outcome.headings):
        return outcome
    return outcome._replace(plan=with_headings(outcome.plan, outcome.headings))
