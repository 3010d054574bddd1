"""Imports run one way, the heavy ones come late, and the public names are the documented ones."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import cpsolve

ROOT = Path(__file__).parents[1]
LAYERS = [
    "errors settings",
    "puzzles output limits",
    "result",
    "formats ledger",
    "models",
    "engine",
    "solving",
    "__init__",
    "render batch",
    "difftest",
    "cli",
    "__main__",
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer.split()}


def test_no_part_imports_one_from_its_own_layer_or_above():
    upward = []
    for path in [*(ROOT / "cpsolve").rglob("*.py"), ROOT / "models/__init__.py"]:
        own = path.relative_to(ROOT).as_posix().removeprefix("cpsolve/").split("/")[0].split(".")[0]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "cpsolve":
                for name in node.module.split(".")[1:2] or [alias.name for alias in node.names]:
                    part = name if name in RANK else "__init__"
                    if part != own and RANK[part] >= RANK[own]:
                        upward.append((path.name, part))
    assert upward == []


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


def test_the_api_page_names_everything_public_and_its_example_runs(capsys):
    page = (ROOT / "docs/api.md").read_text()
    assert [name for name in cpsolve.__all__ if f"`{name}" not in page] == []
    exec(page.split("```python\n")[1].split("```")[0], {})
    assert capsys.readouterr().out == "optimal 6 cp-sat\n"
