"""In a returned plan no agent could arrive sooner while the others keep their paths."""

from dataclasses import replace
from itertools import pairwise
from random import Random
from time import sleep

import pytest
from commands import run

import cpsolve
from cpsolve import Agents, IllegalPlanError
from cpsolve.api import backends
from cpsolve.core.errors import LimitError
from cpsolve.core.limits import checkpoint
from cpsolve.engine import catalog
from cpsolve.engine.settings import Settings
from cpsolve.engine.state import SearchState
from cpsolve.puzzles import agents
from cpsolve.puzzles.agents import checker
from cpsolve.puzzles.agents.plans import tidy

# The agent below needs five steps, and those above have time to wander.
LANES = ["......", "......", "######", "......"]
IDLERS = Agents(LANES, [(0, 0), (2, 0), (5, 1), (0, 3)], [(0, 0), (3, 0), (3, 1), (5, 3)])


def moves(plan):
    return [sum(a != b for a, b in pairwise(path)) for path in zip(*plan, strict=True)]


@pytest.mark.parametrize("backend", [None, "cp", "groups", "bfs", "both"])
def test_agents_with_time_to_spare_go_straight_and_stay(backend):
    result = cpsolve.solve(
        IDLERS.subset([0, 1, 3]) if backend in ("bfs", "both") else IDLERS, backend=backend
    )
    assert moves(result.plan) in ([0, 1, 5], [0, 1, 2, 5])
    assert result.sum_of_costs == sum(moves(result.plan))
    assert not result.partly_tidy


def could_arrive_sooner(puzzle, plan, agent):
    """Every way for one agent, step by step, as the checker alone allows."""

    def with_path(path):
        return [
            (*state[:agent], cell, *state[agent + 1 :])
            for state, cell in zip(plan, path, strict=False)
        ]

    goal, paths = puzzle.goals[agent], [[puzzle.starts[agent]]]
    arrival = max((t + 1 for t, state in enumerate(plan) if state[agent] != goal), default=0)
    for step in range(1, arrival + 1):
        for path in paths:
            if path[-1] == goal:
                try:
                    cpsolve.check(puzzle, with_path(path + [goal] * len(plan)))
                    return True
                except IllegalPlanError:
                    pass
        longer = {}
        for path in paths:
            for cell in puzzle.within_one_step(path[-1]):
                new = with_path([*path, cell])
                if not any(checker.Replay(puzzle, new).faults_at(step)):
                    longer[cell] = [*path, cell]
        paths = list(longer.values())
    return False


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("no_following", [False, True])
@pytest.mark.parametrize("leave_at_goal", [False, True])
def test_no_agent_could_arrive_sooner(no_following, leave_at_goal):
    rng, gained = Random(1), 0
    for _ in range(6):
        puzzle, plan = random_walks(rng, no_following, leave_at_goal)
        *_, tidier = tidy.tidied(puzzle, plan, 1 << 30)
        cpsolve.check(puzzle, tidier)
        assert not any(could_arrive_sooner(puzzle, tidier, agent) for agent in range(6))
        gained += could_arrive_sooner(puzzle, plan, 0)
    assert gained


def random_walks(rng, no_following, leave_at_goal):
    """A plan in which six agents stroll about, and a puzzle whose goals are where they end."""
    rows = [".....", ".#.#.", ".....", "#..#."]
    starts = rng.sample([(x, y) for x in range(5) for y in (0, 2)], 6)
    puzzle, plan = Agents(rows, starts, starts, no_following=no_following), [tuple(starts)]
    while len(plan) < 14:
        plan.append(tuple(rng.choice(puzzle.within_one_step(cell)) for cell in plan[-1]))
        if any(checker.Replay(puzzle, plan).faults_at(len(plan) - 1)):
            plan.pop()
    paths = list(zip(*plan, strict=True))
    if leave_at_goal:
        paths = [(path[: path.index(path[-1])] + path[-1:] * 14)[:14] for path in paths]
    return replace(puzzle, goals=plan[-1], leave_at_goal=leave_at_goal), tuple(
        zip(*paths, strict=True)
    )


WANDERING = tuple(((x, 0),) for x in (0, 1, 0, 1, 2))
ALONE = Agents(["..."], [(0, 0)], [(2, 0)])


def test_a_plan_left_at_the_time_limit_is_tidy_too(monkeypatch):
    monkeypatch.setattr("cpsolve.api.backends.TIDYING_SHARE", 0.995)

    def dawdle(state, settings):
        state.submit_plan(WANDERING)
        while True:
            checkpoint()
            sleep(0.001)

    result = backends.run(SearchState(agents.AGENTS, ALONE), Settings(time_limit=60), dawdle)
    assert (result.status, result.steps) == ("feasible", 2)


def test_a_limit_while_tidying_keeps_the_proof_and_the_gain_so_far():
    def cut_short(puzzle, plan, memory_limit):
        yield from tidy.tidied(puzzle, plan, 1 << 30)
        raise LimitError("the memory limit was reached")

    result = backends.run(
        SearchState(replace(agents.AGENTS, tidy=cut_short), IDLERS), Settings(backend="groups")
    )
    assert (result.status, result.reason) == ("optimal", None)
    assert sum(agents.checker.costs(IDLERS, result.plan)) == 8
    assert result.to_json()["partly_tidy"] is True


@pytest.mark.parametrize(
    ("option", "tidied"), [("--quiet", False), ("--json", True), ("--show", True)]
)
def test_a_proven_plan_is_tidied_only_if_it_is_shown(monkeypatch, option, tidied):
    calls = []
    monkeypatch.setattr("cpsolve.engine.tidying._tidy", lambda *_: calls.append(1))
    done = run("solve", option, stdin="3 1 1\na.A\n")
    assert (done.exit_code, bool(calls)) == (0, tidied)


def test_a_rule_of_the_users_own_model_still_holds(tmp_path):
    file = tmp_path / "restless.py"
    rule = "    model.add_bool_or([~at[1][0][puzzle.starts[0]]])\n    return Encoding"
    file.write_text(catalog.source("agents_boolean").replace("    return Encoding", rule))
    result = cpsolve.solve(IDLERS.subset([0, 3]), backend="cp", model=file)
    assert (result.answer, result.plan[1][0] != (0, 0)) == (5, True)
