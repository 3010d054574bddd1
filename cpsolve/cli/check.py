"""The command `cpsolve check`, which replays plans and checks inputs."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from cpsolve import InputError, Plan, Puzzle
from cpsolve.api.certificates import stated
from cpsolve.api.reading import Document
from cpsolve.cli import options, reading
from cpsolve.cli.outputs import require_outputs, schedule_line
from cpsolve.cli.terminal import Exit, note
from cpsolve.core.errors import blaming
from cpsolve.core.grid import facing, heading_of
from cpsolve.core.limits import Limits
from cpsolve.core.result import JSON_VERSION
from cpsolve.core.statement import ILLEGAL, Statement, Status
from cpsolve.core.variant import MAKESPAN
from cpsolve.core.words import count
from cpsolve.engine.checker import first_fault, judge, without_spare_headings
from cpsolve.formats.plans import Entry, for_scenario, read
from cpsolve.formats.text import quote
from cpsolve.puzzles import type_of, varied
from cpsolve.runtime.output import printable, write_whole


@click.command("check")
@click.argument("file", type=options.PATH)
@click.argument("plans", type=options.PATH, required=False)
@reading.input_options
@click.option("--strict", is_flag=True, help="List the contest's guarantees that FILE breaks.")
@options.as_json
@options.schedule_out
@options.picture
@options.time_limit
@options.memory_limit
@options.in_records(reader=reading.Reader)
def command(
    file: Path,
    plans: Path | None,
    reader: reading.Reader,
    strict: bool,
    as_json: bool,
    schedule_out: Path | None,
    picture: Path | None,
    time_limit: float,
    memory_limit: int,
) -> None:
    """Replay PLANS against FILE, and name the first illegal step.

    PLANS holds the JSON of `solve --json`, a certificate, mapf-visualizer's lines, EECBS's paths,
    a YAML schedule or the MAPF tracker's CSV; `-` is standard input. A legal plan need not be a
    shortest one. Without PLANS, only FILE is checked. The limits are for a --puzzle or --rule file.
    """
    if (as_json or schedule_out or picture) and not plans:
        raise click.UsageError("--schedule-out, --json and --render need PLANS")
    statements = read(plans) if plans else []
    limits = Limits(time_limit, memory_limit)
    document = reader.load(file, limits)
    puzzles, cases = document.puzzles, count(len(document.puzzles), "case")
    if statements and statements[0].row:
        rows, statements = len(statements), for_scenario(statements, file.stem, reader.agents)
        if passed := rows - len(statements):
            why = "with no plan, or for another scenario or number of agents"
            note(f"{plans}: passed over {passed} of {count(rows, 'row')}, {why}")
        puzzles = [_first_agents(document, entry) for entry in statements]
    elif plans:
        _require_one_each(plans, statements, len(puzzles), document.name)
    # The tracker's rows are told apart by their numbers of agents.
    has_parts = puzzles != document.puzzles
    with blaming(document.name):
        puzzles = reader.under_rules(puzzles, limits)

    if plans:
        files = {"--schedule-out": schedule_out, "--render": picture}
        require_outputs(files, document, [*document.files, plans, *reader.code])
        for puzzle, entry in zip(puzzles, statements, strict=True):
            _require_the_same_puzzle(puzzle, entry)
    if picture:
        from cpsolve import render

    faults = 0
    if strict:
        from cpsolve.difftest.reference import broken_guarantees

        messages = broken_guarantees(document)
        faults += len(messages)
        for message in messages or [f"{document.name}: keeps every guarantee"]:
            click.echo(printable(message), err=as_json)
    elif not plans:
        click.echo(printable(f"{document.name}: {cases}, format {document.format.name}"))

    shown, legal = [], []
    for number, (puzzle, entry) in enumerate(zip(puzzles, statements, strict=False), 1):
        statement = _judged(puzzle, entry)
        faults += statement.status == ILLEGAL
        if statement.plan and statement.status != ILLEGAL:
            legal.append((puzzle, statement.plan, entry.line))
        if as_json:
            agents = {"agents": entry.row.agents} if entry.row else {}
            click.echo(json.dumps({"case": number, **agents, **_to_json(puzzle, statement)}))
        else:
            part = f" ({count(len(puzzle.names), 'agent')})" if has_parts else ""
            parts = ", ".join(f"{k} {n}" for k, n in (_split(puzzle, statement) or {}).items())
            split = f" ({parts})" if parts else ""
            click.echo(printable(f"case {number}{part}: {_words(statement)}{split}"))
        if picture:
            shown.append(render.checked_case(puzzle, statement, _words(statement)))
    if picture:
        write_whole(picture, render.draw(shown, picture.suffix, Path(document.name).name))
    if schedule_out and len(legal) < len(puzzles):
        note(f"{schedule_out}: not written, because a case has no legal plan")
    elif schedule_out:
        write_whole(schedule_out, "".join(_schedule(str(plans), *each) for each in legal))
    raise SystemExit(Exit.WRONG if faults else Exit.ANSWERED)


def _schedule(file: str, puzzle: Puzzle, plan: Plan, line: int) -> str:
    with blaming(file, line):
        return schedule_line(puzzle, plan)


def _require_one_each(path: Path, entries: Sequence[Entry], cases: int, name: str) -> None:
    """Raise `InputError` unless there is one plan for each case of the input with this name."""
    if len(entries) != cases:
        cause = f"holds {count(len(entries), 'plan')}, but {name} has {count(cases, 'case')}"
        raise InputError(str(path), entries[min(cases, len(entries) - 1)].line, cause)


def _require_the_same_puzzle(puzzle: Puzzle, entry: Entry) -> None:
    """Refuse a certificate for another puzzle. It may have any objective, unless one is chosen."""
    if entry.puzzle is None:
        return
    with blaming(entry.file, entry.line):
        ours, theirs = stated(puzzle), entry.puzzle if isinstance(entry.puzzle, dict) else {}
    free = {"without", *(["objective"] if ours.get("objective") == MAKESPAN else [])}
    if keys := [k for k in ours | theirs if k not in free and ours.get(k) != theirs.get(k)]:
        cause = f"the certificate is for another puzzle: it differs in {quote(keys[0])}"
        raise InputError(entry.file, entry.line, f"{cause}; give FILE and options as for `solve`")


def _first_agents(document: Document, entry: Entry) -> Puzzle:
    """The part of a scenario that a row of the tracker's CSV is for."""
    puzzle, agents = document.puzzles[0], entry.row.agents if entry.row else 0
    kind = type_of(puzzle)
    if len(document.puzzles) > 1 or not (kind.has_scenarios and kind.subset):
        cause = f"the tracker's rows are for one scenario of agents, which {document.name} is not"
        raise InputError(entry.file, entry.line, cause)
    if not 0 < agents <= len(puzzle.names):
        cause = f"the row has {agents} agents, but {document.name} has {len(puzzle.names)}"
        raise InputError(entry.file, entry.line, cause)
    # As with --agents, the goals of the later agents are no part of the puzzle.
    part = kind.subset(varied(puzzle, any_goal=False), range(agents))
    assert part
    return varied(part, **kind.variant(puzzle))


def _judged(puzzle: Puzzle, entry: Entry) -> Statement:
    """The entry once its plan has been replayed. A fault comes with a hint where there is one."""
    kind = type_of(puzzle)
    statement = entry.in_order(puzzle.names, kind.start(puzzle))
    if statement.plan is None:
        if statement.status in (Status.OPTIMAL, Status.FEASIBLE) or statement.steps not in (
            None,
            -1,
        ):
            return Statement(status=ILLEGAL, reason="claims a solution, but gives no plan")
        return Statement()
    _compare_headings(puzzle, statement.plan, entry)
    plan = without_spare_headings(kind, puzzle, statement.plan)
    judged = judge(kind, puzzle, replace(statement, plan=plan))
    if not (reason := judged.reason):
        return judged
    if kind.has_scenarios and len(statement.plan[0]) < len(puzzle.names):
        reason += f"; for a part of a scenario give --agents {len(statement.plan[0])}"
    if entry.row:
        remedy = "the other value of flip_up_down"
        mended = replace(entry.row, flipped=not entry.row.flipped).plan(kind.start(puzzle))
    else:
        remedy = "swapping x and y"
        mended = tuple(tuple(facing((at[1], at[0]), heading_of(at)) for at in now) for now in plan)
    if not kind.file and judge(kind, puzzle, replace(statement, plan=mended)).status != ILLEGAL:
        reason += f"; {remedy} would mend it"
    return replace(judged, reason=reason)


def _compare_headings(puzzle: Puzzle, plan: Plan, entry: Entry) -> None:
    """Refuse a plan that lacks a heading which the puzzle needs, and note any that it does not."""
    kind, untested = type_of(puzzle), []
    paths = zip(*plan, strict=True)
    for name, start, path in zip(puzzle.names, kind.start(puzzle), paths, strict=False):
        headings, who = list(map(heading_of, path)), f"{kind.piece} {name}"
        if heading_of(start) and None in headings:
            cause = f"{who} turns, but the plan gives it no heading at step {headings.index(None)}"
            advice = "give headings as `solve --json` or `--plan-out` writes them"
            raise InputError(entry.file, entry.line, f"{cause}; {advice}")
        if not heading_of(start) and any(headings):
            untested.append(who)
    if untested:
        whose = untested[0] + (f" and {len(untested) - 1} more" if untested[1:] else "")
        why = "the puzzle has no heading to test them against"
        note(f"{entry.file}:{entry.line}: the headings of {whose} are not tested, as {why}")


def legal_plans(path: Path, puzzles: Sequence[Puzzle], scenario: str) -> list[Statement]:
    """The judged statement for each case, for `solve --start-from`. An illegal one is bad input."""
    entries = read(path)
    if entries[0].row:
        entries = for_scenario(entries, scenario, len(puzzles[0].names))
    _require_one_each(path, entries, len(puzzles), "the input")
    statements = list(map(_judged, puzzles, entries))
    for statement, entry in zip(statements, entries, strict=True):
        if statement.status == ILLEGAL:
            raise InputError(str(path), entry.line, str(statement.reason))
    return statements


def _words(statement: Statement) -> str:
    """The line that is printed for a judged statement."""
    if statement.reason or not statement.plan:
        return statement.reason or "no plan to replay"
    total = "" if statement.sum_of_costs is None else f", sum of costs {statement.sum_of_costs}"
    return f"legal, {count(statement.steps, 'step')}{total}"


def _split(puzzle: Puzzle, statement: Statement) -> dict[str, int] | None:
    split, plan = type_of(puzzle).cost_split, statement.plan
    return split(puzzle, plan) if split and plan and statement.status != ILLEGAL else None


def _to_json(puzzle: Puzzle, statement: Statement) -> dict[str, Any]:
    kind, illegal = type_of(puzzle), statement.status == ILLEGAL
    fault = first_fault(kind, puzzle, statement.plan) if illegal and statement.plan else None
    return {
        "version": JSON_VERSION,
        "status": ILLEGAL if illegal else "legal" if statement.plan else "no-plan",
        "steps": statement.steps,
        "sum_of_costs": statement.sum_of_costs,
        "cost_split": _split(puzzle, statement),
        "objective": kind.objective(puzzle),
        "rules": kind.rules_of(puzzle),
        "illegal_step": fault.step if fault else None,
        "reason": statement.reason,
    }
