"""Plans that come agent by agent: the `Agent 0:` lines of EECBS, and a YAML `schedule`."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from cpsolve.core.grid import Cell, Plan, in_steps
from cpsolve.formats import limits
from cpsolve.formats.text import Source, quote

if TYPE_CHECKING:
    from cpsolve.formats.yaml_tree import Value

FIRST_LINE = r"(?i:agent)\s*([0-9]{1,9})\s*:\s*(?=\()"
SCHEDULE = r"""["']?schedule["']?\s*:"""
YAML_LINE = r"[#%]|---$|\w+\s*:"

_CELL = re.compile(r"\(\s*(-?[0-9]{1,18})\s*,\s*(-?[0-9]{1,18})\s*\)\s*(?:->|$)")


def arrow_plans(source: Source) -> Iterator[tuple[int, Plan]]:
    """Each plan in lines of paths, with its first line. A new plan begins at each agent 0."""
    plans: dict[int, list[list[Cell]]] = {}
    paths: list[list[Cell]] = []
    for line, text in source.filled():
        match = re.match(FIRST_LINE, text)
        if not match or _CELL.sub("", text[match.end() :]).strip():
            raise source.error(
                line, f"expected a path such as `Agent 0: (16,5)->(17,5)->`, found {quote(text)}"
            )
        if int(match[1]) == 0:
            paths = plans[line] = []
        elif int(match[1]) != len(paths):
            raise source.error(line, f"expected agent {len(paths)}, found agent {match[1]}")
        paths.append([(int(column), int(row)) for row, column in _CELL.findall(text)])
    positions = sum(len(paths) * max(map(len, paths)) for paths in plans.values())
    source.require_within(source.first, positions, limits.PLAN_POSITIONS)
    return ((line, in_steps(paths)) for line, paths in plans.items())


def schedule(source: Source) -> tuple[tuple[str, ...], Plan | None]:
    """The agents' names and their plan, which is None if the solver left an agent with no path."""
    from cpsolve.formats.yaml_tree import load

    value = load(source).fields("schedule")["schedule"]
    agents = {} if value.is_empty() else value.fields()
    # Python writes agent10 before agent2.
    names = tuple(sorted(agents, key=lambda name: (len(name), name)))
    paths = [_timed_path(agents[name], len(agents)) for name in names]
    return names, in_steps(paths) if paths and all(paths) else None


def _timed_path(value: "Value", agents: int) -> list[Cell]:
    """One agent's cell at each step, from its list of `x`, `y` and `t`.

    libMultiRobotPlanning's `cbs_ta` lists every step, but writes the cost so far as `t`. Some of
    its waits are free, so a `t` that is repeated shows that the list is of that kind.
    """
    states = value.items("a state")
    fields = (state.fields("x", "y", "t") for state in states)
    stops = [((each["x"].whole(), each["y"].whole()), each["t"].whole()) for each in fields]
    waits_are_free = [stop == before for before, stop in pairwise(stops)]
    if any(waits_are_free):
        costs = accumulate((not is_free for is_free in waits_are_free), initial=0)
        if all(cost == t for cost, (_, t) in zip(costs, stops, strict=True)):
            stops = [(cell, step) for step, (cell, _) in enumerate(stops)]
    path: list[Cell] = []
    for state, (cell, step) in zip(states, stops, strict=True):
        # A long wait may be given by its two ends. A move over several steps has no one meaning.
        waits = step > len(path) and path[-1:] == [cell]
        if step != len(path) and not waits:
            raise state.error(f"of {value.name} has t: {step}, but t: {len(path)} was expected")
        value.source.require_within(state.line, step, limits.PLAN_STEPS)
        value.source.require_within(state.line, (step + 1) * agents, limits.PLAN_POSITIONS)
        path += [cell] * (step + 1 - len(path))
    return path
