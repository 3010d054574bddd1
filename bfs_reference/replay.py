"""The puzzles of certificates. Each checks its data, replays a plan, and searches some pieces."""

from collections.abc import Callable, Sequence
from itertools import pairwise, product
from typing import Any

from bfs_reference.agents import FORWARD, Progress, set_up, solve_agents
from bfs_reference.blocks import SLIDES, block_searches, relative, slid, solve_blocks
from bfs_reference.rush import State, rush_rules, solve_rush
from bfs_reference.search import Outcome, Tally

WHOLE, SIGNED, HEADING = range(10**15), range(-(10**19), 10**19), {None, *FORWARD}


class RejectedError(Exception):
    """A certificate is malformed, or one of its claims does not hold."""


def require(holds: object, cause: str) -> None:
    if not holds:
        raise RejectedError(cause)


def fits(value: Any, shape: Any) -> bool:
    """Whether a value from JSON has a shape. A set of shapes means any one of them."""
    if isinstance(shape, range):
        return type(value) is int and value in shape
    if isinstance(shape, tuple):  # A list with one item of each shape.
        return type(value) is list and len(value) == len(shape) and all(map(fits, value, shape))
    if isinstance(shape, list):  # A list of any length.
        return type(value) is list and all(fits(each, shape[0]) for each in value)
    if isinstance(shape, set):
        return any(fits(value, each) for each in shape)
    return type(value) is shape if isinstance(shape, type) else bool(value == shape)


def require_keys(what: str, value: Any, needed: dict[str, Any], **optional: Any) -> None:
    """Require an object that has the needed keys and no unknown ones, each with its shape."""
    require(type(value) is dict, f"{what} is not an object")
    for key in (*needed, *value):
        require(key in needed | optional, f"{what} has the unknown key {key!a:.40}")
        is_fit = key in value and fits(value[key], (needed | optional)[key])
        require(is_fit, f"{what}'s {key!r} is missing, malformed or out of range")


class Agents:
    def __init__(self, puzzle: Any) -> None:
        rows, starts = puzzle.get("rows"), puzzle.get("starts")
        is_map = fits(rows, [str]) and len(set(map(len, rows))) == 1
        require(is_map and not "".join(rows).strip("#."), "the map is no rectangle of # and .")
        require(starts and type(starts) is list, "the puzzle has no starts")
        self.count, self.cell = count, cell = len(starts), (range(len(rows[0])), range(len(rows)))
        own: Any = {"starts": cell, "goals": cell, "potential_goals": [cell]}
        own |= {"stops": [(cell, WHOLE)], "release": WHOLE, "deadline": {None, WHOLE}}
        own |= {"heading": HEADING, "goal_heading": HEADING}
        known: Any = dict.fromkeys(["no_following", "leave_at_goal", "any_goal"], bool)
        known |= {"one_way": [(cell, cell)], "closed": [(cell, WHOLE, {None, WHOLE})]}
        known |= {key: (shape,) * count for key, shape in own.items()}
        needed = {"kind": str, "objective": {"makespan", "sum-of-costs"}, "rows": [str]}
        require_keys("the puzzle", puzzle, needed, without=[str], **known)
        require(("goals" in puzzle) != ("potential_goals" in puzzle), "the goals are ambiguous")
        self.floor = frozenset((x, y) for x, y in product(*cell) if rows[y][x] == ".")
        require(len(self.floor & set(map(tuple, starts))) == count, "a start is taken or a wall")
        require(all(a != b for a, b in puzzle.get("one_way", ())), "a one-way move stands still")

        given = {key: puzzle[key] for key in ("rows", *known) if key in puzzle}
        tasks = given.get("potential_goals") or [[goal] for goal in given.pop("goals")]
        pool = given.pop("any_goal", None) and {(x, y) for task in tasks for x, y in task}
        given["potential_goals"] = [(pool or task) if task else self.floor for task in tasks]
        self.own, self.given = own, given | {"sum_of_costs": puzzle["objective"] != "makespan"}
        self.rules, self.agents = set_up(**self.given)
        self.number: Callable[[Any], int] = lambda at: at[1] * len(rows[0]) + at[0]
        require(all(map(all, self.rules.closures.values())), "a closure ends before it begins")
        require(all(a.heading or not a.goal_heading for a in self.agents), "a heading is missing")

    def search(self, pieces: Sequence[int], **limits: Any) -> Outcome:
        own = {key: [self.given[key][n] for n in pieces] for key in self.own if key in self.given}
        return solve_agents(**self.given | own, **limits)

    def cost(self, plan: Any, headings: Any, report: Callable[[str], None]) -> int:
        """The cost of a plan, whose walks must be legal and keep out of each other's way."""
        require(fits(plan, [[self.cell]]), "the plan leaves the map")
        states, arrivals = [list(map(self.number, now)) for now in plan], []
        for n in range(self.count):
            report(f"replaying agent {n + 1} of {self.count}")
            facing = [now[n] for now in headings] if headings else [None] * len(plan)
            arrivals.append(self._arrival(n, [now[n] for now in states], facing))
        ends = arrivals if self.rules.leave_at_goal else [len(plan)] * self.count
        for step, (before, now) in enumerate(pairwise(states), 1):
            present = [n for n, end in enumerate(ends) if step <= end]
            moves = {(before[n], now[n]) for n in present if before[n] != now[n]}
            require(len({now[n] for n in present}) == len(present), f"two meet at step {step}")
            require(moves.isdisjoint((b, a) for a, b in moves), f"two swap at step {step}")
            filled = {before[n] for n, end in enumerate(ends) if step - 1 <= end}
            follows = self.rules.no_following and any(there in filled for _, there in moves)
            require(not follows, f"an agent follows another at step {step}")
        return sum(arrivals) if self.rules.sum_of_costs else len(plan) - 1

    def _arrival(self, n: int, cells: Sequence[int], headings: Sequence[str | None]) -> int:
        """The step at which agent n arrives for good, on a walk that is legal if it is alone."""
        rules, agent, arrival = self.rules, self.agents[n], None
        progress, here = Progress(agent.heading, *agent.standing_on(agent.start)), agent.start
        for step, (there, heading) in enumerate(zip(cells, headings, strict=True)):
            is_gone = rules.leave_at_goal and arrival is not None
            may_be = [here] if is_gone else rules.options(agent, here, step, ())
            after = [progress]
            if step and not is_gone:
                after = rules.progress_after(step, agent, progress, here, there)
            after = [each for each in after if each.heading == heading]
            require(there in may_be and after, f"agent {n} breaks a rule at step {step}")
            if there not in agent.goals or not agent.given(after[0]).goals:
                arrival = None
            elif arrival is None or there != here:
                arrival = step
            here, progress = there, after[0]
        if arrival is None or not rules.may_end(agent, here, arrival):
            raise RejectedError(f"agent {n} does not end on a goal where it may stay")
        require(agent.deadline is None or arrival <= agent.deadline, f"agent {n} is late")
        return arrival


class Blocks:
    def __init__(self, puzzle: Any) -> None:
        require_keys("the puzzle", puzzle, {"kind": str, "pieces": [[(SIGNED, SIGNED)]]})
        self.pieces = [[(x, y) for x, y in piece] for piece in puzzle["pieces"]]
        self.count, cells = len(self.pieces), [cell for piece in self.pieces for cell in piece]
        require(cells and all(self.pieces), "the puzzle has no piece, or an empty one")
        require(len(set(cells)) == len(cells), "the puzzle's pieces overlap")

    def search(self, pieces: Sequence[int], **limits: Any) -> Outcome:
        return solve_blocks([self.pieces[piece] for piece in pieces], **limits)

    def cost(self, plan: Any, *_: object) -> int:
        rules = block_searches(self.pieces, Tally())(tuple(range(self.count)))

        def successors(state: State) -> list[State]:
            legal = set(rules.successors(relative(state)))
            slides = (slid(state, piece, *by) for piece in range(self.count) for by in SLIDES)
            return [after for after in slides if relative(after) in legal]

        return _slides(plan, ((0, 0),) * self.count, successors, rules.is_goal)


class Cars:
    def __init__(self, puzzle: Any) -> None:
        require_keys("the puzzle", puzzle, {"kind": str, "rows": [str], "target": str})
        self.rows, self.target = rows, target = puzzle["rows"], puzzle["target"]
        require(all(len(row) == len(rows) for row in rows), "the board is not a square")
        self.letters = [target, *sorted(set("".join(rows)) - {".", "x", target})]
        self.count = len(self.letters)
        for letter in self.letters:
            places = [at for at, mark in enumerate(".".join(rows)) if mark == letter]
            gaps = {second - first for first, second in pairwise(places)}
            is_straight = gaps == {1} or (gaps == {len(rows) + 1} and letter != target)
            require(letter.isalpha() and is_straight, f"the board's {letter!a:.40} is no car")

    def search(self, pieces: Sequence[int], **limits: Any) -> Outcome:
        require(0 in pieces, "the evidence leaves out the car to free")
        gone = {ord(letter): "." for car, letter in enumerate(self.letters) if car not in pieces}
        return solve_rush([row.translate(gone) for row in self.rows], target=self.target, **limits)

    def cost(self, plan: Any, *_: object) -> int:
        return _slides(plan, *rush_rules(self.rows, self.target))


def _slides(plan: Any, start: State, successors: Any, is_goal: Callable[[State], bool]) -> int:
    """The number of steps in a plan of blocks or cars, which must be legal."""
    states = [tuple((x, y) for x, y in now) for now in plan]
    require(states[0] == start, "the plan does not begin at the start")
    for step, (before, now) in enumerate(pairwise(states), 1):
        require(now in successors(before), f"step {step} of the plan is no legal slide")
    require(is_goal(states[-1]), "the plan ends before the goal")
    return len(states) - 1
