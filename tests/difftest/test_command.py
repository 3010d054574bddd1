"""`cpsolve diff` from end to end, on models and on small programs with the usual mistakes."""

import json
import re
import subprocess
import sys
from pathlib import Path

import oslex
import pytest
from commands import run
from drawn import by_bfs
from folders import CONTESTANTS
from shells import ENDLESS, LOADING_SECONDS, WINDOWS, is_gone, needs_unix, printing, python

import cpsolve
from cpsolve.api import reading
from cpsolve.difftest.examine import examine
from cpsolve.difftest.inputs import Input
from cpsolve.difftest.model_trial import ModelTrial
from cpsolve.difftest.reference import broken_guarantees
from cpsolve.engine.catalog import source
from cpsolve.puzzles import FORMATS
from cpsolve.runtime.python_file import PythonFile

pytestmark = pytest.mark.slow

PASSING = "7 4 2\n#######\n# abBA#\n## ####\n#######\n0 0 0\n"
HOOK = "5 1 1\n0 0\n1 0\n2 0\n0 1\n2 1\n1 1\n9 9\n"
SEGFAULT = python("os._exit(-0x3FFFFFFB)") if WINDOWS else "echo 1; kill -SEGV $$"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("passing.in").write_text(PASSING)
    Path("hook.in").write_text(HOOK)


def diff(*words):
    return run("diff", *words)


def summary_of(*words):
    result = diff(*words, "--json")
    summary = json.loads(result.stdout)
    assert result.exit_code == (1 if summary["failed"] else 3 if summary["undecided"] else 0)
    return summary


def student(kind, *mistake):
    script = CONTESTANTS / ("blocks.py" if kind == "unlock" else "ghosts.py")
    return oslex.join([sys.executable, "-S", str(script), *mistake])


@pytest.mark.parametrize("kind", ["unlock", "halloween", "mapf", "rush"])
def test_cp_agrees_with_bfs_on_cases_that_are_mostly_not_trivial(kind):
    summary = summary_of(kind, "--cases", 10, "--seed", 1)
    assert summary["agreed"] == sum(summary["answers"].values()) == 10
    assert summary["beyond_bound"] + summary["unsolvable"] >= 5
    assert summary["beyond_bound"] + summary["trivial"] + summary["unsolvable"] == 10
    assert not Path("failures").exists()


def test_a_weak_run_looks_weak():
    Path("easy.in").write_text("4 3 1\n####\n#aA#\n####\n" * 3)
    lines = diff("easy.in", "passing.in").stdout.splitlines()
    assert lines[0].startswith("4 cases: 4 agreed, 0 undecided, 0 failed")
    assert "3 trivial, 0 unsolvable, 2 repeats" in lines[1]
    assert lines[2].startswith("steps (cases): 1 (3), ")


def test_a_limit_is_undecided_and_never_agreement():
    slow = """    import os, time
    if not os.path.exists("stuck"):  # Only the first model, so the later checks agree.
        os.mkdir("stuck")
        time.sleep(1000)
    return Encoding"""
    Path("slow.py").write_text(source("blocks_boolean").replace("    return Encoding", slow))
    summary = summary_of("hook.in", "--model", "slow.py", "--time-limit", LOADING_SECONDS)
    assert Path("stuck").exists()
    assert (summary["agreed"], summary["undecided"]) == (0, 1)


@pytest.mark.parametrize("kind", ["unlock", "halloween"])
def test_a_correct_program_is_not_accused(kind):
    summary = summary_of(kind, "--program", student(kind), "--cases", 15, "--seed", 1, "--size", 7)
    assert summary["agreed"] == 15


@pytest.mark.parametrize(
    ("kind", "mistake", "cases", "most_cells"),
    [
        ("halloween", "swap", 1, 6),
        ("halloween", "no-following", 1, 6),
        ("halloween", "stale-state", 2, 6),
        ("unlock", "never-zero", 1, 3),
        ("unlock", "touching", 1, 3),
        ("unlock", "first-piece-fixed", 1, 12),
    ],
)
def test_a_usual_mistake_is_shrunk_saved_and_reproduced(
    monkeypatch, kind, mistake, cases, most_cells
):
    monkeypatch.setattr("cpsolve.difftest.examine.SECONDS_TO_SHRINK", 1000)
    program = student(kind, mistake)
    failure = summary_of(kind, "--program", program, "--seed", 1, "--size", 6)["failure"]
    assert failure["kind"] == "wrong-answer"
    document = reading.load(failure["file"])
    assert broken_guarantees(document) == []
    assert len(document.puzzles) == cases
    for puzzle in document.puzzles:
        cells = (
            "".join(puzzle.rows).count(".") if kind == "halloween" else sum(map(len, puzzle.pieces))
        )
        assert cells <= most_cells
    answers = [str(by_bfs(puzzle)) for puzzle in document.puzzles]
    assert Path(failure["file"]).with_suffix(".out").read_text().split() == answers

    again = diff(*oslex.split(failure["command"])[2:])
    assert again.exit_code == 1
    assert f"got:       {failure['got']}\n" in again.stdout
    assert "the right plan" in again.stdout
    assert len(list(Path("failures").iterdir())) == 2


def test_the_report_tells_the_answers_before_and_after_shrinking_apart():
    program = student("unlock", "never-zero")
    text = diff("unlock", "--program", program, "--seed", 2, "--size", 5).stdout
    assert "input, after shrinking" in text
    assert re.search(r"expected: +0 after shrinking, and 0 before\n", text)
    assert re.search(r"largest, before shrinking: ", text)


def test_two_jobs_find_what_one_finds():
    words = ["unlock", "--program", student("unlock", "never-zero"), "--seed", 2, "--size", 5]
    one, two = (summary_of(*words, "--jobs", jobs) | {"seconds": 0} for jobs in (1, 2))
    assert one == two
    assert one["agreed"] > 1


@pytest.mark.parametrize(
    ("program", "kind", "cause"),
    [
        ("exit 3", "crash", "code 3"),
        (SEGFAULT, "crash", "access violation" if WINDOWS else "SIGSEGV"),
        (ENDLESS, "endless-output", "16 MiB"),
        ("exit 0", "wrong-answer", "printed nothing"),
        ("echo 1 1", "wrong-answer", "one number for each case"),
    ],
)
def test_faults_are_told_apart(program, kind, cause):
    failure = summary_of("hook.in", "--program", program)["failure"]
    assert failure["kind"] == kind
    assert cause in failure["cause"]


def test_a_hang_is_shrunk_and_leaves_no_process():
    program = python("print(os.getpid(), file=open('pids', 'a'), flush=True); time.sleep(60)")
    failure = summary_of("hook.in", "--program", program, "--time-limit", 0.3)["failure"]
    assert failure["kind"] == "hang"
    assert failure["input"].startswith("1 1 1\n")
    assert "--time-limit 0.3" in failure["command"]
    assert set(map(is_gone, Path("pids").read_text().split())) == {True}


def test_an_array_that_is_too_small_is_a_crash_with_its_error_shown():
    Path("big.in").write_text("6 5 1\n######\n#a A #\n#    #\n#    #\n######\n")
    result = diff("big.in", "--program", student("halloween", "small-array"))
    assert "a correct program may fail on it" in result.stderr
    assert result.stdout.startswith("crash: it exited with code 1")
    assert "IndexError" in result.stdout
    (puzzle,) = cpsolve.read("failures/halloween-1.in")
    assert "".join(puzzle.rows).count(".") == 9


def test_a_bronze_program_with_files_runs_in_a_scratch_folder():
    code = "print(int('9 9' in open('unlock.in').read()), file=open('unlock.out', 'w'), flush=True)"
    Path("my bronze.py").write_text(code)
    Path("unlock.in").write_text("mine")
    words = [
        "hook.in",
        "--program",
        oslex.join([sys.executable, "my bronze.py"]),
        "--file-io",
        "--yes-no",
    ]
    assert summary_of(*words)["agreed"] == 1
    assert Path("unlock.in").read_text() == "mine"
    assert not Path("unlock.out").exists()
    assert "wrote no unlock.out" in diff("hook.in", "--program", "echo 1", "--file-io").stdout


def test_a_saved_failure_overwrites_nothing_and_shows_output_as_text():
    Path("failures").mkdir()
    Path("failures/unlock-1.out").write_text("mine")
    result = diff("hook.in", "--program", printing("\033[2J"))
    assert str(Path("failures/unlock-2.in")) in result.stdout
    assert r"got:       \x1b[2J" in result.stdout
    assert Path("failures/unlock-1.out").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("unlock --program ./missing", "cannot be started"),
        (
            oslex.join(["unlock", "--program", oslex.join([sys.executable, "missing.py"])]),
            "cannot be started",
        ),
        ("unlock --yes-no", "needs --program"),
        ("unlock --program true --model integer", "together with --program"),
        ("unlock --model agents_boolean", "is a model of agents"),
        ("unlock --out hook.in/x", "hook.in: is not a folder"),
        ("hook.in --cases 5", "not for files"),
        ("missing.in", "missing.in"),
    ],
)
def test_usage_errors_are_not_findings(words, cause):
    result = diff(*oslex.split(words))
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_an_error_in_a_model_points_to_its_line_even_when_it_travels_as_text():
    text = "def build(puzzle, candidates):\n    return oops\n"
    given = Input(FORMATS["unlock"], tuple(cpsolve.parse(HOOK)))
    with pytest.raises(cpsolve.InputError, match=r"^mine\.py:2: NameError"):
        examine(ModelTrial(model=PythonFile("mine.py", text)), given)
    Path("mine.py").write_text(text)
    result = diff("hook.in", "--model", "mine.py")
    assert result.exit_code == 2
    assert result.stderr.startswith("mine.py:2: NameError")


def test_a_cluster_finds_what_one_job_finds():
    distributed = pytest.importorskip("distributed")
    Path("mine.py").write_text(source("agents_boolean").replace("  never_swap(", "  slice(0) or ("))
    words = ["mapf", "--model", "mine.py", "--seed", 1]
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
    ) as cluster:
        remote = summary_of(*words, "--scheduler", cluster.scheduler_address)
    assert remote["failure"]["kind"] == "illegal-plan"
    assert remote | {"seconds": 0} == summary_of(*words) | {"seconds": 0}


@pytest.mark.parametrize(
    ("output", "warned"),
    [
        ("5\n", False),
        ("5\r\n", False),
        ("5", True),
        ("5 \n", True),
        ("\n5\n", True),
        ("5\n\n", True),
    ],
)
def test_whatever_oj_test_would_reject_gets_a_warning(output, warned):
    output = output.replace("5", str(by_bfs(cpsolve.parse(PASSING)[0])))
    program = python(f"os.write(1, bytes.fromhex({output.encode().hex()!r}))")
    summary = summary_of("passing.in", "--program", program)
    assert (summary["agreed"], bool(summary["warning"])) == (1, warned)


@needs_unix
def test_the_printed_command_runs_whatever_the_program_and_the_folder_are_called():
    program = "true '\\n%s\u00e9'\n\techo\t77"
    printed = diff("passing.in", "--program", program, "--out=-odd\tname").stdout
    (command,) = re.findall("^reproduce: cpsolve (.*)", printed, re.MULTILINE)
    line = f"{oslex.quote(sys.executable)} -m cpsolve {command}"
    again = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (again.returncode, f"reproduce: cpsolve {command}" in again.stdout) == (1, True)


def test_a_models_illegal_step_is_drawn_and_marked():
    Path("loose.py").write_text(source("agents_boolean").replace("  never_swap(", "  ("))
    printed = diff("passing.in", "--model", "loose.py").stdout
    drawn = printed.partition("the model's plan:")[2].partition("the right plan:")[0]
    assert "<-- illegal: agents a and b swap" in drawn
    assert ("a!" in drawn, "b!" in drawn) == (True, True)
