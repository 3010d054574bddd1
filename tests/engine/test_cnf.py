"""Exported CNF, judged by a SAT solver that shares nothing with CP-SAT."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random

import pytest
from commands import run
from drawn import by_bfs, random_agents, random_fleet
from folders import EXAMPLES
from ortools.sat.python.cp_model import OPTIMAL, CpModel, CpSolver, CpSolverSolutionCallback, Domain
from pysat.formula import CNF
from pysat.solvers import Solver

from cpsolve.engine.cnf import dimacs
from cpsolve.engine.probe import probe
from cpsolve.engine.settings import Settings
from cpsolve.puzzles import type_of

TILES = EXAMPLES / "tiles.py"
POCKET = "5 2 2\naB.Ab\n#.###\n"
BELOW = ["--objective", "sum-of-costs", "--below"]

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def explain(*words, stdin=POCKET):
    return run("explain", *words, stdin=stdin)


def sat_solver(text):
    return Solver(name="minisat22", bootstrap_with=CNF(from_string=text))


@pytest.mark.parametrize(
    ("text", "options", "answer"),
    [
        (POCKET, [], 6),
        (POCKET, ["--prune", 0], 6),
        ("A.A\nA.A\nABA\nAAA\n", [], 3),
        ("..CCD..B.DAAB...EE......x\n", ["--format", "rush"], 3),
        ("2 3\n1 .\n", ["--puzzle", TILES], 4),
    ],
)
def test_it_is_unsatisfiable_one_step_short_and_satisfiable_at_the_answer(text, options, answer):
    for horizon in (answer - 1, answer):
        done = explain("--horizon", horizon, "--export", "m.cnf", *options, stdin=text)
        assert done.exit_code == 0
        assert sat_solver(Path("m.cnf").read_text()).solve() == (horizon == answer)


@pytest.mark.parametrize(
    "draw", [lambda seed: random_agents(seed, 3, 3), random_fleet], ids=["plain", "fleet"]
)
def test_some_plan_costs_less_than_one_above_the_least_sum_and_none_less_than_that(draw):
    for seed in range(20):
        puzzle = replace(draw(seed), objective="sum-of-costs")
        least = by_bfs(puzzle)
        for cost in (12,) if least == -1 else (least, least + 1):
            _, text = probe(type_of(puzzle), puzzle, cost, Settings(), dimacs)
            assert sat_solver(text).solve() == (0 <= least < cost), (seed, cost)


@pytest.mark.parametrize(
    ("text", "options", "least"),
    [
        ("3 1 1\na.A\n", [], 2),
        ("3 2 1\na.A\n...\n", ["--rule", EXAMPLES / "waypoint.py"], 4),
        ("3 2 1\na.A\n...\n", ["--rule", "rest.py"], 2),
        ("6 1 2\nab..AB\n", ["--any-goal", "--no-following"], 9),
    ],
)
def test_a_formula_for_the_sum_of_costs_says_what_it_states(text, options, least):
    # Waits at the end cost nothing, so a rule that asks for some leaves the least sum as it is.
    Path("rest.py").write_text("def add(model, puzzle, at):\n    model.add_bool_or(len(at) > 9)\n")
    for cost, verdict in ((0, "infeasible"), (least, "infeasible"), (least + 1, "feasible")):
        done = explain(*BELOW, cost, "--export", "m.cnf", *options, stdin=text)
        assert (done.exit_code, f"below {cost}): {verdict}" in done.stdout) == (0, True)
        formula = Path("m.cnf").read_text()
        assert formula.startswith(
            f"c This states that some plan has a sum of costs below {cost}.\n"
        )
        assert sat_solver(formula).solve() == (cost > least)


def test_a_cost_whose_model_would_not_fit_writes_nothing():
    done = explain(*BELOW, 10**12, "--export", "m.cnf")
    assert (done.exit_code, list(Path().iterdir())) == (3, [])
    assert f"sum of costs below {10**12}: unknown" in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (BELOW[:2], "--export needs --below"),
        (["--below", 9], "--below is for the sum of costs"),
        ([*BELOW, 9, "--prune", 0], "without --model or --prune"),
        ([*BELOW, 9, "--model", "sum_of_costs"], "without --model or --prune"),
    ],
)
def test_options_that_do_not_go_with_a_cost_are_refused(words, message):
    done = explain(*words, "--export", "m.cnf")
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_comments_name_the_variables_of_a_solution():
    explain("--horizon", 6, "--export", "m.CNF")
    text = Path("m.CNF").read_text()
    names = {
        int(w[1]): w[2] for w in map(str.split, text.splitlines()) if len(w) == 3 and w[0] == "c"
    }
    solver = sat_solver(text)
    assert solver.solve()
    true = {names.get(literal) for literal in solver.get_model()}
    assert {"at[0][a][0,0]", "at[6][a][3,0]", "at[6][b][1,0]"} <= true


@pytest.mark.parametrize("seed", range(10))
def test_each_kind_of_constraint_allows_the_same_assignments(seed):
    rng = Random(seed)
    adders = [
        lambda m, xs: m.add_bool_or(xs[: rng.randint(0, 3)]),
        lambda m, xs: m.add_bool_and(*xs[:2], True),
        lambda m, xs: m.add_at_most_one(*xs, False),
        lambda m, xs: m.add_exactly_one(xs[: rng.choice((3, 7))]),
        lambda m, xs: m.add_bool_xor(xs[:5]),
        lambda m, xs: m.add(sum(rng.randint(-3, 3) * x for x in xs) != rng.randint(-2, 2)),
        lambda m, xs: m.add_linear_expression_in_domain(sum(xs), Domain.from_values([1, 4, 5])),
    ]
    for add in adders:
        model = CpModel()
        xs = [model.new_bool_var("x\np cnf") for _ in range(7)]
        constraint = add(model, [~x if rng.random() < 0.3 else x for x in rng.sample(xs, 7)])
        if seed % 2:
            constraint.only_enforce_if(xs[0], ~xs[1])
        solver = sat_solver(dimacs(model.proto))
        every = product(*((number, -number) for number in range(1, 8)))
        assert {each for each in every if solver.solve(each)} == solutions(model, xs)


def solutions(model, xs):
    found, solver = set(), CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.parameters.num_workers = 1

    class Collector(CpSolverSolutionCallback):
        def on_solution_callback(self):
            found.add(tuple(n if self.value(x) else -n for n, x in enumerate(xs, 1)))

    assert (solver.solve(model, Collector()) == OPTIMAL) == bool(found)
    return found


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--model", "integer", "--export", "m.cnf"], "variable cell[0][b] is not Boolean"),
        (["--export", "m.lp"], "m.lp: --export writes a .cnf or a .pbtxt file"),
    ],
)
def test_what_cannot_be_exported_is_refused(words, message):
    done = explain("--horizon", 6, *words)
    assert (done.exit_code, list(Path().iterdir())) == (2, [])
    assert message in done.stderr


def test_a_table_of_booleans_is_refused_by_its_kind():
    model = CpModel()
    model.add_allowed_assignments([model.new_bool_var("x")], [(1,)])
    with pytest.raises(ValueError, match="of the kind table"):
        dimacs(model.proto)
