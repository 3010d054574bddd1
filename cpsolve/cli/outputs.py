"""The files that `solve` and `check` write besides their answers."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from cpsolve import InputError, Plan, Puzzle
from cpsolve.api.reading import Document
from cpsolve.puzzles import type_of
from cpsolve.runtime.output import require_writable


def require_outputs(
    paths: Mapping[str, Path | None], document: Document, inputs: Sequence[Path]
) -> None:
    """Raise `InputError` now, before any long work, unless each option can write its file."""
    taken: dict[Path, str] = {}
    for option, path in paths.items():
        if not path:
            continue
        if option == "--render":
            from cpsolve import render

            render.require_suffix(path)
        elif option != "--certificate" and not type_of(document.puzzles[0]).schedule:
            raise InputError(document.name, None, f"{option} is for agents; use --json")
        require_writable(path, inputs)
        if (other := taken.setdefault(path.resolve(), option)) != option:
            raise InputError(str(path), None, f"is given to both {option} and {other}")


def schedule_line(puzzle: Puzzle, plan: Plan) -> str:
    """One case's line in the file of `--schedule-out`."""
    schedule = type_of(puzzle).schedule
    assert schedule
    return json.dumps(schedule(puzzle, plan)) + "\n"
