"""Rigid pieces that slide apart: USACO's "Unlocking Blocks"."""

from collections.abc import Hashable
from functools import partial

from cpsolve.engine.horizon import solve_whole
from cpsolve.engine.puzzle_type import PuzzleType, StateByState
from cpsolve.puzzles.blocks import checker, scene, shrink
from cpsolve.puzzles.blocks.formats import FORMATS
from cpsolve.puzzles.blocks.pruning import BlockPruning
from cpsolve.puzzles.blocks.puzzle import Blocks as Blocks
from cpsolve.puzzles.blocks.puzzle import reference_search


def _normal_form(puzzle: Blocks) -> Hashable:
    """The pieces at the origin and in no order, so that a shifted copy counts as a repeat."""
    return frozenset(shrink.at_origin(puzzle).pieces)


BLOCKS = PuzzleType(
    name="blocks",
    piece="piece",
    data=Blocks,
    formats=FORMATS,
    start=checker.start,
    replay=partial(StateByState, checker.step_faults, checker.goal_faults),
    reference=reference_search,
    solve=solve_whole,
    why_unsolvable=Blocks.why_unsolvable,
    scene=scene.lay_out,
    statement=Blocks.statement,
    subset=Blocks.subset,
    pruning=BlockPruning,
    normal_form=_normal_form,
)
