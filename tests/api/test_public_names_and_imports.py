"""The heavy imports come late, and the public names are the documented ones."""

import subprocess
import sys

import pytest
from manual import examples, page

import cpsolve


@pytest.mark.parametrize("words", [["--help"], ["solve", "--backend", "bfs"], ["gen", "unlock"]])
def test_quick_commands_import_nothing_heavy(words):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "cpsolve", *words],
        input="ABA\nAAA\n",
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert imported & {"click", "numpy", "ortools", "rich", "PIL", "distributed"} == {"click"}
    assert "yaml" not in imported


def test_the_api_page_names_everything_public_and_its_example_runs(capsys):
    manual = page("docs/api.md")
    assert [name for name in cpsolve.__all__ if f"`{name}" not in manual] == []
    exec(examples(manual, "python")[0], {})
    assert capsys.readouterr().out == "optimal 6 cp-sat\n"
