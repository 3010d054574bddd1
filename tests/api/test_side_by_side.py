"""`cpsolve solve` shares an input's cases with child processes, and nothing shows but the time."""

import json

import psutil
import pytest
from commands import run
from drawn import agents
from shells import eventually

from cpsolve import DisagreementError, solve
from cpsolve.api.results import BestSoFar
from cpsolve.api.side_by_side import _reporting, side_by_side
from cpsolve.engine.settings import Settings
from cpsolve.puzzles.agents.formats import halloween
from cpsolve.runtime.child import Child
from cpsolve.runtime.pool import Task

pytestmark = pytest.mark.slow

PUZZLES = list(map(agents, ["aB.Ab #.###", "aBAb", "abc..CBA #.##.###", "aC.b .... B.cA", "a..A"]))


@pytest.fixture
def runs(monkeypatch):
    """Where each case ran, by its number. This process begins none before a child has one."""
    places, run = [], Task.run

    def noting(task, child):
        if not child:
            eventually(lambda: any(place == "child" for _, place in places))
        places.append((task.number, "child" if child else "here"))
        run(task, child)

    monkeypatch.setattr(Task, "run", noting)
    return places


def results(jobs, puzzles=PUZZLES, on_progress=lambda _: None, **settings):
    with side_by_side([BestSoFar(each, Settings(**settings)) for each in puzzles], jobs) as pending:
        for result in pending:
            yield result(on_progress).to_json() | {"seconds": 0}


def test_the_command_prints_the_same_plans_in_the_same_order(runs):
    def printed(jobs):
        done = run("solve", "--json", "--jobs", jobs, stdin=halloween.write(PUZZLES))
        return [json.loads(line) | {"seconds": 0} for line in done.stdout.splitlines()]

    before, alone = psutil.Process().children(), printed("1")
    assert [each["status"] for each in alone[:2]] == ["optimal", "unsolvable"]
    assert not runs
    assert printed("3") == alone
    assert runs
    assert psutil.Process().children() == before


def test_a_child_keeps_the_time_limit_and_shows_its_progress(runs):
    shown, puzzles = [], [agents("aA"), agents("a.b", "b.a")]
    _, stuck = results(2, puzzles, shown.append, prune=1, time_limit=3)
    assert sorted(runs) == [(0, "here"), (1, "child")]
    assert (stuck["status"], stuck["reason"]) == ("unknown", "the time limit was reached")
    assert shown[-1].lower_bound == stuck["lower_bound"] > 2


@pytest.mark.parametrize("fate", ["too large", "killed"])
def test_a_lost_childs_case_is_solved_here(runs, monkeypatch, fate):
    def memory(child):
        if runs and fate == "killed":
            child._tree.root.kill()
        return 1 << 50 if runs and fate == "too large" else 0

    monkeypatch.setattr(Child, "memory", memory)
    _, stuck = results(2, [agents("aA"), agents("a.b", "b.a")], prune=1, time_limit=1)
    assert sorted(runs) == [(0, "here"), (1, "child"), (1, "here")]
    assert stuck["reason"] == "the time limit was reached"


def test_an_error_waits_for_the_answers_before_it(monkeypatch):
    begun, failed = [], []

    def after_the_error(puzzle, *_, **__):
        begun.append(puzzle)
        assert eventually(lambda: failed)
        return solve(puzzle)

    def call(child, function, *_):
        assert eventually(lambda: begun)  # The first case must not go to the child.
        if function.func is _reporting:
            failed.append(function)
            raise DisagreementError("at case 2")

    monkeypatch.setattr("cpsolve.api.side_by_side.solve_with", after_the_error)
    monkeypatch.setattr(Child, "call", call)
    answers = results(2)
    assert next(answers)["steps"] == 6
    with pytest.raises(DisagreementError, match="at case 2"):
        next(answers)


def test_the_cases_are_solved_here_if_no_process_can_be_started(monkeypatch):
    def refuse(*_, **__):
        raise BlockingIOError

    monkeypatch.setattr("subprocess.Popen", refuse)
    assert [each["steps"] for each in results(2, PUZZLES[:2])] == [6, None]


def test_the_api_starts_no_process(monkeypatch):
    monkeypatch.delattr("subprocess.Popen.__init__")
    assert [solve(puzzle).answer for puzzle in PUZZLES[:2]] == [6, -1]
