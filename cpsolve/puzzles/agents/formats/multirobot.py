"""The YAML of libMultiRobotPlanning, with more keys for a site's rules. See docs/sites.md."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

from cpsolve.core.grid import NEVER, Cell, as_heading, rectangle
from cpsolve.core.variant import flag
from cpsolve.core.words import listed
from cpsolve.formats import limits
from cpsolve.formats.text import Source, quote
from cpsolve.puzzles.agents import site
from cpsolve.puzzles.agents.formats import terrain
from cpsolve.puzzles.agents.formats.placing import Trip, asked_for, place
from cpsolve.puzzles.agents.puzzle import RULES, Agents

if TYPE_CHECKING:
    from cpsolve.formats.yaml_tree import Value

T = TypeVar("T")
Fields = dict[str, "Value"]

# A title may have a colon too, so a key of several words counts only if a plain value follows it.
FIRST_LINE = r"""[#%{]|---$|["']?[\w-]+["']?\s*:|[\w -]+:\s+([\[{]|(-?[0-9.]+|true|false)$)"""

_UNSOLVED = {
    "roadmap": "is a graph, and only grids are solved",
    "dynamic_obstacles": "asks for obstacles that move; list the cells under 'closed' instead",
}
_MAP_RULES = ("one_way", "closed")
_AGENT_RULES = ("release", "deadline", "heading", "goal_heading", "stops")
_NEVER_BLANK = (*_MAP_RULES, *_AGENT_RULES, "to", "dwell")  # The value may have been forgotten.
_MOST_REPEATED_GOALS = 4  # A list that is no longer is easier to read than an alias.
_MOST_SINGLE_MOVES = 10_000  # Far more would pass the limit on the values in a file.


def recognise(source: Source) -> bool:
    """Whether the text has this format's keys. A colon is not enough, as a title may have one."""
    keys = "dimensions|obstacles|file|one_way|closed|start|goal|potentialGoals|edges"
    inner = rf""".*\b(?-i:{keys})["']?\s*:"""
    outer = r"""(.*[{,]\s*)?["']?(?-i:map|agents|roadmap)["']?\s*:"""
    note = r"""["']?(?-i:x-)[\w-]+["']?\s*:"""  # Long notes may push the other keys far down.
    has_keys = source.holds(note) or (source.holds(outer) and source.holds(inner))
    return source.opens_with(FIRST_LINE) and has_keys


def parse(source: Source) -> dict[int, Agents]:
    from cpsolve.formats.yaml_tree import load

    top = _fields(load(source, read_once="potentialGoals"), ("map", "agents"))
    layout = _map_fields(top["map"])
    grid = _terrain(source, layout)
    trips: dict[str, Trip] = {}
    entries: list[Fields] = []
    teams: dict[int, frozenset[Cell]] = {}  # By node, so that an aliased list is read only once.
    agents = asked_for(source, top["agents"].line, top["agents"].items("an agent"))
    for number, agent in enumerate(agents):
        fields = _fields(agent, ("start",), "name", "goal", "potentialGoals", *_AGENT_RULES)
        name = (fields["name"].text() if "name" in fields else "") or str(number)
        if name in trips:
            raise agent.error(f"is named {quote(name)}, like the one on line {trips[name].line}")
        if ("goal" in fields) == ("potentialGoals" in fields):
            has = "both 'goal' and" if "goal" in fields else "no 'goal' and no"
            raise agent.error(f"has {has} 'potentialGoals'; give one of them")
        start = fields["start"].pair()
        if goals := fields.get("potentialGoals"):
            if id(goals.node) not in teams:
                teams[id(goals.node)] = _potential_goals(goals)
            trips[name] = Trip(agent.line, start, None, teams[id(goals.node)])
        else:
            trips[name] = Trip(agent.line, start, fields["goal"].pair())
        entries.append({key: field for key, field in fields.items() if not field.is_null()})
    plain = place(source, list(trips.values()), grid, names=list(trips))
    closures = _items(layout, "closed", "a closure")
    puzzle = replace(
        plain,
        one_way=_one_way(layout, plain.is_free).checked_on(plain.rows),
        closed=tuple(_closure(each, plain.is_free) for each in closures),
        release=tuple(_step(fields, "release") or 0 for fields in entries),
        deadline=tuple(_step(fields, "deadline") for fields in entries),
        heading=tuple(_heading(fields, "heading") for fields in entries),
        goal_heading=tuple(_heading(fields, "goal_heading") for fields in entries),
        stops=tuple(_stops(fields, plain.is_free) for fields in entries),
    )
    return {source.first: puzzle}


def _fields(value: "Value", required: tuple[str, ...], *optional: str) -> Fields:
    """The fields of a mapping. An unknown key is refused, as it may stand for a rule."""
    for key, field in value.fields().items():
        if key in _UNSOLVED and not field.is_empty():
            raise field.error(_UNSOLVED[key])
        if key in _NEVER_BLANK and key in optional and not field.is_given():
            raise field.error("has no value; give one, or delete the key")
        if key not in (*required, *optional, *_UNSOLVED) and not key.startswith("x-"):
            known = listed(map(repr, required + optional))
            advice = f"the keys here are {known}, and a note's begins with 'x-'"
            if key in _MAP_RULES:
                advice = "for that rule, write it directly under 'map'"
            elif key.replace("-", "_") in RULES:
                advice = f"for that rule, give the option {flag(key)}"
            raise value.key(key).error(f"{quote(key)} is not read here; {advice}")
    return value.fields(*required)


def _items(fields: Fields, key: str, each: str) -> list["Value"]:
    return fields[key].items(each) if key in fields else []


def _checked(value: "Value", check: Callable[..., T], *arguments: Any) -> T:
    """Call a function of `site`, and add this value's line to its complaint."""
    try:
        return check(*arguments)
    except ValueError as error:
        raise value.source.error(value.line, str(error)) from None


def _map_fields(value: "Value") -> Fields:
    """The fields of `map`. A file's name alone is short for `file: NAME`."""
    if value.is_text():
        return {"file": value}
    if "file" not in value.fields():
        # Were 'obstacles' optional, a misspelt or wrongly indented key would open every wall.
        return _fields(value, ("dimensions", "obstacles"), *_MAP_RULES)
    if {"dimensions", "obstacles"} & value.fields().keys():
        raise value.error("takes either a 'file', or 'dimensions' and 'obstacles'")
    return _fields(value, ("file",), *_MAP_RULES)


def _terrain(source: Source, fields: Fields) -> list[str]:
    """The map as rows of Moving AI's letters."""
    if "file" in fields:
        return terrain.named(source, fields["file"].line, fields["file"].text())
    if source.map_file is not None:
        line = fields["dimensions"].line
        raise source.error(line, "this file holds its own map, so leave out --map")
    width, height = fields["dimensions"].pair()
    source.require_map_size(fields["dimensions"].line, width, height)
    grid = [["."] * width for _ in range(height)]
    for obstacle in fields["obstacles"].items("an obstacle"):
        x, y = obstacle.pair()
        if not (0 <= x < width and 0 <= y < height):
            raise obstacle.error(f"at {x, y} is outside a map {width} wide and {height} high")
        grid[y][x] = "@"
    return list(map("".join, grid))


def _one_way(layout: Fields, is_floor: site.IsFloor) -> site.OneWay:
    moves: set[site.Move] = set()
    written = 0  # Unlike the set, this counts a move again when it is repeated.
    for entry in _items(layout, "one_way", "a one-way move"):
        if entry.is_mapping():
            ends = _fields(entry, ("from", "to"))
            aisle = _checked(entry, site.as_aisle, ends["from"].pair(), ends["to"].pair(), is_floor)
            pairs: list[Sequence[Cell]] = list(pairwise(aisle))
        else:
            pairs = [[cell.pair() for cell in entry.items("each cell of a one-way move")]]
        written += len(pairs)
        entry.source.require_within(entry.line, written, limits.ONE_WAY_MOVES)
        for cells in pairs:
            moves.add(_checked(entry, site.as_one_way, cells, is_floor, moves))
    return site.OneWay(moves)


def _closure(entry: "Value", is_floor: site.IsFloor) -> site.Closure:
    fields = _fields(entry, ("cell", "from"), "to")
    last = None
    if (end := fields.get("to")) and not end.is_null():
        last = _checked(end, site.as_step, end.whole(), "a closure's end")
    closure = fields["cell"].pair(), fields["from"].whole(), last
    return _checked(entry, site.as_closure, closure, is_floor)


def _potential_goals(value: "Value") -> frozenset[Cell]:
    if value.is_null():  # The list may have been cut off, or wrongly indented.
        raise value.error("has no list; for an agent with no task, write `potentialGoals: []`")
    return frozenset(goal.pair() for goal in value.items("each of the 'potentialGoals'"))


def _step(fields: Fields, key: str) -> int | None:
    """An agent's release or deadline, if it has one."""
    value = fields.get(key)
    return _checked(value, site.as_step, value.whole(), value.name) if value else None


def _heading(fields: Fields, key: str) -> str | None:
    """An agent's heading or goal heading, if it has one. Capitals make no difference."""
    if not (value := fields.get(key)):
        return None
    if "heading" not in fields:
        raise value.error("is for an agent that turns; give it a 'heading' too")
    return _checked(value, as_heading, value.text().lower(), value.name)


def _stops(fields: Fields, is_floor: site.IsFloor) -> tuple[site.Stop, ...]:
    stops = [_stop(entry, is_floor) for entry in _items(fields, "stops", "a stop")]
    return _checked(fields["stops"], site.as_stops, stops, is_floor) if stops else ()


def _stop(entry: "Value", is_floor: site.IsFloor) -> site.Stop:
    if entry.is_text():
        raise entry.error("must be a cell, as in `stops: [[3, 4], {cell: [0, 2], dwell: 5}]`")
    fields = _fields(entry, ("cell",), "dwell") if entry.is_mapping() else {"cell": entry}
    dwell = fields["dwell"].whole() if "dwell" in fields else 0
    return _checked(entry, site.as_stop, (fields["cell"].pair(), dwell), is_floor)


def write(cases: Sequence[Agents]) -> str:
    """The text of one case, with its map written out so that it needs no other file."""
    (puzzle,) = cases
    walls = [cell for cell in rectangle(puzzle.width, puzzle.height) if not puzzle.is_free(cell)]
    lines = ["map:", f"  dimensions: [{puzzle.width}, {puzzle.height}]"]
    lines.append(f"  obstacles: {_cells(walls)}")
    if puzzle.one_way:
        lines += ["  one_way:", *(f"    - {entry}" for entry in _one_way_entries(puzzle))]
    if puzzle.closed:
        lines.append("  closed:")
        for cell, first, last in puzzle.closed:
            end = "" if last == NEVER else f", to: {last}"
            lines.append(f"    - {{cell: {list(cell)}, from: {first}{end}}}")
    return "\n".join([*lines, "agents:", *_agent_lines(puzzle), ""])


def _one_way_entries(puzzle: Agents) -> list[str]:
    """Single moves, or aisles if those save much of a long list, as they never do for `gen`."""
    moves, aisles = sorted(puzzle.one_way), dict[site.Move, Cell]()
    # Each aisle is walked from its first cell, which is kept under the move that would extend it.
    for here, there in [m for m in moves if m[0] < m[1]] + [m for m in moves[::-1] if m[0] > m[1]]:
        beyond = 2 * there[0] - here[0], 2 * there[1] - here[1]
        aisles[there, beyond] = aisles.pop((here, there), here)
    if len(moves) <= max(_MOST_SINGLE_MOVES, 1.5 * len(aisles)):
        return list(map(_cells, moves))
    return [f"{{from: {list(first)}, to: {list(last)}}}" for (last, _), first in aisles.items()]


def _agent_lines(puzzle: Agents) -> Iterator[str]:
    from cpsolve.formats.yaml_tree import quoted

    if len(set(puzzle.names) - {""}) < len(puzzle.names):
        raise ValueError("the YAML format needs a different name for each agent")
    for agent, goal in enumerate(_goal_fields(puzzle)):
        fields = [f"name: {quoted(puzzle.names[agent])}", f"start: {list(puzzle.starts[agent])}"]
        fields.append(goal)
        if puzzle.release and puzzle.release[agent]:
            fields.append(f"release: {puzzle.release[agent]}")
        if puzzle.deadline and puzzle.deadline[agent] is not None:
            fields.append(f"deadline: {puzzle.deadline[agent]}")
        for rule in ("heading", "goal_heading"):
            if (words := getattr(puzzle, rule)) and words[agent]:
                fields.append(f"{rule}: {words[agent]}")
        if puzzle.stops and puzzle.stops[agent]:
            fields.append(f"stops: [{', '.join(map(_stop_text, puzzle.stops[agent]))}]")
        yield f"  - {{{', '.join(fields)}}}"


def _goal_fields(puzzle: Agents) -> Iterator[str]:
    """Each agent's `goal` or `potentialGoals`. A long list is written once, under an anchor."""
    yield from (f"goal: {list(goal)}" for goal in puzzle.goals)
    anchors: dict[frozenset[Cell], str] = {}
    for goals in puzzle.potential_goals:
        if len(goals) <= _MOST_REPEATED_GOALS:
            yield f"potentialGoals: {_cells(sorted(goals))}"
        elif goals in anchors:
            yield f"potentialGoals: *{anchors[goals]}"
        else:
            anchors[goals] = f"team{len(anchors) + 1}"
            yield f"potentialGoals: &{anchors[goals]} {_cells(sorted(goals))}"


def _stop_text(stop: site.Stop) -> str:
    cell = str(list(stop.cell))
    return f"{{cell: {cell}, dwell: {stop.dwell}}}" if stop.dwell else cell


def _cells(cells: Sequence[Cell]) -> str:
    return str([list(cell) for cell in cells])
