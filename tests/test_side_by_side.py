"""`cpsolve solve` shares an input's cases with child processes, and nothing shows but the time."""

import json
from contextlib import closing

import psutil
import pytest
from click.testing import CliRunner
from drawn import agents
from shells import eventually

from cpsolve import DisagreementError, solve
from cpsolve.batch import side_by_side
from cpsolve.batch.side_by_side import SideBySide
from cpsolve.child import Child, Message
from cpsolve.cli import cli
from cpsolve.puzzles.agents.formats import halloween
from cpsolve.settings import Settings

PUZZLES = list(map(agents, ["aB.Ab #.###", "aBAb", "abc..CBA #.##.###", "aC.b .... B.cA", "a..A"]))


@pytest.fixture
def handed_out(monkeypatch):
    """The cases that children get. This process does not finish its first before they have one."""
    cases, submit, solve_here = [], Child.submit, SideBySide._solve_here

    def noting(child, call):
        if call.func is side_by_side.solve_with:
            cases.append(call.args[0])
        submit(child, call)

    def late(self, puzzle):
        eventually(lambda: cases)
        solve_here(self, puzzle)

    monkeypatch.setattr(Child, "submit", noting)
    monkeypatch.setattr(SideBySide, "_solve_here", late)
    return cases


def results(jobs, puzzles=PUZZLES, on_progress=lambda _: None, **settings):
    with closing(SideBySide(puzzles, Settings(**settings), jobs)) as cases:
        for case in range(len(puzzles)):
            yield cases.result(case, on_progress).to_json() | {"seconds": 0}


def test_the_command_prints_the_same_plans_in_the_same_order(handed_out):
    def printed(jobs):
        words = ["solve", "--json", "--jobs", jobs]
        done = CliRunner().invoke(cli, words, input=halloween.write(PUZZLES))
        return [json.loads(line) | {"seconds": 0} for line in done.stdout.splitlines()]

    before, alone = psutil.Process().children(), printed("1")
    assert [each["status"] for each in alone[:2]] == ["optimal", "unsolvable"]
    assert not handed_out
    assert printed("3") == alone
    assert handed_out
    assert psutil.Process().children() == before


def test_a_child_keeps_the_time_limit_and_shows_its_progress(handed_out):
    shown, puzzles = [], [agents("aA"), agents("a.b", "b.a")]
    _, stuck = results(2, puzzles, shown.append, prune=1, time_limit=3)
    assert handed_out == puzzles[1:]
    assert (stuck["status"], stuck["reason"]) == ("unknown", "the time limit was reached")
    assert shown[-1].lower_bound == stuck["lower_bound"] > 2


@pytest.mark.parametrize("fate", ["too large", "killed"])
def test_a_lost_childs_case_is_solved_here(handed_out, monkeypatch, fate):
    def memory(child):
        if handed_out and fate == "killed":
            child._tree.root.kill()
        return 1 << 50 if handed_out and fate == "too large" else 0

    monkeypatch.setattr(Child, "memory", memory)
    puzzles, dismissed, dismiss = [agents("aA"), agents("a.b", "b.a")], [], SideBySide._dismiss
    monkeypatch.setattr(
        SideBySide,
        "_dismiss",
        lambda s, child: (dismissed.append(s._busy.get(child)), dismiss(s, child)),
    )
    _, stuck = results(2, puzzles, prune=1, time_limit=2)
    assert (dismissed[0], stuck["reason"]) == (1, "the time limit was reached")


def test_an_error_waits_for_the_answers_before_it(monkeypatch):
    failed = []

    def after_the_error(puzzle, *_):
        assert eventually(lambda: failed)
        return solve(puzzle)

    def submit(child, call):
        if call.func is after_the_error:
            child.inbox.put(Message(child, "error", DisagreementError("at case 2")))
            failed.append(call)
        else:
            child.inbox.put(Message(child, "result", None))

    monkeypatch.setattr(side_by_side, "solve_with", after_the_error)
    monkeypatch.setattr(Child, "submit", submit)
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
