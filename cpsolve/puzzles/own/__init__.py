"""A puzzle that a user's Python file defines. docs/extending.md gives the contract."""

from collections.abc import Sequence
from functools import lru_cache, partial
from operator import attrgetter
from pathlib import Path

from cpsolve.engine.horizon import solve_whole
from cpsolve.engine.puzzle_type import PuzzleType, StateByState
from cpsolve.formats.format import Format, Generator
from cpsolve.puzzles.own import puzzle as rules
from cpsolve.puzzles.own.generate import generate
from cpsolve.puzzles.own.puzzle import OwnPuzzle as OwnPuzzle
from cpsolve.puzzles.own.scene import lay_out
from cpsolve.puzzles.own.search import search, why_unsolvable
from cpsolve.puzzles.own.shrink import smaller
from cpsolve.runtime.python_file import PythonFile


@lru_cache(maxsize=16)
def load(file: PythonFile) -> PuzzleType[OwnPuzzle]:
    """The kind of puzzle that a user's file defines. None of the file's code runs yet."""
    name = Path(file.name).stem
    format = Format(
        name=name,
        parse=partial(rules.parse, file),
        write=_write,
        generator=Generator(generate=partial(generate, file)),
        smaller=smaller,
    )
    return PuzzleType(
        name=name,
        piece="piece",
        data=OwnPuzzle,
        formats=(format,),
        start=attrgetter("start"),
        replay=partial(StateByState, rules.step_faults, rules.goal_faults),
        reference=search,
        solve=solve_whole,
        bfs_stands_in=True,
        why_unsolvable=why_unsolvable,
        scene=lay_out,
        max_steps=attrgetter("max_steps"),
        relabel=rules.relabel,
        move_names=rules.move_names,
        file=file,
        for_model=rules.value,
    )


def _write(cases: Sequence[OwnPuzzle]) -> str:
    (puzzle,) = cases
    return puzzle.text
