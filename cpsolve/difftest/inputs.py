"""An input as a program reads it, and the files that it is saved as."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cpsolve.api.reading import reread
from cpsolve.core.errors import InputError
from cpsolve.core.variant import OPTIONS_SUFFIX, Variant, flags
from cpsolve.formats.format import Format
from cpsolve.puzzles import Puzzle, type_of


@dataclass(frozen=True)
class Input:
    """The cases that a program gets in one run, and their format."""

    format: Format[Any]
    puzzles: tuple[Puzzle, ...]

    @property
    def variant(self) -> Variant:
        """The choices that the text does not state. All the cases share them."""
        variants = (type_of(puzzle).variant(puzzle) for puzzle in self.puzzles)
        return {key: value for variant in variants for key, value in variant.items()}

    def text(self) -> str:
        """The input's text. If the format cannot express the cases, this raises `ValueError`."""
        assert self.format.write
        return self.format.write(self.puzzles)

    def reread(self) -> "Input":
        """The input as it reads back from its text, so with the names that the text gives."""
        return Input(self.format, tuple(reread(self.text(), self.format, self.variant)))

    def options(self) -> list[str]:
        """The options that a command needs in order to read the text."""
        if file := type_of(self.puzzles[0]).file:
            return ["--puzzle", file.name]
        is_recognised = self.format.opening and not self.format.must_be_named(self.puzzles)
        named = [] if is_recognised else ["--format", self.format.name]
        return named + flags(self.variant)

    def fits_the_contest(self) -> bool:
        """Whether it keeps the guarantees, leaving aside whether it is solvable."""
        contest = self.format.contest
        if not contest or len(self.puzzles) > self.format.most_cases:
            return False
        return not any(any(contest.violations(puzzle)) for puzzle in self.puzzles)

    def smaller(self) -> Iterator["Input"]:
        """Strictly smaller inputs, the largest reduction first. They may break guarantees."""
        format, cases = self.format, self.puzzles
        if len(cases) > 1:
            yield from (Input(format, (case,)) for case in cases)
            yield from (Input(format, cases[:i] + cases[i + 1 :]) for i in range(len(cases)))
        for index, case in enumerate(cases):
            for other in format.smaller(case) if format.smaller else ():
                yield Input(format, (*cases[:index], other, *cases[index + 1 :]))

    def files(self, name: str, answers: Sequence[int] | None) -> dict[str, str]:
        """The text of NAME.in, NAME.out and, as other solvers want them, a scenario and its map."""
        texts = {".in": self.text()}
        if answers is not None:
            texts[".out"] = "".join(f"{answer}\n" for answer in answers)
            if self.variant:
                texts[OPTIONS_SUFFIX] = " ".join(flags(self.variant)) + "\n"
        if self.format.movingai_files:
            texts |= self.format.movingai_files(self.puzzles[0], name)
        return {name + suffix: text for suffix, text in texts.items()}


def taken(folder: Path, name: str) -> Path | None:
    """A file that saving an input under this name could overwrite."""
    paths = (
        folder / f"{name}{suffix}" for suffix in (".in", ".out", OPTIONS_SUFFIX, ".map", ".scen")
    )
    return next(filter(os.path.lexists, paths), None)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(str(folder), None, f"cannot be made a folder: {error.strerror}") from None


def require_folder(folder: Path) -> None:
    """Raise `InputError` now if files could not be saved in the folder later. Makes nothing."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(str(nearest), None, "is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(str(nearest), None, "cannot be written to")
