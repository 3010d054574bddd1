"""A user's puzzle or model file: what it can do, and what keeps its answers honest."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import run
from drawn import agents, blocks, open_field
from folders import EXAMPLES
from manual import examples, page, section
from shells import needs_unix

import cpsolve
from cpsolve.api import cross_checking
from cpsolve.engine.catalog import source
from cpsolve.render.style import verdict
from cpsolve.render.text import show

# A frog that jumps one or three cells along a row, but never onto a `#`.
ROW = "F....\n"
FROG = """\
from ortools.sat.python.cp_model import CpModel
from cpsolve.models import Encoding

def parse(text):
    if "F" not in text:
        raise ValueError("there is no frog")
    return list(text.strip())

def start(row):
    return [[row.index("F"), -5]]

def moves(row, state):
    for x in (state[0][0] + 1, state[0][0] + 3):
        if x < len(row) and row[x] != "#":
            yield [(x, -5)]

def is_goal(row, state):
    return state[0][0] == len(row) - 1

def build(row, horizon):
    model = CpModel()
    xs = [model.new_int_var(0, len(row) - 1, "") for _ in range(horizon + 1)]
    jumps = [(x, x + d) for x in range(len(row)) for d in (0, 1, 3) if "#" not in row[x + d :][:1]]
    model.add(xs[0] == row.index("F"))
    model.add(xs[-1] == len(row) - 1)
    for pair in zip(xs, xs[1:]):
        model.add_allowed_assignments(pair, jumps)
    return Encoding(model, lambda solver: [[(solver.value(x), -5)] for x in xs])
"""
NO_LEAP = ("(0, 1, 3)", "(0, 1)")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("frog.py").write_text(FROG)


def edit(old, new, text=FROG, name="frog.py"):
    """Save a changed file, and return the number of the changed line."""
    Path(name).write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


def frog(text):
    return cpsolve.parse(text, puzzle="frog.py")[0]


@pytest.mark.slow
@needs_unix
def test_the_commands_of_the_guide_run_as_written():
    shutil.copytree(EXAMPLES, "docs/examples")
    guide = page("docs/extending.md")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    commands = examples(section(guide, "A puzzle"), "sh")[0]
    out = subprocess.check_output(["sh", "-ec", commands], env=os.environ | {"PATH": path})
    assert out.startswith(b"8\nstep 1: ")
    assert b"10 agreed" in out


@pytest.mark.parametrize("backend", [None, "cp", "bfs", "both"])
def test_the_api_solves_and_checks_a_puzzle_whose_piece_jumps(backend):
    puzzle = frog("F.#.#..")
    result = cpsolve.solve(puzzle, backend=backend)
    assert result.plan == (((0, -5),), ((3, -5),), ((6, -5),))
    assert result.cross_checked == (backend in (None, "both"))
    with pytest.raises(cpsolve.IllegalPlanError, match=r"piece 1 from \(0, -5\) to \(6, -5\)"):
        cpsolve.check(puzzle, result.plan[::2])
    assert next(show(puzzle, result.plan)) == "step 1: 1 right 3"


def test_bfs_proves_a_case_unsolvable():
    result = json.loads(run("solve --puzzle frog.py --json", stdin="F###.").stdout)
    assert (result["status"], result["proof"]) == ("unsolvable", "bfs")


def test_a_file_as_windows_saves_it_reaches_parse_clean_and_whole():
    edit("    return list", "    assert text == 'F.\\nOutput\\n1\\n'\n    return list")
    assert frog("F.\r\nOutput\r\n1".encode("utf-16")).start == ((0, -5),)


@pytest.mark.parametrize("row", ["F....", "F#..."])
def test_too_strict_a_model_gives_no_answer_where_bfs_can_check_it(row):
    edit(*NO_LEAP)
    done = run("solve --puzzle frog.py", stdin=row)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "the model forbids a legal plan" in done.stderr


def test_where_bfs_cannot_check_it_optimal_comes_with_a_proviso():
    edit(*NO_LEAP)
    done = run("solve --puzzle frog.py --backend cp --quiet", stdin=ROW)
    assert "s; only if frog.py forbids no legal plan; not cross-checked by BFS" in done.stderr


def slow_down(function, seconds):
    """Make each call of one of the frog's functions take so long."""
    head = next(line for line in FROG.splitlines() if line.startswith(f"def {function}("))
    edit(head, f"{head}\n    import time; time.sleep({seconds})", Path("frog.py").read_text())


def test_bfs_goes_on_beside_the_model_and_may_be_the_one_to_answer(monkeypatch):
    monkeypatch.setattr(cross_checking, "BFS_SECONDS", 0)
    monkeypatch.setattr(cross_checking, "HEAD_START_SECONDS", 0)
    slow_down("moves", 0.02)

    def enough(progress):
        if "CP-SAT" in progress.activity:
            raise MemoryError

    result = cpsolve.solve(frog("F" + "." * 12), on_progress=enough)
    assert (result.answer, result.proof) == (4, "bfs")


def test_once_the_model_has_answered_a_slow_bfs_is_stopped(monkeypatch):
    monkeypatch.setattr(cross_checking, "BFS_SECONDS", 0)
    monkeypatch.setattr(cross_checking, "HEAD_START_SECONDS", 0)
    edit("yield [(x, -5)]", "yield from ([(x, y)] for y in range(-5, 9999))")  # A wide pond.
    result = cpsolve.solve(frog("F" + "." * 12))
    assert (result.answer, result.proof, result.cross_checked) == (4, "cp-sat", False)
    assert result.reason == "only if frog.py forbids no legal plan"


def test_a_bound_at_a_limit_has_the_proviso_too():
    def enough(progress):
        if progress.lower_bound > 2:
            raise MemoryError

    edit(*NO_LEAP)
    result = cpsolve.solve(frog("F#..."), backend="cp", on_progress=enough)
    assert result.reason.endswith("the bound holds only if frog.py forbids no legal plan")


@pytest.mark.parametrize(
    ("ending", "cause"),
    [(MemoryError, "the system ran out of memory"), (cpsolve.StopSearch, "the search was stopped")],
)
def test_bfs_gives_the_answer_where_the_model_does_not_finish(ending, cause):
    def enough(progress):
        if "CP-SAT" in progress.activity:
            raise ending

    result = cpsolve.solve(frog("F...."), on_progress=enough)
    assert (result.answer, result.proof, result.backend) == (2, "bfs", "bfs")
    assert result.reason == f"BFS found it, and the model did not confirm it, as {cause}"
    assert not result.cross_checked
    assert verdict(frog("F...."), result)[1].endswith(
        f"breadth-first search. Note: {result.reason}"
    )
    assert cpsolve.solve(frog("F...."), backend="cp", on_progress=enough).answer is None


def test_diff_asks_about_a_missing_idle_step():
    edit("(0, 1, 3)", "(1, 3)")
    Path("row.in").write_text("F....")
    assert "may a step stay idle?" in run("diff row.in --puzzle frog.py").stdout


def test_a_file_imports_the_modules_beside_it():
    Path("pond").mkdir()
    Path("pond/frog_rules.py").write_text(FROG)
    Path("pond/short.py").write_text("from frog_rules import *")
    before = list(sys.path)
    assert cpsolve.solve(*cpsolve.parse("F...", puzzle="pond/short.py")).answer == 1
    assert sys.path == before


def test_too_strict_a_model_of_a_built_in_puzzle_is_caught_too():
    wait = "    stand_on(model, at[min(1, len(at) - 1)], puzzle.starts)\n    return Encoding"
    edit("    return Encoding", wait, source("agents_boolean"), "late.py")
    with pytest.raises(cpsolve.DisagreementError, match="forbids a legal plan"):
        cpsolve.solve(agents("a.Ab.B"), model="late.py")


@pytest.mark.parametrize(
    ("puzzle", "backend"),
    [(open_field(24, 60), None), (agents("a.A"), "groups"), (blocks("ABA AAA"), "bfs")],
)
def test_a_model_file_is_never_ignored(puzzle, backend, monkeypatch):
    monkeypatch.setattr(cross_checking, "CROSS_CHECK_STATES", 100)
    text = source(f"{type(puzzle).__name__.lower()}_boolean")
    Path("copy.py").write_text(text)
    result = cpsolve.solve(puzzle, backend=backend, model=Path("copy.py"))
    assert (result.status, result.solver_calls) == ("optimal", 1)
    for line, cause in [("1 / 0", "ZeroDivisionError"), ("model.add_bool_or([])", "forbids the")]:
        edit("    return Encoding", f"    {line}\n    return Encoding", text, "mine.py")
        with pytest.raises(cpsolve.InputError, match=cause):
            cpsolve.solve(puzzle, backend=backend, model="mine.py")


@pytest.mark.parametrize(
    ("old", "new", "lines_up", "cause"),
    [
        ("return list(text.strip())", "return {}[text]", 0, "KeyError"),
        ("return list(text.strip())", "return list(", 0, "SyntaxError"),
        ('return [[row.index("F"), -5]]', "return (0, 0)", 1, "ValueError: a state's cells must"),
        (
            "yield [(x, -5)]",
            "yield {(x, -5)}",
            3,
            "ValueError: a state's cells must be in the order",
        ),
        ("yield [(x, -5)]", "yield [(x, int('y'))]", 0, "ValueError: invalid literal"),
        ("yield [(x, -5)]", "yield [(x, 0), (x, 1)]", 3, "ValueError: a state must have 1 cell,"),
        ("return state[0][0] ==", "state[0][0] ==", 1, "TypeError: is_goal must return"),
        ("model = CpModel()", "model = Model()", 0, "NameError"),
        ("model = CpModel()", "raise SystemExit(0)", 0, "SystemExit"),
    ],
)
def test_an_error_gives_the_file_line_and_cause(old, new, lines_up, cause):
    line = edit(old, new) - lines_up
    done = run("solve --puzzle frog.py", stdin=ROW)
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.startswith(f"frog.py:{line}: {cause}")


@pytest.mark.parametrize(
    ("line", "stdin", "message"),
    [
        ("solve --puzzle frog.py", "...", "<stdin>: there is no frog"),
        ("solve --puzzle gone.py", "F", "gone.py: cannot be read"),
        ("solve --puzzle frog.py --backend groups", "F", "solves agents, not frog"),
        ("solve --puzzle frog.py --format rush", "F", "leave out --format"),
        ("gen --puzzle frog.py", "", "frog.py: has no function generate(rng)"),
        ("gen --puzzle frog.py --size 5", "", "chooses its own size"),
        ("gen", "", "or --puzzle"),
        ("diff rush --puzzle frog.py", "", "--puzzle cannot go with rush"),
    ],
)
def test_a_mistake_gets_one_message(line, stdin, message):
    done = run(line, stdin=stdin)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("name", ["parse", "start", "moves", "is_goal", "build"])
@pytest.mark.parametrize("row", ["F", "F#"])
def test_a_missing_function_is_named_even_if_this_case_would_not_call_it(name, row):
    edit(f"def {name}(", "def other(")
    done = run("solve --puzzle frog.py", stdin=row)
    assert done.stderr.startswith(f"frog.py: has no function {name}(")


@pytest.mark.parametrize(
    ("more", "smallest"), [("", "F...\n"), ("def smaller(text): yield text[:-3]", "F....\n")]
)
def test_diff_shrinks_by_default_or_as_the_file_says_with_any_jobs(more, smallest):
    edit(*NO_LEAP, f"{FROG}def generate(rng): return 'F' + '..' * rng.randint(3, 5)\n{more}")
    jobs = 2 if more else 1
    failure = json.loads(run(f"diff --puzzle frog.py --seed 1 --jobs {jobs} --json").stdout)
    assert failure["failure"]["input"] == smallest
    assert run(failure["failure"]["command"].removeprefix("cpsolve")).exit_code == 1


def test_draw_gives_names_walls_goals_and_shapes():
    look = '{"names": ["f"], "rows": ["#."], "goals": [(1, 1)], "shapes": [[(0, 0), (0, 1)]]}'
    edit("def parse", f"def draw(row): return {look}\ndef parse", FROG.replace("-5", "1"))
    lines = list(show(puzzle := frog("F."), cpsolve.solve(puzzle).plan))
    assert lines[-3:] == ["##.      ##.", "f F      . f", "f F      . f"]
    edit("def parse", "def draw(row): return {'names': 'ab'}\ndef parse")
    with pytest.raises(cpsolve.InputError, match=r"frog\.py:4: .* for each piece"):
        frog("F.")


def test_helpers_of_any_form_work_and_two_files_do_not_mix():
    helpers = """
import pickle
from dataclasses import dataclass
@dataclass
class Mine: ...
def fresh():
    model = CpModel()
    return model
def kept(model=None):
    return pickle.loads(pickle.dumps(Mine())) and (model or fresh())
"""
    text = source("agents_boolean").replace("= CpModel()", "= kept(model=kept())") + helpers
    for name in ("one.py", "two.py", "one.py"):
        Path(name).write_text(text)
        assert cpsolve.solve(agents("a.A"), model=name).answer == 2
