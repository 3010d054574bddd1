"""The cases at a contest's limits: in `diff --program`, and as `gen --test-set` writes them."""

import hashlib
import json
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest
from commands import run
from folders import CONTESTANTS, RELEASED
from shells import needs_unix, python

import cpsolve
from cpsolve.api import reading
from cpsolve.difftest.campaign import orders
from cpsolve.difftest.constructed import Constructed, extremes
from cpsolve.difftest.examine import examine
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.program_trial import ProgramTrial
from cpsolve.difftest.verdict import Verdict, VerdictKind
from cpsolve.formats.format import Recipe
from cpsolve.puzzles import FORMATS

RELEASED_SETS = json.loads((RELEASED / "d36acd5/test-sets.json").read_text())
HOOK = "5 1 1\n0 0\n1 0\n2 0\n0 1\n2 1\n1 1\n9 9\n"
needs_compiler = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("hook.in").write_text(HOOK)


def extreme(kind, name):
    return next(each for each in extremes(FORMATS[kind], 1) if each.name == name).make()


def compiled(source, *flags):
    subprocess.run(["g++", "-std=c++17", *flags, "-o", "program", source], check=True)
    return ProgramTrial(command="./program")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "answers"),
    [
        ("halloween --seed 1 --test-set", "--time-limit=0.01"),
        ("unlock --seed 1 --test-set", "--yes-no"),
    ],
)
def test_a_set_keeps_its_released_bytes_and_the_guarantees(line, answers):
    done = run("gen", *line.split(), answers, "--out", "set")
    files = sorted(Path("set").glob("*.in"))
    text = b"".join(file.read_bytes() for file in files)
    assert hashlib.sha256(text).hexdigest() == RELEASED_SETS[line]
    documents = list(map(reading.load, files))
    assert all(Input(each.format, tuple(each.puzzles)).fits_the_contest() for each in documents)
    assert [note for each in documents for note in each.notes] == []
    cases = [puzzle for each in documents for puzzle in each.puzzles]
    assert len(set(cases)) == len(cases)
    if answers == "--yes-no":
        assert done.exit_code == 0
        assert {file.with_suffix(".out").read_text() for file in files} == {"0\n", "1\n"}


@pytest.mark.slow
def test_the_longest_answer_passes_a_byte():
    (puzzle,) = extreme("halloween", "over-255-steps").puzzles
    assert cpsolve.solve(puzzle).answer > 300


@pytest.mark.parametrize("seed", range(5))
def test_dense_mazes_have_the_most_cells_that_the_guarantees_allow(seed):
    contest = FORMATS["halloween"].contest
    puzzle = contest.extremes["most-states"](Random(seed))
    assert (contest.cells(puzzle), list(contest.violations(puzzle))) == (111, [])


@pytest.mark.parametrize("kind", ["halloween", "unlock"])
def test_a_default_run_ends_on_the_extremes_unless_the_cases_are_described(kind):
    def planned(recipe):
        return list(orders(FORMATS[kind], recipe, 1, 200, for_a_program=True))

    default = planned(Recipe())
    assert default[0].recipe.small
    assert default[-1].name == extremes(FORMATS[kind], 1)[-1].name
    assert sum(len(getattr(each, "builders", None) or each.numbers) for each in default) == 200
    assert not any(isinstance(each, Constructed) for each in planned(Recipe(size=6)))


@pytest.mark.slow
@needs_compiler
@pytest.mark.parametrize(
    ("kind", "source", "mistake", "case"),
    [
        ("halloween", "ghosts.cpp", "-DDEPTH=int8_t", "over-127-steps"),
        ("unlock", "blocks.cpp", "-DWINDOW=15", "far-west-outer-first"),
    ],
)
def test_an_extreme_catches_what_it_is_named_for(kind, source, mistake, case):
    trial = compiled(CONTESTANTS / source, mistake)
    assert examine(trial, extreme(kind, case)).verdict.kind is VerdictKind.WRONG_ANSWER


@needs_compiler
@needs_unix
def test_deep_recursion_is_no_crash():
    Path("deep.cpp").write_text(
        "int down(int n) { volatile char pad[1000] = {}; return n ? down(n - 1) + pad[0] : 0; }\n"
        'int main() { __builtin_printf("%d\\n", down(50000)); }\n'
    )
    given = Input(FORMATS["unlock"], tuple(cpsolve.parse(HOOK)))
    assert compiled("deep.cpp").judge(given, [0]).kind is VerdictKind.AGREED


@pytest.mark.slow
def test_a_slow_program_is_told_so_and_hides_no_wrong_answer():
    Path("set").mkdir()
    Path("set/a.in").write_text(extreme("halloween", "widest-search").text())
    program = python("time.sleep(60) if input().startswith('16') else sys.exit(1)")
    words = ["diff", "set", "--program", program, "--time-limit", 2]
    result = run(*words)
    assert result.exit_code == 3
    assert "too slow: on 1 large input" in result.stdout
    assert "largest: 111 cells" in result.stdout
    Path("set/b.in").write_text("4 4 1\n####\n#aA#\n####\n####\n0 0 0\n")
    summary = json.loads(run(*words, "--json").stdout)
    assert (summary["slow"]["inputs"], summary["undecided"], summary["failed"]) == (1, 1, 1)


@pytest.mark.parametrize("runs", [1, 2])
def test_an_interruption_while_shrinking_keeps_the_smallest_failure_so_far(monkeypatch, runs):
    tried = []

    def judge(self, given, answers):
        if tried:
            assert Path("failures/unlock-1.in").read_text() == tried[-1]
        if len(tried) == runs:
            raise KeyboardInterrupt
        tried.append(given.text())
        return Verdict(VerdictKind.WRONG_ANSWER, "wrong")

    monkeypatch.setattr(ProgramTrial, "judge", judge)
    monkeypatch.setattr("cpsolve.cli._leave", lambda code: exit(code))
    result = run("diff", "hook.in", "--program", "true", "--json")
    assert result.exit_code == 130
    assert json.loads(result.stdout)["failure"]["input"] == tried[-1]
    assert len(list(Path("failures").iterdir())) == 2


@pytest.mark.parametrize(("program", "warned"), [("echo 1 1", True), ("echo 1 && echo 1", False)])
def test_answers_on_one_line_pass_with_a_warning(program, warned):
    Path("two.in").write_text("4 4 1\n####\n#aA#\n####\n####\n" * 2 + "0 0 0\n")
    result = run("diff", "two.in", "--program", program)
    assert (result.exit_code, "oj test" in result.stderr) == (0, warned)


def test_gen_says_when_it_wrote_duplicates():
    words = ["--size", 4, "--agents", 1, "--count", 30, "--seed", 1, "--out", "cases"]
    assert "12 duplicates among the 30 cases" in run("gen", "halloween", *words).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("gen rush --test-set --out set", "needs a contest's limits"),
        ("gen unlock --test-set", "needs --out"),
        ("gen unlock --test-set --size 5 --out set", "chooses its own cases"),
        ("diff empty --program true", "holds no NAME.in"),
    ],
)
def test_what_makes_no_sense_is_refused(words, cause):
    Path("empty").mkdir()
    result = run(words)
    assert (result.exit_code, cause in result.stderr) == (2, True)
