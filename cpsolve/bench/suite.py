"""Reads a suite: a table of scenarios, or a folder of inputs."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cpsolve.api.reading import Document, load, recognise
from cpsolve.bench import table
from cpsolve.core.errors import InputError, TooFewAgentsError, blaming
from cpsolve.core.rules import rules_in, site_rules
from cpsolve.core.variant import MAKESPAN, OPTIONS_SUFFIX, Variant, flags
from cpsolve.core.words import count
from cpsolve.formats.format import Format
from cpsolve.formats.text import read_lines, read_source
from cpsolve.puzzles import FORMATS, RULES, Puzzle, type_of, with_rules
from cpsolve.runtime.python_file import PythonFile

STEM = "instance"
DEFAULT_TARGET = {"--target=A"}
OTHER_SUFFIXES = (".scen", ".txt", ".yaml", ".yml", ".csv")


@dataclass(frozen=True, kw_only=True)
class Instance:
    """One case, complete in itself, so that it can travel to a worker with no shared disk."""

    name: str
    origin: dict[str, str | int]  # Where in the suite it came from, for the results file.
    puzzle: Puzzle
    text: bytes  # An input file that holds this case alone.
    optimum: int | None  # The known answer; -1 if it is known to be unsolvable.
    files: tuple[Path, ...]
    format: str | None = None  # That of `text`, where it has to be named.
    warnings: tuple[str, ...] = ()  # From reading it.
    stem: str = ""  # The name of its file, without the folder and the suffix.
    map_name: str | None = None  # For a scenario, the stem of its map's file, or "" if it has none.

    @property
    def variant(self) -> Variant:
        return type_of(self.puzzle).variant(self.puzzle)

    @property
    def puzzle_file(self) -> PythonFile | None:
        return type_of(self.puzzle).file

    @property
    def rule_files(self) -> list[PythonFile]:
        return [rule.file for rule in type_of(self.puzzle).own_rules(self.puzzle)]

    def under(self, rules: Sequence[PythonFile]) -> "Instance":
        """The instance under the user's own rules, for which its known answer does not hold."""
        with blaming(self.name):
            puzzle = with_rules(self.puzzle, rules)
        unused = () if self.optimum is None else ("the known answers are not used under --rule",)
        return replace(self, puzzle=puzzle, optimum=None, warnings=self.warnings + unused)

    @property
    def site_rules(self) -> list[str]:
        """The names of the rules that its text states."""
        return [rule for rule in rules_in(self.puzzle) if rule in site_rules(self.puzzle)]


@dataclass(frozen=True)
class Choices:
    """How to read a suite."""

    format: Format[Any] | None = None
    variant: Variant = field(default_factory=dict)
    agents: Sequence[int] = ()  # Each scenario gives an instance for each of these numbers.
    map_file: Path | None = None
    on_skip: Callable[[str], None] = lambda message: None  # It hears of each skipped instance.

    @property
    def is_own(self) -> bool:
        """Whether the format is that of a user's puzzle file."""
        return self.format is not None and self.format not in FORMATS.values()


def read_suite(path: Path, choices: Choices | None = None) -> list[Instance]:
    """Every instance, each one parsed, so that a bad file is reported before anything runs."""
    instances = list(_instances(path, choices or Choices()))
    if not instances:
        raise InputError(str(path), None, "has no scenario with as many agents as were asked for")
    return instances


def _instances(path: Path, choices: Choices) -> Iterator[Instance]:
    if path.is_dir():
        found = sorted(_visible_files(path))
        # Beside a NAME.in, a scenario is the same case again, as `gen` and `diff` save it.
        files = [file for file in found if file.suffix.lower() == ".in"]
        if not files and choices.is_own:
            raise InputError(str(path), None, "holds no NAME.in files")
        files = files or [file for file in found if _is_input(file)]
        if not files:
            cause = "holds no NAME.in files and no path-finding instances; name a table instead"
            raise InputError(str(path), None, cause)
        for file in files:
            yield from _cases(file, str(file.relative_to(path)), choices)
    elif path.suffix.lower() == ".in" or choices.is_own or _is_input(path):
        yield from _cases(path, path.name, choices)
    else:
        yield from _table_instances(path, choices)


def _table_instances(path: Path, choices: Choices) -> Iterator[Instance]:
    if choices.agents or choices.map_file:
        raise InputError(str(path), None, "--agents and --map are for scenarios, not for a table")
    variant = choices.variant
    known = "optimum" if variant.get("objective", MAKESPAN) == MAKESPAN else "sum_of_costs"
    if not (rows := list(table.rows(path, known))):
        raise InputError(str(path), None, "has no rows below its header")
    for line, row in rows:
        try:
            yield _row_instance(path, line, row, known, variant)
        except TooFewAgentsError as error:
            choices.on_skip(f"{error}, so this row is skipped")


def _visible_files(folder: Path) -> Iterator[Path]:
    """The files in a folder and its subfolders, leaving out hidden ones such as `.venv`."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(parent, name) for name in names if not name.startswith("."))


def _is_input(file: Path) -> bool:
    """Whether it holds agents or cars, and is not the notes or plans that lie among such files."""
    if file.suffix.lower() not in OTHER_SUFFIXES:
        return False
    try:
        source = read_source(file)
        source.require_data()
        return bool(recognise(source).options)
    except InputError:
        return file.suffix.lower() == ".scen"  # That is nothing else, so its fault is reported.


def _cases(file: Path, name: str, choices: Choices) -> Iterator[Instance]:
    """The instances of one input file, with the known answers that lie beside it."""
    format, answers = choices.format, file.with_suffix(".out")
    sweep: Sequence[int | None] = choices.agents
    skipped = []
    for agents in sweep or [None]:
        try:
            document = load(
                file, format=format, agents=agents, map=choices.map_file, variant=choices.variant
            )
        except TooFewAgentsError:
            skipped.append(str(agents))
            continue
        cases, warnings = len(document.puzzles), document.warnings
        optima: Sequence[int | None] = [None] * cases
        if answers.exists() and not agents:
            if (
                _options_of(answers) - DEFAULT_TARGET
                == set(flags(choices.variant)) - DEFAULT_TARGET
            ):
                optima = _answers(answers, cases)
            else:
                warnings += (
                    f"{answers}: not used, as it answers another objective or other rules",
                )
        is_doubtful = document.format.advice or document.format.must_be_named(document.puzzles)
        must_name = is_doubtful or (format and not (format.opening or choices.is_own))
        for case, (puzzle, optimum) in enumerate(zip(document.puzzles, optima, strict=True), 1):
            whole = f"{name}#{case}" if cases > 1 else name
            yield Instance(
                name=f"{whole}:{agents}" if agents else whole,
                origin={"file": name, "case": case, **({"agents": agents} if agents else {})},
                puzzle=puzzle,
                text=_alone(document, puzzle),
                optimum=optimum,
                files=(*document.files, answers, answers.with_suffix(OPTIONS_SUFFIX)),
                format=document.format.name if must_name else None,
                warnings=warnings,
                stem=file.stem,
                map_name=_map_name(document),
            )
    if skipped:
        choices.on_skip(f"{file}: skipped --agents {','.join(skipped)}, as it has too few agents")


def _map_name(document: Document) -> str | None:
    if "agents" not in document.format.options:
        return None
    return document.files[1].stem if len(document.files) > 1 else ""


def _options_of(answers: Path) -> set[str]:
    """The options under which a file's answers hold."""
    path = answers.with_suffix(OPTIONS_SUFFIX)
    return set(" ".join(read_lines(path)).split()) if path.exists() else set()


def _answers(path: Path, cases: int) -> list[int | None]:
    """The known answers in a file, of which there must be one for each case."""
    answers = [
        table.number(word, "an answer", -1, path, line)
        for line, text in enumerate(read_lines(path), 1)
        for word in text.split()
    ]
    if len(answers) != cases:
        cause = f"has {count(len(answers), 'answer')}, but its input has {count(cases, 'case')}"
        raise InputError(str(path), None, cause)
    return answers


def _row_instance(
    path: Path, line: int, row: dict[str, str], known: str, variant: Variant
) -> Instance:
    """The instance that one row of a table names. `known` is the column of known answers."""
    agents = table.number(row["agents"], "agents", 1, path, line)
    if agents is None:
        raise InputError(str(path), line, "the number of agents is missing")
    map_file, scenario = (table.file(row, column, path, line) for column in ("map", "scenario"))
    try:
        document = load(scenario, agents=agents, map=map_file, variant=variant)
    except InputError as error:
        raise type(error)(str(path), line, str(error)) from None
    puzzle, warnings = document.puzzles[0], document.warnings
    optimum = table.number(row[known], known, -1, path, line)
    if optimum is not None and variant.keys() & RULES.keys():
        optimum = None
        warnings += (f"{path}: its column {known} is not used, as it is for the default rules",)
    return Instance(
        name=f"{row['scenario']}:{agents}",
        origin={"map": row["map"], "scenario": row["scenario"], "agents": agents},
        puzzle=puzzle,
        text=_alone(document, puzzle),
        optimum=optimum,
        files=(path, *document.files),
        warnings=warnings,
        stem=scenario.stem,
        map_name=_map_name(document),
    )


def _alone(document: Document, puzzle: Puzzle) -> bytes:
    """An input that holds this case alone, and needs no other file."""
    format = document.format
    if movingai_files := format.for_programs([puzzle]).movingai_files:
        return "".join(movingai_files(puzzle, STEM).values()).encode()
    if format.write and (format.plain or len(document.puzzles) > 1 or not document.stands_alone):
        return format.write([puzzle]).encode()
    return document.files[0].read_bytes()
