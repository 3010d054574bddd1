"""An input as a program reads it, and the files that it is saved as."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cpsolve.difftest.guarantees import MOST_CASES, breaches
from cpsolve.errors import InputError
from cpsolve.formats import halloween, movingai, parse, picture, unlock
from cpsolve.puzzles import Agents, Blocks, Puzzle


@dataclass(frozen=True)
class Input:
    format: str
    puzzles: tuple[Puzzle, ...]  # Only the halloween format holds more than one.

    def text(self) -> str:
        """Raises `ValueError` if the format cannot express the cases."""
        first = self.puzzles[0]
        if isinstance(first, Blocks):
            return picture.write(first) if self.format == "picture" else unlock.write(first)
        if self.format == "mapf":
            return movingai.write_map(first) + movingai.write_scenario(first, "above.map")
        return halloween.write([puzzle for puzzle in self.puzzles if isinstance(puzzle, Agents)])

    def reread(self) -> "Input":
        """The input as it reads back from its text, so with the names that the text gives."""
        return Input(self.format, tuple(parse(self.text(), format=self.format)))

    def fits_the_contest(self) -> bool:
        """Whether it keeps the guarantees, leaving aside whether it is solvable."""
        contest = self.format in ("unlock", "halloween") and len(self.puzzles) <= MOST_CASES
        return contest and not any(any(breaches(puzzle)) for puzzle in self.puzzles)

    def files(self, name: str, answers: Sequence[int] | None) -> dict[str, str]:
        """The text of NAME.in, NAME.out and, as other solvers want them, a scenario and its map."""
        files = {f"{name}.in": self.text()}
        if answers is not None:
            files[f"{name}.out"] = "".join(f"{answer}\n" for answer in answers)
        if self.format == "mapf" and isinstance(puzzle := self.puzzles[0], Agents):
            files[f"{name}.map"] = movingai.write_map(puzzle)
            files[f"{name}.scen"] = movingai.write_scenario(puzzle, f"{name}.map")
        return files


def taken(folder: Path, name: str) -> Path | None:
    """A file that saving an input under this name could overwrite."""
    paths = (folder / f"{name}{suffix}" for suffix in (".in", ".out", ".map", ".scen"))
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
