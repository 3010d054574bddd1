"""What a puzzle file may add: alike pieces, `max_steps`, names, shared goals and hidden cells."""

import json
from pathlib import Path

import pytest
from commands import run
from folders import EXAMPLES
from PIL import Image

import cpsolve
from cpsolve.api import cross_checking
from cpsolve.bench.run import Run
from cpsolve.bench.solvers import our_solver
from cpsolve.bench.suite import Choices, read_suite
from cpsolve.engine.settings import Settings
from cpsolve.puzzles import own
from cpsolve.puzzles.own.alike import following
from cpsolve.puzzles.own.search import search
from cpsolve.render import render
from cpsolve.render.drawing import Board, board_size
from cpsolve.render.layout import lay_out
from cpsolve.render.text import show
from cpsolve.runtime.python_file import PythonFile

SOKOBAN = (EXAMPLES / "sokoban.py").read_text()
PORCH = (EXAMPLES / "sokoban/1-porch.in").read_text()
# The first box goes past the second, so sorting the boxes would change their order.
PASSING = "@$--.\n--*--\n"
# A counter that goes up or down by two. Its model has one size for every horizon.
COUNTER = """
from ortools.sat.python.cp_model import CpModel
from cpsolve.models import Encoding

def parse(text): return int(text)
def start(goal): return [(0, 0)]
def moves(goal, state): return [[(state[0][0] + by, 0)] for by in (2, -2)]
def is_goal(goal, state): return state[0][0] == goal

def build(goal, horizon):
    model = CpModel()
    model.add(2 * model.new_int_var(0, horizon, "") == goal)
    return Encoding(model, lambda solver: [[(x, 0)] for x in range(0, goal + 1, 2)])
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cross_checking, "BFS_SECONDS", 0.2)


def case(code, text):
    Path("mine.py").write_text(code)
    return cpsolve.parse(text, puzzle="mine.py")[0]


def changed(old, new):
    assert old in SOKOBAN
    return SOKOBAN.replace(old, new)


SORTING = changed(
    "*(beyond if box == ahead else box for box in boxes)",
    "*sorted(beyond if box == ahead else box for box in boxes)",
)


@pytest.mark.parametrize("code", [SOKOBAN, SORTING], ids=["in order", "sorted"])
@pytest.mark.parametrize("backend", ["cp", "bfs"])
def test_only_the_box_that_was_pushed_moves(code, backend):
    result = cpsolve.solve(case(code, PASSING), backend=backend)
    assert result.plan == tuple(((x, 0), (x + 1, 0), (2, 1)) for x in range(4))
    assert result.moves == ("push right",) * 3


def test_alike_pieces_that_move_together_keep_the_order_that_moves_gave():
    before, pushed = ((1, 0), (2, 0)), ((2, 0), (3, 0))
    assert following(((0, 1),), before, pushed[::-1], [pushed]) == pushed


def test_bfs_counts_the_orders_of_alike_pieces_as_one_state():
    room = ".---\n-$$-\n-@--\n----\n####\n#.##\n"
    merged = search(case(SOKOBAN, room), 10**6)
    apart = search(case(changed("def alike", "def unused"), room), 10**6)
    assert merged.status == apart.status == "unsolvable"
    assert merged.states < apart.states <= 2 * merged.states


def test_a_plan_may_list_alike_pieces_in_any_order_but_must_keep_the_rules():
    puzzle = case(SOKOBAN, PASSING)
    plan = [((x, 0), *sorted([(x + 1, 0), (2, 1)])) for x in range(4)]
    cpsolve.check(puzzle, plan)
    assert list(show(puzzle, plan))[-1].endswith(". . 2 . .")
    with pytest.raises(cpsolve.IllegalPlanError, match=r"piece 1 from \(1, 0\) to \(3, 0\)$"):
        cpsolve.check(puzzle, plan[::2])


def test_a_goal_test_that_tells_alike_pieces_apart_is_reported():
    code = changed("set(state[BOX:]) == level.goals", "state[BOX:] == ((4, 0), (2, 1))")
    with pytest.raises(cpsolve.InputError, match="`is_goal` tells"):
        cpsolve.solve(case(code, PASSING))


# The first piece walks along a row, far past the states that are searched with the pieces apart.
CONVOY = """
def parse(text): return int(text)
def start(end): return [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2)]
def alike(end): return [[1, 2, 3, 4]]
def moves(end, state): return [((x + 1, 0), *state[1:]) for x, _ in state[:1] if x < end and {may}]
def is_goal(end, state): return state[0][0] == end and {wanted}
"""


@pytest.mark.parametrize(
    ("may", "wanted", "culprit"),
    [
        ("(x != 30 or state[1] != (0, 1))", "True", "moves"),
        ("True", "state[1] != (0, 1)", "is_goal"),
        ("True", "state[1:] == ((1, 1), (0, 2), (1, 2), (0, 1))", "is_goal"),
    ],
)
def test_alike_is_tested_late_in_the_search_and_in_every_order(may, wanted, culprit, monkeypatch):
    monkeypatch.setitem(search.__globals__, "STATES_TO_TEST_ALIKE", 10)
    assert search(case(CONVOY.format(may=True, wanted=True), "40"), 100).lower_bound == 40
    with pytest.raises(cpsolve.InputError, match=f"`{culprit}` tells"):
        search(case(CONVOY.format(may=may, wanted=wanted), "40"), 100)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("alikes", "alike"), ("maxSteps", "max_steps"), ("max_step", "max_steps"), ("Draw", "draw")],
)
def test_a_misspelt_optional_function_is_refused_unless_it_is_a_helper(typed, meant):
    code = f"{COUNTER}def {typed}(goal): return None\n"
    with pytest.raises(cpsolve.InputError, match=f"`{typed}` .* call it `{meant}`") as caught:
        case(code, "6")
    assert caught.value.line == code.count("\n")
    assert search(case(f"{code}{typed}(0)", "6"), 100).lower_bound == 3


def test_a_misspelt_constant_of_a_model_is_refused():
    with pytest.raises(cpsolve.InputError, match="call it `PARAMETERS`"):
        cpsolve.solve(case(f"{COUNTER}PARAMETER = 'random_seed:1'", "6"), backend="cp")


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("def alike(level): return [1, 2]", "must be lists of piece numbers"),
        ("def alike(level): return [[2, 3]]", "from 0 to 2"),
        ("def alike(level): return [[0, 1], [1, 2]]", "only one group"),
        ("def max_steps(level): return -1", "0 or more"),
        ("def max_steps(level): return 2.5", "cannot be interpreted as an integer"),
    ],
)
def test_a_wrong_result_of_an_optional_function_is_refused_at_its_line(more, cause):
    with pytest.raises(cpsolve.InputError, match=cause) as caught:
        case(SOKOBAN + more, PASSING)
    assert caught.value.line == SOKOBAN.count("\n") + 1


def test_a_constant_or_helper_that_shares_such_a_name_is_left_alone():
    code = f"{COUNTER}max_steps = 1\ndef alike(a, b): return a == b"
    assert cpsolve.solve(case(code, "6")).answer == 3


@pytest.mark.parametrize(("backend", "proof"), [(None, "bfs"), ("bfs", "bfs"), ("cp", "cp-sat")])
def test_refuting_max_steps_proves_that_there_is_no_plan(backend, proof):
    code = f"{COUNTER}def max_steps(goal): return goal // 2"
    result = cpsolve.solve(case(code, "7"), backend=backend)
    assert (result.answer, result.proof) == (-1, proof)
    assert "no plan within 3 steps" in result.reason
    assert cpsolve.solve(case(code, "6"), backend=backend).answer == 3


def test_without_max_steps_the_search_ends_with_advice_and_does_not_blame_memory():
    result = cpsolve.solve(case(COUNTER, "7"), time_limit=2)
    assert result.status == "unknown"
    assert "define max_steps" in result.reason
    assert "memory" not in result.reason


def test_too_low_a_max_steps_is_caught_by_solve_and_by_diff():
    puzzle = case(f"{COUNTER}def max_steps(goal): return 2", "6")
    with pytest.raises(cpsolve.DisagreementError, match="max_steps gives 2, but bfs says"):
        cpsolve.solve(puzzle)
    Path("six.in").write_text("6")
    done = run("diff", "six.in", "--puzzle", "mine.py", "--jobs", "1")
    assert done.exit_code == 1
    assert "max_steps: it is too low" in done.stdout


def test_names_and_shared_goals_are_shown_and_stay_text():
    puzzle = case(changed("push {name}", "</script>\\x1b{name}"), PASSING)
    result = cpsolve.solve(puzzle, backend="bfs")
    lines = list(show(puzzle, result.plan))
    assert lines[0].startswith("step 1: </script>")
    assert "\x1b" not in lines[0]
    assert "+ marks a goal that 1 and 2 may take" in lines
    assert lines[-2].startswith("K 1 . . +")
    page = render([(puzzle, result)], ".html", "").decode()
    assert page.count("</script>") == page.count("<script")
    assert json.loads(json.dumps(result.to_json()))["moves"] == ["</script>\x1bright"] * 3


def test_the_sokoban_model_agrees_with_bfs():
    result = cpsolve.solve(case(SOKOBAN, PORCH))
    assert (result.answer, result.proof, result.cross_checked) == (14, "cp-sat", True)


def test_bench_runs_a_puzzle_file_where_it_lies_and_never_writes_over_it():
    def bench(out):
        words = f"bench six.txt --backend bfs --jobs 1 --out {out} --puzzle"
        return run(words, str(Path("code/mine.py").absolute()))

    Path("code").mkdir()
    Path("code/counter_rules.py").write_text(COUNTER)
    Path("code/mine.py").write_text("from counter_rules import *\n")
    Path("six.txt").write_text("6\n")
    assert "3 in " in bench("results.jsonl").stdout
    assert "is also an input" in bench("code/mine.py").stderr


def test_bench_keeps_to_the_file_that_it_read_and_does_not_reuse_another_files_result():
    def run_of(code):
        Path("mine.py").write_text(code)
        choices = Choices(format=own.load(PythonFile.read("mine.py")).formats[0])
        return Run(*read_suite(Path("six.in"), choices), solver)

    Path("six.in").write_text("6\n")
    solver = our_solver(Settings())
    old, new = run_of(COUNTER), run_of(COUNTER.replace("(2, -2)", "(3, -3)"))
    assert old.key != new.key
    assert "--puzzle=puzzle.py" in solver.prepare(old.instance, Path())
    assert Path("puzzle.py").read_text() == COUNTER


@pytest.mark.parametrize("shape", [[(0, 0)], [(0, 0), (0, 1)]])
def test_a_piece_on_a_hidden_cell_is_not_drawn(shape):
    puzzle = case(f"{COUNTER}def draw(goal): return dict(hidden=[(2, 0)], shapes=[{shape}])", "4")
    result = cpsolve.solve(puzzle, backend="bfs")
    lines = list(show(puzzle, result.plan))
    assert lines[:2] == ["step 1: 1 off the board", "step 2: 1 to (4, 0)"]
    assert lines[-1] == "1 . . . .    . . . . .    . . . . 1"
    scene = lay_out(puzzle, result.plan)
    board = Board(scene, Image.new("RGB", board_size(scene)), (0, 0))
    assert board.at(1) == board.at(0.5) != board.at(2)


def test_diff_speaks_of_no_distance_bound_for_a_puzzle_file():
    words = ["diff", f"--puzzle={EXAMPLES / 'tiles.py'}", str(EXAMPLES / "tiles.in")]
    assert run(*words).stdout.splitlines()[1] == "0 unsolvable, 0 repeats"
