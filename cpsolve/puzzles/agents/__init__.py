"""Agents that walk to their goals: "The Morning after Halloween", and multi-agent path finding."""

from functools import partial
from typing import Any

from cpsolve.engine.puzzle_type import PuzzleType
from cpsolve.puzzles.agents import checker, restrictions, scene
from cpsolve.puzzles.agents.formats import FORMATS
from cpsolve.puzzles.agents.generate import cases
from cpsolve.puzzles.agents.graph import MOST_PLAIN_POSITIONS
from cpsolve.puzzles.agents.puzzle import Agents as Agents
from cpsolve.puzzles.agents.puzzle import reference_search


def _in_methods(function: str, *arguments: Any) -> Any:
    """Call a function of `methods`. It imports NumPy, which BFS and `gen` start faster without."""
    from cpsolve.puzzles.agents import methods

    return getattr(methods, function)(*arguments)


def _model_for(puzzle: Agents) -> str | None:
    return "teams" if puzzle.has_choice else None


def _compile(puzzle: Agents) -> None:
    """Compile the kernels, unless that has been done or the puzzle is too small to use them."""
    if puzzle.positions(0) > MOST_PLAIN_POSITIONS:
        from cpsolve.puzzles.agents.compiling import compile_for

        compile_for(puzzle)


AGENTS = PuzzleType(
    name="agents",
    piece="agent",
    data=Agents,
    formats=FORMATS,
    start=checker.start,
    step_faults=checker.step_faults,
    goal_faults=checker.goal_faults,
    may_idle=True,
    history_faults=checker.history_faults,
    staying_faults=checker.staying_faults,
    costs=checker.costs,
    sum_of_distances=cases.sum_of_distances,
    reference=reference_search,
    why_unsolvable=Agents.why_unsolvable,
    scene=scene.lay_out,
    subset=Agents.subset,
    restrictions=restrictions.restrictions_of,
    only_under=restrictions.only_under,
    max_steps=Agents.last_deadline,
    solve=partial(_in_methods, "solve"),
    trials=partial(_in_methods, "trials"),
    model_for=_model_for,
    for_model=Agents.spelled_out,
    pruning=partial(_in_methods, "pruning_for"),
    backends=("groups",),
    prepare=_compile,
    tidy=partial(_in_methods, "tidied"),
)
