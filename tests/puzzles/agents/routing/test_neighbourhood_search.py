"""Large neighbourhood search, and the search that runs it beside the bounds."""

import threading
import time
from dataclasses import replace

import pytest
from drawn import MEMORY, by_bfs, distances_of, open_field, random_agents

import cpsolve
from cpsolve.puzzles.agents import checker, methods
from cpsolve.puzzles.agents.bounds.lagrangian import Lagrangian
from cpsolve.puzzles.agents.graph import motion
from cpsolve.puzzles.agents.plans import lacam, sum_of_costs
from cpsolve.puzzles.agents.routing.lns import Lns
from cpsolve.runtime import kernels

APART, LEAVE = {"no_following": True}, {"leave_at_goal": True}
CROWD = replace(open_field(14, 80), objective="sum-of-costs")


def from_lacam(puzzle):
    distances = distances_of(puzzle)
    plan = lacam.find_plan(distances, MEMORY)
    return plan and Lns(distances, plan, MEMORY)


@pytest.mark.parametrize("rules", [{}, APART, LEAVE, APART | LEAVE], ids=str)
@pytest.mark.usefixtures("either_size")
def test_the_best_plan_is_legal_and_gets_cheaper(rules):
    for seed in range(3):
        puzzle = replace(open_field(7, 14, seed), objective="sum-of-costs", **rules)
        plan = cpsolve.solve(puzzle, objective="makespan", backend="groups").plan
        lns = Lns(distances_of(puzzle), (plan[0], *plan), MEMORY)
        lagrangian, costs = Lagrangian(lns.distances, MEMORY), [lns.cost]
        for _ in range(3):
            lagrangian.sweep()
            lns.improve(0.2, 0, lagrangian.tolls)
            cpsolve.check(puzzle, lns.plan())
            costs.append(sum(checker.costs(puzzle, lns.plan())))
        assert costs == sorted(costs, reverse=True)
        assert costs[0] > costs[-1] == lns.cost


@pytest.mark.slow
def test_it_finds_the_optimum_of_most_small_puzzles():
    puzzles = [replace(random_agents(s, 5, 4, 3), objective="sum-of-costs") for s in range(20)]
    hits = []
    for puzzle in puzzles:
        if (answer := by_bfs(puzzle)) >= 0 and (lns := from_lacam(puzzle)):
            lns.improve(0.2, answer)
            hits.append(lns.cost == answer)
    assert sum(hits) > 0.8 * len(hits) > 0


def test_plain_and_compiled_kernels_give_the_same_plan_and_bound(monkeypatch):
    def outcome(seconds):
        monkeypatch.setattr(motion, "_plain_seconds", lambda _: seconds)
        lns = from_lacam(open_field(7, 16))
        lagrangian = Lagrangian(lns.distances, MEMORY)
        for _ in range(10):
            lagrangian.sweep()
        lns.improve(0.5, 0, lagrangian.tolls)
        return lns.plan(), lagrangian.value()

    compiled = outcome(0)
    monkeypatch.setattr(kernels, "_compiled", {})
    assert outcome(1e9) == compiled


def test_a_crowd_gets_a_close_gap_from_the_prices_with_little_work(monkeypatch):
    rounds, improve = [], Lns.improve
    monkeypatch.setattr(Lns, "improve", lambda *given: rounds.append(given[1]) or improve(*given))
    monkeypatch.setattr(methods, "HEAD_START", 0)
    result = cpsolve.solve(CROWD, gap="6%")
    assert (result.status, result.proof, result.solver_calls) == ("feasible", "lagrangian", 0)
    assert result.gap <= 0.06
    assert sum(rounds) < 1


@pytest.mark.parametrize("slow", [(Lns, "improve"), (Lagrangian, "sweep")], ids=["plan", "bound"])
def test_the_plan_does_not_depend_on_which_thread_is_quicker(monkeypatch, slow):
    monkeypatch.setattr(methods, "HEAD_START", 0)
    monkeypatch.setattr(sum_of_costs, "SHORTEST_ROUND", 0.02)
    usual, work = cpsolve.solve(CROWD, gap="10%"), getattr(*slow)
    monkeypatch.setattr(*slow, lambda *given: time.sleep(0.02) or work(*given))
    assert cpsolve.solve(CROWD, gap="10%").plan == usual.plan


def test_an_error_in_the_second_thread_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(methods, "HEAD_START", 0)
    monkeypatch.setattr(Lns, "improve", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        cpsolve.solve(CROWD)


def test_stopping_a_solve_ends_its_second_thread(monkeypatch):
    def on_progress(progress):
        if "pricing" in progress.activity:
            threads.extend(each for each in threading.enumerate() if each not in before)
            raise cpsolve.StopSearch

    monkeypatch.setattr(methods, "HEAD_START", 0)
    monkeypatch.setattr(sum_of_costs, "ROUND_PER_POSITION", 1e6)
    before, threads = threading.enumerate(), []
    assert cpsolve.solve(CROWD, on_progress=on_progress).status == "feasible"
    for thread in threads:
        thread.join(30)
    assert [thread.is_alive() for thread in threads] == [False, False]
