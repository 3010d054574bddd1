"""Good plans without a proof: a gap, a plan to start from, stopping early, and the log."""

import json
import re
import signal
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from commands import run
from drawn import agents, blocks, by_bfs, open_field, random_agents
from folders import EXAMPLES
from shells import needs_unix

import cpsolve
from bfs_reference import verify
from cpsolve import IllegalPlanError, InputError, StopSearch, check, solve
from cpsolve.api.solving import solve_with
from cpsolve.cli import interrupts
from cpsolve.engine.catalog import source
from cpsolve.engine.settings import Settings, as_gap
from cpsolve.engine.state import StopCondition
from cpsolve.formats.plans import write_visualizer
from cpsolve.puzzles.agents.formats import halloween

POCKET = agents("aB.Ab #.###")  # The distances give 3 steps, and the answer is 6.
BACKENDS = [None, "cp", "groups", "bfs", "both"]
OBJECTIVES = ["makespan", "sum-of-costs"]
# With distances alone, neither objective is proven here in any time that a test would wait.
SHUTTLE = agents("#.################.# .......abcCBA.......")

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def late(plan, steps):
    """The plan after everyone has first waited so long."""
    return plan[:1] * steps + plan


def solve_file(*words, cases=(POCKET,)):
    Path("cases.in").write_text(halloween.write(list(cases)))
    return run("solve", "cases.in", *words)


@pytest.mark.parametrize(
    ("gap", "cost", "bound"),
    [("5%", 105, 100), (0.05, 105, 100), ("0.15", 115, 100), (1 / 3, 4, 3), ("150 %", 5, 2)],
)
def test_a_gap_is_met_exactly_at_its_boundary(gap, cost, bound):
    stop = StopCondition(gap=as_gap(gap))
    assert stop.accepts(cost, bound)
    assert not stop.accepts(cost * 10**12 + 1, bound * 10**12)


@pytest.mark.parametrize("gap", ["5", 1, 2.5, "-1%", -0.1, "nan", float("inf"), True, "", "5%%"])
def test_an_ambiguous_or_senseless_gap_is_refused(gap):
    with pytest.raises(ValueError, match="gap"):
        solve(POCKET, gap=gap)
    assert solve_file(f"--gap={gap}").exit_code == 2


@pytest.mark.slow
@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("backend", BACKENDS)
def test_every_backend_keeps_to_the_gap_and_the_given_plan(backend, objective):
    for puzzle in [POCKET, *map(random_agents, range(8))]:
        best = solve(puzzle, backend="bfs", objective=objective)
        for gap, start in [(0.5, None), (0.5, 1), (0.25, 9), (0, 2)] if best.plan else []:
            given = start and late(best.plan, start)
            result = solve(puzzle, backend=backend, objective=objective, gap=gap, start_from=given)
            assert result.lower_bound <= best.cost <= result.cost <= (1 + gap) * result.lower_bound
            assert (result.status == "optimal") == (result.gap == 0)
            assert sum(result.costs) == result.sum_of_costs
            assert result.cross_checked == (backend == "both")


def test_a_gap_leaves_an_unsolvable_case_unsolvable():
    result = solve(agents("aBAb"), gap="900%")
    assert (result.answer, result.gap, result.costs) == (-1, None, None)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_given_plan_within_the_gap_ends_the_search(backend):
    result = solve(POCKET, backend=backend, gap="100%", start_from=solve(POCKET).plan)
    assert (result.status, result.cost, result.lower_bound) == ("feasible", 6, 3)
    assert (result.solver_calls, result.answer, result.gap) == (0, None, 1)


def test_a_plan_within_a_gap_repeats():
    first, second = (solve(open_field(5, 12), gap=0.5, backend="groups") for _ in range(2))
    assert first.plan == second.plan
    assert first.gap <= 0.5


def test_a_far_too_long_plan_brings_no_long_horizon():
    seen, given = [], late(solve(POCKET).plan, 500)
    result = solve(POCKET, backend="cp", prune=1, start_from=given, on_progress=seen.append)
    assert result.answer == 6
    assert max(now.horizon or 0 for now in seen) < 12


@pytest.mark.parametrize(
    "puzzle",
    [
        blocks("ABA AAA"),
        cpsolve.Rush(["...B", "AA.B", "....", "...."]),
        *cpsolve.parse(". 2\n1 3\n", puzzle=EXAMPLES / "tiles.py"),
    ],
    ids=["blocks", "rush", "own"],
)
def test_other_puzzles_start_from_a_plan_with_a_detour(puzzle):
    plan = solve(puzzle).plan
    assert solve(puzzle, start_from=plan).plan == plan
    result = solve(puzzle, start_from=plan[:2] + plan)
    assert (result.answer, result.costs) == (by_bfs(puzzle), None)


def test_no_limit_loses_the_given_plan():
    given = solve(SHUTTLE, backend="bfs").plan
    assert solve(SHUTTLE, start_from=given, prune=1, time_limit=1e-9).cost == len(given) - 1


def test_an_illegal_plan_is_refused():
    plan = solve(POCKET).plan[:-1]
    with pytest.raises(IllegalPlanError, match="the plan ends"):
        solve(POCKET, start_from=plan)
    Path("plan.txt").write_text(write_visualizer(plan))
    done = solve_file("--start-from=plan.txt")
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.startswith("plan.txt:1: illegal at step 5")
    assert "holds 1 plan, but" in solve_file("--start-from=plan.txt", cases=[POCKET] * 2).stderr


def test_the_trackers_row_for_this_many_agents_is_the_plan_to_start_from():
    header = "map_name,scen_type,type_id,agents,lower_cost,solution_cost,solution_plan"
    Path("rows.csv").write_text(f'{header}\nm,even,1,1,3,3,3r\nm,even,1,2,4,5,"w3r\nr"\n')
    done = solve_file(
        "--start-from=rows.csv", "--objective=sum-of-costs", cases=[agents("a..A bB..")]
    )
    assert done.stdout == "4\n"
    assert "the given plan (sum of costs 5) is 25.00% above the bound of 4" in done.stderr


def test_a_users_model_must_allow_the_given_plan():
    ban = "    model = CpModel()\n    if len(candidates) > 3:\n        model.add_bool_or([])\n"
    text = source("agents_boolean").replace("    model = CpModel()\n", ban, 1)
    Path("mine.py").write_text(text)
    puzzle = agents("a.A")
    plan = solve(puzzle).plan
    assert solve(puzzle, model="mine.py", start_from=plan).answer == 2
    with pytest.raises(InputError, match="forbids the plan to start from"):
        solve(puzzle, model="mine.py", start_from=late(plan, 1))


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_the_command_prints_the_cost_and_certifies_each_given_plan(jobs):
    cases = [POCKET, agents("a.A"), agents("aBAb")]
    Path("plans.json").write_text(solve_file("--json", cases=cases).stdout)
    done = solve_file("--gap=100%", "--start-from=plans.json", "--log", "--jobs", jobs, cases=cases)
    assert (done.exit_code, done.stdout) == (0, "6\n2\n-1\n")
    assert "case 1: 6 steps, not proven shortest, with a lower bound of 3 from" in done.stderr
    assert re.search("a gap of 100.00% after .*; that is within the gap\n", done.stderr)
    assert "case 1: the given plan (6 steps) is 100.00% above the bound of 3" in done.stderr
    assert "case 2: the given plan (2 steps) is optimal" in done.stderr
    assert re.search(r"case 2: [\d.]+ s: cost 2, bound 2, gap 0.00%", done.stderr)


def test_the_json_gives_the_gap_and_each_agents_cost():
    printed = json.loads(solve_file("--json", cases=[agents("a..A bB..")]).stdout)
    assert (printed["gap"], printed["costs"]) == (0, [3, 1])


@pytest.mark.parametrize("model", ["boolean", "mine.py"])
def test_the_log_has_each_bound_once_and_ends_at_the_answer(model):
    Path("mine.py").write_text(source("agents_boolean"))
    lines = solve_file("--log", "-q", "--prune=1", "--model", model).stderr.splitlines()
    said = [re.fullmatch(r"case 1: [\d.]+ s: (.*)", line)[1] for line in lines]
    assert said[:2] == ["no plan, bound 3", "no plan, bound 4"]
    assert said[-1] == "cost 6, bound 6, gap 0.00%"
    assert all(one != other for one, other in pairwise(said))


@pytest.mark.parametrize("backend", [None, "both"])
def test_a_caller_stops_the_search_and_keeps_the_plan(backend):
    seen = []

    def on_progress(now):
        if now.best_cost is not None:
            seen.append(now.best_cost)
            raise StopSearch

    result = solve(POCKET, objective="sum-of-costs", backend=backend, on_progress=on_progress)
    check(POCKET, result.plan)
    assert (result.status, result.reason) == ("feasible", "the search was stopped")
    assert seen == [result.cost] == [sum(result.costs)]


def test_a_call_of_cp_sat_is_counted_before_it_has_proved_anything():
    heard = []
    solve_with(POCKET, Settings(prune=1), on_better=heard.append)
    assert (1, 3) in [(each.solver_calls, each.lower_bound) for each in heard]


def test_a_stopped_search_counts_the_calls_of_cp_sat_even_if_bfs_gives_the_answer():
    (tiles,) = cpsolve.read(EXAMPLES / "tiles.in", puzzle=EXAMPLES / "tiles.py")
    calls = []

    def stop_before_the_second_call(now):
        if now.activity.startswith("CP-SAT is searching"):
            if calls:
                raise StopSearch
            calls.append(now)

    result = solve(tiles, on_progress=stop_before_the_second_call)
    assert (result.solver_calls, result.backend) == (1, "bfs")


def test_nothing_else_that_a_listener_does_gives_a_result_early():
    def raising(error):
        def on_progress(now):
            raise error

        return on_progress

    assert solve(POCKET, on_progress=lambda now: True).answer == 6
    assert solve(POCKET, on_progress=raising(StopSearch)).status == "unknown"
    for error in (KeyboardInterrupt, ValueError):
        with pytest.raises(error):
            solve(POCKET, on_progress=raising(error))
    with pytest.raises(RuntimeError, match="StopIteration"):
        solve(POCKET, on_progress=raising(StopIteration))


@pytest.mark.slow
@needs_unix
@pytest.mark.parametrize("way", ["--jobs=1", "--jobs=2", "--model=mine.py"])
def test_ctrl_c_prints_and_writes_the_best_plans_so_far(way):
    Path("mine.py").write_text(source("agents_boolean"))
    Path("cases.in").write_text(halloween.write([SHUTTLE] * 2))
    Path("given.txt").write_text(2 * write_visualizer(solve(SHUTTLE, backend="bfs").plan))
    words = ["cases.in", "--start-from=given.txt", "--prune=1", "--backend=cp", "--log", way]
    outputs = ["--json", "--plan-out=plans.txt", "--render=plans.html", "--certificate=c.json"]
    with subprocess.Popen(
        [sys.executable, "-m", "cpsolve", "solve", *words, *outputs],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as command:
        last = 2 if way == "--jobs=2" else 1
        next(line for line in command.stderr if re.match(f"case {last}: .* gap", line))
        command.send_signal(signal.SIGINT)
        results = list(map(json.loads, command.communicate(timeout=30)[0].splitlines()))
    assert command.returncode == 130
    # A user's model has not yet allowed the plan of a case that has not begun.
    assert [each["status"] for each in results] == ["feasible"] * (1 if "model" in way else 2)
    assert results[last - 1]["lower_bound"] > 0
    assert Path("plans.txt").read_text() == "".join(write_visualizer(r["plan"]) for r in results)
    assert Path("plans.html").exists()
    assert verify.main("c.json") == 0


@needs_unix
def test_the_first_ctrl_c_waits_for_the_output_and_the_second_does_not(monkeypatch):
    monkeypatch.setattr(interrupts, "ECHO_SECONDS", -1)
    usual, reached = signal.signal(signal.SIGINT, signal.default_int_handler), []

    def press(times):
        with interrupts.Interrupts().held():
            for _ in range(times):
                signal.raise_signal(signal.SIGINT)
            reached.append(times)

    for times in (1, 2):
        with pytest.raises(KeyboardInterrupt):
            press(times)
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler
    assert reached == [1]
