"""The solvers that a benchmark times: how each is started, and what its results depend on."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import file_digest, sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import oslex

import bfs_reference
from cpsolve.bench.suite import STEM, Instance
from cpsolve.core.errors import InputError
from cpsolve.core.variant import flag, flags
from cpsolve.core.words import listed
from cpsolve.engine.settings import Settings
from cpsolve.models import FOLDER
from cpsolve.puzzles import FORMATS, type_of
from cpsolve.runtime.python_file import PythonFile

OUR_NAME = "cpsolve"
PLAN_NAME = "plan.txt"
SCENARIO_ONLY = {"map", "scenario", "agents"}
# Other braces belong to the command, as in awk '{print}' and ${HOME}.
PLACEHOLDER = re.compile(r"(?<!\$)\{(input|map|scenario|agents|time_limit|memory_limit|plan)\}")

SOLVING_OPTIONS = ("backend", "prune", "model", "cp_sat", "time_limit", "memory_limit")
"""The settings that a result of cpsolve's is stored with, and that its command is given."""


@dataclass(frozen=True, kw_only=True)
class Solver:
    """cpsolve or a peer, with the settings that it runs under."""

    name: str
    settings: Settings
    fingerprint: str  # A digest of the code that runs, as far as it can be found.
    command: str | None = None  # A peer's; None for cpsolve itself.

    def to_json(self) -> dict[str, Any]:
        """The choices that this solver's results depend on."""
        if self.command is None:
            chosen = {key: getattr(self.settings, key) for key in SOLVING_OPTIONS}
            return chosen | {"model": self.settings.model and str(self.settings.model)}
        time_limit, memory_limit = self.settings.time_limit, self.settings.memory_limit
        return {"command": self.command, "time_limit": time_limit, "memory_limit": memory_limit}

    def require_fit(self, instances: Iterable[Instance]) -> None:
        """Raise `InputError` now if the command asks for what an instance does not have."""
        needed = SCENARIO_ONLY.intersection(PLACEHOLDER.findall(self.command or ""))
        for instance in instances:
            if needed and not type_of(instance.puzzle).has_scenarios:
                cause = f"has no {{{min(needed)}}} to give peer {self.name}; use {{input}}"
                raise InputError(instance.name, None, cause)
            if needed - {"agents"} and instance.site_rules and not _movingai_files(instance):
                cause = f"has {listed(instance.site_rules)}, which a Moving AI file cannot hold"
                advice = f"give peer {self.name} the YAML as {{input}}"
                raise InputError(instance.name, None, f"{cause}; {advice}")

    def prepare(self, instance: Instance, scratch: Path) -> str | list[str]:
        """Write the files that the solver needs into `scratch`, and return its command."""
        if self.command is None:
            return self._our_command(instance, scratch)
        values = _write_for_peer(instance, scratch) | {
            "time_limit": f"{self.settings.time_limit:.10g}",
            "memory_limit": self.settings.memory_limit >> 20,
        }
        return PLACEHOLDER.sub(lambda match: oslex.quote(str(values[match[1]])), self.command)

    def users_files(self, instance: Instance) -> dict[str, PythonFile]:
        """The user's Python files that a run needs, by the option that names each.

        Rules are numbered, as in "rule.1".
        """
        files = {"model": self.settings.model_file, "puzzle": instance.puzzle_file}
        files |= {f"rule.{number}": file for number, file in enumerate(instance.rule_files, 1)}
        return {option: file for option, file in files.items() if file}

    def _our_command(self, instance: Instance, scratch: Path) -> list[str]:
        """The `cpsolve solve` command that reads this instance from standard input."""
        options = self.to_json() | {"memory_limit": f"{self.settings.memory_limit / 2**20:f}M"}
        options["format"] = instance.format
        for option, file in self.users_files(instance).items():
            options[option] = _path_of(file, scratch / f"{option}.py")
        words = [f"{flag(k.partition('.')[0])}={v}" for k, v in options.items() if v is not None]
        words += flags(instance.variant)
        # -P: a file of the user's in the current folder must not stand in for one of our modules.
        return [sys.executable, "-P", "-m", "cpsolve", "solve", "--json", *words, "-"]


def _path_of(file: PythonFile, copy: Path) -> str:
    """The file's own path, where it finds the modules beside it, or else that of a copy.

    A copy is needed on a worker with no shared disk, and once the user has changed the file.
    """
    with suppress(InputError):
        if PythonFile.read(file.name).text == file.text:
            return file.name
    copy.write_bytes(file.text.encode())
    return str(copy)


def column_name(differences: Mapping[str, object]) -> str:
    """What cpsolve is called under the options that tell it from its other columns, if any."""
    words = (f"{option.replace('_', '-')}={value}" for option, value in differences.items())
    return " ".join(words) or OUR_NAME


def is_compared(name: str) -> bool:
    """Whether a solver is one of several columns of cpsolve. No peer's name has an equals sign."""
    return "=" in name


def our_solver(settings: Settings, name: str = OUR_NAME) -> Solver:
    """cpsolve itself. Its fingerprint covers its source, OR-Tools, Numba and the user's model."""
    fingerprint = sha256(f"{version('ortools')} {version('numba')}".encode())
    for folder in (Path(__file__).parents[1], Path(bfs_reference.__file__).parent, FOLDER):
        for source in sorted(folder.rglob("*.py")):
            fingerprint.update(source.read_bytes())
    if settings.model_file:
        fingerprint.update(settings.model_file.text.encode())
    return Solver(name=name, settings=settings, fingerprint=fingerprint.hexdigest())


def peer_solver(name: str, command: str, settings: Settings) -> Solver:
    """A peer, whose fingerprint covers the programs and scripts that its command names by path."""
    fingerprint = sha256()
    with suppress(ValueError):  # The shell reports an unclosed quote better than we could.
        for word in map(os.path.expanduser, oslex.split(command)):
            is_code = word.endswith((".py", ".sh", ".jar")) or os.access(word, os.X_OK)
            if is_code and os.path.isfile(word) and os.access(word, os.R_OK):
                with open(word, "rb") as program:
                    fingerprint.update(file_digest(program, "sha256").digest())
    return Solver(
        name=name, settings=settings, fingerprint=fingerprint.hexdigest(), command=command
    )


def _movingai_files(instance: Instance) -> dict[str, str]:
    """The text of an instance's map and scenario by suffix, if such files can hold it."""
    write = FORMATS["mapf"].movingai_files
    with suppress(ValueError):
        if write and type_of(instance.puzzle).has_scenarios:
            return write(instance.puzzle, STEM)
    return {}


def _write_for_peer(instance: Instance, scratch: Path) -> dict[str, object]:
    """Write an instance's files, and return the value of each placeholder.

    The names are our own, so that nothing from a suite ever reaches the shell.
    """
    puzzle, source = instance.puzzle, scratch / f"{STEM}.in"
    source.write_bytes(instance.text)
    for suffix, text in _movingai_files(instance).items():
        source.with_suffix(suffix).write_bytes(text.encode())
    return {
        "input": source,
        "plan": scratch / PLAN_NAME,
        "map": source.with_suffix(".map"),
        "scenario": source.with_suffix(".scen"),
        "agents": len(puzzle.names),
    }
