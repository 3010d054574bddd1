"""Agents that walk to their goals: "The Morning after Halloween", and multi-agent path finding."""

from cpsolve.engine.pruning import Pruning
from cpsolve.engine.puzzle_type import Example, PuzzleType
from cpsolve.puzzles.agents import checker, scene
from cpsolve.puzzles.agents.formats import FORMATS
from cpsolve.puzzles.agents.generate import cases
from cpsolve.puzzles.agents.puzzle import Agents as Agents
from cpsolve.puzzles.agents.puzzle import reference_search
from cpsolve.puzzles.agents.tidy import tidied


def _pruning(puzzle: Agents, memory_limit: int) -> Pruning:
    # This imports NumPy, which BFS and `gen` start faster without.
    from cpsolve.puzzles.agents.bounds.pruning import AgentPruning

    return AgentPruning(puzzle, memory_limit)


AGENTS = PuzzleType(
    name="agents",
    piece="agent",
    data=Agents,
    formats=FORMATS,
    start=checker.start,
    step_faults=checker.step_faults,
    goal_faults=checker.goal_faults,
    may_idle=True,
    history_faults=checker.following_faults,
    rules={
        "no_following": "An agent may enter only a cell that was empty before the step.",
        "leave_at_goal": "An agent is gone after it first stands on its goal.",
    },
    sum_of_costs=checker.sum_of_costs,
    sum_of_distances=cases.sum_of_distances,
    reference=reference_search,
    why_unsolvable=Agents.why_unsolvable,
    scene=scene.lay_out,
    subset=Agents.subset,
    pruning=_pruning,
    backends=("groups",),
    tidy=tidied,
    examples=(
        Example(
            "Agents: a and b must pass each other in a corridor with one pocket.",
            "halloween",
            "7 4 2\n#######\n#aB Ab#\n## ####\n#######\n0 0 0\n",
        ),
    ),
)
