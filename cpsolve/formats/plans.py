"""Plans from any solver: JSON results, mapf-visualizer's lines, paths, or the tracker's CSV.

Only the form is judged here. Whether a plan is legal is the checker's business.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cpsolve.core.errors import InputError, blaming
from cpsolve.core.grid import Cell, Plan, State, facing, heading_of, with_headings
from cpsolve.core.result import JSON_VERSION
from cpsolve.core.statement import Statement, Status
from cpsolve.core.words import count
from cpsolve.formats import limits, paths, tracker
from cpsolve.formats.text import Line, Source, quote, read_source

_FIRST_LINE = "|".join(
    [r"\{|\[\s*([\[\]{]|$)|[0-9]+\s*:\s*\(|\w[\w-]*\s*=", paths.FIRST_LINE, tracker.FIRST_LINE]
)
_SETTING = re.compile(r"(\w[\w-]*)\s*=\s*(.*)")
_STEP = re.compile(r"([0-9]{1,9})\s*:(.*)")
# The visualizer allows a heading after the position, as in (1,2,X_PLUS).
_POSITION = re.compile(
    r"\(\s*(-?[0-9]{1,18})\s*,\s*(-?[0-9]{1,18})\s*(?:,\s*([XY]_[A-Z]+)\s*)?\)\s*,?"
)
_HEADINGS = {"X_PLUS": "east", "X_MINUS": "west", "Y_PLUS": "south", "Y_MINUS": "north"}


@dataclass(frozen=True, kw_only=True)
class Entry(Statement):
    """The statement that a plan file makes about one case, and where in the file it stands."""

    line: int
    names: tuple[str, ...] = ()  # Whose each position is, if the file says.
    file: str = field(default="", compare=False)
    row: tracker.Row | None = None  # The tracker gives moves, which only `in_order` makes a plan.
    puzzle: Any = None  # A certificate states its own.

    def in_order(self, names: Sequence[str], start: State) -> "Entry":
        """The entry with its positions in the order of a puzzle's pieces, or of the first few.

        libMultiRobotPlanning calls its agents agent0, agent1 and so on, whatever the input called
        them. Where both those and the puzzle's names fit, the start shows which are meant.
        """
        if self.row and self.row.agents > len(start):
            cause = f"the row has {self.row.agents} agents, but the puzzle has only {len(start)}"
            raise InputError(self.file, self.line, cause)
        if self.row and self.row.paths:
            return replace(self, plan=self.row.plan(start))
        if not self.plan or not self.names:
            return self
        places = {name: place for place, name in enumerate(self.names)}
        wanted = list(names[: len(places)])
        numbered = [f"agent{number}" for number in range(len(wanted))]
        if places.keys() == set(numbered):
            first = tuple(self.plan[0][places[name]] for name in numbered)
            if first == start[: len(first)] or places.keys() != set(wanted):
                wanted = numbered
        known = {*names, *wanted}
        if strangers := [name for name in places if name not in known]:
            raise InputError(self.file, self.line, f"the puzzle has no {quote(strangers[0])}")
        if missing := [name for name in wanted if name not in places]:
            raise InputError(self.file, self.line, f"there is no path for {quote(missing[0])}")
        plan = tuple(tuple(state[places[name]] for name in wanted) for state in self.plan)
        return replace(self, plan=plan, names=tuple(wanted))


def read(path: str | Path) -> list[Entry]:
    """The statements in a file, or on standard input for "-", in order."""
    source = read_source(path, limits.PLAN_BYTES)
    source.drop_footer()
    source.require_data()
    first = source.skip_title(_FIRST_LINE)
    if first.startswith(("{", "[")):
        statements = [_json_statement(source, line, value) for line, value in _json_values(source)]
    elif re.match(paths.FIRST_LINE, first):
        statements = [Entry(plan=plan, line=line) for line, plan in paths.arrow_plans(source)]
    elif re.match(tracker.FIRST_LINE, first, re.IGNORECASE):
        statements = [_tracker_statement(source, row) for row in tracker.read(source)]
    elif not first and source.holds(paths.SCHEDULE):
        source.skip_title(paths.YAML_LINE)
        names, plan = paths.schedule(source)
        statements = [Entry(plan=plan, line=source.first, names=names)]
    else:
        statements = _visualizer_statements(source)
    if not statements:
        raise source.error(source.first, "the file holds no plan")
    return [replace(entry, file=source.name) for entry in statements]


def for_scenario(entries: Sequence[Entry], scenario: str, agents: int | None) -> list[Entry]:
    """The tracker's rows that are for the scenario of this name, and for any given agent count.

    A scenario may have been renamed. So if its name is not a benchmark's, the rows need not match
    it, as long as they are all for one scenario. A row that names none fits any, and a short row
    is passed over.
    """
    rows = [(entry, entry.row) for entry in entries if entry.row]
    names = list(dict.fromkeys(row.scenario for _, row in rows))
    if len(names) == 1 and not tracker.SCENARIO.fullmatch(scenario):
        scenario = names[0]
    rows_here = [(entry, row) for entry, row in rows if row.scenario in (scenario, "")]
    fitting = [(entry, row) for entry, row in rows_here if agents in (None, row.agents)]
    chosen = [entry for entry, row in fitting if not row.is_short]
    if fitting and not chosen:
        raise InputError(entries[0].file, fitting[0][1].line, "the tracker has no plan in this row")
    if not chosen:
        wanted = quote(scenario) + (f" with {count(agents, 'agent')}" if agents else "")
        first = f"{quote(names[0] or scenario)} with {count(rows[0][1].agents, 'agent')}"
        cause = f"no row is for the scenario {wanted}; the first is for {first}"
        raise InputError(entries[0].file, entries[0].line, cause)
    return chosen


def write_visualizer(plan: Plan) -> str:
    """The plan with one line a step. The visualizer needs the last comma, and allows no spaces."""
    ends = {None: "),"} | {heading: f",{word})," for word, heading in _HEADINGS.items()}
    states = ("".join(f"({at[0]},{at[1]}{ends[heading_of(at)]}" for at in state) for state in plan)
    return "".join(f"{step}:{state}\n" for step, state in enumerate(states))


def _tracker_statement(source: Source, row: tracker.Row) -> Entry:
    """The statement in a row. Its cost may be the sum of costs, or the tracker's own count."""
    is_trackers_count = row.cost == tracker.cost_of(row.paths)
    return Entry(
        status=Status.UNKNOWN if row.cost is None else Status.FEASIBLE,
        sum_of_costs=None if is_trackers_count else row.cost,
        row=row,
        line=row.line,
    )


def _json_values(source: Source) -> Iterator[tuple[int, Any]]:
    """Each value with its line, whether they follow one another or sit in an array."""
    text = "\n".join(text for _, text in source.numbered()).strip()
    listed = text.startswith("[") and text.endswith("]")
    if listed:
        text = text[1:-1]
    decoder = json.JSONDecoder()
    line, counted, end = source.first, 0, 0
    next_value = re.compile(r"[^\s,]" if listed else r"\S")
    while found := next_value.search(text, end):
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = "it is cut short" if error.pos == len(text) else error.msg.removesuffix(" at")
            raise source.error(source.first + error.lineno - 1, f"bad JSON: {cause}") from None
        except (RecursionError, ValueError):
            raise source.error(line, "bad JSON: nested too deep, or a number too long") from None
        yield line, value


def _json_statement(source: Source, line: int, value: Any) -> Entry:
    """The statement in one JSON object."""
    if not isinstance(value, dict):
        raise source.error(line, 'expected a JSON object such as {"plan": [[[0, 0]], [[1, 0]]]}')
    version, steps, status, plan = map(value.get, ("version", "steps", "status", "plan"))
    for key, number in (("version", version), ("steps", steps)):
        if number is not None and not _is_whole(number):
            raise source.error(line, f'"{key}" must be a whole number or null')
    if version not in (None, JSON_VERSION):
        raise source.error(
            line, f'"version" is {version}, but this cpsolve reads only version {JSON_VERSION}'
        )
    if "plan" not in value and status not in ("unsolvable", "unknown"):
        raise source.error(line, 'the object has no "plan"')
    if not isinstance(status, str | None):
        raise source.error(line, '"status" must be a string or null')
    if plan is not None:
        with blaming(source.name, line):
            plan = with_headings(_json_plan(source, line, plan), value.get("headings"))
    return Entry(
        plan=plan,
        steps=None if steps is None else int(steps),
        status=status or Status.UNKNOWN,
        line=line,
        puzzle=value.get("puzzle", {}) if "evidence" in value else None,
        sum_of_costs=int(total) if _is_whole(total := value.get("sum_of_costs", "")) else None,
    )


def _json_plan(source: Source, line: int, plan: Any) -> Plan:
    if not isinstance(plan, list) or not plan:
        raise source.error(line, '"plan" must be null, or a list of steps from the start on')
    states: list[tuple[Cell, ...]] = []
    for step, state in enumerate(plan):
        if not isinstance(state, list):
            raise source.error(line, f"plan[{step}] is not a list of positions")
        for index, cell in enumerate(state):
            if not (isinstance(cell, list) and len(cell) == 2 and all(map(_is_whole, cell))):
                raise source.error(line, f"plan[{step}][{index}] is not [x, y] in whole numbers")
        _append(source, line, states, tuple((int(x), int(y)) for x, y in state))
    return tuple(states)


def _is_whole(value: Any) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


@dataclass
class _Log:
    """One run of a solver, as pibt2 and LaCAM write it: `key=value` lines, and then the steps."""

    settings: dict[str, Line] = field(default_factory=dict)
    states: list[State] = field(default_factory=list)
    first_step: int = 0  # The line of step 0.

    @property
    def failed(self) -> bool:
        return "solved" in self.settings and self.settings["solved"][1] == "0"

    def is_over(self, key: str | None) -> bool:
        """Whether this key, or with None a step 0, can only belong to the next run."""
        if key is None:  # A failed run may list the steps that it tried, below `solution=`.
            return bool(self.states) or (self.failed and "solution" not in self.settings)
        return bool(self.states) or key in self.settings or "solution" in self.settings

    def entry(self, source: Source) -> Entry:
        if self.failed:
            return Entry(line=self.settings["solved"][0])
        steps, sum_of_costs = (self._number(source, key) for key in ("makespan", "soc"))
        plan = tuple(self.states)
        return Entry(plan=plan, steps=steps, sum_of_costs=sum_of_costs, line=self.first_step)

    def _number(self, source: Source, key: str) -> int | None:
        line, text = self.settings.get(key, (0, ""))
        if text and not re.fullmatch(r"-?[0-9]{1,18}(\.0*)?", text):
            raise source.error(line, f"expected a whole number after `{key}=`, found {quote(text)}")
        return int(text.partition(".")[0]) if text else None


def _visualizer_statements(source: Source) -> list[Entry]:
    """The statements in mapf-visualizer's lines. A new plan begins at each step 0."""
    logs = [_Log()]
    for line, text in source.filled():
        if setting := _SETTING.fullmatch(text):
            if logs[-1].is_over(setting[1]):
                logs.append(_Log())
            logs[-1].settings[setting[1]] = line, setting[2]
            continue
        match = _STEP.fullmatch(text)
        if not match or not match[2] or _POSITION.sub("", match[2]).strip():
            forms = "JSON, or a step such as `0:(5,16),(21,29),`, paths, YAML or the tracker's CSV"
            raise source.error(line, f"expected {forms}, found {quote(text)}")
        step = int(match[1])
        if step == 0 and logs[-1].is_over(None):
            logs.append(_Log())
        log = logs[-1]
        if step != len(log.states):
            raise source.error(line, f"expected step {len(log.states)}, found step {step}")
        log.first_step = log.first_step or line
        found = _POSITION.findall(match[2])
        cells = tuple(facing((int(x), int(y)), _HEADINGS.get(word)) for x, y, word in found)
        _append(source, line, log.states, cells)
    return [log.entry(source) for log in logs if log.states or log.failed]


def _append(
    source: Source, line: int, states: list[tuple[Cell, ...]], state: tuple[Cell, ...]
) -> None:
    """Add a step to a plan, if it has as many positions as the first."""
    if states and len(state) != len(states[0]):
        raise source.error(
            line,
            f"step {len(states)} has {count(len(state), 'position')} "
            f"but step 0 has {len(states[0])}",
        )
    states.append(state)
