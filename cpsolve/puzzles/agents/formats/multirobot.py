"""The YAML of libMultiRobotPlanning: a `map` of dimensions and obstacles, and `agents`."""

from typing import TYPE_CHECKING

from cpsolve.formats.text import Source, quote
from cpsolve.puzzles.agents.formats.placing import Trip, asked_for, place
from cpsolve.puzzles.agents.puzzle import Agents

if TYPE_CHECKING:
    from cpsolve.formats.yaml_tree import Value

FIRST_LINE = r"""[#%{]|---$|["']?\w+["']?\s*:"""

_UNSOLVED = {
    "roadmap": "is a graph, and only grids are solved",
    "dynamic_obstacles": "asks for obstacles that move, and only fixed ones are solved",
    "potentialGoals": "gives several possible goals; give each agent one 'goal'",
}


def recognise(source: Source) -> bool:
    """Whether the text has this format's keys. A colon is not enough, as a title may have one."""
    inner = r""".*\b(?-i:dimensions|obstacles|start|goal|edges)["']?\s*:"""
    outer = r"""(.*[{,]\s*)?["']?(?-i:map|agents|roadmap)["']?\s*:"""
    return source.opens_with(FIRST_LINE) and source.holds(outer) and source.holds(inner)


def parse(source: Source) -> dict[int, Agents]:
    from cpsolve.formats.yaml_tree import load

    top = _fields(load(source), ("map", "agents"))
    terrain = _terrain(top["map"])
    trips: dict[str, Trip] = {}
    agents = asked_for(source, top["agents"].line, top["agents"].items("an agent"))
    for number, agent in enumerate(agents):
        fields = _fields(agent, ("start", "goal"), "name")
        name = (fields["name"].text() if "name" in fields else "") or str(number)
        if name in trips:
            raise agent.error(f"is named {quote(name)}, like the one on line {trips[name].line}")
        trips[name] = Trip(agent.line, fields["start"].pair(), fields["goal"].pair())
    return {source.first: place(source, list(trips.values()), terrain, names=list(trips))}


def _fields(value: "Value", required: tuple[str, ...], *optional: str) -> dict[str, "Value"]:
    """The fields of a mapping. An unknown key gets a warning, and an unsupported one an error."""
    for key, field in value.fields().items():
        if key not in required + optional and not field.is_empty():
            if key in _UNSOLVED:
                raise field.error(_UNSOLVED[key])
            value.source.warn(field.line, f"the unknown key {quote(key)} is ignored")
    return value.fields(*required)


def _terrain(value: "Value") -> list[str]:
    """The map as rows of `.` and `@`."""
    source = value.source
    # Were 'obstacles' optional, a misspelt or wrongly indented key would open every wall.
    fields = _fields(value, ("dimensions", "obstacles"))
    width, height = fields["dimensions"].pair()
    source.require_map_size(fields["dimensions"].line, width, height)
    grid = [["."] * width for _ in range(height)]
    for obstacle in fields["obstacles"].items("an obstacle"):
        x, y = obstacle.pair()
        if not (0 <= x < width and 0 <= y < height):
            raise obstacle.error(f"at {x, y} is outside a map {width} wide and {height} high")
        grid[y][x] = "@"
    return list(map("".join, grid))
