"""The CSV of the public MAPF tracker, in which each row holds a plan for one scenario.

A row gives the paths of the scenario's first agents, one to a line. A path is a string of moves
from the agent's start, such as `r2dw` for right, down, down and wait.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from cpsolve.core.grid import Cell, Plan, State, in_steps
from cpsolve.core.words import count
from cpsolve.formats import limits
from cpsolve.formats.text import Source, quote

FIRST_LINE = r"""[\w\s",;]*\b(map_name|solution_plan|solution_cost)"?\s*([,;\t]|$)"""
SCENARIO = re.compile(r"(?P<map_name>[A-Za-z][\w-]*)-(?P<scen_type>even|random)-(?P<type_id>\d+)")
"""The name of a scenario of the Moving AI benchmark, with its parts named as the columns are."""

_SCENARIO_COLUMNS = ("map_name", "scen_type", "type_id")
_PLAN_COLUMNS = {"flip_up_down", "solution_plan"}
_MOVES = {"u": (0, -1), "d": (0, 1), "l": (-1, 0), "r": (1, 0), "w": (0, 0)}
_LETTERS = {move: letter for letter, move in _MOVES.items()}
_RUN = re.compile(r"([1-9][0-9]{0,8})?([udlrw])")
_FLIP = str.maketrans("ud", "du")
_TRUTH = {"": False, "false": False, "0": False, "true": True, "1": True}


@dataclass(frozen=True, kw_only=True)
class Row:
    """One row. Its paths stay text until they are needed, as a file may hold thousands of plans."""

    line: int
    scenario: str  # As in "room-32-32-4-even-1". It is empty in the CSV of an instance's page.
    agents: int
    cost: int | None
    paths: tuple[str, ...]  # A row with no plan has none.
    flipped: bool  # Whether `u` and `d` have changed places, so that `u` adds 1 to y.
    is_short: bool  # Whether it ends before the plan's columns, as for an unsolved instance.

    def plan(self, start: State) -> Plan:
        """The plan that these paths make, where `start` has a cell for each of them."""
        paths = (path.translate(_FLIP) for path in self.paths) if self.flipped else self.paths
        return in_steps([_walk(cell, path) for cell, path in zip(start, paths, strict=False)])


def read(source: Source) -> Iterator[Row]:
    """The rows below the header. Columns are found by name, and unknown ones are ignored."""
    (_, names), *records = _records(source)
    header = [name.strip().lower() for name in names]
    # The CSV of an instance's page names no scenario, and has its plan, flipped, under `path`.
    is_one_instance = "path" in header and {"solution_plan", *_SCENARIO_COLUMNS}.isdisjoint(header)
    required = ("agents", *(["path"] if is_one_instance else [*_SCENARIO_COLUMNS, "solution_plan"]))
    for name in (*required, "solution_cost", "flip_up_down"):
        if header.count(name) > 1 or (name in required and name not in header):
            raise source.error(source.first, f"the header must have one column called {name}")
    for line, cells in records:
        if cells != names:  # A column of row numbers may be headed `#`.
            source.require_no_comment(line, cells[0])
        missing = set(header[len(cells) :])
        if missing not in (set(), _PLAN_COLUMNS) or any(map(str.strip, cells[len(header) :])):
            cause = f"row has {count(len(cells), 'cell')} but the header has {len(header)}"
            raise source.error(line, cause)
        if cells != names:  # Files that were joined repeat the header.
            row = dict(zip(header, cells, strict=False))
            if is_one_instance:
                row = {"flip_up_down": "true", "solution_plan": row["path"], **row}
            yield _row(source, line, row)


def _records(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each row that is not blank."""
    line = source.first
    delimiter = max(",;\t", key=source.lines[line - 1].count)
    lines = (f"{text.strip(' ')}\n" for _, text in source.numbered())
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    usual = csv.field_size_limit(limits.PLAN_BYTES.most)  # A whole plan is one cell.
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = source.first + reader.line_num
    except csv.Error as error:
        raise source.error(line, f"this row is cut short, or has a stray quote: {error}") from None
    finally:
        csv.field_size_limit(usual)


def _row(source: Source, line: int, cells: dict[str, str]) -> Row:
    def number(column: str) -> int:
        # A column with gaps comes back from pandas as 16.0.
        if match := re.fullmatch(r"\s*([0-9]{1,18})([.,]00?)?\s*", cells[column]):
            return int(match[1])
        raise source.error(line, f"{column} must be a whole number, not {quote(cells[column])}")

    flip = cells.get("flip_up_down", "").strip()
    if flip.lower() not in _TRUTH:
        raise source.error(line, f"flip_up_down must be TRUE or FALSE, not {quote(flip)}")
    text = cells.get("solution_plan", "")
    paths = [path.strip() for path in text.split("\n")] if text.strip() else []
    agents = number("agents")
    if 0 < len(paths) < agents or any(paths[agents:]):
        cause = f"agents is {agents}, but solution_plan has {count(len(paths), 'path')}"
        raise source.error(line, cause)
    for agent, path in enumerate(paths):
        if _RUN.sub("", path):
            cause = f"expected moves such as `r2dw` for agent {agent}, found {quote(path)}"
            raise source.error(line, cause)
    steps = max(map(_length, paths), default=0)
    source.require_within(line, steps, limits.PLAN_STEPS)
    source.require_within(line, steps * agents, limits.PLAN_POSITIONS)
    scenario = ""
    if "map_name" in cells:
        scenario = f"{cells['map_name'].strip()}-{cells['scen_type'].strip()}-{number('type_id')}"
    return Row(
        line=line,
        scenario=scenario,
        agents=agents,
        cost=number("solution_cost") if cells.get("solution_cost", "").strip() else None,
        paths=tuple(paths[:agents]),
        flipped=_TRUTH[flip.lower()],
        is_short="solution_plan" not in cells,
    )


def cost_of(paths: tuple[str, ...]) -> int:
    """The cost as the tracker counts it: every move and wait, and at least 1 for each agent."""
    return sum(max(_length(path), 1) for path in paths)


def paths_of(plan: Plan) -> tuple[str, ...]:
    """Each agent's moves, up to its last arrival. An agent that never moves gets one wait."""
    paths = []
    for cells in zip(*plan, strict=True):
        moves = "".join(_LETTERS[x2 - x1, y2 - y1] for (x1, y1), (x2, y2) in pairwise(cells))
        runs = [(len(list(run)), letter) for letter, run in groupby(moves.rstrip("w") or "w")]
        paths.append("".join(f"{times}{letter}" if times > 1 else letter for times, letter in runs))
    return tuple(paths)


def _length(path: str) -> int:
    return sum(int(times or 1) for times, _ in _RUN.findall(path))


def _walk(start: Cell, path: str) -> list[Cell]:
    """An agent's cell at each step."""
    moves = (_MOVES[letter] for times, letter in _RUN.findall(path) for _ in range(int(times or 1)))
    return list(accumulate(moves, lambda at, by: (at[0] + by[0], at[1] + by[1]), initial=start))
