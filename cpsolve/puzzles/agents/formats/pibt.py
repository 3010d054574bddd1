"""Instances of Kei18/pibt2: `key=value` lines, and a row of `x,y,x,y` for each agent."""

import re

from cpsolve.core.words import count
from cpsolve.formats import limits
from cpsolve.formats.text import Line, Source, quote
from cpsolve.puzzles.agents.formats import terrain
from cpsolve.puzzles.agents.formats.placing import Trip, asked_for, place, read_trip
from cpsolve.puzzles.agents.puzzle import Agents

FIRST_LINE = r"#|[\w-]+\s*="

_SETTING = re.compile(r"([\w-]+)\s*=\s*(.*)")
_ROW = "`key=value`, or an agent's `start x,start y,goal x,goal y`"
_READ = ("map_file", "agents", "random_problem")
_FOR_THE_SOLVER = ("seed", "well_formed", "max_timestep", "max_comp_time")
_FOR_DELIVERY = ("task_num", "task_frequency", "specify_pikup_deliv_locs")


def recognise(source: Source) -> bool:
    """Whether the text has this format's keys. An `=` is not enough, as a title may have one."""
    return source.holds(r"(map_file|random_problem)\s*=") or (
        source.holds(r"agents\s*=") and source.holds(r"\d+(, ?\d+){3}$")
    )


def parse(source: Source) -> dict[int, Agents]:
    settings, trips = _entries(source)
    for key in ("map_file", "agents"):
        if key not in settings:
            raise source.error(source.first, f"there is no `{key}=` line")
    if "random_problem" in settings and _number(source, settings["random_problem"]):
        raise source.error(
            settings["random_problem"][0],
            "this asks for random starts and goals; list them, and set random_problem=0",
        )
    line, agents = settings["agents"][0], _number(source, settings["agents"])
    source.require_within(line, agents, limits.AGENTS)
    if len(trips) < agents:
        raise source.error(
            line,
            f"agents={agents}, but the file lists {count(len(trips), 'start')}, "
            "so it asks for random starts and goals; list them all",
        )
    if source.agents is None and len(trips) > agents:
        source.warn(trips[agents].line, f"agents={agents}, so the rows from here on are left out")
        del trips[agents:]
    chosen = asked_for(source, line, trips)
    return {source.first: place(source, chosen, terrain.named(source, *settings["map_file"]))}


def _entries(source: Source) -> tuple[dict[str, Line], list[Trip]]:
    """The `key=value` lines by key, and the agents' rows."""
    settings: dict[str, Line] = {}
    trips: list[Trip] = []
    for line, text in source.filled():
        if text.startswith(("#", "x-")):
            continue
        if setting := _SETTING.fullmatch(text):
            key = setting[1].lower()
            if key in settings:
                raise source.error(line, f"{quote(key)} is repeated from line {settings[key][0]}")
            if key in _FOR_DELIVERY:
                raise source.error(line, "this asks for pickup and delivery, not one goal each")
            if key not in _READ + _FOR_THE_SOLVER:
                cause = f"the key {quote(key)} is unknown; if it is a note, begin it with 'x-'"
                raise source.error(line, cause)
            settings[key] = line, setting[2]
        else:
            trips.append(read_trip(source, line, text, _ROW))
            source.require_within(line, len(trips), limits.AGENTS)
    return settings, trips


def _number(source: Source, setting: Line) -> int:
    line, text = setting
    if not re.fullmatch("[0-9]{1,18}", text):
        raise source.error(line, f"expected a whole number of 0 or more, found {quote(text)}")
    return int(text)
