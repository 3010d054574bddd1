"""The lab in models/README.md, worked through with its own commands and solutions."""

import re
import runpy
import shutil
from pathlib import Path

import pytest
from commands import run
from folders import EXAMPLES
from manual import code_blocks, page

PARTS = page("models/README.md").split("\n## ")
# The lab's long runs are made short here.
SHORTER = {
    "--cases 20": "--cases 5",
    "20 cases: 20 agreed": "5 cases: 5 agreed",
    "--min-steps 20 --count 3": "--count 1",
    "--agents 25": "--agents 3",
}


@pytest.fixture(autouse=True)
def clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, "docs/examples")


def blocks(part, language=r"\w*"):
    """The language and the text of each block of code in one part."""
    text = PARTS[part]
    for long, short in SHORTER.items():
        text = text.replace(long, short)
    return [block for block in code_blocks(text) if re.fullmatch(language, block[0])]


def type_in(line):
    program, *words = line.split()
    if program == "cp":
        return shutil.copy(*words)
    result = run(*words)
    assert result.exit_code in (0, 1), result.output
    return result.output


def work_through(part):
    """Save each file and run each command. What the lab shows must have been printed."""
    printed = ""
    for language, text in blocks(part):
        if language == "python":
            with open(re.match(r"# (\w+\.py)", text)[1], "a") as file:
                file.write(text)
        elif language == "sh":
            printed = "".join(map(type_in, text.splitlines()))
        elif language == "text":
            assert [line for line in text.splitlines() if line not in printed] == []
        else:
            Path("near.in").write_text(text)


def unfinished_with(rule):
    Path("mine.py").write_text(Path("docs/examples/unfinished.py").read_text() + rule)


def test_the_first_model_is_solved_until_the_exercise_adds_its_clause(capsys):
    (_, program), (_, clause) = blocks(1, "python")
    for text in (program, program.replace("solver = ", f"{clause}solver = ")):
        Path("first.py").write_text(text)
        runpy.run_path("first.py")
    solved, refuted = capsys.readouterr().out.splitlines()
    assert (solved, refuted.split()[0]) == ("OPTIMAL 1", "INFEASIBLE")


@pytest.mark.parametrize("part", [2, 3, 4, 6])
def test_the_commands_and_the_solutions_print_what_the_lab_shows(part):
    assert len(blocks(part, "text")) >= 2
    work_through(part)


def test_the_station_is_scheduled_as_the_lab_says(capsys):
    work_through(7)
    runpy.run_path("station.py")
    assert f"CP-SAT prints `{capsys.readouterr().out.strip()}`" in PARTS[7]


def test_a_swap_needs_forbidding_only_from_horizon_4_on():
    texts = [
        type_in(f"cpsolve explain docs/examples/pocket.in --horizon {t} --list") for t in (3, 4)
    ]
    assert ["never_swap" in text for text in texts] == [False, True]


def test_the_tempting_clause_is_too_strict():
    unfinished_with("""
    for a, b in combinations(range(len(now)), 2):
        for v in now[b].keys() & then[a].keys():
            model.add_bool_or([~then[a][v], ~now[b][v]])
    """)
    assert "it forbids a legal plan" in type_in(blocks(3, "sh")[-1][1])


@pytest.mark.slow
def test_the_three_encodings_are_compared():
    unfinished_with(blocks(3, "python")[0][1])
    printed = "".join(type_in(line) for _, text in blocks(5, "sh") for line in text.splitlines())
    assert re.search(r"proven +1 of 1 +1 of 1 +1 of 1", printed)
    assert printed.count("horizon 22 (K=1): feasible") == 3
