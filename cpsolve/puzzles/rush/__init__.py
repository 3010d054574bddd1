"""Rush Hour: cars slide along their lanes until the target car can leave."""

from functools import partial

from cpsolve.engine.horizon import solve_whole
from cpsolve.engine.puzzle_type import PuzzleType, StateByState
from cpsolve.puzzles.rush import checker, scene
from cpsolve.puzzles.rush.formats import RUSH_FORMAT
from cpsolve.puzzles.rush.pruning import RushPruning
from cpsolve.puzzles.rush.puzzle import Rush as Rush
from cpsolve.puzzles.rush.puzzle import reference_search
from cpsolve.puzzles.rush.target import reading_options

RUSH = PuzzleType(
    name="rush",
    piece="car",
    data=Rush,
    formats=(RUSH_FORMAT,),
    start=checker.start,
    replay=partial(StateByState, checker.step_faults, checker.goal_faults),
    reference=reference_search,
    solve=solve_whole,
    bfs_stands_in=True,
    why_unsolvable=Rush.why_unsolvable,
    scene=scene.lay_out,
    statement=Rush.statement,
    subset=Rush.subset,
    pruning=RushPruning,
    reading_options=reading_options,
)
