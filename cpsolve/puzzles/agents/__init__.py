"""Agents that walk to their goals: "The Morning after Halloween", and multi-agent path finding."""

from collections.abc import Iterable, Iterator
from typing import Any

from cpsolve.core.grid import Plan
from cpsolve.engine.pruning import Pruning
from cpsolve.engine.puzzle_type import PuzzleType
from cpsolve.engine.running import Work
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles.agents import checker, cost_split, restrictions, scene, schedule
from cpsolve.puzzles.agents.formats import FORMATS
from cpsolve.puzzles.agents.generate import cases
from cpsolve.puzzles.agents.graph import MOST_PLAIN_POSITIONS
from cpsolve.puzzles.agents.puzzle import Agents as Agents
from cpsolve.puzzles.agents.puzzle import placements, reference_search, statement


def _solve(state: SearchState, settings: Settings) -> None:
    # This and the next four import NumPy, which BFS and `gen` start faster without.
    from cpsolve.puzzles.agents import solving

    solving.solve(state, settings)


def _find_evidence(state: SearchState, settings: Settings) -> None:
    from cpsolve.puzzles.agents import solving

    solving.find_evidence(state, settings)


def _trials(puzzle: Agents) -> Iterator[tuple[str, Work]]:
    from cpsolve.puzzles.agents import solving

    return solving.trials(puzzle)


def _attempt_below(*given: Any) -> None:
    from cpsolve.puzzles.agents.own_rules import subproblems

    subproblems.attempt_below(*given)


def _pruning(puzzle: Agents, memory_limit: int) -> Pruning:
    from cpsolve.puzzles.agents import methods

    return methods.pruning_for(puzzle, memory_limit)


def _tidied(puzzle: Agents, plan: Plan, memory_limit: int) -> Iterable[Plan]:
    from cpsolve.puzzles.agents import methods

    return methods.tidied(puzzle, plan, memory_limit)


def _model_for(puzzle: Agents) -> str | None:
    return "teams" if puzzle.suits_teams else None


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
    replay=checker.Replay,
    may_idle=True,
    costs=checker.costs,
    served=checker.served,
    sum_of_distances=cases.sum_of_distances,
    cost_split=cost_split.cost_split,
    schedule=schedule.schedule,
    reference=reference_search,
    why_unsolvable=Agents.why_unsolvable,
    scene=scene.lay_out,
    subset=Agents.subset,
    restrictions=restrictions.restrictions_of,
    only_under=restrictions.only_under,
    max_steps=Agents.last_deadline,
    statement=statement,
    most_states=placements,
    find_evidence=_find_evidence,
    solve=_solve,
    trials=_trials,
    attempt_below=_attempt_below,
    model_for=_model_for,
    for_model=Agents.spelled_out,
    pruning=_pruning,
    backends=("groups",),
    prepare=_compile,
    tidy=_tidied,
)
